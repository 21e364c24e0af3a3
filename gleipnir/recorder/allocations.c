#include "recorder/allocations.h"

#include "gleipnir.h"

struct Allocations {
    Sink *sink;
    Sites *sites;
    Tables *tables;
    bool with_names;
    bool with_lines;
    bool is_tracing;
    BlockIndex *unannounced; /* NULL if there are none */
    GArray *unreported;      /* BlockEvent: releases of announced blocks since tracing stopped */
    GHashTable
        *reallocated; /* a thread's number to the BlockEvent of the block that it handed in */
    GQueue block_names;
    GQueue mapping_names;
};

Allocations *allocations_new(Sink *sink, Sites *sites, Tables *tables, const OpenMessage *options)
{
    Allocations *allocations = g_new(Allocations, 1);
    *allocations = (Allocations){sink,
                                 sites,
                                 tables,
                                 options->read_debug,
                                 options->read_debug && options->malloc_calls,
                                 .reallocated = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                 .unreported = g_array_new(FALSE, FALSE, sizeof(BlockEvent))};
    return allocations;
}

static void emit(Allocations *allocations, BlockEvent block)
{
    block.is_quiet |= !allocations->with_lines;
    struct {
        Event event;
        BlockEvent payload;
    } whole = {{0, EVENT_BLOCK, sizeof block}, block};
    allocations->sink->event(allocations->sink, &whole.event);
}

static BlockEvent event_of(const HeapBlock *block, uint32_t thread)
{
    return (BlockEvent){.operation = block->operation,
                        .thread = thread,
                        .address = block->start,
                        .size = block->size,
                        .variable = block->variable,
                        .instance = block->instance};
}

static void hold_back(Allocations *allocations, const BlockEvent *block)
{
    if (!allocations->unannounced)
        allocations->unannounced = block_index_new();
    block_index_add(allocations->unannounced,
                    &(HeapBlock){block->address, block->size, block->operation, block->variable,
                                 block->instance});
}

static void add_block(Allocations *allocations, const BlockEvent *block)
{
    if (allocations->is_tracing)
        emit(allocations, *block);
    else
        hold_back(allocations, block);
}

/* Returns whether the block is in the trace. */
static bool remove_block(Allocations *allocations, BlockEvent *block, bool is_quiet)
{
    HeapBlock removed;
    if (allocations->unannounced &&
        block_index_remove(allocations->unannounced, block->address, &removed)) {
        *block = event_of(&removed, block->thread);
        return false;
    }
    emit(allocations, (BlockEvent){.operation = BLOCK_FREE,
                                   .is_quiet = is_quiet,
                                   .thread = block->thread,
                                   .address = block->address});
    *block = event_of(&allocations->sink->heap->last_freed, block->thread);
    return true;
}

/* Gives a block that is already out of the trace's heap its line. */
static void report_release(Allocations *allocations, BlockEvent block)
{
    block.operation = BLOCK_RELEASED;
    block.origin = block.address;
    block.is_quiet = false;
    if (allocations->is_tracing)
        emit(allocations, block);
    else
        g_array_append_val(allocations->unreported, block);
}

static void free_block(Allocations *allocations, BlockEvent block)
{
    bool is_deferred = !allocations->is_tracing;
    if (remove_block(allocations, &block, is_deferred) && is_deferred && block.variable)
        report_release(allocations, block);
}

/* The allocator's work on the old block is not the program's, so the block is away meanwhile. */
static void begin_reallocation(Allocations *allocations, BlockEvent block)
{
    block.is_quiet = remove_block(allocations, &block, true);
    g_hash_table_insert(allocations->reallocated, GUINT_TO_POINTER(block.thread),
                        g_memdup2(&block, sizeof block));
}

static void end_reallocation(Allocations *allocations, uint32_t thread, bool is_kept)
{
    const BlockEvent *held =
        g_hash_table_lookup(allocations->reallocated, GUINT_TO_POINTER(thread));
    if (!held || !held->variable)
        return;
    bool was_announced = held->is_quiet;
    if (is_kept && was_announced)
        emit(allocations, *held);
    else if (is_kept)
        add_block(allocations, held);
    else if (was_announced)
        report_release(allocations, *held);
}

