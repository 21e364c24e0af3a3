#include "recorder/fault_report.h"

#include <inttypes.h>
#include <signal.h>

#include "names/labels.h"
#include "recorder/amd64.h"

enum {
    NULL_PAGES_BYTES = 64 * 1024,
    /* Each search for a static variable passes over at most this many gaps. */
    MAX_GAPS = 256,
};

typedef struct {
    const Tables *tables;
    uint64_t address;
    uint64_t distance;
    uint32_t variable;
    Extent bytes;
} Nearest;

static uint64_t distance_to(Extent bytes, uint64_t address)
{
    if (extent_holds(bytes, address))
        return 0;
    return address < bytes.start ? bytes.start - address : address - bytes.end + 1;
}

static void consider(void *context, uint32_t variable, Extent bytes)
{
    Nearest *nearest = context;
    uint64_t distance = distance_to(bytes, nearest->address);
    if (variable && distance < nearest->distance)
        *nearest = (Nearest){nearest->tables, nearest->address, distance, variable, bytes};
}

/* Goes up or down from the address through one object, as far as its first variable. */
static void consider_object(Nearest *nearest, DebugInfo *info, uint64_t pc, bool upwards)
{
    Object object = nearest->tables->objects.rows[debuginfo_object(info)];
    uint64_t at = CLAMP(nearest->address, object.start, object.end - 1);
    for (unsigned gaps = 0; gaps < MAX_GAPS && at >= object.start && at < object.end; gaps++) {
        Extent extent;
        uint32_t id = debuginfo_variable_at(info, at, pc, &extent);
        if (id) {
            const Variable *variable = &nearest->tables->variables.rows[id];
            consider(nearest, id, (Extent){variable->address, variable->address + variable->size});
            return;
        }
        at = upwards ? extent.end : extent.start - 1;
    }
}

static void consider_statics(Nearest *nearest, const Program *program, uint64_t pc)
{
    for (uint32_t i = 1; i < nearest->tables->objects.count; i++) {
        Object object = nearest->tables->objects.rows[i];
        DebugInfo *info = program_debug_info_at(program, object.start, &EXTENT_ALL);
        if (info &&
            distance_to((Extent){object.start, object.end}, nearest->address) < nearest->distance) {
            consider_object(nearest, info, pc, false);
            consider_object(nearest, info, pc, true);
        }
    }
}

/* A frame's CFA is its caller's stack pointer. The libraries that called the program are left out.
 */
static void consider_locals(Nearest *nearest, Program *program, const FaultMessage *fault)
{
    const Tables *tables = nearest->tables;
    bool has_reached_program = false;
    for (uint32_t i = 0; i + 1 < fault->frame_count; i++) {
        bool is_programs = program_holds(program, fault->pcs[i]);
        if (has_reached_program && !is_programs)
            continue;
        has_reached_program |= is_programs;
        uint32_t instruction = program_instruction_at(program, fault->pcs[i]);
        const Function *function =
            &tables->functions.rows[tables->instructions.rows[instruction].function];
        for (uint32_t j = 0; j < function->place_count; j++) {
            const Place *place = &tables->places.rows[function->first_place + j];
            uint64_t start = fault->sps[i + 1] + place->offset;
            if (!place->base_slot && !place->count_slot && !place->piece_offset &&
                extent_holds((Extent){place->pc_start, place->pc_end}, fault->pcs[i]))
                consider(nearest, place->variable, (Extent){start, start + place->size});
        }
    }
}

static void append_line(GString *text, const Tables *tables, SourceLine source)
{
    append_escaped(text, tables_string(tables, source.file));
    g_string_append_printf(text, ":%u", source.line);
}

static void describe_nearest(GString *text, const Nearest *nearest)
{
    const Variable *variable = &nearest->tables->variables.rows[nearest->variable];
    uint64_t address = nearest->address;
    if (!nearest->distance)
        g_string_append_printf(text, "is at offset %" PRIu64 " of ",
                               address - nearest->bytes.start);
    else if (address < nearest->bytes.start)
        g_string_append_printf(text, "is %" PRIu64 " bytes before ", nearest->distance);
    else
        g_string_append_printf(text, "is %" PRIu64 " bytes past the end of ",
                               nearest->distance - 1);
    g_string_append(text, variable_is_block(variable) ? "the block " : "");
    append_escaped(text, tables_string(nearest->tables, variable->name));
    g_string_append_printf(text, " (%" PRIu64 " bytes", nearest->bytes.end - nearest->bytes.start);
    if (variable->line)
        append_line(g_string_append(text, ", from "), nearest->tables,
                    (SourceLine){variable->file, variable->line});
    g_string_append_c(text, ')');
}

static void report_address(Link *link, Program *program, const Allocations *allocations,
                           const FaultMessage *fault)
{
    Nearest nearest = {program_tables(program), fault->address, .distance = UINT64_MAX};
    g_autoptr(GString) text = g_string_new(NULL);
    if (fault->address < NULL_PAGES_BYTES) {
        DebugInfo *info = program_debug_info_at(program, fault->pcs[0], &EXTENT_ALL);
        StringId pointer = info ? debuginfo_pointer_at(info, fault->pcs[0]).pointee.name : 0;
        g_string_append(text, "comes from a null pointer");
        if (pointer)
            append_escaped(g_string_append(text, ", "), tables_string(nearest.tables, pointer));
    } else {
        allocations_visit_blocks(allocations, consider, &nearest);
        consider_locals(&nearest, program, fault);
        consider_statics(&nearest, program, fault->pcs[0]);
        if (!nearest.variable)
            return;
        describe_nearest(text, &nearest);
    }
    link_say(link, "the address 0x%" PRIx64 " %s.", (uint64_t)fault->address, text->str);
}

/* The faulting frame, and its callers as far as the first one in the executable. */
static void report_frames(Link *link, Program *program, const FaultMessage *fault)
{
    const Tables *tables = program_tables(program);
    for (uint32_t i = 0; i < fault->frame_count; i++) {
        DebugInfo *info = program_debug_info_at(program, fault->pcs[i], &EXTENT_ALL);
        SourceLine source = info ? debuginfo_line_at(info, fault->pcs[i]) : (SourceLine){0};
        const char *function = program_function_name(program, fault->pcs[i]);
        g_autoptr(GString) text = g_string_new(i ? "called from " : "the fault is in ");
        append_escaped(text, *function ? function : "???");
        if (source.line)
            append_line(g_string_append(text, " at "), tables, source);
        link_say(link, "%s.", text->str);
        if (program_holds(program, fault->pcs[i]))
            return;
    }
}

void report_fault(Link *link, Program *program, const Allocations *allocations,
                  const FaultMessage *fault)
{
    report_frames(link, program, fault);
    /* The processor gives no address for a misaligned vector or an address that is not canonical.
     */
    if ((fault->signal == SIGSEGV || fault->signal == SIGBUS) && fault->code != SI_KERNEL)
        report_address(link, program, allocations, fault);
    if (fault->signal == SIGILL && amd64_is_avx512(fault->bytes, sizeof fault->bytes))
        link_say(link, "Valgrind cannot run AVX-512 instructions. Build with -march=x86-64-v3 in "
                       "place of -march=native.");
}
