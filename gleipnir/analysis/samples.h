/* An even, random sample of a series of accesses, in bounded memory. It holds them all until it is
 * full; then it keeps half, and takes half as many from there on. */
#ifndef GLEIPNIR_ANALYSIS_SAMPLES_H
#define GLEIPNIR_ANALYSIS_SAMPLES_H

#include <glib.h>

#include "analysis/stage.h"

typedef struct {
    uint64_t time; /* the data accesses before it */
    uint64_t address;
    uint64_t offset;
    uint32_t owner;
} Sample;

/* Where in a run an access is, and how many data accesses of the run precede it. */
typedef struct {
    uint16_t index;
    uint16_t time;
} Pick;

typedef struct {
    Sample *rows; /* in order of time */
    size_t count;
    size_t capacity;
    uint64_t weight; /* how many accesses each stands for */
    uint64_t skip;
    GRand *random;
} Samples;

/* The capacity is even. */
void samples_init(Samples *samples, size_t capacity);
void samples_deinit(Samples *samples);

/* The run has offsets, and starts at this time. */
void samples_offer(Samples *samples, const Run *run, uint64_t time, const Pick *picks,
                   size_t count);

#endif