static void add_new(Allocations *allocations, const AllocatorMessage *message,
                    BlockOperation operation)
{
    if (sites_is_loader(allocations->sites, message->chain))
        return;
    bool is_mapping = operation == BLOCK_MAP;
    BlockEvent block = {.operation = operation,
                        .thread = message->thread,
                        .address = message->address,
                        .size = message->size,
                        .origin = message->address};
    GQueue *names = is_mapping ? &allocations->mapping_names : &allocations->block_names;
    StringId name = names->length ? GPOINTER_TO_UINT(g_queue_pop_head(names)) : 0;
    if (allocations->with_names)
        sites_identify(allocations->sites, message->chain,
                       is_mapping ? STORAGE_MAPPING : STORAGE_HEAP, name, &block);
    if (is_mapping)
        emit(allocations, block);
    else
        add_block(allocations, &block);
}

void allocations_note(Allocations *allocations, const AllocatorMessage *message)
{
    BlockEvent block = {.thread = message->thread, .address = message->address};
    switch ((AllocatorAction)message->action) {
    case ALLOCATOR_GAVE_MALLOC:
        add_new(allocations, message, BLOCK_MALLOC);
        break;
    case ALLOCATOR_GAVE_CALLOC:
        add_new(allocations, message, BLOCK_CALLOC);
        break;
    case ALLOCATOR_GAVE_REALLOC:
        add_new(allocations, message, BLOCK_REALLOC);
        break;
    case ALLOCATOR_MAPPED:
        add_new(allocations, message, BLOCK_MAP);
        break;
    case ALLOCATOR_FREES:
        free_block(allocations, block);
        break;
    case ALLOCATOR_REALLOCATES:
        begin_reallocation(allocations, block);
        break;
    case ALLOCATOR_GAVE_UP_OLD:
    case ALLOCATOR_KEPT_OLD:
        end_reallocation(allocations, message->thread, message->action == ALLOCATOR_KEPT_OLD);
        break;
    }
}

static const Region *range_at(const Regions *regions, uint64_t address)
{
    const Region *range = regions_next(regions, address);
    return range && range->start <= address ? range : NULL;
}

static const HeapBlock *unannounced_at(const Allocations *allocations, uint64_t address)
{
    return allocations->unannounced ? block_index_find(allocations->unannounced, address, NULL)
                                    : NULL;
}

static bool find_block(const Allocations *allocations, uint64_t address, BlockEvent *block)
{
    const HeapBlock *found = unannounced_at(allocations, address);
    if (!found)
        found = block_index_find(allocations->sink->heap->blocks, address, NULL);
    if (found)
        *block = event_of(found, 0);
    return found;
}

static void replace_block(Allocations *allocations, BlockEvent block)
{
    block.is_quiet = true;
    if (unannounced_at(allocations, block.address))
        hold_back(allocations, &block);
    else
        emit(allocations, block);
}

static void rename_block(Allocations *allocations, uint64_t address, StringId name)
{
    BlockEvent block;
    if (!find_block(allocations, address, &block))
        return;
    sites_rename(allocations->sites, block.variable, STORAGE_HEAP, name, &block);
    replace_block(allocations, block);
}

void allocations_type_array(Allocations *allocations, const ArrayMessage *array)
{
    BlockEvent block;
    if (array->rank && find_block(allocations, array->block, &block) &&
        sites_type_array(allocations->sites, array, &block))
        replace_block(allocations, block);
}

static void name_range(Allocations *allocations, BlockOperation operation, const Region *range,
                       Storage storage, StringId name)
{
    if (!range)
        return;
    BlockEvent block = {.operation = operation,
                        .is_quiet = true,
                        .address = range->start,
                        .size = range->end - range->start,
                        .origin = range->origin};
    if (operation != BLOCK_FORGET_RANGE)
        sites_rename(allocations->sites, range->variable, storage, name, &block);
    emit(allocations, block);
}

