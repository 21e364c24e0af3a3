/* Prints results, held as JSON values, for people or as CSV or JSON. */
#ifndef GLEIPNIR_CLI_TABLE_H
#define GLEIPNIR_CLI_TABLE_H

#include <jansson.h>

#include "cli/command.h"

typedef enum {
    TABLE_FOR_PEOPLE,
    TABLE_CSV,
    TABLE_JSON
} TableFormat;

extern const GOptionEntry table_options[];

/* From the parsed options. A bad value is bad usage. */
TableFormat table_format(void);

/* A JSON string from any bytes. NULL gives null. */
json_t *table_text(const char *text);

void set_count(json_t *object, const char *key, uint64_t count);
void set_text(json_t *object, const char *key, const char *text);

/* Null if the whole is 0. For people, a column whose key ends in % has one decimal. */
void set_ratio(json_t *object, const char *key, uint64_t part, uint64_t whole);

/* Appends an empty object to the array, and returns it. */
json_t *add_row(json_t *table);

/* Each member of `facts` is a plain value, or a table: an array of objects with the same keys. */
void table_print_facts(TableFormat format, json_t *facts, bool is_first);

/* One table: an array of objects with the same keys. In CSV it has a line of headings and a line
 * for each row. */
void table_print_rows(TableFormat format, json_t *rows, bool with_headings);

#endif
