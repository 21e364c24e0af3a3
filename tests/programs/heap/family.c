/* Every way in which C gets and gives back a block. */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "blocks.h"

/* Volatile, so that the compiler makes each call as it is written. */
static volatile size_t too_much = SIZE_MAX / 2, zero;
static void *volatile nothing, *volatile result;
static const char *volatile text = "seven b";

static NOINLINE void use_and_free(char *bytes, size_t size)
{
    INSIDE(bytes[0]);
    INSIDE(bytes[size - 1]);
    RELEASE(bytes, free(bytes));
}

static NOINLINE void plain_and_aligned(void)
{
    void *block;
    for (size_t size = 24; size < 2000000; size *= 40) {
        BLOCK("MALLOC", block = malloc(size), size);
        use_and_free(block, size);
    }
    BLOCK("CALLOC", block = calloc(7, 12), 84);
    use_and_free(block, 84);
    BLOCK("MALLOC", block = aligned_alloc(64, 192), 192);
    use_and_free(block, 192);
    BLOCK("MALLOC", block = memalign(256, 100), 100);
    use_and_free(block, 100);
    BLOCK("MALLOC", block = valloc(50), 50);
    use_and_free(block, 50);
    BLOCK("MALLOC", posix_memalign(&block, 128, 72) ? NULL : block, 72);
    use_and_free(block, 72);
    BLOCK("MALLOC", block = strdup(text), 8);
    use_and_free(block, 8);
}

static NOINLINE void failed_and_empty(void)
{
    void *block;
    BLOCK("MALLOC", block = malloc(16), 16);
    void *untouched = block;
    if ((result = malloc(too_much)) || (result = calloc(too_much, 4)) ||
        !posix_memalign(&untouched, 64, too_much) || (result = realloc(block, too_much)))
        abort();
    free(nothing);
    use_and_free(block, 16);
    BLOCK("MALLOC", block = malloc(zero), 0);
    RELEASE(block, free(block));
}

static NOINLINE void resized(void)
{
    char *block, *fence;
    BLOCK("MALLOC|REALLOC", block = realloc(nothing, 40), 40);
    BLOCK("MALLOC", fence = malloc(40), 40);
    result = block;
    RELEASE(block, BLOCK("REALLOC", block = realloc(block, 5000), 5000));
    INSIDE(block[4999]);
    LABEL(*(char *)result, "H");
    RELEASE(block, BLOCK("REALLOC", block = realloc(block, 100), 100));
    INSIDE(block[99]);
    LABEL(block[zero + 100], "H");
    RELEASE(block, BLOCK("REALLOC", block = reallocarray(block, 30, 10), 300));
    use_and_free(block, 300);
    use_and_free(fence, 40);
}

/* An allocator writes into a block as it takes it back, and as it clears or copies one. */
static NOINLINE void allocator_and_freed(void)
{
    IN_ALLOCATOR(result = calloc(1, 600));
    IN_ALLOCATOR(result = realloc(result, 9000));
    IN_ALLOCATOR(free(result));
    BLOCK("MALLOC", result = malloc(48), 48);
    use_and_free(result, 48);
    LABEL(((char *)result)[40], "H");
}

static NOINLINE void mapped(void)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    for (int i = 0; i < 2; i++) {
        char *pages;
        BLOCK("MMAP", pages = mmap(NULL, 8192, PROT_READ, flags, -1, 0), 8192);
        INSIDE(pages[5000]);
        RELEASE(pages, munmap(pages, 8192));
    }
}

static NOINLINE void *xmalloc(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

static NOINLINE void *by_tail_call(int count)
{
    return xmalloc(count * sizeof(long));
}

static inline __attribute__((always_inline)) void *inlined(size_t size)
{
    return calloc(size, 1);
}

/* It returns a type, so it is no wrapper. */
static NOINLINE long *make_longs(size_t count)
{
    long *longs;
    BLOCK("MALLOC", longs = xmalloc(count * sizeof *longs), count * sizeof *longs);
    return longs;
}

static NOINLINE void wrapped(void)
{
    void *block;
    BLOCK("MALLOC", block = xmalloc(zero + 10), 10);
    use_and_free(block, 10);
    BLOCK("MALLOC", block = by_tail_call((int)zero + 3), 24);
    use_and_free(block, 24);
    BLOCK("CALLOC", block = inlined(30), 30);
    use_and_free(block, 30);
    use_and_free((char *)make_longs(2), 16);
    use_and_free((char *)make_longs(4), 32);
}

int main(void)
{
    GL_START;
    plain_and_aligned();
    failed_and_empty();
    resized();
    allocator_and_freed();
    mapped();
    wrapped();
    report_print();
    return 0;
}
