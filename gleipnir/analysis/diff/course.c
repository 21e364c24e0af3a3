#include "analysis/diff/course.h"

#include "analysis/groups.h"

enum {
    MOST_TIMES = 512, /* of a landmark */
    MOST_MARK_TEXTS = 1 << 16
};

/* What an owner stands for. */
typedef struct {
    Landmark *function;
    uint8_t function_count, variable_count;
    bool is_call;
} Actor;

static void landmark_free(void *landmark)
{
    g_array_unref(((Landmark *)landmark)->times);
    g_free(landmark);
}

static Landmark *landmark_named(Course *course, const char *name, bool is_mark)
{
    GHashTable *table = is_mark ? course->marks : course->functions;
    Landmark *landmark = g_hash_table_lookup(table, name);
    if (!landmark) {
        landmark = g_new(Landmark, 1);
        *landmark = (Landmark){name, is_mark, 0, 1, g_array_new(FALSE, FALSE, sizeof(uint64_t))};
        g_hash_table_insert(table, (char *)name, landmark);
    }
    return landmark;
}

static void pass_landmark(Landmark *landmark, uint64_t time)
{
    if (landmark->count++ & (landmark->interval - 1))
        return;
    if (landmark->times->len == MOST_TIMES) {
        uint64_t *times = (uint64_t *)landmark->times->data;
        for (size_t i = 0; i < MOST_TIMES / 2; i++)
            times[i] = times[2 * i];
        g_array_set_size(landmark->times, MOST_TIMES / 2);
        landmark->interval *= 2;
    }
    g_array_append_val(landmark->times, time);
}

/* Boyer and Moore's vote for the majority. */
static void vote(Leader *leader, Leader more)
{
    if (leader->function == more.function)
        leader->lead += more.lead;
    else if (leader->lead >= more.lead)
        leader->lead -= more.lead;
    else
        *leader = (Leader){more.function, more.lead - leader->lead};
}

static void merge_bins(Course *course)
{
    for (size_t i = 0; i < COURSE_BINS / 2; i++) {
        for (unsigned n = 0; n < COUNTS_PER_BIN; n++)
            course->bins[i][n] = course->bins[2 * i][n] + course->bins[2 * i + 1][n];
        course->leaders[i] = course->leaders[2 * i];
        vote(&course->leaders[i], course->leaders[2 * i + 1]);
    }
    memset(course->bins + COURSE_BINS / 2, 0, sizeof course->bins / 2);
    memset(course->leaders + COURSE_BINS / 2, 0, sizeof course->leaders / 2);
    course->bin_width *= 2;
}

/* Returns the place of the first reference that is left for the next bin. */
static size_t fill_bin(Course *course, const Run *run, size_t i)
{
    const Actor *actors = (const Actor *)course->actors->data;
    size_t number = course->time / course->bin_width;
    uint64_t *bin = course->bins[number];
    uint64_t time = course->time, end = (number + 1) * course->bin_width;
    for (; i < run->count && time < end; i++) {
        const Reference *reference = &run->references[i];
        const Actor *actor = &actors[reference->owner];
        bool is_fetch = reference->kind == REFERENCE_FETCH;
        uint64_t core = UINT64_C(1) << reference->core;
        bin[COUNT_OF_MISSES] += run->misses[i] >> course->cache & 1;
        bin[actor->variable_count] += !is_fetch;
        course->calling_cores |= actor->is_call ? core : 0;
        if (is_fetch != course->counts_instructions)
            continue;
        if (course->calling_cores & core) {
            course->calling_cores &= ~core;
            pass_landmark(actor->function, time);
        }
        bin[actor->function_count] += reference->count;
        vote(&course->leaders[number], (Leader){actor->function, reference->count});
        time += reference->count;
    }
    course->time = time;
    return i;
}

static void take(Stage *stage, const Run *run)
{
    Course *course = (Course *)stage;
    for (size_t done = 0; done < run->count;) {
        done = fill_bin(course, run, done);
        while (course->time >= COURSE_BINS * course->bin_width)
            merge_bins(course);
    }
}

