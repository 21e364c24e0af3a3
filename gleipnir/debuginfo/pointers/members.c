#include "debuginfo/pointers/members.h"

enum {
    /* Ends the walk through a cyclic type, or a union of countless unions. */
    MAX_STEPS = 200
};

typedef struct {
    Touch touch;
    Match *match;
    Leaf leaf;
    unsigned steps;
} Search;

/* Where the access lies in the layout at hand. An array must account for any stride. */
typedef struct {
    int64_t offset;
    int64_t stride;
    bool may_overrun; /* nothing follows in the outermost object */
} Position;

static void descend(Search *search, Layout *layout, Position at);

static int64_t wrap(int64_t offset, int64_t size)
{
    return (offset % size + size) % size;
}

static void add_leaf(Search *search, Layout *layout, bool is_exact)
{
    Match *match = search->match;
    if (match->count == MAX_LEAVES)
        return;
    Leaf *leaf = &match->leaves[match->count++];
    *leaf = search->leaf;
    leaf->layout = layout;
    leaf->is_exact = is_exact;
    match->is_exact |= is_exact;
}

/* Compilers test one byte of an integer, and move neighbouring members at once. */
static void match_scalar(Search *search, Layout *layout, Position at)
{
    int64_t size = search->touch.size ? search->touch.size : layout->size;
    if (at.stride || at.offset >= layout->size ||
        (search->touch.is_float && layout->kind != LAYOUT_FLOAT))
        return;
    bool is_part = layout->kind != LAYOUT_POINTER && at.offset + size <= layout->size;
    if (is_part || (!at.offset && size >= layout->size))
        add_leaf(search, layout, size == layout->size);
}

static void enter(Search *search, const char *step, Layout *layout, Position at)
{
    Leaf *leaf = &search->leaf;
    if (leaf->length == MAX_PATH_FIELDS)
        return;
    const char *outer_field = leaf->field;
    leaf->path[leaf->length++] = step;
    if (step)
        leaf->field = step;
    descend(search, layout, at);
    leaf->length--;
    leaf->field = outer_field;
}

/* C's older way to write a flexible array member gives it one element. */
static bool is_flexible(Layout *layout)
{
    return layout->kind == LAYOUT_ARRAY && layout->size <= layout_target(layout)->size;
}

/* Whether an index with this stride can be taken to select whole elements. */
static bool selects_elements(const Search *search, const Layout *element, int64_t stride)
{
    return stride % element->size == 0 ||
           (layout_is_scalar(element) && search->touch.size >= element->size);
}

static void match_array(Search *search, Layout *layout, Position at)
{
    Layout *element = layout_target(layout);
    bool is_endless = !layout->size || (at.may_overrun && is_flexible(layout));
    if (!element->size || (at.offset >= layout->size && !is_endless))
        return;
    Position inner = {wrap(at.offset, element->size),
                      selects_elements(search, element, at.stride) ? 0 : at.stride, false};
    enter(search, NULL, element, inner);
}

static void match_field(Search *search, Layout *owner, Field *field, Position at)
{
    Layout *layout = field_layout(owner, field);
    at.offset -= field->offset;
    if (field->is_bit_field && layout->size) {
        if (at.offset < layout->size)
            enter(search, field->name, layout, (Position){.stride = at.stride});
    } else if (field->name) {
        enter(search, field->name, layout, at);
    } else {
        descend(search, layout, at);
    }
}

static void match_record(Search *search, Layout *layout, Position at)
{
    GArray *fields = layout_fields(layout);
    int64_t nearest = -1;
    for (unsigned i = 0; i < fields->len; i++) {
        int64_t offset = g_array_index(fields, Field, i).offset;
        if (offset <= at.offset)
            nearest = MAX(nearest, offset);
        else
            at.may_overrun = false;
    }
    bool was_in_union = search->leaf.is_in_union;
    search->leaf.is_in_union |= layout->kind == LAYOUT_UNION;
    for (unsigned i = 0; i < fields->len; i++)
        if (g_array_index(fields, Field, i).offset == nearest)
            match_field(search, layout, &g_array_index(fields, Field, i), at);
    search->leaf.is_in_union = was_in_union;
}

static void descend(Search *search, Layout *layout, Position at)
{
    if (++search->steps > MAX_STEPS || at.offset < 0)
        return;
    if (layout_is_scalar(layout))
        match_scalar(search, layout, at);
    else if (layout->kind == LAYOUT_ARRAY)
        match_array(search, layout, at);
    else if (layout->kind == LAYOUT_STRUCT || layout->kind == LAYOUT_UNION)
        match_record(search, layout, at);
}

static bool match_at(Search *search, Layout *layout, Position at)
{
    search->steps = 0;
    descend(search, layout, at);
    return search->match->count;
}

/* A wide access that leaves the object shows that the object is really part of a larger one. */
static bool stays_inside(const Search *search, const Layout *layout, int64_t offset)
{
    return search->match->is_exact || offset + search->touch.size <= layout->size ||
           layout->is_indexed || layout_is_scalar(layout);
}

static bool match_in_first(Search *search, const View *view)
{
    Position at = {view->offset, view->stride, true};
    if (match_at(search, view->layout, at))
        return view->stride || stays_inside(search, view->layout, at.offset);
    /* As in p->items[i - 1]. */
    at.offset += at.stride;
    if (!at.stride || !match_at(search, view->layout, at))
        return false;
    search->match->view.offset = at.offset;
    return true;
}

static bool match_in_any(Search *search, const View *view)
{
    Layout *layout = view->layout;
    Match *match = search->match;
    int64_t offset = wrap(view->offset, layout->size);
    match->count = 0;
    match->is_element = true;
    if (view->stride % layout->size)
        match->view.stride = layout->size;
    if (!match_at(search, layout, (Position){.offset = offset}))
        return false;
    /* Past a scalar may lie the other members of its struct. */
    if (layout_is_scalar(layout) && search->touch.size < layout->size && search->touch.size)
        return view->stride || view->offset == offset;
    return stays_inside(search, layout, offset);
}

static bool ends_in_flexible_array(Layout *layout)
{
    GArray *fields = layout->kind == LAYOUT_STRUCT ? layout_fields(layout) : NULL;
    return fields && fields->len &&
           is_flexible(field_layout(layout, &g_array_index(fields, Field, fields->len - 1)));
}

bool members_match(const View *view, Touch touch, Match *match)
{
    Layout *layout = layout_complete(view->layout);
    Search search = {.touch = touch, .match = match};
    match->view = *view;
    match->count = 0;
    match->is_element = match->is_exact = false;
    if (view->flags & VIEW_OF_OBJECT)
        return match_in_first(&search, view);
    if (!layout->size || (layout_is_byte(layout) && touch.size > 1 && !view->stride))
        return false;
    if (layout_is_scalar(layout))
        return selects_elements(&search, layout, view->stride) && match_in_any(&search, view);

    bool is_inside = view->offset >= 0 && view->offset < layout->size;
    if ((is_inside && !view->stride) || ends_in_flexible_array(layout))
        return match_in_first(&search, view);
    if (view->stride && view->stride % layout->size == 0) {
        bool fits = match_in_any(&search, view);
        layout->is_indexed |= match->is_exact && is_inside && !(view->flags & VIEW_IS_GUESS);
        return fits;
    }
    if (match_in_first(&search, view))
        return true;
    /* What lies outside a struct may be a derived class, trailing data or a container. */
    if (!view->stride)
        return layout->is_indexed && match_in_any(&search, view);
    /* The index may have been scaled where that could not be followed. */
    return layout->is_indexed && is_inside && match_in_any(&search, view) && match->is_exact;
}
