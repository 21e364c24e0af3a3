/* Keeps a consumer off its producer's processor.
 *
 * Linux wakes a thread where its waker runs unless another processor looks free, and in a virtual
 * machine a sleeping one does not. A pipeline can then share one processor for its whole life.
 */
#ifndef GLEIPNIR_TRACE_AFFINITY_H
#define GLEIPNIR_TRACE_AFFINITY_H

#include <sched.h>

enum {
    NO_PROCESSOR = -1
};

/* Lets the calling thread run on any of the process's processors but this one, if there is another.
 */
void affinity_avoid(int processor);

#endif
