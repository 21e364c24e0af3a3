#include "cli/sim/several.h"

#include "cli/cluster/tasks.h"
#include "cli/cluster/team.h"
#include "cli/sim/simulate.h"
#include "cli/spool.h"

/* A path's index, the first configuration and the one after the last, and all of them spelled. */
#define TASK_TYPE "(uuus)"
/* Whether it failed, what it said, what it printed, and its parts for the merges as JSON. */
#define RESULT_TYPE "(b^aay^ay^ay)"

typedef struct {
    Sim *sim;
    Conclusion conclude;
    void *conclusion_data;
    char **paths;
    Roster *roster;
    unsigned slices; /* the tasks for each trace, each with some of the configurations */
    GPtrArray *merges;
    GHashTable *said; /* of the trace that is being collected */
    GHashTable *remarks;
    unsigned unsaid_remarks;
    char *csv_headings; /* once they are printed */
    bool has_failed;
} Round;

static const HierarchyConfig *configuration(const Sim *sim, unsigned number)
{
    return &g_array_index(sim->configurations, HierarchyConfig, number);
}

static unsigned start_of_slice(const Round *round, unsigned slice)
{
    return slice * round->sim->configurations->len / round->slices;
}

static char *spell_configurations(const Sim *sim)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < sim->configurations->len; i++) {
        g_autofree char *one = spell_configuration(configuration(sim, i));
        g_string_append(text, one);
    }
    return g_string_free(text, FALSE);
}

static GVariant *describe(unsigned number, void *data)
{
    const Round *round = data;
    unsigned slice = number % round->slices;
    g_autofree char *caches = spell_configurations(round->sim);
    return g_variant_new(TASK_TYPE, roster_at(round->roster, number / round->slices)->index,
                         start_of_slice(round, slice), start_of_slice(round, slice + 1), caches);
}

static GVariant *perform(GVariant *task, void *data)
{
    const Round *round = data;
    Sim sim = *round->sim;
    unsigned index;
    g_autofree char *wanted = NULL;
    g_variant_get(task, TASK_TYPE, &index, &sim.first_configuration, &sim.end_configuration,
                  &wanted);
    json_auto_t *parts = json_array();
    sim.parts = round->sim->merges ? parts : NULL;
    sim.printed = 0;

    g_autoptr(GString) printed = g_string_new(NULL);
    g_autoptr(GPtrArray) said = g_ptr_array_new_with_free_func(g_free);
    divert_text(printed, said);
    g_autofree char *own = spell_configurations(&sim);
    Arguments one = {.paths = (char *[]){round->paths[index], NULL}};
    int status = EXIT_FAILURE;
    if (strcmp(own, wanted) == 0)
        status = traces_visit(&one, stream_reader_flags(&sim.stream), sim_visit, &sim);
    else
        say("%s is left out, since %s has other caches than rank 0. Give them with --I1, --D1, "
            "--L2 and --LL",
            one.paths[0], g_get_host_name());
    divert_text(NULL, NULL);
    g_ptr_array_add(said, NULL);
    g_autofree char *json = json_dumps(parts, JSON_COMPACT);
    return g_variant_new(RESULT_TYPE, status != EXIT_SUCCESS, said->pdata, printed->str, json);
}

/* A failure is always said. A remark that holds for many traces is said of the first. */
static void pass_on(Round *round, const Attendee *attendee, bool has_failed, const char *message)
{
    if (!g_hash_table_add(round->said, g_strdup(message)))
        return;
    if (has_failed) {
        char *problem = attendee->place.size
                            ? g_strdup_printf("rank %u: %s", attendee->place.rank, message)
                            : g_strdup(message);
        say("%s", problem);
        g_ptr_array_add(round->roster->problems, problem);
    } else if (!round->sim->merges || !g_str_has_prefix(message, attendee->path) ||
               g_hash_table_add(round->remarks, g_strdup(message + strlen(attendee->path)))) {
        say("%s", message);
    } else {
        round->unsaid_remarks++;
    }
}

