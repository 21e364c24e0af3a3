/* What every subcommand shares: its row in the table, its command line and its messages. */
#ifndef GLEIPNIR_CLI_COMMAND_H
#define GLEIPNIR_CLI_COMMAND_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    EXIT_USAGE = 2
};

/* What is left of a command line after the subcommand's own options. Each list ends in NULL. */
typedef struct {
    char **paths;
    char **tool_options;
    char **program; /* NULL without `--` */
} Arguments;

typedef struct {
    const char *name;
    const char *summary;
    const char *operands;
    const char *details; /* the end of --help */
    /* Take text as G_OPTION_ARG_FILENAME, which keeps its bytes in any locale. */
    const GOptionEntry *options[7];
    /* For flags of another style than GLib's: removes them from the words before `--`, of which the
     * first is the subcommand's name. May be NULL. */
    void (*take_flags)(int *count, char **words);
    bool shares_work; /* under mpirun; see cluster/team.h */
    int (*run)(const Arguments *arguments);
} Command;

/* X(name) stands for name_command, in name.c. */
#define FOR_EACH_COMMAND(X)                                                                        \
    X(record)                                                                                      \
    X(info)                                                                                        \
    X(dump)                                                                                        \
    X(export)                                                                                      \
    X(sim)                                                                                         \
    X(advise)                                                                                      \
    X(bias)                                                                                        \
    X(diff)                                                                                        \
    X(dinero)                                                                                      \
    X(phases)                                                                                      \
    X(reuse)                                                                                       \
    X(report)

#define X(name) extern const Command name##_command;
FOR_EACH_COMMAND(X)
#undef X

/* argv[0] is the subcommand's name. Returns the exit status. */
int command_run(const Command *command, char **argv);

/* Prints a line on standard error. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* As printf(), for results. */
void print(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Keeps what this thread prints and says, until it is called with NULLs. */
void divert_text(GString *printed, GPtrArray *said);

/* As say(), then points to --help and exits. */
G_NORETURN void fail_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The value's position among the choices, which end in NULL. Any other value is bad usage. */
unsigned parse_choice(const char *option, const char *value, const char *const *choices);

/* A number, perhaps ending in K, M or G for a power of `kilo`. Returns false for anything else. */
bool read_scaled(const char *text, uint64_t kilo, uint64_t *number);

/* The same with powers of 1000. Anything else is bad usage. */
uint64_t parse_count(const char *option, const char *value);

/* A number from 0 up, perhaps ending in %. Anything else is bad usage. */
double parse_percent(const char *option, const char *value);

#endif
