#include "reader/text/symbols.h"

enum {
    FIRST_SLOT_COUNT = 256,
    SLOTS_PER_SYMBOL = 4, /* a collision costs a mispredicted branch on every use */
};

void symbols_init(Symbols *symbols, Tables *tables)
{
    *symbols = (Symbols){.tables = tables,
                         .slots = g_new0(Symbol, FIRST_SLOT_COUNT),
                         .mask = FIRST_SLOT_COUNT - 1,
                         .shift = 64 - __builtin_ctz(FIRST_SLOT_COUNT),
                         .names = g_string_chunk_new(4096)};
}

void symbols_deinit(Symbols *symbols)
{
    g_free(symbols->slots);
    g_string_chunk_free(symbols->names);
}

static void insert(Symbols *symbols, const Symbol *symbol)
{
    SymbolKey key = {{symbol->name, symbol->length}, symbol->address, symbol->shape};
    *symbols_slot(symbols, key, symbol->start) = *symbol;
}

static void grow(Symbols *symbols)
{
    size_t old_count = symbols->mask + 1;
    g_autofree Symbol *old = symbols->slots;
    symbols->slots = g_new0(Symbol, 2 * old_count);
    symbols->mask = 2 * old_count - 1;
    symbols->shift--;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].row)
            insert(symbols, &old[i]);
}

/* The first Gleipnir escapes nothing, so a name that is no valid escape stands as it is. */
static StringId intern(Symbols *symbols, Span name)
{
    g_autofree char *written = g_strndup(name.text, name.length);
    g_autofree char *plain = g_uri_unescape_string(written, NULL);
    return tables_intern(symbols->tables, plain ? plain : written);
}

static uint32_t add_function(Symbols *symbols, Span name)
{
    Function function = {0};
    const char *colons = symbols->functions_have_objects && name.length
                             ? memmem(name.text, name.length, "::", 2)
                             : NULL;
    if (colons) {
        Span object = {name.text, colons - name.text};
        function.object = symbols_row(symbols, (SymbolKey){object, 0, SYMBOL_OBJECT});
        name = (Span){colons + 2, name.length - object.length - 2};
    }
    if (!span_is(name, "???"))
        function.name = intern(symbols, name);
    return tables_add_functions(symbols->tables, &function);
}

static uint32_t add_row(Symbols *symbols, SymbolKey key)
{
    Tables *tables = symbols->tables;
    switch (key.shape & 0xff) {
    case SYMBOL_SITE: {
        Step step = {.kind = key.shape >> 8,
                     .flags = key.shape >> 16,
                     .size = key.shape >> 24,
                     .word = NO_WORD};
        step.instruction =
            symbols_row(symbols, (SymbolKey){key.name, key.address, SYMBOL_INSTRUCTION});
        return tables_add_steps(tables, &step);
    }
    case SYMBOL_INSTRUCTION: {
        uint32_t function = symbols_row(symbols, (SymbolKey){key.name, 0, SYMBOL_FUNCTION});
        return tables_add_instructions(
            tables, &(Instruction){.address = key.address, .function = function});
    }
    case SYMBOL_FUNCTION:
        return add_function(symbols, key.name);
    case SYMBOL_OBJECT:
        return tables_add_objects(tables, &(Object){.path = intern(symbols, key.name)});
    default: {
        Storage storage = key.shape == SYMBOL_LOCAL ? STORAGE_LOCAL : STORAGE_STATIC;
        return tables_add_variables(
            tables, &(Variable){.name = intern(symbols, key.name), .storage = storage});
    }
    }
}

uint32_t symbols_add(Symbols *symbols, const char *name, size_t length, uint64_t address,
                     uint64_t shape)
{
    SymbolKey key = {{name, length}, address, shape};
    g_autofree char *copy = g_strndup(name, length);
    Symbol symbol = {.start = name_start(key.name),
                     .address = address,
                     .shape = shape,
                     .name = g_string_chunk_insert_const(symbols->names, copy ? copy : ""),
                     .length = length,
                     .row = add_row(symbols, key)};
    if (++symbols->count * SLOTS_PER_SYMBOL > symbols->mask)
        grow(symbols);
    insert(symbols, &symbol);
    return symbol.row;
}
