/* Gathers what the cores play into runs for the next stage. From the first full run on, that stage
 * has a thread to itself. */
#ifndef GLEIPNIR_ANALYSIS_MIXER_H
#define GLEIPNIR_ANALYSIS_MIXER_H

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#include "analysis/stage.h"

enum {
    MIXER_STEP = 8 /* references that are copied at once */
};

typedef struct {
    Stage *next;
    Stage *relay;
    Stage *outlet; /* one of these two */
    Run run;       /* so far */
    Reference references[MAX_RUN + MIXER_STEP];
    uint64_t offsets[MAX_RUN + MIXER_STEP];
} Mixer;

Mixer *mixer_new(Stage *next);
void mixer_free(Mixer *mixer);

/* Before any of the run's references are added, and before any of the core's. */
void mixer_expect_run(Mixer *mixer, const Run *run);
void mixer_expect_core(Mixer *mixer, unsigned core);

void mixer_note(Mixer *mixer, const Milestone *mark);

/* Returns when the next stage has taken all. */
void mixer_flush(Mixer *mixer);

/* The same, with a whole run on that core. */
void mixer_pass(Mixer *mixer, unsigned core, const Run *run);

/* For mixer_add(). */
void mixer_make_room(Mixer *mixer);

/* Adds references that have their core, from `first` up to `end`. It reads up to MIXER_STEP more,
 * since a branch on their number would often be mispredicted. */
static inline void mixer_add(Mixer *mixer, const Reference *references, const uint64_t *offsets,
                             size_t first, size_t end)
{
    if (G_UNLIKELY(mixer->run.count + end - first > MAX_RUN))
        mixer_make_room(mixer);
    size_t to = mixer->run.count;
    mixer->run.count += end - first;
    do {
        memcpy(mixer->references + to, references + first, MIXER_STEP * sizeof *references);
        if (offsets)
            memcpy(mixer->offsets + to, offsets + first, MIXER_STEP * sizeof *offsets);
        to += MIXER_STEP;
        first += MIXER_STEP;
    } while (G_UNLIKELY(first < end));
}

/* A reference in one register, since setting its bit-field in memory is much slower. */
typedef uint64_t Whole __attribute__((vector_size(sizeof(Reference))));

static inline Whole core_stamp(unsigned core)
{
    Reference first = {.core = 1};
    Whole unit;
    memcpy(&unit, &first, sizeof unit);
    return (Whole){0, unit[1] * core};
}

static inline void copy_stamped(Reference *to, const Reference *from, Whole stamp)
{
    Whole whole;
    memcpy(&whole, from, sizeof whole);
    whole |= stamp;
    memcpy(to, &whole, sizeof whole);
}

#endif
