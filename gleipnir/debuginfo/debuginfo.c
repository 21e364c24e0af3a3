#include "debuginfo/debuginfo.h"

#include <gleipnir.h>
#include <inttypes.h>

#include "debuginfo/copies.h"
#include "debuginfo/debug-files.h"
#include "debuginfo/functions.h"
#include "debuginfo/globals.h"
#include "debuginfo/guard.h"
#include "debuginfo/lines.h"
#include "debuginfo/pointers/allocations.h"
#include "debuginfo/pointers/uses.h"

/* A stretch of code in one function, in link-time addresses. */
typedef struct {
    Extent extent;
    uint32_t function;
    bool needs_dwarf;
} Stretch;

struct DebugInfo {
    DebugOptions options;
    Notices notices;
    ElfFile *file;
    ElfFile *separate_file;
    bool sought_separate_file;
    bool has_dwarf;
    uint32_t object;
    Object layout;
    /* Each of these is set up on first use. */
    Functions functions;
    Globals statics;
    Globals thread_locals;
    GHashTable *copies;
    Reader reader;
    bool reader_crashed;
    Stretch latest; /* instructions come in runs */
};

/* One lookup, in link-time addresses. */
typedef struct Query {
    DebugInfo *info;
    void (*answer)(struct Query *query, Reader *reader);
    Globals *globals;
    uint64_t address;
    uint64_t pc;
    Extent extent;
    uint32_t row;
    SourceLine line;
    PointerUse pointer;
    AllocationUse allocation;
} Query;

DebugInfo *debuginfo_open(const DebugOptions *options, const char *path, uint64_t address,
                          uint64_t file_offset, GError **error)
{
    g_autofree DebugInfo *info = g_new0(DebugInfo, 1);
    info->options = *options;
    info->notices = (Notices){.options = &info->options, .path = path};
    g_autoptr(ElfFile) file = elf_file_open(path, &info->notices, error);
    if (!file)
        return NULL;
    if (!elf_file_find_layout(file, address, file_offset, &info->layout)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s: no executable segment at offset %#" PRIx64, path, file_offset);
        return NULL;
    }
    g_autofree char *build_id = elf_file_build_id(file);
    info->layout.path = tables_intern(options->tables, path);
    info->layout.build_id = tables_intern(options->tables, build_id);
    info->object = tables_add_objects(options->tables, &info->layout);
    info->notices.path = file->path;
    info->file = g_steal_pointer(&file);
    return g_steal_pointer(&info);
}

void debuginfo_close(DebugInfo *info)
{
    if (!info)
        return;
    if (info->reader.dwarf && !info->reader_crashed)
        reader_deinit(&info->reader);
    g_clear_pointer(&info->copies, g_hash_table_unref);
    globals_deinit(&info->thread_locals);
    globals_deinit(&info->statics);
    functions_deinit(&info->functions);
    elf_file_close(info->separate_file);
    elf_file_close(info->file);
    g_free(info);
}

uint32_t debuginfo_object(const DebugInfo *info)
{
    return info->object;
}

bool debuginfo_has_start_marker(const DebugInfo *info)
{
    return elf_file_note(info->file, "Gleipnir", GL_CODE_START).data ||
           elf_file_note(info->file, "Gleipnir", GL_CODE_GLOBAL_START).data;
}

static bool holds_dwarf(const ElfFile *file)
{
    return elf_file_section(file, ".debug_info");
}

/* The file to take symbols and DWARF from. */
static const ElfFile *debug_file_of(DebugInfo *info)
{
    if (!info->sought_separate_file) {
        info->sought_separate_file = true;
        if (!holds_dwarf(info->file))
            info->separate_file = debug_files_open_separate(info->file);
        info->has_dwarf = holds_dwarf(info->separate_file ? info->separate_file : info->file);
    }
    return info->separate_file ? info->separate_file : info->file;
}

bool debuginfo_has_dwarf(DebugInfo *info)
{
    debug_file_of(info);
    return info->has_dwarf;
}

bool debuginfo_explained_debug_file(const DebugInfo *info)
{
    return info->notices.given & 1U << TROUBLE_DEBUG_FILE;
}

