/* The traces that are to be merged: which rank each is, and which ranks have none. */
#ifndef GLEIPNIR_CLI_CLUSTER_ROSTER_H
#define GLEIPNIR_CLI_CLUSTER_ROSTER_H

#include "cli/command.h"
#include "trace/job.h"

typedef struct {
    unsigned index; /* among the paths */
    const char *path;
    JobPlace place;
    char *id; /* NULL unless it is a binary trace */
} Attendee;

typedef struct {
    GArray *attendees;   /* by rank, if they are a job's; otherwise as they were given */
    JobPlace job;        /* its size is 0 if they are not */
    GPtrArray *problems; /* a sentence on each thing that is missing or left out */
} Roster;

/* Reads the start of each file, and says the problems. The traces of two jobs give NULL. */
Roster *roster_new(char **paths);

/* For traces that are not merged. It reads nothing. */
Roster *roster_as_given(char **paths);

void roster_free(Roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)

static inline const Attendee *roster_at(const Roster *roster, unsigned position)
{
    return &g_array_index(roster->attendees, Attendee, position);
}

#endif
