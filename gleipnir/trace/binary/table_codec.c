#include "trace/binary/table_codec.h"

#include "trace/binary/encoder.h"
#include "trace/binary/validate.h"

typedef struct {
    uint8_t offset;
    uint8_t size;
} Column;

#define COLUMN(Row, field)                                                                         \
    {                                                                                              \
        offsetof(Row, field), sizeof(((Row *)0)->field)                                            \
    }

/* New columns go at the end, so that older traces read as zeros there. */
static const Column objects_columns[] = {COLUMN(Object, path),       COLUMN(Object, build_id),
                                         COLUMN(Object, bias),       COLUMN(Object, start),
                                         COLUMN(Object, end),        COLUMN(Object, tls_size),
                                         COLUMN(Object, data_start), COLUMN(Object, data_size),
                                         COLUMN(Object, bss_start),  COLUMN(Object, bss_size)};
static const Column types_columns[] = {
    COLUMN(Type, kind),         COLUMN(Type, flags),        COLUMN(Type, name),
    COLUMN(Type, element),      COLUMN(Type, size),         COLUMN(Type, lower_bound),
    COLUMN(Type, first_member), COLUMN(Type, member_count), COLUMN(Type, file),
    COLUMN(Type, line),         COLUMN(Type, alignment)};
static const Column members_columns[] = {COLUMN(Member, name),        COLUMN(Member, type),
                                         COLUMN(Member, bit_offset),  COLUMN(Member, bit_size),
                                         COLUMN(Member, declaration), COLUMN(Member, alignment)};
static const Column variables_columns[] = {COLUMN(Variable, name),    COLUMN(Variable, type),
                                           COLUMN(Variable, storage), COLUMN(Variable, file),
                                           COLUMN(Variable, line),    COLUMN(Variable, object),
                                           COLUMN(Variable, address), COLUMN(Variable, size),
                                           COLUMN(Variable, root),    COLUMN(Variable, is_pool)};
static const Column places_columns[] = {COLUMN(Place, variable),   COLUMN(Place, flags),
                                        COLUMN(Place, pc_start),   COLUMN(Place, pc_end),
                                        COLUMN(Place, base_slot),  COLUMN(Place, count_slot),
                                        COLUMN(Place, count_bias), COLUMN(Place, offset),
                                        COLUMN(Place, size),       COLUMN(Place, piece_offset)};
static const Column captures_columns[] = {COLUMN(Capture, pc),        COLUMN(Capture, slot),
                                          COLUMN(Capture, reg),       COLUMN(Capture, offset),
                                          COLUMN(Capture, load_size), COLUMN(Capture, steady)};
static const Column functions_columns[] = {
    COLUMN(Function, name),          COLUMN(Function, object),
    COLUMN(Function, first_place),   COLUMN(Function, place_count),
    COLUMN(Function, first_capture), COLUMN(Function, capture_count)};
static const Column instructions_columns[] = {
    COLUMN(Instruction, address),        COLUMN(Instruction, function),
    COLUMN(Instruction, source.file),    COLUMN(Instruction, source.line),
    COLUMN(Instruction, length),         COLUMN(Instruction, pointer),
    COLUMN(Instruction, pointer_stride), COLUMN(Instruction, pointer_offset)};
static const Column steps_columns[] = {COLUMN(Step, kind),        COLUMN(Step, flags),
                                       COLUMN(Step, size),        COLUMN(Step, word),
                                       COLUMN(Step, instruction), COLUMN(Step, offset)};
static const Column exits_columns[] = {COLUMN(Exit, block), COLUMN(Exit, step_count),
                                       COLUMN(Exit, instruction_count), COLUMN(Exit, word_count),
                                       COLUMN(Exit, target)};
static const Column blocks_columns[] = {COLUMN(Block, first_step), COLUMN(Block, step_count),
                                        COLUMN(Block, first_exit), COLUMN(Block, exit_count)};

/* A memcpy() of unknown size is a call, and stalls the load that follows it. */
static inline uint64_t read_field(const char *field, size_t size)
{
    switch (size) {
    case sizeof(uint8_t):
        return *(const uint8_t *)field;
    case sizeof(uint16_t):
        return *(const uint16_t *)field;
    case sizeof(uint32_t):
        return *(const uint32_t *)field;
    default:
        return *(const uint64_t *)field;
    }
}