static Functions *functions_of(DebugInfo *info)
{
    if (!info->functions.symbols) {
        info->functions = (Functions){
            .tables = info->options.tables,
            .object = info->object,
            .symbols = symbols_read(info->file, debug_file_of(info), SYMBOLS_CODE),
        };
        functions_init(&info->functions);
    }
    return &info->functions;
}

static Globals *globals_of(DebugInfo *info, Storage storage)
{
    bool is_static = storage == STORAGE_STATIC;
    Globals *globals = is_static ? &info->statics : &info->thread_locals;
    if (!globals->symbols) {
        *globals = (Globals){
            .tables = info->options.tables,
            .object = info->object,
            .storage = storage,
            .bias = is_static ? info->layout.bias : 0,
            .symbols = symbols_read(info->file, debug_file_of(info),
                                    is_static ? SYMBOLS_DATA : SYMBOLS_THREAD),
        };
        globals_init(globals);
    }
    return globals;
}

static void answer_from_dwarf(void *context)
{
    Query *query = context;
    DebugInfo *info = query->info;
    if (!info->reader.dwarf) {
        info->reader = (Reader){
            .tables = info->options.tables,
            .bias = info->layout.bias,
            .file = info->file,
            .notices = &info->notices,
            .functions = functions_of(info)->symbols,
        };
        reader_init(&info->reader, debug_file_of(info));
    }
    query->answer(query, &info->reader);
}

static void run(Query *query, bool needs_dwarf)
{
    DebugInfo *info = query->info;
    if (needs_dwarf && info->options.read_variables && !info->reader_crashed &&
        (info->reader.dwarf || debuginfo_has_dwarf(info))) {
        if (guard_run(answer_from_dwarf, query))
            return;
        info->reader_crashed = true;
        notices_damage(&info->notices, "reading it caused a fault");
    }
    query->answer(query, NULL);
}

/* The answer holds within bounds at most: beyond them lie other objects. */
static uint32_t look_up(Query query, bool needs_dwarf, Extent bounds, uint64_t bias, Extent *extent)
{
    uint64_t address = query.address + bias;
    if (!extent_holds(bounds, address)) {
        if (extent)
            *extent = address < bounds.start ? (Extent){0, bounds.start}
                                             : (Extent){bounds.end, UINT64_MAX};
        return 0;
    }
    query.extent = extent_shift(bounds, -bias);
    run(&query, needs_dwarf);
    if (extent)
        *extent = extent_shift(query.extent, bias);
    return query.row;
}

static void answer_function(Query *query, Reader *reader)
{
    query->row = functions_find(&query->info->functions, reader, query->address, &query->extent);
}

static bool code_needs_dwarf(DebugInfo *info, uint64_t address)
{
    return extent_holds(info->latest.extent, address)
               ? info->latest.needs_dwarf
               : functions_need_dwarf(functions_of(info), address);
}

uint32_t debuginfo_function_at(DebugInfo *info, uint64_t pc, Extent *extent)
{
    uint64_t bias = info->layout.bias;
    Query query = {info, answer_function, .address = pc - bias};
    if (!extent_holds(info->latest.extent, query.address)) {
        Extent bounds = {info->layout.start, info->layout.end};
        Stretch found = {.needs_dwarf = code_needs_dwarf(info, query.address)};
        found.function = look_up(query, found.needs_dwarf, bounds, bias, &found.extent);
        found.extent = extent_shift(found.extent, -bias);
        info->latest = found;
    }
    if (extent)
        *extent = extent_shift(info->latest.extent, bias);
    return info->latest.function;
}

static void answer_variable(Query *query, Reader *reader)
{
    query->row = globals_find(query->globals, reader, query->address, query->pc, &query->extent);
}