static void note(Stage *stage, const Milestone *milestone)
{
    Course *course = (Course *)stage;
    if (milestone->kind == MILESTONE_MARK &&
        (g_hash_table_size(course->marks) < MOST_MARK_TEXTS ||
         g_hash_table_contains(course->marks, milestone->text)))
        pass_landmark(landmark_named(course, milestone->text, true), course->time);
}

static unsigned bucket_of(const char *name)
{
    return (g_str_hash(name) * HASH_MULTIPLIER >> 32) % NAME_BUCKETS;
}

/* A block's name holds a line number, so it goes by its pointer. */
static void meet(Stage *stage, const Owners *owners)
{
    Course *course = (Course *)stage;
    const Tables *tables = owners->tables;
    while (course->actors->len < owners->count) {
        const Owner *owner = &owners->rows[course->actors->len];
        const Step *step = &tables->steps.rows[owner->step];
        const Variable *variable = &tables->variables.rows[owner->variable];
        const char *function = function_name(tables, step->instruction);
        StringId name =
            owner->segment == 'H' || owner->segment == 'M' ? variable->root : variable->name;
        Actor actor = {landmark_named(course, function, false),
                       COUNT_BY_FUNCTION + bucket_of(function),
                       COUNT_BY_VARIABLE + bucket_of(tables_string(tables, name)),
                       course->counts_instructions && owner->kind == REFERENCE_WRITE &&
                           step->flags & STEP_CALL};
        g_array_append_val(course->actors, actor);
    }
}

static void finish(Stage *stage)
{
    Course *course = (Course *)stage;
    for (size_t i = 1; i < COURSE_BINS; i++)
        for (unsigned n = 0; n < COUNTS_PER_BIN; n++)
            course->bins[i][n] += course->bins[i - 1][n];
}

Course *course_new(unsigned cache, bool counts_instructions)
{
    Course *course = g_new0(Course, 1);
    course->stage = (Stage){meet, take, note, finish};
    course->cache = cache;
    course->counts_instructions = counts_instructions;
    course->bin_width = 1;
    course->functions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, landmark_free);
    course->marks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, landmark_free);
    course->actors = g_array_new(FALSE, FALSE, sizeof(Actor));
    return course;
}

void course_free(Course *course)
{
    g_hash_table_unref(course->functions);
    g_hash_table_unref(course->marks);
    g_array_unref(course->actors);
    g_free(course);
}

double course_count(const Course *course, unsigned count, double time)
{
    if (time >= (double)course->time)
        return (double)course->bins[COURSE_BINS - 1][count];
    size_t bin = (uint64_t)time / course->bin_width;
    uint64_t start = bin * course->bin_width;
    double before = bin ? (double)course->bins[bin - 1][count] : 0;
    double share = (time - (double)start) / (double)MIN(course->bin_width, course->time - start);
    return before + share * ((double)course->bins[bin][count] - before);
}

const char *course_function(const Course *course, uint64_t from, uint64_t to)
{
    g_autoptr(GHashTable) votes = g_hash_table_new(NULL, NULL);
    Leader best = {0};
    for (size_t bin = from / course->bin_width; bin <= to / course->bin_width; bin++) {
        const Landmark *function = course->leaders[bin].function;
        unsigned lead = GPOINTER_TO_UINT(g_hash_table_lookup(votes, function)) + 1;
        g_hash_table_insert(votes, (void *)function, GUINT_TO_POINTER(lead));
        if (function && lead > best.lead)
            best = (Leader){function, lead};
    }
    return best.function ? best.function->name : NULL;
}

const char *course_mark_before(const Course *course, uint64_t time)
{
    const char *latest = NULL;
    uint64_t latest_time = 0;
    GHashTableIter each;
    void *value;
    for (g_hash_table_iter_init(&each, course->marks);
         g_hash_table_iter_next(&each, NULL, &value);) {
        const Landmark *mark = value;
        for (unsigned i = 0; i < mark->times->len; i++) {
            uint64_t at = g_array_index(mark->times, uint64_t, i);
            if (at <= time && at >= latest_time) {
                latest = mark->name;
                latest_time = at;
            }
        }
    }
    return latest;
}
