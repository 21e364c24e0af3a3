/* What the recorder needs a full amd64 decoder for. */
#ifndef GLEIPNIR_RECORDER_AMD64_H
#define GLEIPNIR_RECORDER_AMD64_H

#include "trace/tables.h"

/* Gives an access the size of the instruction's memory operand. VEX reads only the part of an
 * operand that it needs, and sometimes more. */
void amd64_correct_access(Step *step, const Instruction *instruction);

bool amd64_is_avx512(const uint8_t *bytes, size_t size);

#endif
