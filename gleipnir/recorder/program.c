#include "recorder/program.h"

#include "recorder/amd64.h"
#include "recorder/watched.h"
#include "trace/regions.h"

struct Program {
    DebugOptions options;
    Tables *tables;
    Regions *loaded;         /* to objects */
    GPtrArray *debug_infos;  /* by object; NULL once it is unloaded */
    GHashTable *unwound_pcs; /* to instructions */
    uint64_t entry_point;
    bool checked_for_dwarf;
    bool has_fortran_markers;
    uint64_t likely_pc;      /* in the C library, or in the function that the tool is translating */
    GHashTable *array_types; /* the bytes of a row to its id */
    GHashTable *added_variables; /* likewise */
    bool with_source_lines;
};

Program *program_new(const DebugOptions *options, bool with_source_lines)
{
    Program *program = g_new0(Program, 1);
    program->options = *options;
    program->with_source_lines = with_source_lines;
    program->tables = options->tables;
    program->loaded = regions_new();
    program->array_types = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    program->added_variables = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    program->debug_infos = g_ptr_array_new();
    program->unwound_pcs = g_hash_table_new(NULL, NULL);
    return program;
}

void program_set_entry_point(Program *program, uint64_t address)
{
    program->entry_point = address;
}

DebugInfo *program_debug_info_at(const Program *program, uint64_t address, Extent *extent)
{
    uint32_t object = regions_find(program->loaded, address, extent);
    return object ? g_ptr_array_index(program->debug_infos, object) : NULL;
}

uint32_t program_map_code(Program *program, const MapCodeMessage *mapping, WatchAnswer *watched)
{
    watched->count = 0;
    DebugInfo *known = program_debug_info_at(program, mapping->address, &EXTENT_ALL);
    if (known) {
        /* A second segment of code: the tool has dropped what it watched there. */
        find_watched_functions(known, watched);
        return 0;
    }
    /* Programs map other things executable too, such as the output of a compiler of their own. */
    DebugInfo *info = debuginfo_open(&program->options, mapping->path, mapping->address,
                                     mapping->file_offset, NULL);
    if (!info)
        return 0;
    find_watched_functions(info, watched);
    if (g_str_has_suffix(mapping->path, "/libc.so.6") && watched->count)
        program->likely_pc = watched->watches[0].entry;
    for (uint32_t i = 0; i < watched->count; i++)
        program->has_fortran_markers |= watched->watches[i].kind >= WATCH_FORTRAN_MARKER;
    uint32_t id = debuginfo_object(info);
    const Object *object = &program->tables->objects.rows[id];
    g_ptr_array_set_size(program->debug_infos, (int)id + 1);
    g_ptr_array_index(program->debug_infos, id) = info;
    regions_set(program->loaded, object->start, object->end, id);
    g_hash_table_remove_all(program->unwound_pcs);
    return id;
}

void program_look_ahead(Program *program)
{
    uint64_t pc = program->likely_pc;
    program->likely_pc = 0;
    DebugInfo *info = pc ? program_debug_info_at(program, pc, &EXTENT_ALL) : NULL;
    if (!info)
        return;
    debuginfo_function_at(info, pc, &EXTENT_ALL);
    if (program->with_source_lines)
        debuginfo_line_at(info, pc);
    debuginfo_prepare_pointers(info, pc);
}

void program_unmap(Program *program, const RangeEvent *range)
{
    const Region *region;
    for (uint64_t at = range->start;
         (region = regions_next(program->loaded, at)) && region->start < range->end;) {
        const Object *object = &program->tables->objects.rows[region->value];
        at = region->end;
        if (range->start <= object->start && object->end <= range->end &&
            region->start == object->start)
            g_clear_pointer(&g_ptr_array_index(program->debug_infos, region->value),
                            debuginfo_close);
    }
    if (regions_set(program->loaded, range->start, range->end, 0))
        g_hash_table_remove_all(program->unwound_pcs);
}

