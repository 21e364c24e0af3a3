/* The ranks that run one command together under mpirun or srun. Rank 0 leads: it alone reads the
 * command line at first, and it alone prints. Without a launcher, the team is this process. */
#ifndef GLEIPNIR_CLI_CLUSTER_TEAM_H
#define GLEIPNIR_CLI_CLUSTER_TEAM_H

#include "cli/command.h"

/* In the other ranks this returns only if the leader sends them work. All leave when it exits. */
void team_join(char **argv);

bool team_leads(void);

/* Those that can be given work, with the leader. */
unsigned team_size(void);

/* Whether a launcher has started this command more than once, with MPI or without. */
bool team_was_launched(void);

/* It consumes a floating reference. */
void team_send(unsigned rank, GVariant *message);

/* The next message to the leader, or NULL if none has come. */
GVariant *team_poll(unsigned *rank);

/* In another rank, waits for the leader's next message. Exits when the leader does. */
GVariant *team_await(void);

enum {
    TEAM_POLL_MICROSECONDS = 1000 /* MPI's own waits would spin on a processor that has work */
};

#endif
