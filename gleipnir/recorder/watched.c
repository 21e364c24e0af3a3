#include "recorder/watched.h"

#include "gleipnir.h"

/* clang-format off */
#define NEW(prefix) \
    X(prefix "m", WATCH_MALLOC) X(prefix "mRKSt9nothrow_t", WATCH_MALLOC) \
    X(prefix "mSt11align_val_t", WATCH_MALLOC) \
    X(prefix "mSt11align_val_tRKSt9nothrow_t", WATCH_MALLOC)
#define DELETE(prefix) \
    X(prefix "Pv", WATCH_FREE) X(prefix "Pvm", WATCH_FREE) \
    X(prefix "PvRKSt9nothrow_t", WATCH_FREE) X(prefix "PvSt11align_val_t", WATCH_FREE) \
    X(prefix "PvmSt11align_val_t", WATCH_FREE) \
    X(prefix "PvSt11align_val_tRKSt9nothrow_t", WATCH_FREE)
#define FORTRAN(name, code) X("__gleipnir_MOD_gl_" name, WATCH_FORTRAN_MARKER + GL_CODE_##code)

#define FOR_EACH_WATCHED_SYMBOL \
    X("malloc", WATCH_MALLOC) X("valloc", WATCH_MALLOC) X("pvalloc", WATCH_MALLOC) \
    X("calloc", WATCH_CALLOC) X("realloc", WATCH_REALLOC) X("reallocarray", WATCH_REALLOCARRAY) \
    X("memalign", WATCH_MEMALIGN) X("aligned_alloc", WATCH_MEMALIGN) \
    X("posix_memalign", WATCH_POSIX_MEMALIGN) \
    X("free", WATCH_FREE) X("free_sized", WATCH_FREE) X("free_aligned_sized", WATCH_FREE) \
    X("mallocx", WATCH_MALLOC) X("rallocx", WATCH_REALLOC) \
    X("dallocx", WATCH_FREE) X("sdallocx", WATCH_FREE) \
    NEW("_Znw") NEW("_Zna") DELETE("_Zdl") DELETE("_Zda") X("__cxa_throw", WATCH_THROW) \
    X("pthread_join", WATCH_JOIN) X("pthread_timedjoin_np", WATCH_JOIN) \
    X("pthread_clockjoin_np", WATCH_JOIN) X("pthread_tryjoin_np", WATCH_TRY_JOIN) \
    FORTRAN("rename_trace", RENAME_TRACE) \
    FORTRAN("start", START) FORTRAN("stop", STOP) \
    FORTRAN("gstart", GLOBAL_START) FORTRAN("gstop", GLOBAL_STOP) \
    FORTRAN("mark_str", MARK_STR) FORTRAN("mark_a", MARK_A) FORTRAN("mark_b", MARK_B) \
    FORTRAN("mark_c", MARK_C) FORTRAN("mark_d", MARK_D) FORTRAN("mark_e", MARK_E) \
    FORTRAN("reset_marks", RESET_MARKS) FORTRAN("umsg", UMSG) \
    FORTRAN("set_malloc_name", SET_MALLOC_NAME) FORTRAN("set_mmap_name", SET_MMAP_NAME) \
    FORTRAN("update_malloc", UPDATE_MALLOC) FORTRAN("update_mmap", UPDATE_MMAP) \
    FORTRAN("record_global", RECORD_GLOBAL) FORTRAN("record_custom_mem", RECORD_CUSTOM_MEM) \
    FORTRAN("unrecord_global", UNRECORD) FORTRAN("unrecord_custom_mem", UNRECORD)
/* clang-format on */

static void add_watch(void *context, unsigned name, uint64_t address)
{
#define X(symbol, kind) kind,
    static const uint32_t kinds[] = {FOR_EACH_WATCHED_SYMBOL};
#undef X
    WatchAnswer *answer = context;
    if (answer->count < G_N_ELEMENTS(answer->watches))
        answer->watches[answer->count++] = (Watch){address, kinds[name]};
}

void find_watched_functions(DebugInfo *info, WatchAnswer *answer)
{
#define X(symbol, kind) symbol,
    static const char *const names[] = {FOR_EACH_WATCHED_SYMBOL NULL};
#undef X
    debuginfo_find_symbols(info, names, add_watch, answer);
}
