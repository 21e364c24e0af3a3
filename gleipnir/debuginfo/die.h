/* Debugging information entries and their attributes. What cannot be read is absent. */
#ifndef GLEIPNIR_DEBUGINFO_DIE_H
#define GLEIPNIR_DEBUGINFO_DIE_H

#include <dwarf.h>

#include "debuginfo/units.h"

/* Names an entry without holding it. unit is NULL for none. */
typedef struct {
    Unit *unit;
    uint64_t offset;
} DieRef;

/* An entry being read; declare it with g_auto. All zeros, tag included, for none. */
typedef struct {
    DieRef ref;
    unsigned tag;
    AttributeSet attributes;
    struct Dwarf_Die_s *handle;
} Die;

typedef enum {
    VALUE_NONE,
    VALUE_CONSTANT,
    VALUE_ADDRESS,
    VALUE_STRING,
    VALUE_EXPRESSION,
    VALUE_REFERENCE,
    VALUE_SECTION_OFFSET,
    VALUE_LIST_INDEX,
} ValueKind;

/* Strings and expressions last as long as the file. */
typedef struct {
    ValueKind kind;
    Unit *unit; /* of the entry that has the attribute */
    uint64_t number;
    const char *string;
    Bytes expression;
    DieRef target;
} Value;

Die die_open(DieRef ref);
Die die_root(Unit *unit);
Die die_first_child(const Die *parent);
void die_advance(Die *die);
void die_clear(Die *die);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Die, die_clear)

/* The same pointer for the same entry, in any file. */
static inline void *die_key(DieRef ref)
{
    return (void *)(ref.unit->bytes.data + ref.offset);
}

Value die_value(const Die *die, unsigned attribute);

/* Also looks in the entry's abstract origin and its declaration. */
Value die_inherited(const Die *die, unsigned attribute);

/* The constant or flag, or fallback if the attribute is anything else. */
uint64_t die_constant(const Die *die, unsigned attribute, uint64_t fallback);

/* Both are inherited, and may be NULL. */
const char *die_name(const Die *die);
const char *die_linkage_name(const Die *die);

/* The unit that holds the entries: a skeleton's split unit, if that can be found, or else itself.
 */
Unit *unit_contents(Unit *unit);

#endif
