#include "debuginfo/aliases.h"

/* Bounds the quadratic search in a generated function with a huge number of places. */
enum {
    MAX_RIVALS = 512
};

static Extent code_of(const Place *place)
{
    return (Extent){place->pc_start, place->pc_end};
}

/* Shifted so that negative offsets compare as they should. */
static Extent bytes_of(const Place *place)
{
    return extent_shift((Extent){0, place->size}, (uint64_t)place->offset + INT64_MAX);
}

static bool continues(const Place *a, const Place *b)
{
    return a->variable == b->variable && a->flags == b->flags && a->pc_end == b->pc_start &&
           a->base_slot == b->base_slot && a->offset == b->offset && a->size == b->size &&
           a->piece_offset == b->piece_offset;
}

/* A list repeats a piece whenever another piece of the variable moves. */
static void join_continuations(GArray *places)
{
    Place *rows = (Place *)places->data;
    for (unsigned i = 1; i < places->len; i++) {
        for (unsigned j = i;
             j-- > 0 && rows[j].variable == rows[i].variable && i - j < MAX_RIVALS;) {
            if (continues(&rows[j], &rows[i])) {
                rows[i].pc_start = rows[j].pc_start;
                rows[j].size = 0;
                break;
            }
        }
    }
}

static int compare_addresses(const void *left, const void *right)
{
    const Place *a = *(Place *const *)left;
    const Place *b = *(Place *const *)right;
    if (a->base_slot != b->base_slot)
        return a->base_slot < b->base_slot ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Takes from loser the code at either end in which winner covers its bytes. */
static void yield_to(Place *loser, const Place *winner)
{
    if (!extent_contains(bytes_of(winner), bytes_of(loser)))
        return;
    if (extent_contains(code_of(winner), code_of(loser)))
        loser->size = 0;
    else if (winner->pc_start <= loser->pc_start)
        loser->pc_start = winner->pc_end;
    else if (winner->pc_end >= loser->pc_end)
        loser->pc_end = winner->pc_start;
}

static void settle(Place *earlier, Place *later)
{
    if (later->flags & PLACE_MAY_BE_ALIAS && !(earlier->flags & PLACE_TRANSIENT))
        later->flags |= PLACE_TRANSIENT;
    bool same_variable = earlier->variable == later->variable && earlier->offset == later->offset &&
                         earlier->piece_offset == later->piece_offset;
    if (later->flags & PLACE_TRANSIENT || (same_variable && !(earlier->flags & PLACE_TRANSIENT)))
        yield_to(later, earlier);
    else if (earlier->flags & PLACE_TRANSIENT)
        yield_to(earlier, later);
}

static void settle_overlaps(GArray *places)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(places->len);
    for (unsigned i = 0; i < places->len; i++)
        g_ptr_array_add(sorted, &g_array_index(places, Place, i));
    g_ptr_array_sort(sorted, compare_addresses);

    for (unsigned i = 0; i < sorted->len; i++) {
        Place *a = sorted->pdata[i];
        for (unsigned j = i + 1; j < sorted->len && j - i < MAX_RIVALS && a->size; j++) {
            Place *b = sorted->pdata[j];
            if (a->base_slot != b->base_slot || bytes_of(b).start >= bytes_of(a).end)
                break;
            if (b->size && extent_overlaps(code_of(a), code_of(b)))
                settle(MIN(a, b), MAX(a, b));
        }
    }
}

void aliases_resolve(GArray *places)
{
    join_continuations(places);
    settle_overlaps(places);
    unsigned kept = 0;
    for (unsigned i = 0; i < places->len; i++) {
        Place place = g_array_index(places, Place, i);
        place.flags &= ~PLACE_MAY_BE_ALIAS;
        if (place.size)
            g_array_index(places, Place, kept++) = place;
    }
    g_array_set_size(places, kept);
}
