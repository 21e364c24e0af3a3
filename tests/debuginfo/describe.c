/* describe FILE: looks up every address of an ELF file, as if it were loaded at its link-time
 * addresses, and prints what was found. Fails if the tables break a promise of their headers.
 *
 *   function NAME START END SOURCE:LINE
 *   local FUNCTION NAME OFFSET SIZE slot=N transient=N PC_START PC_END
 *   capture FUNCTION PC slot=N reg=N offset=N load=N steady=N
 *   static|thread NAME ADDRESS SIZE SOURCE:LINE
 *   field PATH BIT_OFFSET BITS     each scalar in a static variable, and each array's first element
 *   notice TEXT
 *
 * describe --pointers FILE prints these instead, with - for a missing name or type:
 *
 *   access SOURCE:LINE NAME TYPE OFFSET STRIDE PC     unless it counts from the stack pointer
 *   call SOURCE:LINE NAME TYPE site=LINE returns=N    to a function with "alloc" or "new" in its
 * name
 */
#include <inttypes.h>
#include <stdio.h>

#include "debuginfo/debuginfo.h"
#include "debuginfo/elf-file.h"
#include "debuginfo/pointers/amd64-operations.h"

/* Damaged types can have billions of fields. */
enum {
    MAX_FIELDS = 1000
};

typedef uint32_t VariableLookup(DebugInfo *info, uint64_t address, uint64_t pc, Extent *extent);

static Tables *tables;
static unsigned fields_left;

static const char *text(StringId id)
{
    return tables_string(tables, id);
}

static void print_notice(G_GNUC_UNUSED void *context, const char *message)
{
    printf("notice %s\n", message);
}

static void print_fields(const char *path, uint32_t id, uint64_t bit_offset, uint64_t bit_size)
{
    const Type *type = &tables->types.rows[id];
    if (!id || !fields_left)
        return;
    fields_left--;
    if (type->kind != TYPE_ARRAY && !type->member_count)
        printf("field %s %" PRIu64 " %" PRIu64 "\n", path, bit_offset,
               bit_size ? bit_size : type->size * 8);
    if (type->kind == TYPE_ARRAY) {
        g_assert_true(type->element && type->element < id);
        int64_t length = (int64_t)(type->size / tables->types.rows[type->element].size);
        g_autofree char *element =
            g_strdup_printf("%s[%" PRId64 ":%" PRId64 "]", path, type->lower_bound, length);
        print_fields(element, type->element, bit_offset, 0);
    }
    for (uint32_t i = 0; i < type->member_count; i++) {
        const Member *member = &tables->members.rows[type->first_member + i];
        g_assert_true(member->type < id && (i == 0 || member[-1].bit_offset <= member->bit_offset));
        g_autofree char *field =
            g_strconcat(path, member->name ? "." : "", text(member->name), NULL);
        print_fields(field, member->type, bit_offset + member->bit_offset, member->bit_size);
    }
}

static void print_frame(const Function *function)
{
    for (uint32_t i = 0; i < function->place_count; i++) {
        const Place *place = &tables->places.rows[function->first_place + i];
        g_assert_true(place->variable && place->size && place->pc_start < place->pc_end);
        printf("local %s %s %" PRId64 " %" PRIu64 " slot=%u transient=%u %" PRIx64 " %" PRIx64 "\n",
               text(function->name), text(tables->variables.rows[place->variable].name),
               place->offset, place->size, place->base_slot, place->flags, place->pc_start,
               place->pc_end);
    }
    for (uint32_t i = 0; i < function->capture_count; i++) {
        const Capture *capture = &tables->captures.rows[function->first_capture + i];
        g_assert_true(capture->slot && capture->reg < 16);
        printf("capture %s %" PRIx64 " slot=%u reg=%u offset=%" PRId64 " load=%u steady=%u\n",
               text(function->name), capture->pc, capture->slot, capture->reg, capture->offset,
               capture->load_size, capture->steady);
    }
}

static void print_functions(DebugInfo *info, Extent code)
{
    Extent extent;
    for (uint64_t pc = code.start; pc < code.end; pc = extent.end) {
        uint32_t known = tables->functions.count;
        uint32_t id = debuginfo_function_at(info, pc, &extent);
        g_assert_true(extent.start <= pc && pc < extent.end);
        if (!id)
            continue;
        SourceLine line = debuginfo_line_at(info, pc);
        printf("function %s %" PRIx64 " %" PRIx64 " %s:%u\n", text(tables->functions.rows[id].name),
               extent.start, extent.end, text(line.file), line.line);
        if (id >= known)
            print_frame(&tables->functions.rows[id]);
    }
}

