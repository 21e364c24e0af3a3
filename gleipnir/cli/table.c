#include "cli/table.h"

#include "cli/spelling.h"

enum {
    NAME_WIDTH = 28
};

static char *format_name;

const GOptionEntry table_options[] = {
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &format_name, "How to print the results [table]",
     "table|csv|json"},
    {0},
};

TableFormat table_format(void)
{
    static const char *const names[] = {"table", "csv", "json", NULL};
    return format_name ? parse_choice("--format", format_name, names) : TABLE_FOR_PEOPLE;
}

json_t *table_text(const char *text)
{
    g_autofree char *printable = text ? spell_printable(text, "") : NULL;
    return text ? json_string(printable) : json_null();
}

void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

void set_ratio(json_t *object, const char *key, uint64_t part, uint64_t whole)
{
    json_object_set_new(object, key, whole ? json_real((double)part / (double)whole) : json_null());
}

void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, table_text(text));
}

json_t *add_row(json_t *table)
{
    json_t *row = json_object();
    json_array_append_new(table, row);
    return row;
}

static char *spell_for_people(const json_t *value, bool is_percent)
{
    switch (json_typeof(value)) {
    case JSON_STRING:
        return g_strdup(json_string_value(value));
    case JSON_INTEGER:
        return spell_grouped(json_integer_value(value));
    case JSON_REAL:
        return g_strdup_printf(is_percent ? "%.1f" : "%.4g", json_real_value(value));
    case JSON_TRUE:
        return g_strdup("yes");
    case JSON_FALSE:
        return g_strdup("no");
    default:
        return g_strdup("-");
    }
}

static char *spell_heading(const char *key)
{
    return g_strdelimit(g_strdup(key), "_", ' ');
}

static int width_of(const char *text)
{
    return (int)g_utf8_strlen(text, -1);
}

/* Adds a cell to each line; the first is the heading. Numbers go to the right. */
static void append_column(GString **lines, const json_t *rows, const char *key)
{
    size_t count = json_array_size(rows) + 1;
    g_auto(GStrv) cells = g_new0(char *, count + 1);
    cells[0] = spell_heading(key);
    int width = width_of(key);
    bool is_numeric = false;
    for (size_t i = 1; i < count; i++) {
        const json_t *value = json_object_get(json_array_get(rows, i - 1), key);
        cells[i] = spell_for_people(value, g_str_has_suffix(key, "%"));
        width = MAX(width, width_of(cells[i]));
        is_numeric |= json_is_number(value);
    }
    for (size_t i = 0; i < count; i++) {
        int bytes = width + (int)strlen(cells[i]) - width_of(cells[i]);
        g_string_append_printf(lines[i], "%*s  ", is_numeric ? bytes : -bytes, cells[i]);
    }
}

static void print_aligned(const json_t *rows)
{
    size_t count = json_array_size(rows) + 1;
    g_autofree GString **lines = g_new0(GString *, count);
    for (size_t i = 0; i < count; i++)
        lines[i] = g_string_new(NULL);
    const char *key;
    json_t *value;
    json_t *first_row = json_array_get(rows, 0);
    json_object_foreach(first_row, key, value)
    {
        append_column(lines, rows, key);
    }
    for (size_t i = 0; i < count; i++) {
        print("%s\n", g_strchomp(lines[i]->str));
        g_string_free(lines[i], TRUE);
    }
}

static void print_for_people(json_t *facts)
{
    const char *key;
    json_t *value;
    json_object_foreach(facts, key, value)
    {
        g_autofree char *heading = spell_heading(key);
        g_autofree char *text = spell_for_people(value, false);
        if (json_array_size(value)) {
            print("\n");
            print_aligned(value);
        } else if (!json_is_array(value) && !json_is_null(value)) {
            print("%-*s%s\n", NAME_WIDTH, heading, text);
        }
    }
}

static void append_csv_value(GString *line, const json_t *value)
{
    if (json_is_string(value)) {
        append_csv_text(line, json_string_value(value));
    } else if (!json_is_null(value)) {
        g_autofree char *literal = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
        g_string_append(line, literal);
    }
}

static void print_csv_line(json_t *row, bool as_headings)
{
    g_autoptr(GString) line = g_string_new(NULL);
    const char *key;
    json_t *value;
    json_object_foreach(row, key, value)
    {
        g_string_append_c(line, ',');
        if (as_headings)
            g_string_append(line, key);
        else
            append_csv_value(line, value);
    }
    print("%s\n", line->str + 1);
}

void table_print_rows(TableFormat format, json_t *rows, bool with_headings)
{
    if (format == TABLE_JSON) {
        table_print_facts(format, rows, with_headings);
    } else if (format == TABLE_CSV) {
        if (with_headings && json_array_size(rows))
            print_csv_line(json_array_get(rows, 0), true);
        for (size_t i = 0; i < json_array_size(rows); i++)
            print_csv_line(json_array_get(rows, i), false);
    } else if (json_array_size(rows)) {
        print_aligned(rows);
    }
}

/* A line for each plain value, under a name such as `threads.0.accesses`. */
static void print_flattened(const char *name, json_t *value)
{
    const char *key;
    size_t index;
    json_t *part;
    json_object_foreach(value, key, part)
    {
        g_autofree char *longer = name ? g_strconcat(name, ".", key, NULL) : g_strdup(key);
        print_flattened(longer, part);
    }
    json_array_foreach(value, index, part)
    {
        g_autofree char *longer = g_strdup_printf("%s.%zu", name, index);
        print_flattened(longer, part);
    }
    if (json_is_object(value) || json_is_array(value))
        return;
    g_autoptr(GString) field = g_string_new(NULL);
    append_csv_value(field, value);
    print("%s,%s\n", name, field->str);
}

void table_print_facts(TableFormat format, json_t *facts, bool is_first)
{
    switch (format) {
    case TABLE_FOR_PEOPLE:
        print("%s", is_first ? "" : "\n");
        print_for_people(facts);
        break;
    case TABLE_CSV:
        print("%s", is_first ? "name,value\n" : "");
        print_flattened(NULL, facts);
        break;
    case TABLE_JSON: {
        g_autofree char *text = json_dumps(facts, JSON_REAL_PRECISION(6));
        print("%s\n", text);
        break;
    }
    }
}
