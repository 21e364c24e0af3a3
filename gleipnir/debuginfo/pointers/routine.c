#include "debuginfo/pointers/routine.h"

#include <inttypes.h>

#include "debuginfo/cfi.h"
#include "debuginfo/lists.h"
#include "debuginfo/outline.h"
#include "debuginfo/pointers/bindings.h"
#include "debuginfo/unit-map.h"

/* A function is followed again for each of its calls that leads to an allocator. */
enum {
    RECENT_ROUTINES = 32
};

DieRef routine_find(Reader *reader, uint64_t pc, Extent *range)
{
    Unit *unit = unit_map_find_code(reader->unit_map, pc, range);
    return unit ? outline_find_function(outline_of(reader, unit), pc, range) : (DieRef){0};
}

static bool decode_range(Routine *routine, Extent range)
{
    Bytes code = bytes_slice(elf_file_loaded_at(routine->reader->file, range.start), 0,
                             range.end - range.start);
    Operation operation;
    for (uint64_t at = range.start; at < range.end; at += operation.length) {
        if (routine->operations->len == MAX_ROUTINE_OPERATIONS) {
            notices_give(routine->reader->notices, TROUBLE_LIMIT,
                         "the function at %#" PRIx64 " has over %d instructions, so its heap "
                         "accesses get no types from it",
                         routine->entry, MAX_ROUTINE_OPERATIONS);
            return false;
        }
        if (!amd64_decode_operation(cursor_at(code, at - range.start).rest, at, &operation))
            return false;
        g_array_append_val(routine->operations, operation);
    }
    cfi_read_rows(routine->reader->cfi, range.start, routine->cfa_rows);
    return true;
}

static bool routine_init(Routine *routine, Reader *reader, DieRef function)
{
    g_auto(Die) die = die_open(function);
    *routine = (Routine){
        .reader = reader,
        .die = function,
        .ranges = lists_read_ranges(&die),
        .operations = g_array_new(FALSE, FALSE, sizeof(Operation)),
        .cfa_rows = g_array_new(FALSE, FALSE, sizeof(CfaRow)),
        .bindings = g_array_new(FALSE, FALSE, sizeof(Binding)),
        .frame_objects = g_array_new(FALSE, FALSE, sizeof(FrameObject)),
        .call_sites = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .statics = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    if (!routine->ranges->len)
        return false;
    routine->entry = g_array_index(routine->ranges, ListEntry, 0).extent.start;
    extents_sort(routine->ranges);
    uint64_t decoded = 0;
    for (unsigned i = 0; i < routine->ranges->len; i++) {
        Extent range = g_array_index(routine->ranges, ListEntry, i).extent;
        if (range.start < decoded || !decode_range(routine, range))
            return false;
        decoded = range.end;
    }
    extents_sort(routine->cfa_rows);
    bindings_read(routine, &die);
    return true;
}

void routine_free(Routine *routine)
{
    g_array_unref(routine->ranges);
    g_array_unref(routine->operations);
    g_array_unref(routine->cfa_rows);
    g_array_unref(routine->bindings);
    g_array_unref(routine->frame_objects);
    g_hash_table_unref(routine->call_sites);
    g_hash_table_unref(routine->statics);
    g_free(routine);
}

const Routine *routine_of(Reader *reader, DieRef function)
{
    GPtrArray *recent = reader->routines;
    for (unsigned i = recent->len; i-- > 0;)
        if (die_key(((Routine *)recent->pdata[i])->die) == die_key(function))
            return recent->pdata[i];

    Routine *routine = g_new(Routine, 1);
    if (!routine_init(routine, reader, function)) {
        routine_free(routine);
        return NULL;
    }
    if (recent->len == RECENT_ROUTINES)
        g_ptr_array_remove_index(recent, 0);
    g_ptr_array_add(recent, routine);
    return routine;
}

unsigned routine_rank(const Routine *routine, uint64_t address)
{
    unsigned low = 0;
    for (unsigned high = routine->operations->len; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (routine_operation(routine, middle)->address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

unsigned routine_index(const Routine *routine, uint64_t address)
{
    unsigned rank = routine_rank(routine, address);
    return rank < routine->operations->len && routine_operation(routine, rank)->address == address
               ? rank
               : NO_OPERATION;
}