static void print_variables(DebugInfo *info, VariableLookup *lookup, const char *kind, Extent range,
                            uint64_t pc)
{
    Extent extent;
    for (uint64_t address = range.start; address < range.end; address = extent.end) {
        uint32_t id = lookup(info, address, pc, &extent);
        g_assert_true(extent.start <= address && address < extent.end);
        if (!id)
            continue;
        const Variable *variable = &tables->variables.rows[id];
        g_assert_true(variable->address == extent.start);
        printf("%s %s %" PRIx64 " %" PRIu64 " %s:%u\n", kind, text(variable->name),
               variable->address, variable->size, text(variable->file), variable->line);
        fields_left = MAX_FIELDS;
        print_fields(text(variable->name), variable->type, 0, 0);
    }
}

static uint64_t address_of_main(DebugInfo *info, Extent code)
{
    Extent extent;
    for (uint64_t pc = code.start; pc < code.end; pc = extent.end) {
        uint32_t id = debuginfo_function_at(info, pc, &extent);
        if (g_str_equal(text(tables->functions.rows[id].name), "main"))
            return pc;
    }
    return 0;
}

static void print_names(DebugInfo *info)
{
    Object object = tables->objects.rows[debuginfo_object(info)];
    Extent loaded = {object.start, object.end};
    print_functions(info, loaded);
    uint64_t pc = address_of_main(info, loaded);
    print_variables(info, debuginfo_variable_at, "static", loaded, pc);
    print_variables(info, debuginfo_thread_variable_at, "thread", (Extent){0, object.tls_size}, pc);
}

static void print_pointee(const char *kind, SourceLine line, Pointee pointee)
{
    const Type *type = &tables->types.rows[pointee.type];
    g_assert_true(!pointee.type || type->size);
    const char *unnamed = pointee.type ? "unnamed" : "-";
    g_autofree char *name = g_strdup(type->name ? text(type->name) : unnamed);
    printf("%s %s:%u %s %s", kind, text(line.file), line.line,
           pointee.name ? text(pointee.name) : "-", g_strdelimit(name, " ", '_'));
}

static bool is_allocator(DebugInfo *info, uint64_t pc)
{
    uint32_t id = debuginfo_function_at(info, pc, NULL);
    const char *name = text(tables->functions.rows[id].name);
    return strstr(name, "alloc") || strstr(name, "new");
}

static void print_operation(DebugInfo *info, const Operation *operation)
{
    uint64_t pc = operation->address;
    if (operation->touch_size && operation->base != REGISTER_STACK_POINTER &&
        operation->base != OPERAND_STATIC) {
        PointerUse use = debuginfo_pointer_at(info, pc);
        print_pointee("access", debuginfo_line_at(info, pc), use.pointee);
        printf(" %" PRId64 " %u %" PRIx64 "\n", use.offset, use.stride, pc);
    }
    if (operation->kind == OPERATION_CALL && is_allocator(info, operation->constant)) {
        AllocationUse use = debuginfo_allocation_at(info, pc);
        print_pointee("call", use.innermost, use.pointee);
        printf(" site=%u returns=%d\n", use.site.line, use.returns_block);
    }
}

static void print_pointers(DebugInfo *info, const ElfFile *file)
{
    Extent code = elf_file_code(file);
    for (uint64_t pc = code.start; pc < code.end;) {
        Extent extent;
        bool is_function = debuginfo_function_at(info, pc, &extent);
        Operation operation;
        for (; is_function && pc < extent.end &&
               amd64_decode_operation(elf_file_loaded_at(file, pc), pc, &operation);
             pc += operation.length)
            print_operation(info, &operation);
        pc = extent.end;
    }
}

/* Maps the first executable segment as the kernel would: from the start of its page. */
static DebugInfo *load(const ElfFile *file, GError **error)
{
    DebugOptions options = {.tables = tables, .read_variables = true, .notice = print_notice};
    Elf64_Phdr code = {0};
    for (unsigned i = 0; i < file->segments->len && !(code.p_flags & PF_X); i++)
        code = g_array_index(file->segments, Elf64_Phdr, i);
    return debuginfo_open(&options, file->path, code.p_vaddr & -4096, code.p_offset & -4096, error);
}

int main(int argc, char **argv)
{
    g_autoptr(Tables) owned_tables = tables_new();
    tables = owned_tables;
    g_autoptr(GError) error = NULL;
    Notices silence = {.options = &(DebugOptions){0}};
    g_autoptr(ElfFile) file = elf_file_open(argc > 1 ? argv[argc - 1] : "", &silence, &error);
    DebugInfo *info = file ? load(file, &error) : NULL;
    if (!info) {
        g_printerr("%s\n", error->message);
        return 1;
    }
    if (g_str_equal(argv[1], "--pointers"))
        print_pointers(info, file);
    else
        print_names(info);
    debuginfo_close(info);
    return 0;
}
