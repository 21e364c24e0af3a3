/* Numbers the distinct values of a small struct, in the order in which they first come. */
#ifndef GLEIPNIR_ANALYSIS_KEYS_H
#define GLEIPNIR_ANALYSIS_KEYS_H

#include <glib.h>
#include <stdint.h>

#include "trace/code.h"

enum {
    KEY_WORDS = 6
};

typedef struct {
    uint32_t words[KEY_WORDS];
} Key;

#define KEY(...) (&(const Key){{__VA_ARGS__}})

static inline guint key_hash(const void *key)
{
    uint64_t hash = 0;
    for (unsigned i = 0; i < KEY_WORDS; i++)
        hash = (hash + ((const Key *)key)->words[i]) * HASH_MULTIPLIER;
    return hash >> 32;
}

static inline gboolean keys_are_equal(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(Key)) == 0;
}

static inline GHashTable *keys_new(void)
{
    return g_hash_table_new_full(key_hash, keys_are_equal, g_free, NULL);
}

/* A new key gets the count of those before it. */
static inline uint32_t keys_number(GHashTable *keys, const Key *key)
{
    uint32_t next = GPOINTER_TO_UINT(g_hash_table_lookup(keys, key));
    if (!next) {
        next = g_hash_table_size(keys) + 1;
        g_hash_table_insert(keys, g_memdup2(key, sizeof *key), GUINT_TO_POINTER(next));
    }
    return next - 1;
}

#endif
