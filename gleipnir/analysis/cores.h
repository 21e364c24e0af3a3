/* The machine that a schedule replays threads on. Each thread is given its references and cues in
 * order. The cores run them in turns, as far as is known what each thread does next. */
#ifndef GLEIPNIR_ANALYSIS_CORES_H
#define GLEIPNIR_ANALYSIS_CORES_H

#include <glib.h>
#include <stdbool.h>

#include "analysis/backlog.h"
#include "analysis/mixer.h"
#include "analysis/turns.h"

typedef struct Cores Cores;

/* Runs with offsets keep their repeats. */
Cores *cores_new(unsigned count, uint64_t quantum, CodeRepeats *repeats, Mixer *mixer);
void cores_free(Cores *cores);

/* It starts when its parent has got this far, or at once without one. It lasts as long as the
 * cores. */
Thread *cores_create(Cores *cores, Thread *parent);

/* Returns whether it was held, rather than passed on as it is. */
bool cores_add(Cores *cores, Thread *thread, const Run *run);

void cores_mark(Cores *cores, Thread *thread, const Milestone *mark);
Signal cores_signal(Cores *cores, Thread *thread);

/* A signal is awaited only after it was given, so no two threads can wait for each other. */
void cores_await(Cores *cores, Thread *thread, Signal signal);

/* Nothing may be added to the thread afterwards. Once all have exited, the mixer has everything. */
Signal cores_exit(Cores *cores, Thread *thread);

bool cores_check(const Cores *cores, GError **error);

#endif
