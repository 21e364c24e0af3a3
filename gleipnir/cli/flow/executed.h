/* What the formats that follow control flow are given: instructions with their outcomes. */
#ifndef GLEIPNIR_CLI_FLOW_EXECUTED_H
#define GLEIPNIR_CLI_FLOW_EXECUTED_H

#include "analysis/amd64.h"
#include "cli/formats/format.h"

enum {
    UNKNOWN_CORE = -1,
    MOST_LOADS = 4,
    MOST_STORES = 2
};

typedef enum {
    OUTCOME_NOT_TAKEN,
    OUTCOME_TAKEN,
    OUTCOME_UNKNOWN
} Taken;

/* One run of an instruction, or one round of a `rep`. */
typedef struct {
    uint64_t address;
    const Meaning *meaning;
    Taken taken;
    uint64_t target; /* taken or not; 0 if it is not known */
    /* The first few addresses, then 0. A modify is in both. */
    uint64_t loads[MOST_LOADS];
    uint64_t stores[MOST_STORES];
} Executed;

/* What runs on one core, in one thread, or anywhere. */
typedef struct {
    Output *output;
    int core;
    uint32_t thread;
    uint64_t instructions; /* since a format last set it to 0 */
} Sequence;

typedef enum {
    BREAK_SWITCH, /* the number is the next thread; the sequence still has the last, or 0 */
    BREAK_SIGNAL,
    BREAK_SIGNAL_RETURN,
    BREAK_GAP,
} BreakKind;

typedef struct {
    const char *header; /* may be NULL */
    bool takes_only_branches;
    void (*put)(Sequence *sequence, const Executed *executed);
    void (*mark)(Sequence *sequence, BreakKind kind, uint32_t number); /* may be NULL */
} FlowFormat;

/* X(name) stands for name_flow, in formats/name.c. */
#define FOR_EACH_FLOW_FORMAT(X)                                                                    \
    X(branches)                                                                                    \
    X(champsim)

#define X(name) extern const FlowFormat name##_flow;
FOR_EACH_FLOW_FORMAT(X)
#undef X

#endif
