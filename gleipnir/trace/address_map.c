#include "trace/address_map.h"

static void find_variable(const AddressMap *map, uint32_t object, bool thread_local, uint64_t base,
                          uint64_t address, uint64_t pc, Mapped *mapped)
{
    Extent extent;
    mapped->variable =
        map->finder.find(map->finder.context, object, thread_local, address - base, pc, &extent);
    mapped->origin = base + map->process->tables->variables.rows[mapped->variable].address;
    extent_narrow(&mapped->extent, address, base + extent.start, base + MIN(extent.end, INT64_MAX));
}

static void look_up(const AddressMap *map, uint64_t address, uint64_t pc, Mapped *mapped)
{
    const Process *process = map->process;
    *mapped = (Mapped){.extent = EXTENT_ALL, .epoch = process->epoch, .segment = 'G'};

    uint32_t library = regions_find(process->thread_blocks, address, &mapped->extent);
    if (library && library != PLAIN_FILE) {
        uint64_t start = regions_next(process->thread_blocks, address)->start;
        find_variable(map, library, true, start, address, pc, mapped);
        return;
    }
    const Thread *thread =
        process_thread(process, regions_find(process->thread_data, address, &mapped->extent));
    if (thread && thread->number) {
        /* The program's own block ends at the thread pointer. */
        uint64_t start =
            thread->thread_pointer - process->tables->objects.rows[process->program].tls_size;
        if (extent_narrow(&mapped->extent, address, start, thread->thread_pointer))
            find_variable(map, process->program, true, start, address, pc, mapped);
        return;
    }
    uint32_t object = regions_find(process->mappings, address, &mapped->extent);
    if (object && object != PLAIN_FILE)
        find_variable(map, object, false, 0, address, pc, mapped);
    else
        mapped->segment = object ? 'M' : 'H';
}

const Mapped *address_map_find(AddressMap *map, uint64_t address, uint32_t instruction)
{
    /* First the page's entry, which serves large things, then a finer one for small variables. */
    Mapped *coarse = &map->recent[(address >> 16) * 0x9e3779b1 % RECENT_ADDRESSES];
    Mapped *fine = &map->recent[(address >> 4) % RECENT_ADDRESSES];
    uint64_t epoch = map->process->epoch;
    if (coarse->epoch == epoch && extent_holds(coarse->extent, address))
        return coarse;
    if (fine->epoch == epoch && extent_holds(fine->extent, address))
        return fine;
    look_up(map, address, map->process->tables->instructions.rows[instruction].address, fine);
    *coarse = *fine;
    return fine;
}
