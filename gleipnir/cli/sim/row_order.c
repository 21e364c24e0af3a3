#include "cli/sim/row_order.h"

const char *const sort_names[] = {"misses",       "accesses",      "rate",     "name",
                                  "stalls",       "compulsory",    "capacity", "conflict",
                                  "true-sharing", "false-sharing", NULL};

typedef struct {
    double weight;
    double second_weight;
    void *row;
} WeighedRow;

bool is_idle(Sort sort, Standing standing)
{
    return standing.accesses == 0 && !(sort == SORT_STALLS && standing.stalls > 0);
}

void drop_idle_rows(GPtrArray *rows, const RowKind *kind, Sort sort)
{
    for (unsigned i = rows->len; i--;)
        if (is_idle(sort, kind->standing_of(rows->pdata[i], kind->data)))
            g_ptr_array_remove_index_fast(rows, i);
}

static double weight_of(Sort sort, const Standing *standing)
{
    switch (sort) {
    case SORT_MISSES:
        return standing->misses;
    case SORT_ACCESSES:
        return standing->accesses;
    case SORT_RATE:
        return standing->misses / MAX(standing->accesses, 1);
    case SORT_STALLS:
        return standing->stalls;
    case SORT_NAME:
        return 0;
    default:
        return standing->causes[sort - SORT_FIRST_CAUSE];
    }
}

static int compare_rows(const void *left, const void *right, void *data)
{
    const RowKind *kind = data;
    const WeighedRow *a = left;
    const WeighedRow *b = right;
    double lead =
        a->weight != b->weight ? a->weight - b->weight : a->second_weight - b->second_weight;
    return lead != 0 ? (lead < 0) - (lead > 0) : kind->compare_names(a->row, b->row, kind->data);
}

void order_rows(GPtrArray *rows, const RowKind *kind, Sort sort)
{
    g_autofree WeighedRow *weighed = g_new(WeighedRow, rows->len);
    for (unsigned i = 0; i < rows->len; i++) {
        Standing standing = kind->standing_of(rows->pdata[i], kind->data);
        weighed[i] = (WeighedRow){weight_of(sort, &standing),
                                  sort == SORT_STALLS ? standing.misses : 0, rows->pdata[i]};
    }
    g_qsort_with_data(weighed, (int)rows->len, sizeof *weighed, compare_rows, (void *)kind);
    for (unsigned i = 0; i < rows->len; i++)
        rows->pdata[i] = weighed[i].row;
}

unsigned limit_rows(GPtrArray *rows, const RowKind *kind, uint64_t limit)
{
    if (rows->len <= limit)
        return 0;
    unsigned others = rows->len - limit;
    for (unsigned i = limit + 1; i < rows->len; i++)
        kind->add(rows->pdata[limit], rows->pdata[i], kind->data);
    g_ptr_array_set_size(rows, (int)limit + 1);
    return others;
}

char *spell_others(unsigned count)
{
    return g_strdup_printf("(%u others)", count);
}
