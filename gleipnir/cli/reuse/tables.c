#include "cli/reuse/tables.h"

#include "cli/spelling.h"

enum {
    MAX_COLUMNS = 4,
    SUMMARY_LEAST_LINES = 16,
    BAR_WIDTH = 40,
    ROWS_AT_ONCE = 4096
};

/* A group, or the total. */
typedef struct {
    const char *name;
    char *source;
    ReuseCurve *curve;
    uint64_t rank;
} Subject;

typedef struct {
    ReuseView *view;
    const Reuse *reuse;
    const char *trace;
    Subject total;
    GArray *subjects;
    json_t *rows;
} Printer;

static uint64_t size_at(const GArray *sizes, unsigned index)
{
    return g_array_index(sizes, uint64_t, index);
}

/* The sizes, in lines, at which the summary gives each group's misses. The first ranks them. */
static GArray *column_sizes(const ReuseView *view)
{
    if (view->sizes->len && view->sizes->len <= MAX_COLUMNS)
        return g_array_ref(view->sizes);
    static const uint64_t usual_bytes[] = {32 << 10, 1 << 20, 32 << 20};
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t i = 0; i < G_N_ELEMENTS(usual_bytes); i++) {
        uint64_t lines = MAX(usual_bytes[i] / view->options.line, 1);
        g_array_append_val(sizes, lines);
    }
    return sizes;
}

unsigned reuse_view_precision(const ReuseView *view)
{
    if (view->has_all_sizes || view->show == SHOW_DISTANCES)
        return FULL_PRECISION;
    g_autoptr(GArray) columns = column_sizes(view);
    unsigned precision = USUAL_PRECISION;
    for (unsigned i = 0; i < columns->len; i++)
        precision = MAX(precision, precision_for(size_at(columns, i)));
    for (unsigned i = 0; i < view->sizes->len; i++)
        precision = MAX(precision, precision_for(size_at(view->sizes, i)));
    return precision;
}

static GArray *curve_sizes(const Printer *printer, const ReuseCurve *curve, uint64_t least)
{
    if (printer->view->sizes->len)
        return g_array_ref(printer->view->sizes);
    GArray *sizes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    const ReuseCurve *total = printer->total.curve;
    if (printer->view->has_all_sizes && curve->points->len) {
        for (unsigned i = 0; i < curve->points->len; i++)
            g_array_append_val(sizes, g_array_index(curve->points, CurvePoint, i).lines);
        return sizes;
    }
    for (uint64_t lines = least;; lines *= 2) {
        g_array_append_val(sizes, lines);
        if (printer->view->has_all_sizes ||
            reuse_curve_misses(total, lines) == total->first_touches)
            return sizes;
    }
}

static void subject_deinit(Subject *subject)
{
    g_free(subject->source);
    reuse_curve_free(subject->curve);
}

static int compare_subjects(const void *first, const void *second)
{
    const Subject *a = first;
    const Subject *b = second;
    if (a->rank != b->rank)
        return a->rank < b->rank ? 1 : -1;
    return (a->curve->accesses < b->curve->accesses) - (a->curve->accesses > b->curve->accesses);
}

static GArray *rank_groups(const ReuseView *view, const Reuse *reuse, const Tables *tables)
{
    g_autoptr(GArray) columns = column_sizes(view);
    GArray *subjects = g_array_new(FALSE, FALSE, sizeof(Subject));
    g_array_set_clear_func(subjects, (GDestroyNotify)subject_deinit);
    for (uint32_t i = 0; view->options.trait != BY_TOTAL && i < reuse_group_count(reuse); i++) {
        const Group *group = reuse_group(reuse, i);
        Subject subject = {group->name, spell_source_line(tables, group->source),
                           reuse_group_curve(reuse, i), 0};
        subject.rank = reuse_curve_misses(subject.curve, size_at(columns, 0));
        if (subject.curve->accesses)
            g_array_append_val(subjects, subject);
        else
            subject_deinit(&subject);
    }
    g_array_sort(subjects, compare_subjects);
    if (view->limit && view->limit < subjects->len)
        g_array_set_size(subjects, view->limit);
    return subjects;
}

static void set_bar(const Printer *printer, json_t *row, uint64_t part, uint64_t whole)
{
    if (printer->view->format != TABLE_FOR_PEOPLE)
        return;
    g_autofree char *bar = g_strnfill(whole ? (part * BAR_WIDTH + whole / 2) / whole : 0, '#');
    set_text(row, "", bar);
}

static void set_point(const Printer *printer, json_t *row, const ReuseCurve *curve, uint64_t lines)
{
    uint64_t misses = reuse_curve_misses(curve, lines);
    set_count(row, "cache_bytes", lines * printer->view->options.line);
    set_count(row, "misses", misses);
    set_ratio(row, "miss_%", 100 * misses, curve->accesses);
}

static void set_subject(json_t *row, const Subject *subject)
{
    set_text(row, "name", subject->name);
    set_text(row, "source", subject->source);
}

static void flush_rows(Printer *printer)
{
    ReuseView *view = printer->view;
    table_print_rows(view->format, printer->rows, !view->has_printed);
    view->has_printed |= json_array_size(printer->rows);
    json_array_clear(printer->rows);
}

/* An exact curve can have millions of rows, which CSV need not hold at once. */
static json_t *next_row(Printer *printer)
{
    if (printer->view->format == TABLE_CSV && json_array_size(printer->rows) == ROWS_AT_ONCE)
        flush_rows(printer);
    json_t *row = add_row(printer->rows);
    if (printer->view->names_traces)
        set_text(row, "trace", printer->trace);
    return row;
}