void allocations_name(Allocations *allocations, const NameMessage *message)
{
    const Heap *heap = allocations->sink->heap;
    StringId name = tables_intern(allocations->tables, message->text);
    Region given = {.start = message->address,
                    .end = message->address + message->size,
                    .origin = message->address};
    if (!allocations->with_names || (!name && message->code != GL_CODE_UNRECORD))
        return;
    switch (message->code) {
    case GL_CODE_SET_MALLOC_NAME:
        g_queue_push_tail(&allocations->block_names, GUINT_TO_POINTER(name));
        break;
    case GL_CODE_SET_MMAP_NAME:
        g_queue_push_tail(&allocations->mapping_names, GUINT_TO_POINTER(name));
        break;
    case GL_CODE_UPDATE_MALLOC:
        rename_block(allocations, message->address, name);
        break;
    case GL_CODE_UPDATE_MMAP:
        name_range(allocations, BLOCK_MAP, range_at(heap->mappings, message->address),
                   STORAGE_MAPPING, name);
        break;
    case GL_CODE_RECORD_GLOBAL:
        name_range(allocations, BLOCK_NAME_RANGE, &given, STORAGE_NAMED_GLOBAL, name);
        break;
    case GL_CODE_RECORD_CUSTOM_MEM:
        name_range(allocations, BLOCK_NAME_RANGE, &given, STORAGE_HEAP, name);
        break;
    default:
        name_range(allocations, BLOCK_FORGET_RANGE, range_at(heap->named_ranges, message->address),
                   STORAGE_HEAP, 0);
        break;
    }
}

static void forget_overlap(Allocations *allocations, const Regions *regions,
                           BlockOperation operation, const RangeEvent *range)
{
    const Region *next = regions_next(regions, range->start);
    if (next && next->start < range->end)
        emit(allocations, (BlockEvent){.operation = operation,
                                       .address = range->start,
                                       .size = range->end - range->start,
                                       .origin = range->start});
}

void allocations_unmap(Allocations *allocations, const RangeEvent *range)
{
    forget_overlap(allocations, allocations->sink->heap->mappings, BLOCK_UNMAP, range);
    forget_overlap(allocations, allocations->sink->heap->named_ranges, BLOCK_FORGET_RANGE, range);
}

void allocations_start_tracing(Allocations *allocations, uint32_t thread)
{
    allocations->is_tracing = true;
    for (unsigned i = 0; i < allocations->unreported->len; i++)
        emit(allocations, g_array_index(allocations->unreported, BlockEvent, i));
    g_array_set_size(allocations->unreported, 0);
    if (allocations->unannounced && block_index_count(allocations->unannounced)) {
        g_autoptr(GArray) blocks = block_index_list(allocations->unannounced);
        for (unsigned i = 0; i < blocks->len; i++)
            emit(allocations, event_of(&g_array_index(blocks, HeapBlock, i), thread));
        g_clear_pointer(&allocations->unannounced, block_index_free);
    }
}

void allocations_stop_tracing(Allocations *allocations)
{
    allocations->is_tracing = false;
}

static void announce_again(void *allocations, const BlockEvent *event)
{
    BlockEvent block = *event;
    block.thread = 1;
    emit(allocations, block);
}

void allocations_announce_inherited(Allocations *allocations)
{
    g_array_set_size(allocations->unreported, 0);
    heap_describe(allocations->sink->heap, announce_again, allocations);
}

void allocations_visit_blocks(const Allocations *allocations,
                              void (*visit)(void *context, uint32_t variable, Extent bytes),
                              void *context)
{
    const Heap *heap = allocations->sink->heap;
    const BlockIndex *indexes[] = {heap->blocks, allocations->unannounced};
    for (size_t i = 0; i < G_N_ELEMENTS(indexes) && indexes[i]; i++) {
        g_autoptr(GArray) blocks = block_index_list(indexes[i]);
        for (unsigned j = 0; j < blocks->len; j++) {
            const HeapBlock *block = &g_array_index(blocks, HeapBlock, j);
            visit(context, block->variable, (Extent){block->start, block->start + block->size});
        }
    }
    for (const Region *mapping = regions_next(heap->mappings, 0); mapping;
         mapping = regions_next(heap->mappings, mapping->end))
        visit(context, mapping->variable, (Extent){mapping->start, mapping->end});
}
