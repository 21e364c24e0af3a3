/* Rows of one name, file and function are paired in the order of their lines, as a text diff would
 * pair them. What is left over is tried again across functions. */
#include "analysis/diff/changes.h"

enum {
    MOST_CELLS = 64 << 20, /* of a table; longer lists are paired half by half */
    /* A real change is at least this many misses, and these shares of the row's and the run's. */
    LEAST_MISSES = 16,
    LEAST_SHARE_OF_ROW = 100,
    LEAST_SHARE_OF_RUN = 1000,
};

const char *const verdict_names[] = {"same", "noise", "slight", "unknown", "better", "worse"};

static const RunRow no_row;

typedef struct {
    GArray *changes;
    GHashTable *paired;
    GHashTable *files[2];
    bool is_across_functions;
} Matching;

typedef struct {
    const RunRow **rows;
    size_t count;
} RowList;

static float score(const Matching *matching, RowList left, size_t i, RowList right, size_t j)
{
    const RunRow *a = left.rows[i], *b = right.rows[j];
    float alike = (float)__builtin_popcountll(a->looks & b->looks) /
                  (float)MAX(__builtin_popcountll(a->looks | b->looks), 1);
    if (matching->is_across_functions && !*a->stem && alike < 0.7F)
        return -1;
    bool keeps_step =
        i && j && a->line - left.rows[i - 1]->line == b->line - right.rows[j - 1]->line;
    return 0.1F + 2 * alike * alike + (keeps_step ? 0.2F : 0) + (a->line == b->line ? 0.01F : 0);
}

static void add_change(Matching *matching, const RunRow *a, const RunRow *b)
{
    g_array_append_vals(matching->changes, &(RowChange){.rows = {a, b}}, 1);
    g_hash_table_add(matching->paired, (void *)a);
    g_hash_table_add(matching->paired, (void *)b);
}

/* The pairs in order whose scores have the greatest sum. */
static void pair_lists(Matching *matching, RowList left, RowList right)
{
    enum {
        SKIP_LEFT,
        SKIP_RIGHT,
        PAIR
    };
    size_t n = left.count, m = right.count;
    if (n * m > MOST_CELLS) {
        pair_lists(matching, (RowList){left.rows, n / 2}, (RowList){right.rows, m / 2});
        pair_lists(matching, (RowList){left.rows + n / 2, n - n / 2},
                   (RowList){right.rows + m / 2, m - m / 2});
        return;
    }
    g_autofree uint8_t *moves = g_new0(uint8_t, n * m);
    g_autofree float *sums = g_new0(float, m + 1);
    for (size_t i = 0; i < n; i++) {
        float diagonal = 0;
        for (size_t j = 0; j < m; j++) {
            float paired = diagonal + score(matching, left, i, right, j);
            diagonal = sums[j + 1];
            float unpaired = MAX(diagonal, sums[j]);
            uint8_t skip = diagonal >= sums[j] ? SKIP_LEFT : SKIP_RIGHT;
            moves[i * m + j] = paired > unpaired ? PAIR : skip;
            sums[j + 1] = MAX(paired, unpaired);
        }
    }
    for (size_t i = n, j = m; i && j;) {
        uint8_t move = moves[(i - 1) * m + j - 1];
        if (move == PAIR)
            add_change(matching, left.rows[i - 1], right.rows[j - 1]);
        i -= move != SKIP_RIGHT;
        j -= move != SKIP_LEFT;
    }
}

/* A file that the other run lacks may have been renamed, and a variable may move to another. */
static char *scope_of(const Matching *matching, unsigned side, const RunRow *row)
{
    bool keeps_file = g_hash_table_contains(matching->files[!side], row->file) &&
                      !(matching->is_across_functions && *row->stem);
    return g_strjoin("\n", row->stem, keeps_file ? row->file : "",
                     matching->is_across_functions ? "" : row->function, NULL);
}

static int compare_lines(const void *left, const void *right)
{
    const RunRow *a = *(const RunRow *const *)left, *b = *(const RunRow *const *)right;
    int order = strcmp(a->file, b->file);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static GHashTable *sort_into_scopes(const Matching *matching, unsigned side, GArray *rows)
{
    GHashTable *scopes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < rows->len; i++) {
        RunRow *row = &g_array_index(rows, RunRow, i);
        if (g_hash_table_contains(matching->paired, row))
            continue;
        g_autofree char *scope = scope_of(matching, side, row);
        GPtrArray *list = g_hash_table_lookup(scopes, scope);
        if (!list)
            g_hash_table_insert(scopes, g_steal_pointer(&scope), list = g_ptr_array_new());
        g_ptr_array_add(list, row);
    }
    return scopes;
}

