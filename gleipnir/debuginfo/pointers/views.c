#include "debuginfo/pointers/views.h"

#include "debuginfo/amd64.h"
#include "debuginfo/pointers/members.h"
#include "debuginfo/pointers/pointer-names.h"

/* A byte pointer may point at anything. */
static bool is_weak(const View *view)
{
    return view->flags & VIEW_IS_GUESS || layout_is_byte(view->layout);
}

static int64_t usefulness(const View *view)
{
    bool is_outside = view->offset < 0 || view->offset >= view->layout->size;
    return is_weak(view) || is_outside ? 0 : view->layout->size;
}

void views_add(Views *views, View view)
{
    View *worst = views->rows;
    for (View *old = views->rows; old < views->rows + views->count; old++) {
        if (layout_equals(old->layout, view.layout)) {
            bool is_same = old->offset == view.offset && !old->stride;
            bool is_better = (view.name && (view.flags & VIEW_OF_VARIABLE || !old->name)) ||
                             old->flags & VIEW_IS_GUESS;
            if (!is_same || is_better)
                *old = view;
            return;
        }
        if (usefulness(old) < usefulness(worst))
            worst = old;
    }
    *(views->count < MAX_VIEWS ? &views->rows[views->count++] : worst) = view;
}

/* The same member, reached through a base class, a common header or a pointer to it. */
static bool agrees(const Match *outer, const Match *inner)
{
    for (const Leaf *a = outer->leaves; a < outer->leaves + outer->count; a++)
        for (const Leaf *b = inner->leaves; b < inner->leaves + inner->count; b++)
            if (a->field && b->field
                    ? g_str_equal(a->field, b->field)
                    : a->layout->size == b->layout->size && a->layout->kind == b->layout->kind)
                return true;
    return false;
}

static bool is_more_specific(const Match *a, const Match *b)
{
    if (is_weak(&a->view) != is_weak(&b->view))
        return is_weak(&b->view);
    if (a->is_exact != b->is_exact)
        return a->is_exact;
    if (a->view.layout->size != b->view.layout->size)
        return a->view.layout->size > b->view.layout->size;
    return !layout_is_scalar(a->view.layout) && layout_is_scalar(b->view.layout);
}

static bool casts_doubt(const Match *other, const Match *best)
{
    return is_weak(&other->view) == is_weak(&best->view) && other->is_exact == best->is_exact &&
           !agrees(best, other);
}

static bool choose(const View *views, unsigned count, Touch touch, Match *best)
{
    bool found = false;
    Match match;
    for (unsigned i = 0; i < count; i++) {
        if (members_match(&views[i], touch, found ? &match : best)) {
            if (found && is_more_specific(&match, best))
                *best = match;
            found = true;
        }
    }
    for (unsigned i = 0; i < count && found; i++)
        if (views[i].layout != best->view.layout && members_match(&views[i], touch, &match) &&
            casts_doubt(&match, best))
            return false;
    return found;
}

bool views_choose(const View *views, unsigned count, Touch touch, View *chosen)
{
    Match best;
    if (!choose(views, count, touch, &best))
        return false;
    *chosen = best.view;
    return true;
}

Views views_of_pointer(Layout *type, const char *name, uint32_t flags)
{
    if (type->kind != LAYOUT_POINTER || layout_target(type)->kind == LAYOUT_OPAQUE)
        return (Views){0};
    if (type->is_reference)
        flags |= VIEW_OF_REFERENCE;
    return (Views){1, {{.layout = layout_target(type), .name = name, .flags = flags}}};
}

Views views_load(const Views *address)
{
    Views loaded = {0};
    Match match;
    if (!choose(address->rows, address->count, (Touch){.size = WORD_SIZE}, &match))
        return loaded;
    for (const Leaf *leaf = match.leaves; leaf < match.leaves + match.count; leaf++) {
        uint32_t flags = match.view.flags & VIEW_IS_GUESS;
        if (leaf->is_in_union && match.count > 1)
            flags = VIEW_IS_GUESS;
        if (match.view.flags & VIEW_OF_OBJECT)
            flags |= match.view.flags & VIEW_OF_VARIABLE;
        Views one = views_of_pointer(leaf->layout, NULL, flags);
        if (!leaf->is_exact || !one.count)
            continue;
        /* Dropping a member would make the others look surer than they are. */
        if (loaded.count == MAX_VIEWS || match.count == MAX_LEAVES)
            return (Views){0};
        one.rows[0].name = pointer_name_of_leaf(&match, leaf);
        views_add(&loaded, one.rows[0]);
    }
    return loaded;
}
