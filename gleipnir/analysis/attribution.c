/* A step nearly always has the owner that it had last time, and else one that it had lately. */
#include "analysis/attribution.h"

#include "analysis/call_paths.h"
#include "analysis/fields.h"
#include "analysis/keys.h"

enum {
    RECENT_BITS = 14
};

_Static_assert((int)REFERENCE_FETCH == (int)GLEIPNIR_INSTRUCTION, "they must match");

typedef struct {
    uint32_t variable;
    uint32_t shape; /* the access's size, kind, typing and segment; never 0 */
    ReferenceTail tail;
} Guess;

typedef struct {
    uint32_t thread;
    uint32_t path;
} Context;

typedef struct {
    _Alignas(64) Guess guess;
    Context context;
    Stripes offsets;
    uint32_t step;
} DetailedGuess;

struct Attribution {
    DetailedGuess recent[1 << RECENT_BITS];
    Owners owners;
    GArray *rows;
    GArray *repeats;
    GHashTable *numbers;
    Fields *fields;
    CallPaths *paths;
    bool is_detailed;
    void *by_step; /* guesses of one kind or the other */
    size_t step_room;
};

Attribution *attribution_new(Source *source, unsigned details)
{
    Attribution *self = g_aligned_alloc0(1, sizeof *self, _Alignof(Attribution));
    if (!source->callers)
        details &= ~DETAIL_PATH;
    self->owners = (Owners){.source = source,
                            .tables = source->tables,
                            .details = details,
                            .fields = g_array_new(FALSE, TRUE, sizeof(Field)),
                            .paths = g_array_new(FALSE, TRUE, sizeof(CallPath))};
    self->rows = g_array_new(FALSE, FALSE, sizeof(Owner));
    self->repeats = g_array_new(FALSE, TRUE, sizeof(uint64_t));
    self->numbers = keys_new();
    self->fields = fields_new(source, self->owners.fields);
    self->paths = call_paths_new(source, self->owners.paths);
    self->is_detailed = details & (DETAIL_FIELD | DETAIL_THREAD | DETAIL_PATH);
    return self;
}

void attribution_free(Attribution *attribution)
{
    fields_free(attribution->fields);
    call_paths_free(attribution->paths);
    g_array_unref(attribution->owners.fields);
    g_array_unref(attribution->owners.paths);
    g_array_unref(attribution->rows);
    g_array_unref(attribution->repeats);
    g_hash_table_unref(attribution->numbers);
    g_aligned_free(attribution->by_step);
    g_aligned_free(attribution);
}

const Owners *attribution_owners(const Attribution *attribution)
{
    return &attribution->owners;
}

static inline uint32_t shape_of(const Access *access)
{
    uint32_t shape;
    memcpy(&shape, (const char *)access + offsetof(Access, size), sizeof shape);
    return shape;
}

static inline bool guess_fits(const Guess *guess, const Access *access)
{
    return !((guess->variable ^ access->variable) | (guess->shape ^ shape_of(access)));
}

static inline bool detailed_guess_fits(const DetailedGuess *known, const Access *access,
                                       Context context)
{
    return (int)guess_fits(&known->guess, access) & (known->context.thread == context.thread) &
           (known->context.path == context.path) &
           (int)stripes_hold(&known->offsets, access->offset);
}

G_GNUC_NO_INLINE static void guess_anew(Attribution *self, const Access *access, Context context,
                                        DetailedGuess *known)
{
    *known = (DetailedGuess){
        {access->variable, shape_of(access), 0}, context, EVERY_OFFSET, access->site};
    Owner owner = {access->site,    access->variable, 0,
                   context.thread,  context.path,     access->kind,
                   access->segment, access->size,     access->typing,
                   access->offset};
    if (self->owners.details & DETAIL_FIELD)
        owner.field = fields_find(self->fields, access, &known->offsets);
    Reference reference = {
        .owner = keys_number(self->numbers, KEY(owner.step, owner.variable, owner.field,
                                                owner.thread, owner.path, shape_of(access))),
        .size = MAX(access->size, 1),
        .kind = access->kind,
        .count = access->kind == GLEIPNIR_INSTRUCTION ? access->instance + 1 : 1};
    memcpy(&known->guess.tail, (char *)&reference + offsetof(Reference, owner),
           sizeof(ReferenceTail));
    if (reference.owner == self->owners.count) {
        self->owners.rows = (const Owner *)g_array_append_val(self->rows, owner)->data;
        self->owners.repeats =
            (uint64_t *)g_array_set_size(self->repeats, ++self->owners.count)->data;
    }
}

