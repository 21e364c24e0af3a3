/* The members of the structs that miss most, each with its counts. */
#include "analysis/keys.h"
#include "report/sections.h"

enum {
    MOST_LAYOUTS = 12,
    MOST_MEMBERS = 300
};

typedef struct {
    const Type *type;
    uint64_t sums[]; /* the whole struct's figures, then each member's */
} Layout;

typedef struct {
    const Report *report;
    GHashTable *numbers;
    GPtrArray *layouts;
} Layouts;

/* Each compilation unit may have a row of its own for one struct. */
static Layout *layout_of(Layouts *all, uint32_t id)
{
    const Type *type = &all->report->tables->types.rows[id];
    uint32_t number = keys_number(all->numbers, KEY(type->name, type->size, type->member_count,
                                                    type->file, type->line, type->name ? 0 : id));
    if (number == all->layouts->len) {
        size_t figures = (type->member_count + (size_t)1) * all->report->figures.width;
        Layout *added = g_malloc0(sizeof *added + figures * sizeof(uint64_t));
        added->type = type;
        g_ptr_array_add(all->layouts, added);
    }
    return all->layouts->pdata[number];
}

/* An access counts for every struct that it lies in. */
static void add_owner(Layouts *all, uint32_t owner)
{
    const Figures *figures = &all->report->figures;
    Path path;
    owner_path(all->report->owners, owner, &path);
    for (const PathPart *part = path.parts; part < path.parts + path.part_count; part++) {
        const Type *type = &all->report->tables->types.rows[part->type];
        if (type->kind != TYPE_STRUCT)
            continue;
        uint64_t *sums = layout_of(all, part->type)->sums;
        size_t member = part->member - type->first_member;
        figures_add(figures, sums, figures_of(figures, owner));
        figures_add(figures, sums + (member + 1) * figures->width, figures_of(figures, owner));
    }
}

static json_t *member_json(const Report *report, const Member *member, const uint64_t *sum)
{
    const Tables *tables = report->tables;
    const Type *type = &tables->types.rows[member->type];
    StringId name = member->name ? member->name : type->name;
    return json_pack("{so so sI sI so}", "name",
                     name_json(name ? tables_string(tables, name) : "(anonymous)"), "declaration",
                     name_json(tables_string(tables, member->declaration)), "firstBit",
                     (json_int_t)member->bit_offset, "bits",
                     (json_int_t)(member->bit_size ? member->bit_size : type->size * 8), "figures",
                     figures_json(&report->figures, sum));
}

static json_t *layout_json(const Report *report, const Layout *layout)
{
    const Tables *tables = report->tables;
    const Type *type = layout->type;
    json_t *members = json_array();
    for (size_t i = 0; i < MIN(type->member_count, MOST_MEMBERS); i++)
        json_array_append_new(members,
                              member_json(report, &tables->members.rows[type->first_member + i],
                                          layout->sums + (i + 1) * report->figures.width));
    g_autofree char *declared = spell_source_line(tables, (SourceLine){type->file, type->line});
    return json_pack("{so so sI so so si}", "name",
                     name_json(type->name ? tables_string(tables, type->name) : "(anonymous)"),
                     "declared", name_json(declared), "size", (json_int_t)type->size, "figures",
                     figures_json(&report->figures, layout->sums), "members", members,
                     "memberCount", type->member_count);
}

static int compare_layouts(const void *left, const void *right, void *figures)
{
    return figures_compare(figures, (*(Layout *const *)left)->sums,
                           (*(Layout *const *)right)->sums);
}

json_t *layouts_section(const Report *report)
{
    g_autoptr(GHashTable) numbers = keys_new();
    g_autoptr(GPtrArray) layouts = g_ptr_array_new_with_free_func(g_free);
    Layouts all = {report, numbers, layouts};
    for (uint32_t owner = 0; owner < report->owners->count; owner++)
        if (owner_field(report->owners, &report->owners->rows[owner])->outer_member)
            add_owner(&all, owner);
    g_ptr_array_sort_with_data(layouts, compare_layouts, (void *)&report->figures);
    json_t *list = json_array();
    for (unsigned i = 0; i < layouts->len && json_array_size(list) < MOST_LAYOUTS; i++) {
        const Layout *layout = layouts->pdata[i];
        /* A mere wrapper has no layout to speak of. */
        if (layout->type->member_count > 1 && figures_are_notable(&report->figures, layout->sums))
            json_array_append_new(list, layout_json(report, layout));
    }
    return list;
}
