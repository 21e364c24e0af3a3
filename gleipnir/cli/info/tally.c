/* Adding to a counter waits for the last addition, and neighbouring accesses mostly share one. So
 * each counter has several copies, which take turns. */
#include "cli/info/tally.h"

#include "cli/block_paths.h"

enum {
    COPIES = 4,
    /* The low bits of a key. */
    IS_UNNAMED = 1,
    IS_OWN = 2,
    IS_WRITABLE = 4,
    FLAG_KEYS = 8
};

struct Tally {
    Source *source;
    uint32_t program;  /* the object that own_bytes is for */
    GArray *own_bytes; /* by site: the program's size if the site is in it, or else 0 */
    uint64_t counters[FLAG_KEYS << 16][COPIES]; /* only a few pages are ever touched */
};

/* The kind, the typing and the segment come in one load. */
static size_t key_of(const gleipnir_access *access, size_t flags)
{
    uint16_t all;
    memcpy(&all, (const char *)access + offsetof(gleipnir_access, segment) - 1, sizeof all);
    return FLAG_KEYS * (size_t)all + flags;
}

Tally *tally_new(Source *source)
{
    Tally *tally = g_new0(Tally, 1);
    tally->source = source;
    tally->own_bytes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    return tally;
}

void tally_free(Tally *tally)
{
    g_array_unref(tally->own_bytes);
    g_free(tally);
}

static const Object *note_new_sites(Tally *tally)
{
    const Tables *tables = tally->source->tables;
    if (tally->program != tally->source->facts.program)
        g_array_set_size(tally->own_bytes, 0);
    tally->program = tally->source->facts.program;
    const Object *program = &tables->objects.rows[tally->program];
    for (uint32_t site = tally->own_bytes->len; site < tables->steps.count; site++) {
        uint64_t pc = tables->instructions.rows[tables->steps.rows[site].instruction].address;
        uint64_t bytes =
            pc >= program->start && pc < program->end ? program->end - program->start : 0;
        g_array_append_val(tally->own_bytes, bytes);
    }
    return program;
}

static void add_text_accesses(Tally *tally, const gleipnir_access *accesses, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t key = key_of(&accesses[i], accesses[i].variable ? 0 : IS_UNNAMED);
        if (accesses[i].segment == 'H' && has_block_path(tally->source, &accesses[i]))
            key |= key_of(&(gleipnir_access){.typing = GLEIPNIR_BY_ALLOCATION}, 0);
        tally->counters[key][i % COPIES]++;
    }
}

static inline size_t binary_key(const gleipnir_access *access, const Object *program,
                                const uint64_t *own_bytes)
{
    size_t flags = access->variable ? 0 : IS_UNNAMED;
    if (G_UNLIKELY(access->address < program->end) &&
        access->address - program->start < own_bytes[access->site]) {
        bool is_writable = (access->address - program->data_start < program->data_size) |
                           (access->address - program->bss_start < program->bss_size);
        flags |= is_writable ? IS_OWN | IS_WRITABLE : IS_OWN;
    }
    return key_of(access, flags);
}

void tally_add(Tally *tally, const gleipnir_access *accesses, size_t count)
{
    if (!tally->source->has_typed_variables) {
        add_text_accesses(tally, accesses, count);
        return;
    }
    Object program = *note_new_sites(tally);
    const uint64_t *own_bytes = (const uint64_t *)tally->own_bytes->data;
    for (; count >= COPIES; count -= COPIES) {
#pragma GCC unroll 4
        for (size_t copy = 0; copy < COPIES; copy++)
            tally->counters[binary_key(accesses++, &program, own_bytes)][copy]++;
    }
    for (size_t copy = 0; copy < count; copy++)
        tally->counters[binary_key(accesses++, &program, own_bytes)][copy]++;
}

static void add_class(SegmentTally *sum, const Tally *tally, const gleipnir_access *like)
{
    for (size_t flags = 0; flags < FLAG_KEYS; flags++) {
        uint64_t count = 0;
        for (size_t copy = 0; copy < COPIES; copy++)
            count += tally->counters[key_of(like, flags)][copy];
        sum->of_kind[like->kind] += count;
        uint64_t named = flags & IS_UNNAMED ? 0 : count;
        sum->named += named;
        sum->typed += like->typing ? count : 0;
        if (flags & IS_OWN)
            sum->own = (NamedCount){sum->own.all + count, sum->own.named + named};
        if (flags & IS_WRITABLE)
            sum->writable = (NamedCount){sum->writable.all + count, sum->writable.named + named};
    }
}

SegmentTally tally_of_segment(const Tally *tally, char segment)
{
    SegmentTally sum = {0};
    for (size_t kind = 0; kind < G_N_ELEMENTS(sum.of_kind); kind++)
        for (size_t typing = 0; typing <= GLEIPNIR_AS_ARRAY; typing++)
            add_class(&sum, tally,
                      &(gleipnir_access){.kind = kind, .typing = typing, .segment = segment});
    return sum;
}
