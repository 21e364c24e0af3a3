/* A process's place in a parallel job, as its launcher gave it. */
#ifndef GLEIPNIR_TRACE_JOB_H
#define GLEIPNIR_TRACE_JOB_H

#include <stdint.h>

typedef struct {
    uint32_t size; /* 0 outside a job */
    uint32_t rank;
    char host[72];
    char job[128]; /* the same in every rank; empty if the launcher does not say */
} JobPlace;

#endif
