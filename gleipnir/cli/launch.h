/* Runs a program under the tool. There is one such run at a time. */
#ifndef GLEIPNIR_CLI_LAUNCH_H
#define GLEIPNIR_CLI_LAUNCH_H

#include <sys/types.h>

#include "cli/command.h"

typedef struct {
    pid_t pid;
    int trace;   /* the pipe to read it from, or -1 */
    int keeper;  /* keeps that pipe open until the program ends */
    int outcome; /* as from waitpid() */
    GThread *waiter;
} Launch;

/* The path of a file that is installed beside the tool, or NULL. The caller frees it. */
char *launch_find_file(const char *name);

/* `out_file` is as for --gleipnir-out-file. On failure, says why and returns false. */
bool launch_start(Launch *launch, const Arguments *arguments, const char *out_file);

/* The trace comes through a pipe, and the program's standard output goes to standard error. */
bool launch_piped(Launch *launch, const Arguments *arguments, bool records_children);

/* Likewise, but returns the socket on which the caller is to be the recorder, or -1. */
int launch_as_host(Launch *launch, const Arguments *arguments);

/* Waits for the pipe's first byte. Returns false if Valgrind ended without one. */
bool launch_has_trace(const Launch *launch);

/* For when nobody is left to take the results. */
void launch_kill(void);

/* Lets the program finish, dropping what is left of the trace. Returns the outcome. */
int launch_wait(Launch *launch);

#endif
