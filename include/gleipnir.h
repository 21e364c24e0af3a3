/* gleipnir.h: markers that steer `valgrind --tool=gleipnir` from inside a program.
 *
 * SPDX-License-Identifier: 0BSD
 *
 * Permission to use, copy, modify, and/or distribute this software for any purpose with or without
 * fee is hereby granted. THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND.
 *
 * Each marker is a statement. It compiles to one no-op instruction, needs no library, acts on the
 * whole process and adds no record to the trace. The compiler moves no memory access across it.
 * Define GL_DISABLE to compile the markers out.
 */
#ifndef GLEIPNIR_H
#define GLEIPNIR_H

/* Tracing on and off. */
#define GL_START_INSTR GL_MARKER_(GL_CODE_START)
#define GL_STOP_INSTR GL_MARKER_(GL_CODE_STOP)
#define GL_START GL_START_INSTR
#define GL_STOP GL_STOP_INSTR

/* The same, but after a global stop the plain start is ignored until a global start. */
#define GL_GLOBAL_START_INSTR GL_MARKER_(GL_CODE_GLOBAL_START)
#define GL_GLOBAL_STOP_INSTR GL_MARKER_(GL_CODE_GLOBAL_STOP)
#define GL_GSTART GL_GLOBAL_START_INSTR
#define GL_GSTOP GL_GLOBAL_STOP_INSTR

/* Writes `X MARK text at N` to the trace. */
#define GL_MARK_STR(text) GL_TEXT_MARKER_(GL_CODE_MARK_STR, text)

/* Each writes `X MARK_A count at N` or the like; counts run from 1 until GL_RESET_MARKS. */
#define GL_MARK_A GL_MARKER_(GL_CODE_MARK_A)
#define GL_MARK_B GL_MARKER_(GL_CODE_MARK_B)
#define GL_MARK_C GL_MARKER_(GL_CODE_MARK_C)
#define GL_MARK_D GL_MARKER_(GL_CODE_MARK_D)
#define GL_MARK_E GL_MARKER_(GL_CODE_MARK_E)
#define GL_RESET_MARKS GL_MARKER_(GL_CODE_RESET_MARKS)

/* Writes text to Valgrind's log. */
#define GL_UMSG(text) GL_TEXT_MARKER_(GL_CODE_UMSG, text)

/* Names the next heap block or mapping in place of its site. Names queue up. */
#define GL_SET_MALLOC_NAME(name) GL_TEXT_MARKER_(GL_CODE_SET_MALLOC_NAME, name)
#define GL_SET_MMAP_NAME(name) GL_TEXT_MARKER_(GL_CODE_SET_MMAP_NAME, name)

/* Renames the heap block or mapping that holds the address. */
#define GL_UPDATE_MALLOC(address, name) GL_RANGE_MARKER_(GL_CODE_UPDATE_MALLOC, address, 0, name)
#define GL_UPDATE_MMAP(address, name) GL_RANGE_MARKER_(GL_CODE_UPDATE_MMAP, address, 0, name)

/* Names any range that is not on a stack, as a global variable or as a heap block; and undoes that.
 */
#define GL_RECORD_GLOBAL(address, size, name)                                                      \
    GL_RANGE_MARKER_(GL_CODE_RECORD_GLOBAL, address, size, name)
#define GL_RECORD_CUSTOM_MEM(address, size, name)                                                  \
    GL_RANGE_MARKER_(GL_CODE_RECORD_CUSTOM_MEM, address, size, name)
#define GL_UNRECORD_GLOBAL(address) GL_RANGE_MARKER_(GL_CODE_UNRECORD, address, 0, "")
#define GL_UNRECORD_CUSTOM_MEM(address) GL_UNRECORD_GLOBAL(address)

/* The trace file becomes <name>.<pid>. */
#define GL_RENAME_TRACE(name) GL_TEXT_MARKER_(GL_CODE_RENAME_TRACE, name)

/* The rest is the encoding. Compiled programs hold these numbers, so they never change. */

#define GL_CODE_START 1
#define GL_CODE_STOP 2
#define GL_CODE_GLOBAL_START 3
#define GL_CODE_GLOBAL_STOP 4
#define GL_CODE_MARK_STR 5
#define GL_CODE_MARK_A 6
#define GL_CODE_MARK_B 7
#define GL_CODE_MARK_C 8
#define GL_CODE_MARK_D 9
#define GL_CODE_MARK_E 10
#define GL_CODE_RESET_MARKS 11
#define GL_CODE_UMSG 12
#define GL_CODE_SET_MALLOC_NAME 13
#define GL_CODE_SET_MMAP_NAME 14
#define GL_CODE_UPDATE_MALLOC 15
#define GL_CODE_UPDATE_MMAP 16
#define GL_CODE_RECORD_GLOBAL 17
#define GL_CODE_RECORD_CUSTOM_MEM 18
#define GL_CODE_UNRECORD 19
#define GL_CODE_RENAME_TRACE 20

#if defined(__x86_64__) && defined(__ELF__) && defined(__GNUC__) && !defined(GL_DISABLE)

/* A `nopl disp32(%rax)` whose displacement is the code and "GLP", and an ELF note of owner
 * "Gleipnir" whose type is the code. The note tells the tool to wait for a start marker. */
#define GL_ASSEMBLY_(code)                                                                         \
    ".byte 0x0f, 0x1f, 0x80, " #code ", 0x47, 0x4c, 0x50\n"                                        \
    ".pushsection .note.gleipnir, \"a\", @note\n"                                                  \
    ".balign 4\n"                                                                                  \
    ".long 9, 0, " #code "\n"                                                                      \
    ".asciz \"Gleipnir\"\n"                                                                        \
    ".balign 4\n"                                                                                  \
    ".popsection"
#define GL_MARKER_(code) __asm__ __volatile__(GL_ASSEMBLY_(code) : : : "memory")
#define GL_TEXT_MARKER_(code, text)                                                                \
    __asm__ __volatile__(GL_ASSEMBLY_(code) : : "a"(&(text)[0]) : "memory")
#define GL_RANGE_MARKER_(code, address, size, text)                                                \
    __asm__ __volatile__(GL_ASSEMBLY_(code)                                                        \
                         :                                                                         \
                         : "a"(&(text)[0]), "d"((unsigned long)(address)), "c"(0UL + (size))       \
                         : "memory")

#else

#define GL_MARKER_(code) ((void)0)
#define GL_TEXT_MARKER_(code, text) ((void)(text))
#define GL_RANGE_MARKER_(code, address, size, text) ((void)(address), (void)(size), (void)(text))

#endif

#endif
