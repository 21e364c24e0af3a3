#include "debuginfo/lines.h"

#include "debuginfo/libdwarf-session.h"
#include "debuginfo/line-program.h"
#include "debuginfo/unit-map.h"

typedef struct {
    char *path;
    StringId id; /* 0 until it is used, which keeps unused headers out of the trace */
} SourceFile;

struct LineTable {
    Unit *unit;
    LineProgram program;
    GArray *files; /* SourceFile */
    GArray *rows;  /* LineRow; NULL until a line is asked for */
};

/* Release 20210528 puts a relative compilation directory before itself. */
static const char *without_repeated_directory(const char *path, const char *directory)
{
    if (!directory || g_path_is_absolute(directory))
        return path;
    g_autofree char *twice = g_strconcat(directory, "/", directory, "/", NULL);
    return g_str_has_prefix(path, twice) ? path + strlen(directory) + 1 : path;
}

static void read_files(LineTable *table)
{
    Unit *unit = table->unit;
    g_auto(Die) root = die_root(unit);
    char **paths = NULL;
    Dwarf_Signed count = 0;
    Value offset = die_value(&root, DW_AT_stmt_list);
    if (offset.kind == VALUE_NONE ||
        !session_check(unit, dwarf_srcfiles(root.handle, &paths, &count, session_error(unit))))
        return;

    table->program = line_program_at(dwarf_file_read(unit->file, SECTION_LINE), offset.number);
    /* Before version 5, files count from 1. */
    g_array_set_size(table->files, table->program.version < 5);
    const char *directory = die_value(&root, DW_AT_comp_dir).string;
    for (Dwarf_Signed i = 0; i < count; i++) {
        SourceFile file = {.path = g_strdup(without_repeated_directory(paths[i], directory))};
        g_array_append_val(table->files, file);
        dwarf_dealloc(session_of(unit), paths[i], DW_DLA_STRING);
    }
    dwarf_dealloc(session_of(unit), paths, DW_DLA_LIST);
}

static LineTable *table_of(Reader *reader, Unit *unit)
{
    LineTable *table = g_hash_table_lookup(reader->line_tables, unit->skeleton);
    if (!table) {
        table = g_new0(LineTable, 1);
        table->unit = unit->skeleton;
        table->files = g_array_new(FALSE, TRUE, sizeof(SourceFile));
        g_hash_table_insert(reader->line_tables, table->unit, table);
        read_files(table);
    }
    return table;
}

void line_table_free(LineTable *table)
{
    for (unsigned i = 0; i < table->files->len; i++)
        g_free(g_array_index(table->files, SourceFile, i).path);
    g_array_unref(table->files);
    g_clear_pointer(&table->rows, g_array_unref);
    g_free(table);
}

static SourceLine source_line(Reader *reader, LineTable *table, uint64_t index, uint64_t line)
{
    if (index >= table->files->len || !line)
        return (SourceLine){0};
    SourceFile *file = &g_array_index(table->files, SourceFile, index);
    if (!file->id)
        file->id = tables_intern(reader->tables, file->path);
    return (SourceLine){file->id, line};
}

static void read_rows(const Reader *reader, LineTable *table)
{
    table->rows = g_array_new(FALSE, FALSE, sizeof(LineRow));
    if (table->files->len && !line_program_run(&table->program, reader->code, table->rows))
        notices_damage(reader->notices, "a line table is invalid");
    extents_sort(table->rows);
}

SourceLine lines_find(Reader *reader, uint64_t pc)
{
    Unit *unit = unit_map_find_code(reader->unit_map, pc, NULL);
    if (!unit)
        return (SourceLine){0};
    LineTable *table = table_of(reader, unit);
    if (!table->rows)
        read_rows(reader, table);
    const LineRow *row = extents_find(table->rows, pc, NULL);
    return row ? source_line(reader, table, row->file, row->line) : (SourceLine){0};
}

static SourceLine line_in_attributes(Reader *reader, const Die *die, unsigned file_attribute,
                                     unsigned line_attribute)
{
    Value file = die_inherited(die, file_attribute);
    if (file.kind != VALUE_CONSTANT)
        return (SourceLine){0};
    return source_line(reader, table_of(reader, file.unit), file.number,
                       die_inherited(die, line_attribute).number);
}

SourceLine lines_of_declaration(Reader *reader, const Die *die)
{
    return line_in_attributes(reader, die, DW_AT_decl_file, DW_AT_decl_line);
}

SourceLine lines_of_call(Reader *reader, const Die *die)
{
    return line_in_attributes(reader, die, DW_AT_call_file, DW_AT_call_line);
}