bool program_has_start_marker(const Program *program)
{
    for (unsigned i = 0; i < program->debug_infos->len; i++) {
        const DebugInfo *info = g_ptr_array_index(program->debug_infos, i);
        if (info && debuginfo_has_start_marker(info))
            return true;
    }
    return program->has_fortran_markers;
}

static void advise_on_missing_dwarf(Program *program)
{
    DebugInfo *info = program_debug_info_at(program, program->entry_point, &EXTENT_ALL);
    program->checked_for_dwarf = true;
    if (!info || !program->options.read_variables || debuginfo_has_dwarf(info) ||
        debuginfo_explained_debug_file(info))
        return;
    const Object *object = &program->tables->objects.rows[debuginfo_object(info)];
    g_autofree char *message = g_strdup_printf(
        "%s has no debug information, so only its ELF symbols give names. Compile it with -g "
        "to name locals, fields and elements.",
        tables_string(program->tables, object->path));
    program->options.notice(program->options.context, message);
}

void program_answer_captures(Program *program, uint64_t pc, FunctionAnswer *answer)
{
    Extent extent = EXTENT_ALL;
    DebugInfo *info = program_debug_info_at(program, pc, &extent);
    uint32_t id = 0;
    if (info && program->options.read_variables && debuginfo_has_dwarf(info)) {
        Extent code;
        id = debuginfo_function_at(info, pc, &code);
        extent_narrow(&extent, pc, code.start, code.end);
        program->likely_pc = pc;
    }
    const Function *function = &program->tables->functions.rows[id];
    answer->start = extent.start;
    answer->end = extent.end;
    answer->count = 0;
    /* Some of a slot's captures alone would leave stale values in it. */
    if (function->capture_count > MAX_FUNCTION_CAPTURES)
        return;
    for (; answer->count < function->capture_count; answer->count++) {
        const Capture *capture =
            &program->tables->captures.rows[function->first_capture + answer->count];
        answer->captures[answer->count] =
            (CaptureRequest){capture->pc,  capture->offset,    capture->slot,
                             capture->reg, capture->load_size, capture->steady};
    }
}

uint32_t program_array_of(Program *program, uint32_t element, uint32_t flags, int64_t lower_bound,
                          uint64_t length)
{
    const Type *inner = &program->tables->types.rows[element];
    Type array = {TYPE_ARRAY, flags | (inner->flags & TYPE_FORTRAN), .element = element,
                  .size = inner->size * length, .lower_bound = lower_bound};
    g_autoptr(GBytes) key = g_bytes_new(&array, sizeof array);
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(program->array_types, key));
    if (!id) {
        id = tables_add_types(program->tables, &array);
        g_hash_table_insert(program->array_types, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    }
    return id;
}

Variable program_variable_for(Program *program, Pointee pointee)
{
    bool is_fortran = program->tables->types.rows[pointee.type].flags & TYPE_FORTRAN;
    return (Variable){.type = program_array_of(program, pointee.type, 0, is_fortran, 0),
                      .storage = STORAGE_POINTEE,
                      .root = pointee.name};
}

uint32_t program_add_variable_once(Program *program, const Variable *variable)
{
    g_autoptr(GBytes) key = g_bytes_new(variable, sizeof *variable);
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(program->added_variables, key));
    if (!id) {
        id = tables_add_variables(program->tables, variable);
        g_hash_table_insert(program->added_variables, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    }
    return id;
}

static void find_pointer(Program *program, uint32_t id)
{
    uint64_t pc = program->tables->instructions.rows[id].address;
    DebugInfo *info = program_debug_info_at(program, pc, &EXTENT_ALL);
    PointerUse use = info ? debuginfo_pointer_at(info, pc) : (PointerUse){0};
    if (!use.pointee.type)
        return;
    Variable pointer = program_variable_for(program, use.pointee);
    Instruction *instruction = &program->tables->instructions.rows[id];
    instruction->pointer = program_add_variable_once(program, &pointer);
    instruction->pointer_offset = use.offset;
    instruction->pointer_stride = use.stride;
}

