#ifndef GLEIPNIR_TESTS_FUZZ_TARGET_H
#define GLEIPNIR_TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

/* Reads the bytes as a trace, and aborts if the reader breaks a promise of its header. */
void exercise_reader(const uint8_t *data, size_t size);

/* Each *_target.c makes a trace of the input in its own way, and exercises the reader on it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The fuzzer supplies the first, and calls the second. Each returns the new size. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

#endif
