#include "debuginfo/pointers/facts.h"

enum {
    MAX_STRIDE = INT32_MAX,
    POOL_CHUNK_SIZE = 16384,
};

const Fact unknown_fact = {.stride = 1};

struct FactPool {
    GHashTable *facts;
    GPtrArray *chunks;
    size_t used; /* of the last chunk */
};

/* A kept fact ends after its last view. */
static size_t size_of(const Fact *fact)
{
    return offsetof(Fact, views.rows) + fact->views.count * sizeof(View);
}

static guint hash_fact(const void *fact)
{
    uint64_t hash = 0;
    for (size_t at = 0, size = size_of(fact); at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)fact + at, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return hash >> 32;
}

static gboolean are_equal(const void *a, const void *b)
{
    return size_of(a) == size_of(b) && memcmp(a, b, size_of(a)) == 0;
}

FactPool *fact_pool_new(void)
{
    FactPool *pool = g_new(FactPool, 1);
    *pool = (FactPool){g_hash_table_new(hash_fact, are_equal),
                       g_ptr_array_new_with_free_func(g_free), POOL_CHUNK_SIZE};
    g_hash_table_add(pool->facts, (void *)&unknown_fact);
    return pool;
}

void fact_pool_free(FactPool *pool)
{
    g_hash_table_unref(pool->facts);
    g_ptr_array_unref(pool->chunks);
    g_free(pool);
}

const Fact *fact_keep(FactPool *pool, const Fact *fact)
{
    Fact *kept = g_hash_table_lookup(pool->facts, fact);
    if (kept)
        return kept;
    /* The room for a whole fact lets any kept one be copied by assignment. */
    if (pool->used + sizeof(Fact) > POOL_CHUNK_SIZE) {
        g_ptr_array_add(pool->chunks, g_malloc(POOL_CHUNK_SIZE));
        pool->used = 0;
    }
    kept = (Fact *)((char *)g_ptr_array_index(pool->chunks, pool->chunks->len - 1) + pool->used);
    pool->used += size_of(fact);
    memcpy(kept, fact, size_of(fact));
    g_hash_table_add(pool->facts, kept);
    return kept;
}

static int64_t wrapping_sum(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static uint64_t distance(int64_t a, int64_t b)
{
    return a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a;
}

static uint32_t common_stride(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a > MAX_STRIDE ? 1 : a;
}

static bool is_address(const Fact *fact)
{
    return fact->anchor || fact->views.count || fact->block;
}

Fact fact_add_constant(const Fact *fact, int64_t constant)
{
    Fact sum = *fact;
    sum.offset = wrapping_sum(sum.offset, constant);
    if (distance(constant, 0) > MAX_STRIDE)
        sum.views.count = 0;
    for (unsigned i = 0; i < sum.views.count; i++)
        sum.views.rows[i].offset += constant;
    if (sum.block && constant)
        sum.block = BLOCK_INSIDE;
    return sum;
}

Fact fact_add(const Fact *a, const Fact *b)
{
    if (is_address(a) && is_address(b))
        return unknown_fact;
    if (is_address(b) || (fact_is_constant(a) && b->stride))
        return fact_add(b, a);
    Fact sum = fact_add_constant(a, b->offset);
    if (!b->stride)
        return sum;
    if (a->origin && a->origin == b->origin && !is_address(a) &&
        a->stride <= MAX_STRIDE - b->stride) {
        sum.stride += b->stride;
        return sum;
    }
    sum.origin = 0;
    sum.stride = common_stride(a->stride, b->stride);
    sum.block = a->block ? BLOCK_INSIDE : 0;
    for (unsigned i = 0; i < sum.views.count; i++)
        sum.views.rows[i].stride = common_stride(sum.views.rows[i].stride, b->stride);
    return sum;
}

Fact fact_subtract(const Fact *a, const Fact *b)
{
    /* A value about which nothing is known may be a pointer too. */
    if (is_address(b) || (is_address(a) && b->stride == 1))
        return unknown_fact;
    Fact negated = fact_multiply(b, &(Fact){.offset = -1});
    Fact difference = fact_add(a, &negated);
    if (a->origin && a->origin == b->origin && a->stride > b->stride) {
        difference.stride = a->stride - b->stride;
        difference.origin = a->origin;
    }
    return difference;
}

Fact fact_multiply(const Fact *a, const Fact *b)
{
    if (a->anchor || b->anchor || distance(a->offset, 0) > MAX_STRIDE ||
        distance(b->offset, 0) > MAX_STRIDE)
        return unknown_fact;
    uint64_t of_a = a->stride * distance(b->offset, 0);
    uint64_t of_b = b->stride * distance(a->offset, 0);
    Fact product = {
        .offset = a->offset * b->offset,
        .stride = common_stride(common_stride(of_a, of_b), (uint64_t)a->stride * b->stride),
    };
    if (!b->stride && b->offset > 0 && product.stride == of_a)
        product.origin = a->origin;
    return product;
}

Fact fact_mask(const Fact *fact, int64_t mask)
{
    uint64_t lowest_bit = (uint64_t)mask & -(uint64_t)mask;
    /* Aligning a pointer leaves a pointer, to who knows what. */
    if (mask < 0 && is_address(fact))
        return (Fact){.stride = 1, .block = fact->block ? BLOCK_INSIDE : 0};
    return (Fact){.stride = common_stride(lowest_bit, 0)};
}

Fact fact_narrow(const Fact *fact)
{
    if (is_address(fact))
        return unknown_fact;
    return (Fact){.offset = (int32_t)fact->offset, .stride = fact->stride, .origin = fact->origin};
}

static uint32_t joint_stride(int64_t a, uint32_t a_stride, int64_t b, uint32_t b_stride)
{
    return common_stride(common_stride(a_stride, b_stride), distance(a, b));
}

static Views join_views(const Views *a, const Views *b)
{
    Views common = {0};
    for (const View *x = a->rows; x < a->rows + a->count; x++) {
        for (const View *y = b->rows; y < b->rows + b->count; y++) {
            if (!layout_equals(x->layout, y->layout))
                continue;
            View *view = &common.rows[common.count++];
            *view = *x;
            view->stride = joint_stride(x->offset, x->stride, y->offset, y->stride);
            view->flags = (x->flags & y->flags) | ((x->flags | y->flags) & VIEW_IS_GUESS);
            if (x->name != y->name) {
                view->name = NULL;
                view->flags &= VIEW_IS_GUESS;
            }
            break;
        }
    }
    return common;
}

static bool is_null(const Fact *fact)
{
    return fact_is_constant(fact) && !fact->offset;
}

Fact fact_join(const Fact *a, const Fact *b)
{
    Fact joint = {.stride = 1, .block = a->block | b->block};
    /* Two globals are not elements of one array. */
    if (a->anchor == b->anchor && (a->anchor != ANCHOR_STATIC || a->offset == b->offset)) {
        joint.anchor = a->anchor;
        joint.offset = a->offset;
        joint.stride = joint_stride(a->offset, a->stride, b->offset, b->stride);
        if (a->origin == b->origin && a->offset == b->offset && a->stride == b->stride)
            joint.origin = a->origin;
    }
    if (is_null(a) || is_null(b))
        joint.views = is_null(a) ? b->views : a->views;
    else
        joint.views = join_views(&a->views, &b->views);
    return joint;
}
