/* Text for people, shells, CSV and JSON. The caller frees each result. */
#ifndef GLEIPNIR_CLI_SPELLING_H
#define GLEIPNIR_CLI_SPELLING_H

#include <glib.h>
#include <stdint.h>

/* Such as "1,234,567". */
char *spell_grouped(uint64_t number);

typedef enum {
    SIZE_AS_OPTION, /* "48K" */
    SIZE_IN_WORDS   /* "48 KiB" */
} SizeStyle;

/* In the largest unit that keeps it exact. */
char *spell_size(uint64_t bytes, SizeStyle style);

/* A line that a shell splits into these words, which end in NULL. */
char *spell_for_shell(const char *const *words);

/* Valid UTF-8: control bytes, invalid bytes and the bytes in `unwanted` become %FF and the like. */
char *spell_printable(const char *text, const char *unwanted);

/* These two append a quoted field. */
void append_csv_text(GString *line, const char *text);
void append_json_text(GString *line, const char *text);

#endif
