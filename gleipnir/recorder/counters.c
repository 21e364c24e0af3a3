#include "recorder/counters.h"

#include "trace/process.h"

enum {
    PAGE_SHIFT = 12,
    RECENT_PAGES = 4096
};

struct Counters {
    const Tables *tables;
    CountersEvent counts;
    GHashTable *pages;             /* NULL if they are not counted */
    uint64_t recent[RECENT_PAGES]; /* a page's number plus 1 */
};

Counters *counters_new(const Tables *tables, bool with_pages)
{
    Counters *counters = g_new0(Counters, 1);
    counters->tables = tables;
    counters->pages = with_pages ? g_hash_table_new(NULL, NULL) : NULL;
    return counters;
}

static inline void add_page(Counters *counters, uint64_t address)
{
    uint64_t key = (address >> PAGE_SHIFT) + 1;
    if (G_LIKELY(counters->recent[key % RECENT_PAGES] == key))
        return;
    counters->recent[key % RECENT_PAGES] = key;
    g_hash_table_add(counters->pages, GSIZE_TO_POINTER(key));
}

static inline void add_record(Counters *counters, const Exit *exit, const Word64 *words)
{
    const Tables *tables = counters->tables;
    const Step *step = &tables->steps.rows[tables->blocks.rows[exit->block].first_step];
    for (const Step *end = step + exit->step_count; step < end; step++) {
        if (!step_is_access(step))
            continue;
        uint64_t address = step_value(step, words);
        if (step->flags & STEP_GUARDED && address == ABSENT_ADDRESS)
            continue;
        counters->counts.accesses[step->kind]++;
        if (counters->pages) {
            add_page(counters, address);
            add_page(counters, address + step->size - 1);
        }
    }
}

void counters_add_records(Counters *counters, const uint8_t *at, const uint8_t *end)
{
    while (at < end) {
        const Exit *exit = &counters->tables->exits.rows[*(const ExitId *)at];
        add_record(counters, exit, (const Word64 *)(at + sizeof(ExitId)));
        at += exit_record_bytes(exit);
    }
}

void counters_follow_event(Counters *counters, Event *event)
{
    void *payload = event + 1;
    if (event->kind == EVENT_CUT) {
        Exit exit = cut_exit(counters->tables, payload);
        add_record(counters, &exit, ((const CutEvent *)payload)->words);
    } else if (event->kind == EVENT_START) {
        *counters = (Counters){.tables = counters->tables, .pages = counters->pages};
        if (counters->pages)
            g_hash_table_remove_all(counters->pages);
    } else if (event->kind == EVENT_COUNTERS) {
        *(CountersEvent *)payload = counters->counts;
    } else if (event->kind == EVENT_PAGES) {
        ((PagesEvent *)payload)->count = g_hash_table_size(counters->pages);
    }
}
