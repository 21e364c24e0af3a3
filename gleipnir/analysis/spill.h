/* Queues of byte strings. Each has only its two ends in memory; the rest lies in one temporary
 * file, which has no name and is made when first needed. */
#ifndef GLEIPNIR_ANALYSIS_SPILL_H
#define GLEIPNIR_ANALYSIS_SPILL_H

#include <glib.h>

#include "trace/cursor.h"

enum {
    MAX_SPILL_ITEM = 60 * 1024
};

typedef struct Spill Spill;

/* All zero is an empty queue. */
typedef struct {
    GByteArray *head;
    GByteArray *tail;
    uint32_t taken; /* bytes of the head */
    uint32_t first_page;
    uint32_t last_page;
} SpillQueue;

Spill *spill_new(void);
void spill_free(Spill *spill);

/* After a failure, every queue seems empty. */
bool spill_check(const Spill *spill, GError **error);

void spill_push(Spill *spill, SpillQueue *queue, const void *item, uint32_t size);

/* The data is NULL if the queue is empty. It lasts until the queue's next pop. */
Bytes spill_pop(Spill *spill, SpillQueue *queue);

/* Nothing more will be pushed, so the queue need not keep its end in memory. */
void spill_close(Spill *spill, SpillQueue *queue);

void spill_queue_deinit(SpillQueue *queue);

#endif
