/* The public interface, on top of a Source. */
#include "reader/source.h"

struct gleipnir_reader {
    Input *input;
    Source *source;
    GError *error;
    char *name;
};

gleipnir_reader *gleipnir_open(const char *path, unsigned flags)
{
    gleipnir_reader *reader = g_new0(gleipnir_reader, 1);

    reader->input = input_open(path, &reader->error);
    if (!reader->input)
        return reader;
    reader->source =
        input_is_binary_trace(reader->input)
            ? binary_source_new(reader->input, flags, &reader->error)
            : text_source_new(reader->input,
                              flags & (GLEIPNIR_WITH_INSTRUCTIONS | READER_INSTRUCTIONS_IN_TEXT),
                              &reader->error);
    gleipnir_stop_at(reader, UINT64_MAX);
    return reader;
}

gleipnir_reader *reader_of_source(Source *source)
{
    gleipnir_reader *reader = g_new0(gleipnir_reader, 1);
    reader->source = source;
    gleipnir_stop_at(reader, UINT64_MAX);
    return reader;
}

void gleipnir_close(gleipnir_reader *reader)
{
    if (reader->source)
        reader->source->free(reader->source);
    g_clear_pointer(&reader->input, input_close);
    g_clear_error(&reader->error);
    g_free(reader->name);
    g_free(reader);
}

const char *gleipnir_error(const gleipnir_reader *reader)
{
    return reader->error ? reader->error->message : NULL;
}

int gleipnir_read(gleipnir_reader *reader, gleipnir_batch *batch)
{
    *batch = (gleipnir_batch){0};
    if (!reader->source)
        return 0;
    g_clear_error(&reader->error);
    return reader->source->read(reader->source, batch, &reader->error);
}

int gleipnir_seek(gleipnir_reader *reader, uint64_t instructions)
{
    if (!reader->source)
        return -1;
    g_clear_error(&reader->error);
    return reader->source->seek(reader->source, instructions, &reader->error) ? 0 : -1;
}

void gleipnir_stop_at(gleipnir_reader *reader, uint64_t instructions)
{
    if (reader->source)
        reader->source->stop = instructions;
}

/* Only bytes below 0x80 are ever escaped. Fortran's own % is followed by a letter. */
static void unescape(char *text)
{
    char *out = text;
    for (; *text; text++) {
        bool is_escape =
            text[0] == '%' && text[1] >= '0' && text[1] <= '7' && g_ascii_isxdigit(text[2]);
        *out++ =
            (char)(is_escape ? g_ascii_xdigit_value(text[1]) * 16 + g_ascii_xdigit_value(text[2])
                             : *text);
        text += is_escape ? 2 : 0;
    }
    *out = '\0';
}

const char *gleipnir_name(gleipnir_reader *reader, const gleipnir_access *access)
{
    size_t length;
    const char *label = reader->source->label(reader->source, access, &length);
    /* The last field: a block's path if it has one, else the name. */
    const char *space = memrchr(label, ' ', length);
    if (!space)
        return NULL;
    g_free(reader->name);
    reader->name = g_strndup(space + 1, label + length - space - 1);
    unescape(reader->name);
    return reader->name;
}

static const char *string_or_null(const Tables *tables, StringId id)
{
    return id ? tables_string(tables, id) : NULL;
}

const char *gleipnir_variable_name(const gleipnir_reader *reader, uint32_t variable)
{
    const Tables *tables = reader->source->tables;
    return string_or_null(tables, tables->variables.rows[variable].name);
}

static gleipnir_code code_of(const Tables *tables, uint32_t id)
{
    const Instruction *instruction = &tables->instructions.rows[id];
    return (gleipnir_code){
        instruction->address,
        string_or_null(tables, tables->functions.rows[instruction->function].name),
        string_or_null(tables, instruction->source.file), instruction->source.line};
}

gleipnir_code gleipnir_code_of(const gleipnir_reader *reader, const gleipnir_access *access)
{
    const Tables *tables = reader->source->tables;
    return code_of(tables, tables->steps.rows[access->site].instruction);
}

size_t gleipnir_call_path(const gleipnir_reader *reader, const gleipnir_access *access,
                          gleipnir_code *path, size_t capacity)
{
    const Source *source = reader->source;
    if (!capacity)
        return 0;
    path[0] = gleipnir_code_of(reader, access);
    g_autofree uint32_t *calls = g_new(uint32_t, capacity);
    size_t count = source->callers ? source->callers(source, access, calls, capacity - 1) : 0;
    for (size_t i = 0; i < count; i++)
        path[i + 1] = code_of(source->tables, calls[i]);
    return count + 1;
}

Source *reader_source(const gleipnir_reader *reader)
{
    return reader->source;
}

Input *reader_input(const gleipnir_reader *reader)
{
    return reader->input;
}