static void encode_table(GArray *rows, uint32_t first, const Column *columns, size_t column_count,
                         GString *bytes)
{
    size_t row_size = g_array_get_element_size(rows);
    append_uleb(bytes, first);
    append_uleb(bytes, rows->len - first);
    append_uleb(bytes, column_count);
    for (const Column *column = columns; column < columns + column_count; column++) {
        uint64_t previous = 0;
        for (size_t row = first; row < rows->len; row++) {
            uint64_t value = read_field(rows->data + row * row_size + column->offset, column->size);
            append_uleb(bytes, zigzag(value - previous));
            previous = value;
        }
    }
}

void tables_encode(const Tables *tables, const TableSizes *from, GString *bytes)
{
    append_uleb(bytes, from->strings);
    append_uleb(bytes, tables->strings->len - from->strings);
    for (StringId id = from->strings; id < tables->strings->len; id++)
        append_string(bytes, tables_string(tables, id));
#define X(Row, table)                                                                              \
    encode_table(tables->table.storage, from->table, table##_columns,                              \
                 G_N_ELEMENTS(table##_columns), bytes);
    FOR_EACH_TABLE(X)
#undef X
    for (uint32_t id = from->instructions; id < tables->instructions.count; id++)
        g_string_append_len(bytes, (const char *)tables->instructions.rows[id].bytes,
                            tables->instructions.rows[id].length);
}

/* Rows [first, end) are stored; those before `known` are in the tables already. */
typedef struct {
    uint64_t first;
    uint64_t known;
    uint64_t end;
} Span;

static Span read_span(Cursor *cursor, uint64_t known)
{
    uint64_t first = cursor_uleb(cursor);
    uint64_t count = cursor_uleb(cursor);
    /* Every row takes at least a byte, which bounds what a count can make us allocate. */
    if (first == 0 || first > known || count > cursor->rest.size) {
        *cursor = (Cursor){.failed = true};
        return (Span){0};
    }
    return (Span){first, known, first + count};
}

static Span decode_table(Cursor *cursor, GArray *rows, const Column *columns, size_t known_columns)
{
    Span span = read_span(cursor, rows->len);
    uint64_t column_count = cursor_uleb(cursor);
    if (column_count < 4 || column_count > UINT8_MAX ||
        (span.end - span.first) * column_count > cursor->rest.size) {
        *cursor = (Cursor){.failed = true};
        return (Span){0};
    }
    size_t row_size = g_array_get_element_size(rows);
    g_array_set_size(rows, MAX(span.end, span.known));
    for (size_t i = 0; i < column_count; i++) {
        uint64_t value = 0;
        for (size_t row = span.first; row < span.end; row++) {
            value += unzigzag(cursor_uleb(cursor));
            if (row >= span.known && i < known_columns)
                memcpy(rows->data + row * row_size + columns[i].offset, &value, columns[i].size);
        }
    }
    return span;
}

static void decode_instruction_bytes(Cursor *cursor, Tables *tables, Span span)
{
    for (size_t id = span.first; id < span.end; id++) {
        Instruction *instruction = &tables->instructions.rows[id];
        Bytes code = cursor_bytes(cursor, instruction->length);
        if (code.size)
            memcpy(instruction->bytes, code.data, MIN(code.size, sizeof instruction->bytes));
    }
}

bool tables_decode(Tables *tables, Bytes bytes)
{
    TableSizes before = tables_sizes(tables);
    Cursor cursor = cursor_at(bytes, 0);
    Span strings = read_span(&cursor, before.strings);
    for (uint64_t id = strings.first; id < strings.end && !cursor.failed; id++) {
        const char *text = cursor_string(&cursor);
        if (text && id >= strings.known && tables_intern(tables, text) != id)
            cursor.failed = true;
    }
    struct {
#define X(Row, table) Span table;
        FOR_EACH_TABLE(X)
#undef X
    } spans;
    TableSizes after = {.strings = tables->strings->len};
#define X(Row, table)                                                                              \
    spans.table = decode_table(&cursor, tables->table.storage, table##_columns,                    \
                               G_N_ELEMENTS(table##_columns));                                     \
    after.table = tables->table.storage->len;
    FOR_EACH_TABLE(X)
#undef X
    tables_resize(tables, &after);
    decode_instruction_bytes(&cursor, tables, spans.instructions);

    if (!cursor.failed && rows_are_valid(tables, &before))
        return true;
    tables_resize(tables, &before);
    return false;
}
