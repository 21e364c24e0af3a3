/* Finds the other files that hold an ELF file's debug information, where GDB looks for them. Each
 * function gives NULL if there is none, with a notice if one is stale or needed. */
#ifndef GLEIPNIR_DEBUGINFO_DEBUG_FILES_H
#define GLEIPNIR_DEBUGINFO_DEBUG_FILES_H

#include "debuginfo/elf-file.h"

/* By build id, then by .gnu_debuglink. */
ElfFile *debug_files_open_separate(const ElfFile *file);

/* The file that dwz -m shares between programs. */
ElfFile *debug_files_open_supplement(const ElfFile *file);

/* A .dwo file. The caller checks that it belongs to the unit. directory may be NULL. */
ElfFile *debug_files_open_split(const ElfFile *file, const char *directory, const char *name);

#endif
