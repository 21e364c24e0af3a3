/* Lets a program say which blocks it has, and which paths their elements must get;
 * support/check_heap.py compares that with the trace. The rules of names/report.h apply. */
#ifndef BLOCKS_H
#define BLOCKS_H

#ifdef __cplusplus
extern "C" {
#endif
#include "../names/report.h"
#ifdef __cplusplus
}
#endif

#define STATE(verb, address, size, text, number)                                                   \
    report_add(verb, address, size, __func__, text, number, 0, 0)

/* A block came from that line of this file. `call` is a pattern for the word in its event. */
#define BLOCK_FROM(line, call, address, size)                                                      \
    STATE("block", address, size, call " " __FILE__ ":%d", line)

/* The same, on the line of the allocation, which may be the address argument itself. */
#define BLOCK(call, address, size) BLOCK_FROM(__LINE__, call, address, size)

/* The statement ends the block. */
#define RELEASE(pointer, statement)                                                                \
    do {                                                                                           \
        STATE("releasing", pointer, 0, "-", 0);                                                    \
        statement;                                                                                 \
        STATE("released", NULL, 0, "-", 0);                                                        \
    } while (0)

/* The statement only calls the allocator, whose accesses are recorded and belong to no block. */
#define IN_ALLOCATOR(statement)                                                                    \
    do {                                                                                           \
        STATE("allocator", NULL, 0, "-", 0);                                                       \
        statement;                                                                                 \
        STATE("pause", NULL, 0, "-", 0);                                                           \
    } while (0)

#define LOAD_AND_STATE(verb, scalar, text, number)                                                 \
    do {                                                                                           \
        STATE(verb, &(scalar), sizeof(scalar), text, number);                                      \
        (void)*(const volatile __typeof__(scalar) *)&(scalar);                                     \
    } while (0)

/* Each of these loads a scalar. It lies in a stated block, whatever its path. */
#define INSIDE(scalar) LOAD_AND_STATE("inside", scalar, "-", 0)

/* Its path is any root and then this, or one of several with | between; "none" is no path. */
#define PATH(scalar, text) LOAD_AND_STATE("path", scalar, text, 0)
#define PATH_AT(scalar, format, index) LOAD_AND_STATE("path", scalar, format, index)

/* Its "segment [kind name [path]]" matches the regular expression. */
#define LABEL(scalar, pattern) LOAD_AND_STATE("label", scalar, pattern, 0)

#endif
