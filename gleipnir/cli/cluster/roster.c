#include "cli/cluster/roster.h"

#include "cli/spelling.h"
#include "cli/spool.h"
#include "reader/source.h"

static void attendee_clear(void *attendee)
{
    g_free(((Attendee *)attendee)->id);
}

Roster *roster_as_given(char **paths)
{
    Roster *roster = g_new(Roster, 1);
    *roster = (Roster){.attendees = g_array_new(FALSE, FALSE, sizeof(Attendee)),
                       .problems = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(roster->attendees, attendee_clear);
    for (unsigned i = 0; paths[i]; i++)
        g_array_append_vals(roster->attendees, &(Attendee){.index = i, .path = paths[i]}, 1);
    return roster;
}

void roster_free(Roster *roster)
{
    g_array_unref(roster->attendees);
    g_ptr_array_unref(roster->problems);
    g_free(roster);
}

/* Returns why it would be no rank's trace. */
static char *identify(Attendee *attendee)
{
    if (is_stream(attendee->path))
        return g_strdup_printf("%s is no file, so its rank is not known", attendee->path);
    gleipnir_reader *reader = gleipnir_open(attendee->path, 0);
    Source *source = reader_source(reader);
    if (source && source->read_facts) {
        source->read_facts(source);
        attendee->place = source->facts.place;
        attendee->id = g_strdup(source->facts.id);
    }
    char *why = source ? g_strdup_printf("%s is not a rank's trace, or its start is damaged",
                                         attendee->path)
                       : g_strdup(gleipnir_error(reader));
    gleipnir_close(reader);
    return why;
}

static int compare_attendees(const void *left, const void *right)
{
    const Attendee *a = left;
    const Attendee *b = right;
    return a->place.rank != b->place.rank ? (int)(a->place.rank - b->place.rank)
                                          : (int)(a->index - b->index);
}

static bool is_one_job(const Roster *roster)
{
    const Attendee *first = roster_at(roster, 0);
    for (unsigned i = 1; i < roster->attendees->len; i++) {
        const Attendee *other = roster_at(roster, i);
        if (other->place.size == first->place.size &&
            strcmp(other->place.job, first->place.job) == 0)
            continue;
        g_autofree char *one = spell_printable(first->place.job, "");
        g_autofree char *another = spell_printable(other->place.job, "");
        say("%s is of job '%s' with %u ranks, but %s of job '%s' with %u. Name the traces of one "
            "job; 'gleipnir sim --each' takes any, and keeps them apart",
            first->path, one, first->place.size, other->path, another, other->place.size);
        return false;
    }
    return true;
}

/* A rank has a trace for each process that it started. */
static void check_repeats(Roster *roster)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    bool has_said = false;
    for (unsigned i = 0; i < roster->attendees->len; i++) {
        const Attendee *attendee = roster_at(roster, i);
        const char *twin = g_hash_table_lookup(ids, attendee->id);
        if (twin) {
            say("%s is the same trace as %s, and counts once", attendee->path, twin);
            g_array_remove_index(roster->attendees, i--);
            continue;
        }
        g_hash_table_insert(ids, attendee->id, (char *)attendee->path);
        if (!has_said && i && attendee[-1].place.rank == attendee->place.rank) {
            say("a rank's traces are added up, such as %s and %s", attendee[-1].path,
                attendee->path);
            has_said = true;
        }
    }
}

static void find_missing(Roster *roster)
{
    g_autoptr(GString) list = g_string_new(NULL);
    uint32_t count = 0;
    for (uint32_t i = 0, expected = 0; i <= roster->attendees->len; i++) {
        uint32_t rank =
            i < roster->attendees->len ? roster_at(roster, i)->place.rank : roster->job.size;
        if (rank > expected) {
            g_string_append_printf(list, "%s%u", count ? ", " : "", expected);
            count += rank - expected;
        }
        if (rank > expected + 1)
            g_string_append_printf(list, "-%u", rank - 1);
        expected = rank + 1;
    }
    if (count)
        g_ptr_array_add(roster->problems,
                        g_strdup_printf("no trace of rank%s %s is here; the figures lack %u of the "
                                        "job's %u ranks",
                                        count > 1 ? "s" : "", list->str, count, roster->job.size));
}

Roster *roster_new(char **paths)
{
    g_autoptr(Roster) roster = roster_as_given(paths);
    for (unsigned i = 0; i < roster->attendees->len; i++) {
        Attendee *attendee = &g_array_index(roster->attendees, Attendee, i);
        g_autofree char *why = identify(attendee);
        if (attendee->place.size)
            roster->job = attendee->place;
        else
            g_ptr_array_add(roster->problems, g_strconcat(why, "; it is left out", NULL));
    }
    if (!roster->job.size) {
        g_ptr_array_set_size(roster->problems, 0);
        return g_steal_pointer(&roster);
    }
    for (unsigned i = roster->attendees->len; i--;)
        if (!roster_at(roster, i)->place.size)
            g_array_remove_index_fast(roster->attendees, i);
    g_array_sort(roster->attendees, compare_attendees);
    if (!is_one_job(roster))
        return NULL;
    check_repeats(roster);
    find_missing(roster);
    for (unsigned i = 0; i < roster->problems->len; i++)
        say("%s", (char *)roster->problems->pdata[i]);
    return g_steal_pointer(&roster);
}
