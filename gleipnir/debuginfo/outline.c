#include "debuginfo/outline.h"

#include "debuginfo/expression.h"
#include "debuginfo/lists.h"
#include "debuginfo/symbol-names.h"

typedef struct {
    Extent extent;
    uint64_t offset;
} FunctionRow;

/* A function or class that the first pass does not enter. */
typedef struct {
    Extent extent; /* from the entry's offset to the end of the unit */
    const char *prefix;
    bool is_class;
    bool is_expanded;
} Container;

struct Outline {
    Reader *reader;
    Unit *unit;
    GArray *functions;     /* FunctionRow */
    GArray *statics;       /* Definition */
    GArray *thread_locals; /* Definition */
    GArray *declarations;  /* the offsets of variables that have no location */
    GArray *containers;    /* Container */
    GStringChunk *prefixes;
    bool is_expanded;
};

typedef struct {
    const char *prefix; /* of the namespace; NULL inside a container */
    unsigned depth;
    bool is_in_function;
    bool is_in_common_block;
} Context;

static void read_children(Outline *outline, const Die *parent, Context context);

/* Of a discarded section, gold keeps the offsets, which may be addresses of other code. */
static bool starts_at_symbol(const Reader *reader, uint64_t address)
{
    const Symbol *symbol = symbols_find(reader->functions, address, NULL);
    return !symbol || symbol->is_unsized || symbol->extent.start == address;
}

static void add_function(Outline *outline, const Die *die)
{
    g_autoptr(GArray) ranges = lists_read_ranges(die);
    for (unsigned i = 0; i < ranges->len; i++) {
        FunctionRow row = {g_array_index(ranges, ListEntry, i).extent, die->ref.offset};
        if (reader_is_live_code(outline->reader, row.extent) &&
            starts_at_symbol(outline->reader, row.extent.start))
            g_array_append_val(outline->functions, row);
    }
}

static void add_variable(Outline *outline, const Die *die, Context context)
{
    Location location = die_location(die, DW_AT_location);
    Extent tls_template = outline->reader->tls_template;
    if (location.kind == LOCATION_THREAD && outline->unit->file->is_split &&
        extent_holds(tls_template, location.offset))
        location.offset -= tls_template.start;
    Definition definition = {{location.offset, location.offset + 1},
                             die->ref,
                             context.is_in_function,
                             context.is_in_common_block};
    if (location.kind == LOCATION_STATIC)
        g_array_append_val(outline->statics, definition);
    else if (location.kind == LOCATION_THREAD)
        g_array_append_val(outline->thread_locals, definition);
    else if (context.prefix && die_constant(die, DW_AT_external, 0))
        g_array_append_val(outline->declarations, die->ref.offset);
}

static void add_container(Outline *outline, const Die *die, Context context)
{
    Container container = {.extent = {die->ref.offset, UINT64_MAX},
                           .prefix = context.prefix,
                           .is_class = die->tag != DW_TAG_subprogram};
    context.is_in_function |= !container.is_class;
    if (context.prefix)
        g_array_append_val(outline->containers, container);
    else
        read_children(outline, die, context);
}

static void read_namespace(Outline *outline, const Die *die, Context context)
{
    if (context.prefix) {
        const char *name = die_name(die);
        g_autofree char *prefix = g_strconcat(context.prefix, name ? name : "", "::", NULL);
        context.prefix = g_string_chunk_insert_const(outline->prefixes, prefix);
    }
    read_children(outline, die, context);
}

static void read_entry(Outline *outline, const Die *die, Context context)
{
    switch (die->tag) {
    case DW_TAG_subprogram:
        add_function(outline, die);
        add_container(outline, die, context);
        break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        add_container(outline, die, context);
        break;
    case DW_TAG_variable:
        add_variable(outline, die, context);
        break;
    case DW_TAG_namespace:
    case DW_TAG_module:
        read_namespace(outline, die, context);
        break;
    case DW_TAG_common_block:
        context.is_in_common_block = true;
        read_children(outline, die, context);
        break;
    case DW_TAG_lexical_block:
    case DW_TAG_inlined_subroutine:
        read_children(outline, die, context);
        break;
    default:
        break;
    }
}

static void read_children(Outline *outline, const Die *parent, Context context)
{
    if (notices_too_deep(outline->reader->notices, ++context.depth))
        return;
    for (g_auto(Die) child = die_first_child(parent); child.handle; die_advance(&child))
        read_entry(outline, &child, context);
}

