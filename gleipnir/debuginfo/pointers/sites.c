#include "debuginfo/pointers/sites.h"

#include "debuginfo/lines.h"
#include "debuginfo/lists.h"

bool sites_is_scope(const Die *die)
{
    return die->tag == DW_TAG_inlined_subroutine || die->tag == DW_TAG_lexical_block ||
           die->tag == DW_TAG_try_block || die->tag == DW_TAG_catch_block;
}

/* St is std::, and Sa, Sb and Ss are its allocator and strings. */
static bool is_in_library_namespace(const char *symbol)
{
    if (!g_str_has_prefix(symbol, "_Z"))
        return false;
    const char *scope = symbol + 2 + strspn(symbol + 2, "ZNKRO");
    return (scope[0] == 'S' && scope[1] && strchr("tabs", scope[1])) ||
           g_str_has_prefix(scope, "9__gnu_cxx");
}

bool sites_is_library(Reader *reader, const Die *function)
{
    const char *symbol = die_linkage_name(function);
    if (symbol && is_in_library_namespace(symbol))
        return true;
    const char *file = tables_string(reader->tables, lines_of_declaration(reader, function).file);
    if (!g_str_has_prefix(file, "/usr/"))
        return false;
    /* clang finds its headers by way of /usr/bin/.. */
    g_autofree char *path = g_canonicalize_filename(file, "/");
    return g_str_has_prefix(path, "/usr/include/") || g_str_has_prefix(path, "/usr/lib");
}

static bool is_wrapper(Reader *reader, const Die *function)
{
    bool gives_block = layout_is_void_pointer(layout_of_entry(reader, function));
    bool takes_size = false;
    /* A copy may leave out parameters. */
    g_auto(Die) origin = die_open(die_value(function, DW_AT_abstract_origin).target);
    for (g_auto(Die) child = die_first_child(origin.handle ? &origin : function); child.handle;
         die_advance(&child)) {
        if (child.tag != DW_TAG_formal_parameter)
            continue;
        Layout *parameter = layout_of_entry(reader, &child);
        takes_size |= parameter->kind == LAYOUT_INTEGER;
        gives_block |=
            parameter->kind == LAYOUT_POINTER && layout_is_void_pointer(layout_target(parameter));
    }
    return gives_block && takes_size;
}

static bool has_code_at(const Die *scope, uint64_t pc)
{
    g_autoptr(GArray) ranges = lists_read_ranges(scope);
    for (unsigned i = 0; i < ranges->len; i++)
        if (extent_holds(g_array_index(ranges, ListEntry, i).extent, pc))
            return true;
    return false;
}

static void judge_function(Reader *reader, const Die *function, SourceLine line, Site *site)
{
    if (!sites_is_library(reader, function)) {
        if (!site->user.line && !is_wrapper(reader, function))
            site->user = line;
        return;
    }
    Layout *result = layout_of_entry(reader, function);
    if (!site->allocated && !site->user.line && result->kind == LAYOUT_POINTER &&
        !layout_is_void_pointer(result) && g_strcmp0(die_name(function), "allocate") == 0)
        site->allocated = layout_target(result);
}

/* Judges the functions at pc from the innermost outwards. Returns the line that the code at pc has
 * in the function around scope. */
static SourceLine visit(Reader *reader, const Die *scope, uint64_t pc, unsigned depth, Site *site)
{
    SourceLine line = site->innermost;
    if (notices_too_deep(reader->notices, depth))
        return (SourceLine){0};
    for (g_auto(Die) child = die_first_child(scope); child.handle; die_advance(&child)) {
        if (sites_is_scope(&child) && has_code_at(&child, pc)) {
            line = visit(reader, &child, pc, depth + 1, site);
            break;
        }
    }
    if (scope->tag != DW_TAG_inlined_subroutine && scope->tag != DW_TAG_subprogram)
        return line;
    judge_function(reader, scope, line, site);
    return lines_of_call(reader, scope);
}

Site sites_find(Reader *reader, DieRef function, uint64_t pc)
{
    Site site = {.innermost = lines_find(reader, pc)};
    g_auto(Die) die = die_open(function);
    visit(reader, &die, pc, 0, &site);
    return site;
}
