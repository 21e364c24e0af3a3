#include "trace/regions.h"

/* A set of Region, ordered by end. */
static GTree *tree_of(const Regions *regions)
{
    return (GTree *)regions;
}

static int compare_ends(const void *a, const void *b, void *unused)
{
    (void)unused;
    uint64_t left = ((const Region *)a)->end;
    uint64_t right = ((const Region *)b)->end;
    return (left > right) - (left < right);
}

Regions *regions_new(void)
{
    return (Regions *)g_tree_new_full(compare_ends, NULL, g_free, NULL);
}

void regions_free(Regions *regions)
{
    g_tree_unref(tree_of(regions));
}

static GTreeNode *first_ending_after(const Regions *regions, uint64_t address)
{
    return g_tree_upper_bound(tree_of(regions), &(Region){.end = address});
}

const Region *regions_next(const Regions *regions, uint64_t address)
{
    GTreeNode *node = first_ending_after(regions, address);
    return node ? g_tree_node_key(node) : NULL;
}

static void insert(Regions *regions, Region region)
{
    if (region.start < region.end && region.value)
        g_tree_insert(tree_of(regions), g_memdup2(&region, sizeof region), NULL);
}

bool regions_put(Regions *regions, Region region)
{
    bool held_anything = false;
    const Region *next;
    while (region.start < region.end && (next = regions_next(regions, region.start)) &&
           next->start < region.end) {
        Region below = *next;
        Region above = *next;
        g_tree_remove(tree_of(regions), &below);
        below.end = region.start;
        above.start = region.end;
        insert(regions, below);
        insert(regions, above);
        held_anything = true;
    }
    insert(regions, region);
    return held_anything;
}

bool regions_set(Regions *regions, uint64_t start, uint64_t end, uint32_t value)
{
    return regions_put(regions, (Region){.start = start, .end = end, .value = value});
}

uint32_t regions_find(const Regions *regions, uint64_t address, Extent *extent)
{
    GTreeNode *node = first_ending_after(regions, address);
    const Region *next = node ? g_tree_node_key(node) : NULL;
    if (next && extent_narrow(extent, address, next->start, next->end))
        return next->value;
    node = node ? g_tree_node_previous(node) : g_tree_node_last(tree_of(regions));
    if (node)
        extent_cut(extent, address, ((const Region *)g_tree_node_key(node))->end);
    return 0;
}
