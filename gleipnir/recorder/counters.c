#include "recorder/counters.h"

#include "trace/process.h"

enum {
    PAGE_BYTES = 4096,
    RECENT_PAGES = 4096
};

/* Accesses at offsets from one word. They span at most a page's worth of bytes, so they touch the
 * pages of the first and the last byte, and no other. */
typedef struct {
    uint64_t offset;
    uint16_t word;
    uint16_t size;
    uint8_t guarded_kind; /* 1 more than the kind of a lone guarded access; else 0 */
} Span;

/* What each record of one exit adds. It is made when the first comes. */
typedef struct {
    uint32_t record_bytes; /* 0 until then */
    uint16_t accesses[STEP_MODIFY + 1];
    uint16_t span_count;
    uint32_t first_span;
} Tally;

struct Counters {
    const Tables *tables;
    GArray *tallies; /* by exit */
    GArray *spans;
    CountersEvent counts;
    GHashTable *pages;             /* NULL if they are not counted */
    uint64_t recent[RECENT_PAGES]; /* a page's number plus 1 */
};

Counters *counters_new(const Tables *tables, bool with_pages)
{
    Counters *counters = g_new0(Counters, 1);
    counters->tables = tables;
    counters->tallies = g_array_new(FALSE, TRUE, sizeof(Tally));
    counters->spans = g_array_new(FALSE, FALSE, sizeof(Span));
    counters->pages = with_pages ? g_hash_table_new(NULL, NULL) : NULL;
    return counters;
}

static void start_again(Counters *counters)
{
    counters->counts = (CountersEvent){0};
    g_array_set_size(counters->tallies, 0);
    g_array_set_size(counters->spans, 0);
    memset(counters->recent, 0, sizeof counters->recent);
    if (counters->pages)
        g_hash_table_remove_all(counters->pages);
}

static inline void add_page(Counters *counters, uint64_t address)
{
    uint64_t key = address / PAGE_BYTES + 1;
    if (G_LIKELY(counters->recent[key % RECENT_PAGES] == key))
        return;
    counters->recent[key % RECENT_PAGES] = key;
    g_hash_table_add(counters->pages, GSIZE_TO_POINTER(key));
}

static inline void add_pages(Counters *counters, uint64_t address, uint64_t size)
{
    add_page(counters, address);
    if (G_UNLIKELY(address % PAGE_BYTES + size > PAGE_BYTES))
        add_page(counters, address + size - 1);
}

static bool widen(Span *span, const Step *step)
{
    int64_t distance = (int64_t)(step->offset - span->offset);
    if (span->word != step->word || distance < -PAGE_BYTES || distance > PAGE_BYTES)
        return false;
    int64_t start = MIN(distance, 0);
    int64_t size = MAX(distance + step->size, span->size) - start;
    if (size > PAGE_BYTES)
        return false;
    span->offset += start;
    span->size = size;
    return true;
}

static void add_to_spans(GArray *spans, unsigned first, const Step *step)
{
    for (unsigned i = first; i < spans->len; i++)
        if (widen(&g_array_index(spans, Span, i), step))
            return;
    uint8_t guarded_kind = step->flags & STEP_GUARDED ? step->kind + 1 : 0;
    g_array_append_vals(spans, &(Span){step->offset, step->word, step->size, guarded_kind}, 1);
}

/* Also counts the pages of constant addresses, which are the same each time. */
G_GNUC_NO_INLINE static Tally make_tally(Counters *counters, const Exit *exit)
{
    const Tables *tables = counters->tables;
    Tally tally = {exit_record_bytes(exit), .first_span = counters->spans->len};
    const Step *step = &tables->steps.rows[tables->blocks.rows[exit->block].first_step];
    for (const Step *end = step + exit->step_count; step < end; step++) {
        if (!step_is_access(step))
            continue;
        bool is_guarded = step->flags & STEP_GUARDED;
        tally.accesses[step->kind] += !is_guarded;
        if (is_guarded || (counters->pages && step->word != NO_WORD))
            add_to_spans(counters->spans, tally.first_span, step);
        else if (counters->pages)
            add_pages(counters, step->offset, step->size);
    }
    tally.span_count = counters->spans->len - tally.first_span;
    return tally;
}

static inline void add_record(Counters *counters, const Tally *tally, const Word64 *words)
{
    for (unsigned kind = 0; kind <= STEP_MODIFY; kind++)
        counters->counts.accesses[kind] += tally->accesses[kind];
    for (unsigned i = 0; i < tally->span_count; i++) {
        const Span *span = &g_array_index(counters->spans, Span, tally->first_span + i);
        uint64_t address = words[span->word] + span->offset;
        if (G_UNLIKELY(span->guarded_kind)) {
            if (address == ABSENT_ADDRESS)
                continue;
            counters->counts.accesses[span->guarded_kind - 1]++;
            if (!counters->pages)
                continue;
        }
        add_pages(counters, address, span->size);
    }
}

void counters_add_records(Counters *counters, const uint8_t *at, const uint8_t *end)
{
    if (counters->tallies->len < counters->tables->exits.count)
        g_array_set_size(counters->tallies, counters->tables->exits.count);
    Tally *tallies = (Tally *)counters->tallies->data;
    while (at < end) {
        ExitId exit = *(const ExitId *)at;
        if (G_UNLIKELY(!tallies[exit].record_bytes))
            tallies[exit] = make_tally(counters, &counters->tables->exits.rows[exit]);
        add_record(counters, &tallies[exit], (const Word64 *)(at + sizeof exit));
        at += tallies[exit].record_bytes;
    }
}

void counters_follow_event(Counters *counters, Event *event)
{
    void *payload = event + 1;
    if (event->kind == EVENT_CUT) {
        Exit exit = cut_exit(counters->tables, payload);
        Tally tally = make_tally(counters, &exit);
        add_record(counters, &tally, ((const CutEvent *)payload)->words);
        g_array_set_size(counters->spans, tally.first_span);
    } else if (event->kind == EVENT_START) {
        start_again(counters);
    } else if (event->kind == EVENT_COUNTERS) {
        *(CountersEvent *)payload = counters->counts;
    } else if (event->kind == EVENT_PAGES) {
        ((PagesEvent *)payload)->count = g_hash_table_size(counters->pages);
    }
}
