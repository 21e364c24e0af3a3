/* Lays a struct out anew, by the rules of the amd64 ABI. */
#ifndef GLEIPNIR_ANALYSIS_WHAT_IF_LAYOUT_H
#define GLEIPNIR_ANALYSIS_WHAT_IF_LAYOUT_H

#include "analysis/multiples.h"
#include "analysis/what_if/change.h"
#include "analysis/what_if/holders.h"

/* What moves as one: a member, or a run of bit-fields. */
typedef struct {
    const char *name; /* of its first member; "" if that has none */
    uint32_t first_member;
    uint32_t member_count;
    uint64_t old_offset;
    uint64_t size;
    uint64_t alignment;
    uint64_t asked_alignment; /* by the source or a change; else 0 */
    bool is_pinned;           /* a base class or the pointer to virtual functions */
    uint32_t rank;
    uint32_t part;
    uint64_t offset;
} Unit;

typedef struct {
    const Tables *tables;
    Type type;
    GArray *units;      /* in their new order */
    GArray *part_sizes; /* of uint64_t. A split makes two parts, and soa one for each unit */
    uint64_t alignment; /* of the first part */
    uint64_t asked_alignment;
    uint64_t padding;
    bool is_soa;
    bool is_linked; /* the first of two parts ends in a pointer to the second */
    uint64_t link_offset;
} Layout;

/* As it is. NULL if the rules do not explain that, as for a packed struct, or it has an open end.
 */
Layout *layout_new(const Tables *tables, uint32_t type);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

/* Fails on a member that the struct lacks or cannot move. */
bool layout_change(Layout *layout, const Change *change, uint32_t line_bytes, GError **error);

/* Declarations, in lines. The caller frees them. `slowest` is NULL, or one more dimension. */
char *layout_spell(const Layout *layout);
char *spell_fortran(const Tables *tables, const char *name, const Dimensions *shape,
                    const char *slowest);

static inline Unit *layout_unit(const Layout *layout, unsigned n)
{
    return &g_array_index(layout->units, Unit, n);
}

static inline uint64_t layout_size(const Layout *layout, uint32_t part)
{
    return g_array_index(layout->part_sizes, uint64_t, part);
}

#endif
