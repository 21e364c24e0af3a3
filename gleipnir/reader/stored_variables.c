#include "reader/stored_variables.h"

void stored_variables_init(StoredVariables *stored, const Tables *tables)
{
    *stored =
        (StoredVariables){tables, 1, g_ptr_array_new_with_free_func((GDestroyNotify)regions_free)};
}

void stored_variables_deinit(StoredVariables *stored)
{
    g_ptr_array_unref(stored->by_object);
}

static Regions *regions_of(const StoredVariables *stored, uint32_t object, bool thread_local)
{
    size_t index = 2 * (size_t)object + thread_local;
    while (stored->by_object->len <= index)
        g_ptr_array_add(stored->by_object, regions_new());
    return g_ptr_array_index(stored->by_object, index);
}

bool stored_variables_update(StoredVariables *stored)
{
    bool has_changed = false;
    for (; stored->indexed < stored->tables->variables.count; stored->indexed++) {
        const Variable *variable = &stored->tables->variables.rows[stored->indexed];
        if (variable->storage != STORAGE_STATIC && variable->storage != STORAGE_THREAD)
            continue;
        regions_set(regions_of(stored, variable->object, variable->storage == STORAGE_THREAD),
                    variable->address, variable->address + variable->size, stored->indexed);
        has_changed = true;
    }
    return has_changed;
}

static uint32_t find(void *context, uint32_t object, bool thread_local, uint64_t where, uint64_t pc,
                     Extent *extent)
{
    (void)pc;
    *extent = EXTENT_ALL;
    return regions_find(regions_of(context, object, thread_local), where, extent);
}

VariableFinder stored_variables_finder(StoredVariables *stored)
{
    return (VariableFinder){find, stored};
}
