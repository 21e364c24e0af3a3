/* Lets a program say which names its trace must have; support/check_names.py compares the two.
 *
 * Each statement leaves a mark in the trace, and report_print() prints a line for each mark. Use
 * them only while tracing is on, and from one thread at a time.
 */
#ifndef REPORT_H
#define REPORT_H

#include <stddef.h>
#include <stdint.h>

#include "gleipnir.h"

#ifdef __cplusplus
extern "C" {
#endif

#define NOINLINE __attribute__((noinline))

/* Makes the compiler assume that the value is used, and what it points to. */
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

/* Runs 20 million instructions without an access, so a binary trace starts a new chunk. */
#define END_CHUNK() __asm__ volatile("mov $10000000, %%ecx; 1: dec %%ecx; jnz 1b" : : : "ecx")

/* After a leading ?, no name will do too. */
#ifdef __OPTIMIZE__
#define UNLESS_OPTIMISED "?"
#else
#define UNLESS_OPTIMISED ""
#endif

/* Until the end of the scope, accesses to the variable bear its name. No others ever do, so
 * declare every variable of that name. */
#define DECLARE(variable)                                                                          \
    __attribute__((cleanup(report_scope_end), unused)) char report_scope_##variable;               \
    report_add("declare", &(variable), sizeof(variable), __func__, #variable, 0, 0, 0)

/* Loads a scalar. The rest is a format, with up to three ints, for "segment [kind name]". There,
 * and in a function's name, a * stands for any text. */
#define EXPECT(scalar, ...) EXPECT_IN(__func__, scalar, __VA_ARGS__)
#define EXPECT_IN(function, scalar, ...)                                                           \
    EXPECT_PADDED(function, __typeof__(scalar), &(scalar), __VA_ARGS__, 0, 0, 0, 0)
#define EXPECT_AT(type, address, ...)                                                              \
    EXPECT_PADDED(__func__, type, address, __VA_ARGS__, 0, 0, 0, 0)
#define EXPECT_PADDED(function, type, address, format, a, b, c, ...)                               \
    do {                                                                                           \
        typedef type __attribute__((may_alias)) Loaded;                                            \
        report_add("expect", address, sizeof(type), function, format, a, b, c);                    \
        (void)*(const volatile Loaded *)(address);                                                 \
    } while (0)

void report_add(const char *verb, const volatile void *address, size_t size, const char *function,
                const char *format, int a, int b, int c);
void report_scope_end(char *scope);

/* Once they are printed, or in a forked child, whose trace has none of the earlier marks. */
void report_forget(void);

/* Stops tracing first. */
void report_print(void);

/* For Fortran, which has no macros. */
void report_start(void);
void report_load(const int *element, const char *text);

#ifdef __cplusplus
}
#endif

#endif
