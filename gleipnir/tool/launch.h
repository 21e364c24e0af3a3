/* Starts the recorder where the program cannot see it. */
#ifndef GLEIPNIR_TOOL_LAUNCH_H
#define GLEIPNIR_TOOL_LAUNCH_H

#include "tool/core.h"

/* Returns the socket to it. Ends the run if it cannot be started. */
Int launch_recorder(void);

/* Ends the run on failure. */
void make_socket_pair(Int sockets[2]);

#endif
