#include "trace/tables.h"

#define X(Row, table)                                                                              \
    uint32_t tables_add_##table(Tables *tables, const Row *row)                                    \
    {                                                                                              \
        g_array_append_vals(tables->table.storage, row, 1);                                        \
        tables->table.rows = (void *)tables->table.storage->data;                                  \
        return tables->table.count++;                                                              \
    }
FOR_EACH_TABLE(X)
#undef X

Tables *tables_new(void)
{
    Tables *tables = g_new0(Tables, 1);
#define X(Row, table)                                                                              \
    tables->table.storage = g_array_new(FALSE, TRUE, sizeof(Row));                                 \
    tables_add_##table(tables, &(Row){0});
    FOR_EACH_TABLE(X)
#undef X
    tables->strings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(tables->strings, g_strdup(""));
    tables->string_ids = g_hash_table_new(g_str_hash, g_str_equal);
    return tables;
}

void tables_free(Tables *tables)
{
#define X(Row, table) g_array_unref(tables->table.storage);
    FOR_EACH_TABLE(X)
#undef X
    g_hash_table_unref(tables->string_ids);
    g_ptr_array_unref(tables->strings);
    g_free(tables);
}

TableSizes tables_sizes(const Tables *tables)
{
#define X(Row, table) tables->table.count,
    return (TableSizes){FOR_EACH_TABLE(X) tables->strings->len};
#undef X
}

void tables_resize(Tables *tables, const TableSizes *sizes)
{
#define X(Row, table)                                                                              \
    tables->table.rows = (void *)g_array_set_size(tables->table.storage, sizes->table)->data;      \
    tables->table.count = sizes->table;
    FOR_EACH_TABLE(X)
#undef X
    for (StringId id = sizes->strings; id < tables->strings->len; id++)
        g_hash_table_remove(tables->string_ids, tables_string(tables, id));
    g_ptr_array_set_size(tables->strings, (int)sizes->strings);
}

StringId tables_intern(Tables *tables, const char *text)
{
    if (!text || !*text)
        return 0;
    StringId id = GPOINTER_TO_UINT(g_hash_table_lookup(tables->string_ids, text));
    if (!id) {
        char *copy = g_strdup(text);
        id = tables->strings->len;
        g_ptr_array_add(tables->strings, copy);
        g_hash_table_insert(tables->string_ids, copy, GUINT_TO_POINTER(id));
    }
    return id;
}
