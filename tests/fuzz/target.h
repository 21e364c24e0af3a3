#ifndef GLEIPNIR_TESTS_FUZZ_TARGET_H
#define GLEIPNIR_TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

/* Reads the bytes as a trace, and aborts if the reader breaks a promise of its header. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