/* Each task has printed as if it were the first. */
static void print_in_turn(Round *round, const Attendee *attendee, const char *text)
{
    Sim *sim = round->sim;
    if (!*text)
        return;
    if (sim->format == TABLE_CSV && !sim->printed) {
        round->csv_headings = g_strndup(text, strcspn(text, "\n") + 1);
    } else if (sim->format == TABLE_CSV && g_str_has_prefix(text, round->csv_headings)) {
        text += strlen(round->csv_headings);
    } else if (sim->format == TABLE_CSV) {
        say("%s is left out, since exact counts and estimates have different columns. Give it a "
            "command of its own, or use --format=json",
            attendee->path);
        round->has_failed = true;
        return;
    }
    print("%s%s", sim->printed && sim->format == TABLE_FOR_PEOPLE ? "\n" : "", text);
    sim->printed++;
}

static void collect(unsigned number, GVariant *result, void *data)
{
    Round *round = data;
    const Attendee *attendee = roster_at(round->roster, number / round->slices);
    unsigned slice = number % round->slices;
    gboolean has_failed;
    g_auto(GStrv) said = NULL;
    g_autofree char *printed = NULL;
    g_autofree char *json = NULL;
    g_variant_get(result, RESULT_TYPE, &has_failed, &said, &printed, &json);
    round->has_failed |= has_failed;
    if (!slice)
        g_hash_table_remove_all(round->said);
    for (char **message = said; *message; message++)
        pass_on(round, attendee, has_failed, *message);
    print_in_turn(round, attendee, printed);
    json_auto_t *parts = json_loads(json, 0, NULL);
    for (size_t i = 0; i < json_array_size(parts); i++)
        merge_add(round->merges->pdata[start_of_slice(round, slice) + i], attendee,
                  json_array_get(parts, i));
}

static void conclude_merges(Round *round)
{
    if (round->unsaid_remarks)
        say("the same holds for %u more", round->unsaid_remarks);
    for (unsigned i = 0; i < round->merges->len; i++) {
        Merge *merge = round->merges->pdata[i];
        if (!merge->shares->len)
            continue;
        merge_finish(merge);
        round->has_failed |= !round->conclude(merge, round->conclusion_data);
        round->sim->printed += merge->entries[MERGED_ROWS]->len || round->sim->view.is_for_people;
    }
}

static int lead(Round *round, Tasks *tasks)
{
    unsigned configurations = round->sim->configurations->len;
    g_autoptr(Roster) roster = round->roster =
        round->sim->merges ? roster_new(round->paths) : roster_as_given(round->paths);
    if (!roster)
        return EXIT_FAILURE;
    unsigned traces = roster->attendees->len;
    for (unsigned i = 0; i < traces; i++)
        tasks->stays_here |= is_stream(roster_at(roster, i)->path);
    /* A trace is read once for all its configurations, unless that would leave ranks idle. */
    round->slices = tasks->stays_here ? 1 : CLAMP(team_size() / MAX(traces, 1), 1, configurations);
    tasks->count = traces * round->slices;

    g_autoptr(GPtrArray) merges = round->merges =
        g_ptr_array_new_with_free_func((GDestroyNotify)merge_free);
    for (unsigned i = 0; round->sim->merges && i < configurations; i++) {
        const HierarchyConfig *config = configuration(round->sim, i);
        g_ptr_array_add(merges, merge_new(round->sim, roster, config, ranking_cache(config)));
    }
    round->said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    round->remarks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    tasks_run(tasks);
    g_hash_table_unref(round->said);
    g_hash_table_unref(round->remarks);
    g_free(round->csv_headings);
    conclude_merges(round);
    return round->has_failed || roster->problems->len ? EXIT_FAILURE : EXIT_SUCCESS;
}

int several_run(Sim *sim, const Arguments *arguments, Conclusion conclude, void *data)
{
    Round round = {
        .sim = sim, .conclude = conclude, .conclusion_data = data, .paths = arguments->paths};
    Tasks tasks = {.describe = describe, .perform = perform, .collect = collect, .data = &round};
    if (!team_leads())
        tasks_serve(&tasks);
    bool is_shared = sim->has_several_traces ||
                     (team_size() > 1 && sim->configurations->len > 1 && arguments->paths[0]);
    if (is_shared && !arguments->program)
        return lead(&round, &tasks);
    return traces_visit(arguments, stream_reader_flags(&sim->stream), sim_visit, sim);
}
