/* Expands compressed sections. The C library's take a tenth of a short process's time, so the
 * processes of a run share them; see DebugOptions. */
#ifndef GLEIPNIR_DEBUGINFO_COMPRESSION_H
#define GLEIPNIR_DEBUGINFO_COMPRESSION_H

#include "debuginfo/debuginfo.h"
#include "trace/cursor.h"

enum {
    COMPRESSION_NONE = 0,
    COMPRESSION_ZLIB = 1,
    COMPRESSION_ZSTD = 2, /* older elf.h files lack ELFCOMPRESS_ZSTD */
};

typedef struct {
    uint32_t compression;
    Bytes stored;
    uint64_t size;
} Contents;

/* Empty if they are damaged. The caller frees *owned, which is NULL for shared bytes. */
Bytes contents_expand(Contents contents, const DebugOptions *options, void **owned);

#endif