/* `place` tells apart the fields of one variable that a step goes through in turn. */
static inline const DetailedGuess *guess_again(Attribution *self, const Access *access,
                                               Context context, uint64_t place)
{
    uint64_t hash = ((uint64_t)access->site << 32 | access->variable) * HASH_MULTIPLIER;
    hash = (hash + place + ((uint64_t)context.path << 20) + context.thread) * HASH_MULTIPLIER;
    DetailedGuess *known = &self->recent[hash >> (64 - RECENT_BITS)];
    if (known->step != access->site || !detailed_guess_fits(known, access, context))
        guess_anew(self, access, context, known);
    return known;
}

static inline const Guess *plain_guess(Attribution *self, Guess *guesses, const Access *access)
{
    Guess *guess = &guesses[access->site];
    if (G_UNLIKELY(!guess_fits(guess, access)))
        *guess = guess_again(self, access, (Context){0}, 0)->guess;
    return guess;
}

static void attribute_plainly(Attribution *self, const Access *access, size_t count, Reference *out)
{
    Guess *guesses = self->by_step;
    for (const Access *end = access + count; access < end; access++)
        put_reference(out++, access->address, plain_guess(self, guesses, access)->tail);
}

/* The offset within an element, if the step was last in an array; else within the variable. */
static inline uint64_t place_of(const Stripes *last, const Access *access)
{
    return last->reciprocal ? (access->offset * last->reciprocal >> 52) + 1
                            : (last->span != UINT64_MAX) * access->offset;
}

static inline const DetailedGuess *detailed_guess(Attribution *self, DetailedGuess *guesses,
                                                  const Access *access, Context context)
{
    DetailedGuess *known = &guesses[access->site];
    if (G_UNLIKELY(!detailed_guess_fits(known, access, context)))
        *known = *guess_again(self, access, context, place_of(&known->offsets, access));
    return known;
}

static void attribute_in_detail(Attribution *self, const Access *access, size_t count,
                                Context context, Reference *out)
{
    DetailedGuess *guesses = self->by_step;
    for (const Access *end = access + count; access < end; access++)
        put_reference(out++, access->address,
                      detailed_guess(self, guesses, access, context)->guess.tail);
}

static void make_room(Attribution *self)
{
    size_t room = 2 * (size_t)self->owners.tables->steps.count;
    size_t bytes = self->is_detailed ? sizeof(DetailedGuess) : sizeof(Guess);
    g_aligned_free(self->by_step);
    self->by_step = g_aligned_alloc0(room, bytes, _Alignof(DetailedGuess));
    self->step_room = room;
}

void attribute(Attribution *attribution, const gleipnir_batch *batch, Reference *references)
{
    const Owners *owners = &attribution->owners;
    if (G_UNLIKELY(attribution->step_room < owners->tables->steps.count))
        make_room(attribution);
    if (!attribution->is_detailed) {
        attribute_plainly(attribution, batch->accesses, batch->count, references);
        return;
    }
    Context context = {.thread = owners->details & DETAIL_THREAD ? batch->thread : 0};
    for (size_t done = 0, count = batch->count; done < batch->count; done += count) {
        const Access *first = batch->accesses + done;
        if (owners->details & DETAIL_PATH) {
            context.path = call_paths_find(attribution->paths, first);
            count = owners->source->same_callers(owners->source, first);
        }
        attribute_in_detail(attribution, first, count, context, references + done);
    }
}

ReferenceTail attribute_one(Attribution *attribution, const Access *access, Stripes *same)
{
    const DetailedGuess *known =
        guess_again(attribution, access, (Context){0}, place_of(same, access));
    *same = known->offsets;
    return known->guess.tail;
}