static void sort_rows(Outline *outline)
{
    extents_sort(outline->functions);
    extents_sort(outline->statics);
    extents_sort(outline->thread_locals);
}

Outline *outline_of(Reader *reader, Unit *unit)
{
    Outline *outline = g_hash_table_lookup(reader->outlines, unit);
    if (outline)
        return outline;
    outline = g_new(Outline, 1);
    *outline = (Outline){
        .reader = reader,
        .unit = unit,
        .functions = g_array_new(FALSE, FALSE, sizeof(FunctionRow)),
        .statics = g_array_new(FALSE, FALSE, sizeof(Definition)),
        .thread_locals = g_array_new(FALSE, FALSE, sizeof(Definition)),
        .declarations = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
        .containers = g_array_new(FALSE, FALSE, sizeof(Container)),
        .prefixes = g_string_chunk_new(0),
    };
    g_hash_table_insert(reader->outlines, unit, outline);
    g_auto(Die) root = die_root(unit);
    read_children(outline, &root, (Context){.prefix = ""});
    sort_rows(outline);
    return outline;
}

void outline_free(Outline *outline)
{
    g_array_unref(outline->functions);
    g_array_unref(outline->statics);
    g_array_unref(outline->thread_locals);
    g_array_unref(outline->declarations);
    g_array_unref(outline->containers);
    g_string_chunk_free(outline->prefixes);
    g_free(outline);
}

static void expand(Outline *outline, Container *container)
{
    if (!container || container->is_expanded)
        return;
    container->is_expanded = true;
    g_auto(Die) die = die_open((DieRef){outline->unit, container->extent.start});
    read_children(outline, &die, (Context){.is_in_function = !container->is_class});
}

static unsigned count_rows(const Outline *outline)
{
    return outline->functions->len + outline->statics->len + outline->thread_locals->len;
}

void outline_expand(Outline *outline, uint64_t offset)
{
    unsigned known = count_rows(outline);
    if (offset) {
        expand(outline, extents_find(outline->containers, offset, NULL));
    } else if (!outline->is_expanded) {
        outline->is_expanded = true;
        for (unsigned i = 0; i < outline->containers->len; i++)
            expand(outline, &g_array_index(outline->containers, Container, i));
    }
    if (count_rows(outline) > known)
        sort_rows(outline);
}

DieRef outline_find_function(Outline *outline, uint64_t pc, Extent *range)
{
    const FunctionRow *row = extents_find(outline->functions, pc, NULL);
    if (!row) {
        /* gcc puts lambdas and nested procedures inside the function that encloses them. */
        outline_expand(outline, 0);
        row = extents_find(outline->functions, pc, range);
    }
    if (!row)
        return (DieRef){0};
    if (range)
        *range = extent_intersect(*range, row->extent);
    return (DieRef){outline->unit, row->offset};
}

GArray *outline_definitions(const Outline *outline, Storage storage)
{
    return storage == STORAGE_THREAD ? outline->thread_locals : outline->statics;
}

DieRef outline_find_declaration(Outline *outline, const char *symbol)
{
    for (unsigned i = 0; i < outline->declarations->len; i++) {
        g_auto(Die) die =
            die_open((DieRef){outline->unit, g_array_index(outline->declarations, uint64_t, i)});
        const char *name = die_linkage_name(&die);
        if (!name)
            name = die_name(&die);
        if (name && symbol_name_is(symbol, name))
            return die.ref;
    }
    return (DieRef){0};
}

char *outline_class_name(const Outline *outline, const Die *die)
{
    const Container *container = extents_find(outline->containers, die->ref.offset, NULL);
    const char *name = die_name(die);
    if (!container || container->extent.start != die->ref.offset || !name)
        return NULL;
    return g_strconcat(container->prefix, name, NULL);
}

DieRef outline_find_class(const Outline *outline, const char *qualified_name)
{
    for (unsigned i = 0; i < outline->containers->len; i++) {
        const Container *container = &g_array_index(outline->containers, Container, i);
        if (!container->is_class || !g_str_has_prefix(qualified_name, container->prefix))
            continue;
        g_auto(Die) die = die_open((DieRef){outline->unit, container->extent.start});
        if (g_strcmp0(die_name(&die), qualified_name + strlen(container->prefix)) == 0 &&
            !die_constant(&die, DW_AT_declaration, 0))
            return die.ref;
    }
    return (DieRef){0};
}
