/* Spells a layout as a declaration. What the trace cannot spell is left for the reader to copy. */
#include <inttypes.h>

#include "analysis/what_if/layout.h"

char *spell_fortran(const Tables *tables, const char *name, const Dimensions *shape,
                    const char *slowest)
{
    const Type *element = &tables->types.rows[shape->element];
    GString *text = g_string_new(NULL);
    g_string_printf(text, element->kind == TYPE_SCALAR ? "%s :: %s" : "type(%s) :: %s",
                    element->name ? tables_string(tables, element->name) : "...", name);
    for (unsigned i = shape->count; i--;)
        g_string_append_printf(text, "%s%" PRIu64, i + 1 == shape->count ? "(" : ", ",
                               shape->lengths[i]);
    if (slowest)
        g_string_append_printf(text, "%s%s", shape->count ? ", " : "(", slowest);
    return g_string_free(g_string_append(text, shape->count || slowest ? ")\n" : "\n"), FALSE);
}

static void append_alignment(GString *text, uint64_t alignment)
{
    if (alignment)
        g_string_append_printf(text, " __attribute__((aligned(%" PRIu64 ")))", alignment);
}

static void append_member(GString *text, const Layout *layout, const Unit *unit,
                          const Member *member)
{
    const char *name = tables_string(layout->tables, member->name);
    const char *declaration = tables_string(layout->tables, member->declaration);
    const char *gap = strchr(declaration, '@');
    if (layout->type.flags & TYPE_FORTRAN) {
        Dimensions shape = dimensions_of_type(layout->tables, member->type);
        g_autofree char *line =
            spell_fortran(layout->tables, name, &shape, layout->is_soa ? "n" : NULL);
        g_string_append_printf(text, "    %s", line);
        return;
    }
    if (gap)
        g_string_append_printf(text, "    %.*s", (int)(gap - declaration), declaration);
    else
        g_string_append_printf(text, "    /* %s */ ", *name ? "as before" : "the anonymous member");
    g_string_append_printf(text, "%s%s%s", name, layout->is_soa ? "[N]" : "", gap ? gap + 1 : "");
    if (member->bit_size && !layout->is_soa)
        g_string_append_printf(text, " : %u", member->bit_size);
    if (member == &layout->tables->members.rows[unit->first_member])
        append_alignment(text, unit->asked_alignment);
    g_string_append(text, ";\n");
}

static void append_part(GString *text, const Layout *layout, uint32_t part, const char *suffix)
{
    const char *instance = tables_string(layout->tables, layout->type.name);
    g_autofree char *name = g_strndup(instance, strcspn(instance, "<"));
    bool is_fortran = layout->type.flags & TYPE_FORTRAN;
    g_string_append_printf(text, is_fortran ? "type %s%s\n" : "struct %s%s {\n", name, suffix);
    for (unsigned n = 0; n < layout->units->len; n++) {
        const Unit *unit = layout_unit(layout, n);
        if (unit->is_pinned && !n && !part)
            g_string_append(text, "    /* base classes and virtual functions as before */\n");
        for (uint32_t i = 0;
             !unit->is_pinned && (layout->is_soa || unit->part == part) && i < unit->member_count;
             i++)
            append_member(text, layout, unit,
                          &layout->tables->members.rows[unit->first_member + i]);
    }
    if (!part && layout->link_offset)
        g_string_append_printf(text,
                               is_fortran ? "    type(%s_cold), pointer :: cold\n"
                                          : "    struct %s_cold *cold;\n",
                               name);
    if (!part && layout->padding)
        g_string_append_printf(text,
                               is_fortran ? "    character :: padding(%" PRIu64 ")\n"
                                          : "    char padding[%" PRIu64 "];\n",
                               layout->padding);
    g_string_append(text, is_fortran ? "end type" : "}");
    if (is_fortran) {
        g_string_append_c(text, '\n');
        return;
    }
    append_alignment(text, part ? 0 : layout->asked_alignment);
    if (layout->is_soa)
        g_string_append(text, ";\n");
    else
        g_string_append_printf(text, "; /* %" PRIu64 " bytes */\n", layout_size(layout, part));
}

char *layout_spell(const Layout *layout)
{
    GString *text = g_string_new(NULL);
    if (!layout->is_soa && layout->part_sizes->len > 1)
        append_part(text, layout, 1, "_cold");
    append_part(text, layout, 0, layout->is_soa ? "_arrays" : "");
    return g_string_free(text, FALSE);
}