static uint32_t variable_at(DebugInfo *info, Storage storage, uint64_t address, uint64_t pc,
                            Extent *extent)
{
    if (!info->options.read_variables) {
        if (extent)
            *extent = EXTENT_ALL;
        return 0;
    }
    Globals *globals = globals_of(info, storage);
    Query query = {info, answer_variable, globals, address - globals->bias,
                   .pc = pc - info->layout.bias};
    Extent bounds = storage == STORAGE_STATIC ? (Extent){info->layout.start, info->layout.end}
                                              : (Extent){0, info->layout.tls_size};
    return look_up(query, globals_need_dwarf(globals, query.address), bounds, globals->bias,
                   extent);
}

uint32_t debuginfo_variable_at(DebugInfo *info, uint64_t address, uint64_t pc, Extent *extent)
{
    return variable_at(info, STORAGE_STATIC, address, pc, extent);
}

uint32_t debuginfo_thread_variable_at(DebugInfo *info, uint64_t offset, uint64_t pc, Extent *extent)
{
    return variable_at(info, STORAGE_THREAD, offset, pc, extent);
}

static Query ask_about_code(DebugInfo *info, void (*answer)(Query *, Reader *), uint64_t pc)
{
    Query query = {info, answer, .address = pc - info->layout.bias};
    run(&query, code_needs_dwarf(info, query.address));
    return query;
}

/* 0 unless the library describes the variable that the symbol is a copy of. */
static uint32_t type_of_original(DebugInfo *library, const Symbol *copy)
{
    const Symbol *original =
        copies_find_original(globals_of(library, STORAGE_STATIC)->symbols, copy->name,
                             copy->extent.end - copy->extent.start);
    uint32_t id =
        original
            ? debuginfo_variable_at(library, original->extent.start + library->layout.bias, 0, NULL)
            : 0;
    return library->options.tables->variables.rows[id].type;
}

void debuginfo_type_copy(DebugInfo *info, uint32_t variable, const GPtrArray *libraries)
{
    const Tables *tables = info->options.tables;
    uint64_t address = tables->variables.rows[variable].address - info->layout.bias;
    if (!info->copies)
        info->copies = copies_read(info->file);
    const Symbol *copy = symbols_find(globals_of(info, STORAGE_STATIC)->symbols, address, NULL);
    if (!copy || !g_hash_table_contains(info->copies, GSIZE_TO_POINTER(address)))
        return;
    uint32_t type = 0;
    for (unsigned i = 0; i < libraries->len && !type; i++)
        if (libraries->pdata[i] && libraries->pdata[i] != info)
            type = type_of_original(libraries->pdata[i], copy);
    tables->variables.rows[variable].type = type;
}

static void answer_line(Query *query, Reader *reader)
{
    query->line = reader ? lines_find(reader, query->address) : (SourceLine){0};
}

SourceLine debuginfo_line_at(DebugInfo *info, uint64_t pc)
{
    return ask_about_code(info, answer_line, pc).line;
}

static Reader *with_data_symbols(DebugInfo *info, Reader *reader)
{
    reader->data = globals_of(info, STORAGE_STATIC)->symbols;
    return reader;
}

static void answer_pointer(Query *query, Reader *reader)
{
    if (reader)
        query->pointer = uses_find(with_data_symbols(query->info, reader), query->address);
}

PointerUse debuginfo_pointer_at(DebugInfo *info, uint64_t pc)
{
    return ask_about_code(info, answer_pointer, pc).pointer;
}

static void prepare_pointers(Query *query, Reader *reader)
{
    if (reader)
        uses_prepare(with_data_symbols(query->info, reader), query->address);
}

void debuginfo_prepare_pointers(DebugInfo *info, uint64_t pc)
{
    ask_about_code(info, prepare_pointers, pc);
}

static void answer_allocation(Query *query, Reader *reader)
{
    if (reader)
        query->allocation =
            allocations_find(with_data_symbols(query->info, reader), query->address);
}

AllocationUse debuginfo_allocation_at(DebugInfo *info, uint64_t pc)
{
    return ask_about_code(info, answer_allocation, pc).allocation;
}

void debuginfo_find_symbols(DebugInfo *info, const char *const *names,
                            void (*found)(void *context, unsigned name, uint64_t address),
                            void *context)
{
    symbols_scan(info->file, names, info->layout.bias, found, context);
}
