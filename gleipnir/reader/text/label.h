/* The end of an access line in Gleipnir's text: `GS cells[2].links[0]`, `H-0 tree_c_9.20 a->b`. */
#ifndef GLEIPNIR_READER_TEXT_LABEL_H
#define GLEIPNIR_READER_TEXT_LABEL_H

#include "reader/text/parser.h"

/* Whether the field at `at` is a kind, such as LV or H-3. */
bool is_label_kind(const char *at);

/* Whether the field at `at` is a traced value, such as [0x2a]. */
ALWAYS_INLINE bool is_value(const char *at)
{
    return at[0] == '[' && at[1] == '0' && (at[2] | ' ') == 'x';
}

/* Takes a label, spells it as we write it, and sets the access's variable and instance. Returns its
 * end, or NULL through reject(). */
const char *parse_label(Parser *parser, const char *at, gleipnir_access *access, Span *label);

#endif