static void list_curve(Printer *printer, const Subject *subject)
{
    g_autoptr(GArray) sizes = curve_sizes(printer, subject->curve, 1);
    for (unsigned i = 0; i < sizes->len; i++) {
        json_t *row = next_row(printer);
        set_subject(row, subject);
        set_count(row, "accesses", subject->curve->accesses);
        set_point(printer, row, subject->curve, size_at(sizes, i));
    }
}

static void list_distance(Printer *printer, const Subject *subject, json_t *distance,
                          uint64_t count)
{
    json_t *row = next_row(printer);
    set_subject(row, subject);
    json_object_set_new(row, "distance", distance);
    set_count(row, "accesses", count);
}

static void list_distances(Printer *printer, const Subject *subject)
{
    const GArray *points = subject->curve->points;
    uint64_t rest = subject->curve->accesses;
    for (unsigned i = 0; i < points->len; i++) {
        const CurvePoint *point = &g_array_index(points, CurvePoint, i);
        list_distance(printer, subject, json_integer((json_int_t)point->lines - 1),
                      rest - point->misses);
        rest = point->misses;
    }
    if (rest)
        list_distance(printer, subject, json_null(), rest);
}

static void set_window(const Printer *printer, json_t *row, unsigned index)
{
    const ReuseWindow *window = &g_array_index(reuse_windows(printer->reuse), ReuseWindow, index);
    uint64_t line = printer->view->options.line;
    set_count(row, "up_to_access", window->end);
    set_count(row, "working_set_bytes", window->lines * line);
    set_count(row, "footprint_bytes", window->footprint * line);
    set_bar(printer, row, window->lines, reuse_footprint(printer->reuse));
}

static json_t *summarise_curve(const Printer *printer)
{
    const ReuseCurve *curve = printer->total.curve;
    g_autoptr(GArray) sizes = curve_sizes(printer, curve, SUMMARY_LEAST_LINES);
    uint64_t most = 0;
    for (unsigned i = 0; i < sizes->len; i++)
        most = MAX(most, reuse_curve_misses(curve, size_at(sizes, i)));
    json_t *rows = json_array();
    for (unsigned i = 0; curve->accesses && i < sizes->len; i++) {
        json_t *row = add_row(rows);
        set_point(printer, row, curve, size_at(sizes, i));
        set_bar(printer, row, reuse_curve_misses(curve, size_at(sizes, i)), most);
    }
    return rows;
}

static json_t *summarise_groups(const Printer *printer)
{
    g_autoptr(GArray) columns = column_sizes(printer->view);
    json_t *rows = json_array();
    for (unsigned i = 0; i < printer->subjects->len; i++) {
        const Subject *subject = &g_array_index(printer->subjects, Subject, i);
        json_t *row = add_row(rows);
        set_subject(row, subject);
        set_count(row, "accesses", subject->curve->accesses);
        for (unsigned column = 0; column < columns->len; column++) {
            uint64_t lines = size_at(columns, column);
            g_autofree char *size = spell_size(lines * printer->view->options.line, SIZE_AS_OPTION);
            g_autofree char *key = g_strconcat("misses_at_", size, NULL);
            set_count(row, key, reuse_curve_misses(subject->curve, lines));
        }
        set_count(row, "first_touches", subject->curve->first_touches);
    }
    return rows;
}

static void print_summary(const Printer *printer)
{
    ReuseView *view = printer->view;
    json_auto_t *facts = json_object();
    set_text(facts, "trace", printer->trace);
    set_count(facts, "accesses", printer->total.curve->accesses);
    set_count(facts, "line_bytes", view->options.line);
    set_count(facts, "footprint_bytes",
              (uint64_t)reuse_footprint(printer->reuse) * view->options.line);
    json_object_set_new(facts, "curve", summarise_curve(printer));
    json_object_set_new(facts, "groups", summarise_groups(printer));
    json_t *windows = json_array();
    for (unsigned i = 0; i < reuse_windows(printer->reuse)->len; i++)
        set_window(printer, add_row(windows), i);
    json_object_set_new(facts, "working_set", windows);
    table_print_facts(view->format, facts, !view->has_printed);
    view->has_printed = true;
}

static void print_table(Printer *printer)
{
    if (printer->view->show == SHOW_WORKING_SET) {
        for (unsigned i = 0; i < reuse_windows(printer->reuse)->len; i++)
            set_window(printer, next_row(printer), i);
    } else {
        void (*list)(Printer *, const Subject *) =
            printer->view->show == SHOW_CURVE ? list_curve : list_distances;
        list(printer, &printer->total);
        for (unsigned i = 0; i < printer->subjects->len; i++)
            list(printer, &g_array_index(printer->subjects, Subject, i));
    }
    flush_rows(printer);
}

void reuse_view_print(ReuseView *view, const Reuse *reuse, const Tables *tables, const char *trace)
{
    g_autoptr(GArray) subjects = rank_groups(view, reuse, tables);
    g_autoptr(ReuseCurve) total = reuse_total_curve(reuse);
    json_auto_t *rows = json_array();
    Printer printer = {view, reuse, trace, {.name = "(total)", .curve = total}, subjects, rows};
    if (view->show == SHOW_SUMMARY)
        print_summary(&printer);
    else
        print_table(&printer);
}