static uint32_t add_instruction(Program *program, const BlockInstruction *code)
{
    Instruction instruction = {.address = code->address, .length = code->length};
    memcpy(instruction.bytes, code->bytes, sizeof instruction.bytes);
    DebugInfo *info = program_debug_info_at(program, code->address, &EXTENT_ALL);
    if (info)
        instruction.function = debuginfo_function_at(info, code->address, &EXTENT_ALL);
    if (info && program->with_source_lines)
        instruction.source = debuginfo_line_at(info, code->address);
    return tables_add_instructions(program->tables, &instruction);
}

uint32_t program_instruction_at(Program *program, uint64_t pc)
{
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(program->unwound_pcs, GSIZE_TO_POINTER(pc)));
    if (!id) {
        id = add_instruction(program, &(BlockInstruction){.address = pc});
        g_hash_table_insert(program->unwound_pcs, GSIZE_TO_POINTER(pc), GUINT_TO_POINTER(id));
    }
    return id;
}

void program_add_block(Program *program, const BlockMessage *message)
{
    if (!program->checked_for_dwarf)
        advise_on_missing_dwarf(program);
    Tables *tables = program->tables;
    const BlockInstruction *instructions = (const BlockInstruction *)(message + 1);
    const char *at = (const char *)(instructions + message->instruction_count);
    Block block = {tables->steps.count, message->step_count, tables->exits.count,
                   message->exit_count};
    uint32_t id = tables_add_blocks(tables, &block);

    uint32_t first_instruction = tables->instructions.count;
    for (uint32_t i = 0; i < message->instruction_count; i++)
        add_instruction(program, &instructions[i]);
    for (uint32_t i = 0; i < message->step_count; i++, at += sizeof(Step)) {
        Step step;
        memcpy(&step, at, sizeof step);
        step.instruction += first_instruction;
        if (step_is_access(&step))
            amd64_correct_access(&step, &tables->instructions.rows[step.instruction]);
        if (step_is_access(&step) && step.word != NO_WORD &&
            !(step.flags & (STEP_NEAR_SP | STEP_GUARDED)))
            find_pointer(program, step.instruction);
        tables_add_steps(tables, &step);
    }
    for (uint32_t i = 0; i < message->exit_count; i++, at += sizeof(Exit)) {
        Exit exit;
        memcpy(&exit, at, sizeof exit);
        exit.block = id;
        exit.instruction_count =
            count_instructions(&tables->steps.rows[block.first_step], exit.step_count);
        tables_add_exits(tables, &exit);
    }
}

static uint32_t find_variable(void *context, uint32_t object, bool thread_local, uint64_t where,
                              uint64_t pc, Extent *extent)
{
    const Program *program = context;
    DebugInfo *info = g_ptr_array_index(program->debug_infos, object);
    *extent = EXTENT_ALL;
    if (!info || !program->options.read_variables)
        return 0;
    if (thread_local)
        return debuginfo_thread_variable_at(info, where, pc, extent);
    uint32_t first_new = program->tables->variables.count;
    uint32_t variable = debuginfo_variable_at(info, where, pc, extent);
    if (variable >= first_new && !program->tables->variables.rows[variable].type)
        debuginfo_type_copy(info, variable, program->debug_infos);
    return variable;
}

VariableFinder program_variable_finder(Program *program)
{
    return (VariableFinder){find_variable, program};
}

const Tables *program_tables(const Program *program)
{
    return program->tables;
}

bool program_holds(const Program *program, uint64_t address)
{
    return program_debug_info_at(program, address, &EXTENT_ALL) ==
           program_debug_info_at(program, program->entry_point, &EXTENT_ALL);
}

const char *program_function_name(Program *program, uint64_t pc)
{
    DebugInfo *info = program_debug_info_at(program, pc, &EXTENT_ALL);
    uint32_t function = info ? debuginfo_function_at(info, pc, &EXTENT_ALL) : 0;
    return tables_string(program->tables, program->tables->functions.rows[function].name);
}
