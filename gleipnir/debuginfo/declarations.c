/* A declarator grows outwards from the name, as the type is followed inwards. */
#include "debuginfo/declarations.h"

#include <inttypes.h>

/* Bounds the work, also for a damaged file whose types form a cycle. */
enum {
    MAX_STEPS = 64
};

static bool spell(DieRef type, GString *text, unsigned *steps);

static const char *qualifier_of(unsigned tag)
{
    switch (tag) {
    case DW_TAG_const_type:
        return "const ";
    case DW_TAG_volatile_type:
        return "volatile ";
    case DW_TAG_atomic_type:
        return "_Atomic ";
    case DW_TAG_restrict_type:
        return "__restrict ";
    default:
        return NULL;
    }
}

static const char *keyword_of(const Die *type)
{
    if (type->ref.unit->root.is_cxx)
        return "";
    switch (type->tag) {
    case DW_TAG_structure_type:
        return "struct ";
    case DW_TAG_union_type:
        return "union ";
    case DW_TAG_enumeration_type:
        return "enum ";
    default:
        return "";
    }
}

/* A suffix binds more tightly than a pointer. */
static void begin_suffix(GString *text)
{
    if (text->str[0] == '*' || text->str[0] == '&')
        g_string_append_c(g_string_prepend_c(text, '('), ')');
}

static void append_dimensions(const Die *array, GString *text)
{
    begin_suffix(text);
    for (g_auto(Die) range = die_first_child(array); range.handle; die_advance(&range)) {
        uint64_t length = die_constant(&range, DW_AT_count,
                                       die_constant(&range, DW_AT_upper_bound, UINT64_MAX) + 1);
        if (length)
            g_string_append_printf(text, "[%" PRIu64 "]", length);
        else
            g_string_append(text, "[]");
    }
}

static bool append_parameters(const Die *function, GString *text, unsigned *steps)
{
    begin_suffix(text);
    const char *separator = "(";
    for (g_auto(Die) child = die_first_child(function); child.handle; die_advance(&child)) {
        g_autoptr(GString) parameter = g_string_new(NULL);
        if (child.tag == DW_TAG_unspecified_parameters)
            g_string_assign(parameter, *separator == '(' ? "" : "...");
        else if (!spell(die_value(&child, DW_AT_type).target, parameter, steps))
            return false;
        g_string_append(g_string_append(text, separator), g_strchomp(parameter->str));
        separator = ", ";
    }
    g_string_append(text, *separator == '(' ? "(void)" : ")");
    return true;
}

/* Returns false if the type is no pointer, array or function. Qualifiers wait for a pointer. */
static bool derive(const Die *type, GString *text, GString *qualifiers, unsigned *steps)
{
    const char *qualifier = qualifier_of(type->tag);
    if (qualifier) {
        if (!strstr(qualifiers->str, qualifier))
            g_string_append(qualifiers, qualifier);
    } else if (type->tag == DW_TAG_pointer_type || type->tag == DW_TAG_reference_type) {
        g_string_prepend(text, qualifiers->str);
        g_string_prepend_c(text, type->tag == DW_TAG_pointer_type ? '*' : '&');
        g_string_truncate(qualifiers, 0);
    } else if (type->tag == DW_TAG_array_type) {
        append_dimensions(type, text);
    } else {
        return type->tag == DW_TAG_subroutine_type && append_parameters(type, text, steps);
    }
    return true;
}

static bool spell(DieRef type, GString *text, unsigned *steps)
{
    g_autoptr(GString) qualifiers = g_string_new(NULL);
    while (type.unit && ++*steps < MAX_STEPS) {
        g_auto(Die) die = die_open(type);
        const char *name = die.handle ? die_name(&die) : NULL;
        if (name) {
            g_autofree char *start =
                g_strconcat(qualifiers->str, keyword_of(&die), name, " ", NULL);
            g_string_prepend(text, start);
            return true;
        }
        if (!derive(&die, text, qualifiers, steps))
            return false;
        type = die_value(&die, DW_AT_type).target;
    }
    g_string_prepend(g_string_prepend(text, "void "), qualifiers->str);
    return !type.unit;
}

char *declaration_of(const Die *member)
{
    GString *text = g_string_new("@");
    unsigned steps = 0;
    bool is_spelled = spell(die_value(member, DW_AT_type).target, text, &steps);
    return g_string_free(text, !is_spelled);
}