static RowList in_order(GPtrArray *rows)
{
    g_ptr_array_sort(rows, compare_lines);
    return (RowList){(const RunRow **)rows->pdata, rows->len};
}

static void pair_scopes(Matching *matching, GArray *const rows[2])
{
    g_autoptr(GHashTable) left = sort_into_scopes(matching, 0, rows[0]);
    g_autoptr(GHashTable) right = sort_into_scopes(matching, 1, rows[1]);
    GHashTableIter each;
    void *scope, *list;
    for (g_hash_table_iter_init(&each, left); g_hash_table_iter_next(&each, &scope, &list);)
        if (g_hash_table_contains(right, scope))
            pair_lists(matching, in_order(list), in_order(g_hash_table_lookup(right, scope)));
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return MAX(a, b) - MIN(a, b);
}

static Verdict judge(RowChange *change, uint64_t total, Basis basis)
{
    const Spread *a = &change->rows[0]->misses, *b = &change->rows[1]->misses;
    if (a->recorded == b->recorded && a->median == b->median)
        return VERDICT_SAME;
    if (basis == BASIS_COUNTS_ALONE)
        return VERDICT_UNKNOWN;
    uint64_t least =
        MAX(MAX(a->median / LEAST_SHARE_OF_ROW, total / LEAST_SHARE_OF_RUN), LEAST_MISSES);
    bool ranges_meet = a->usual_low <= b->usual_high && b->usual_low <= a->usual_high;
    if (!ranges_meet && distance(a->median, b->median) >= least)
        return b->median < a->median ? VERDICT_BETTER : VERDICT_WORSE;
    uint64_t usual = MAX(a->usual_high, b->usual_high),
             width = usual - MIN(a->usual_low, b->usual_low);
    change->is_built_in =
        basis == BASIS_RESIZED_GLOBALS &&
        MAX(a->recorded, b->recorded) >= MAX(usual, MIN(a->recorded, b->recorded)) + width + least;
    if (change->is_built_in)
        return b->recorded < a->recorded ? VERDICT_BETTER : VERDICT_WORSE;
    if (!ranges_meet)
        return VERDICT_SLIGHT;
    return a->recorded == b->recorded ? VERDICT_SAME : VERDICT_NOISE;
}

static uint64_t size_of(const RowChange *change)
{
    return verdict_is_real(change->verdict)
               ? distance(judged_misses(change, 0), judged_misses(change, 1))
               : distance(change->rows[0]->misses.recorded, change->rows[1]->misses.recorded);
}

static int compare_changes(const void *left, const void *right)
{
    const RowChange *a = left, *b = right;
    if (verdict_is_real(a->verdict) != verdict_is_real(b->verdict))
        return verdict_is_real(a->verdict) ? -1 : 1;
    if (size_of(a) != size_of(b))
        return size_of(a) > size_of(b) ? -1 : 1;
    if (a->rows[0]->misses.recorded != b->rows[0]->misses.recorded)
        return a->rows[0]->misses.recorded > b->rows[0]->misses.recorded ? -1 : 1;
    return g_strcmp0(a->rows[0]->name, b->rows[0]->name);
}

GArray *row_changes_new(GArray *const rows[2], Basis basis)
{
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    Matching matching = {.changes = g_array_new(FALSE, FALSE, sizeof(RowChange)), .paired = paired};
    uint64_t totals[2] = {0};
    for (unsigned side = 0; side < 2; side++) {
        matching.files[side] = g_hash_table_new(g_str_hash, g_str_equal);
        for (unsigned i = 0; i < rows[side]->len; i++) {
            g_hash_table_add(matching.files[side], g_array_index(rows[side], RunRow, i).file);
            totals[side] += g_array_index(rows[side], RunRow, i).misses.median;
        }
    }
    pair_scopes(&matching, rows);
    matching.is_across_functions = true;
    pair_scopes(&matching, rows);
    for (unsigned side = 0; side < 2; side++) {
        g_hash_table_unref(matching.files[side]);
        for (unsigned i = 0; i < rows[side]->len; i++) {
            const RunRow *row = &g_array_index(rows[side], RunRow, i);
            if (!g_hash_table_contains(paired, row))
                add_change(&matching, side ? &no_row : row, side ? row : &no_row);
        }
    }
    for (unsigned i = 0; i < matching.changes->len; i++) {
        RowChange *change = &g_array_index(matching.changes, RowChange, i);
        change->verdict = judge(change, MIN(totals[0], totals[1]), basis);
    }
    g_array_sort(matching.changes, compare_changes);
    return matching.changes;
}
