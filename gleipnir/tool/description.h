/* Builds the description of one block, and sends it to the recorder. */
#ifndef GLEIPNIR_TOOL_DESCRIPTION_H
#define GLEIPNIR_TOOL_DESCRIPTION_H

#include "recorder/protocol.h"
#include "tool/core.h"

/* VEX takes at most 100 instructions, and unrolls only short blocks. */
enum {
    MAX_BLOCK_INSTRUCTIONS = 512,
    MAX_BLOCK_EXITS = 512
};

typedef struct {
    BlockMessage size;
    BlockInstruction instructions[MAX_BLOCK_INSTRUCTIONS];
    Step steps[MAX_BLOCK_STEPS];
    Exit exits[MAX_BLOCK_EXITS];
} Description;

void description_add_instruction(Description *description, Addr address, UInt length, UInt flags);

/* The step belongs to the last instruction. */
void description_add_step(Description *description, Step step);
void description_add_exit(Description *description, UInt step_count, UInt word_count, Addr target);

/* Returns the id of its first exit. A block that is translated again keeps its ids. */
ExitId description_send(const Description *description);

/* The same bytes at the same address may from now on belong to other functions. */
void description_forget_all(void);

/* No record so far has more words. */
UInt description_most_words(void);

#endif
