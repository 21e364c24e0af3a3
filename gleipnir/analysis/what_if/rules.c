#include "analysis/what_if/rules.h"

#include "analysis/keys.h"
#include "analysis/what_if/holders.h"
#include "analysis/what_if/layout.h"

enum {
    /* glibc's malloc. */
    CHUNK_OVERHEAD = 8,
    CHUNK_ALIGNMENT = 16,
    SMALLEST_CHUNK = 32,
    /* Between the arrays that a struct is split into, so that they start in different sets. */
    PART_STAGGER_LINES = 5
};

/* A rule has room for one new order of the bytes. */
#define ALREADY_REARRANGED "another change rearranges the same data; try them one at a time"

struct Rules {
    const GPtrArray *changes;
    uint32_t line_bytes;
    bool *has_applied;
    GHashTable *layout_numbers;
    GPtrArray *layouts;
    GError *error;
};

static void free_layout(void *layout)
{
    if (layout)
        layout_free(layout);
}

Rules *rules_new(const GPtrArray *changes, uint32_t line_bytes)
{
    Rules *rules = g_new(Rules, 1);
    *rules = (Rules){changes,
                     line_bytes,
                     g_new0(bool, changes->len),
                     keys_new(),
                     g_ptr_array_new_with_free_func(free_layout),
                     NULL};
    return rules;
}

void rules_free(Rules *rules)
{
    g_free(rules->has_applied);
    g_hash_table_unref(rules->layout_numbers);
    g_ptr_array_unref(rules->layouts);
    g_clear_error(&rules->error);
    g_free(rules);
}

static void fail(Rules *rules, const Change *change, const char *cause)
{
    if (!rules->error)
        g_set_error(&rules->error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "'%s': %s",
                    change->text, cause);
}

/* The next change to this struct or variable from the n-th on, or the number of changes. */
static unsigned next_change(const Rules *rules, unsigned n, bool is_struct, const char *name,
                            uint32_t line)
{
    for (; n < rules->changes->len; n++) {
        const Change *change = rules->changes->pdata[n];
        if (change_is_to_struct(change) == is_struct && strcmp(change->subject, name) == 0 &&
            (!change->declared_at || change->declared_at == line))
            break;
    }
    return n;
}

static unsigned next_struct_change(const Rules *rules, unsigned n, const Tables *tables,
                                   uint32_t type)
{
    const Type *row = &tables->types.rows[type];
    return next_change(rules, n, true, tables_string(tables, row->name), row->line);
}

static const Layout *changed_layout(Rules *rules, const Tables *tables, const Holder *holder)
{
    bool is_linked = holder->setting == HELD_AS_BLOCK;
    uint32_t number = keys_number(rules->layout_numbers, KEY(holder->type, is_linked));
    if (number < rules->layouts->len)
        return rules->layouts->pdata[number];
    Layout *layout = layout_new(tables, holder->type);
    for (unsigned n = 0;
         (n = next_struct_change(rules, n, tables, holder->type)) < rules->changes->len; n++) {
        rules->has_applied[n] = true;
        if (!layout) {
            fail(rules, rules->changes->pdata[n],
                 "it is a union, is packed, ends in an open array or has members that the trace "
                 "does not describe");
            break;
        }
        layout->is_linked = is_linked;
        if (!layout_change(layout, rules->changes->pdata[n], rules->line_bytes,
                           rules->error ? NULL : &rules->error))
            g_clear_pointer(&layout, layout_free);
    }
    g_ptr_array_add(rules->layouts, layout);
    return layout;
}

static uint64_t chunk_bytes(uint64_t size, uint64_t alignment)
{
    return MAX(round_up(size + CHUNK_OVERHEAD, MAX(alignment, CHUNK_ALIGNMENT)), SMALLEST_CHUNK);
}

static uint64_t new_pitch(const Layout *layout, Setting setting, uint32_t part)
{
    uint64_t size = layout_size(layout, part);
    return setting == HELD_AS_BLOCK && !part && !layout->is_soa
               ? chunk_bytes(size, layout->alignment)
               : size;
}

static void add_fragment(GArray *fragments, Rule *rule, Fragment fragment)
{
    Fragment *last =
        rule->fragment_count ? &g_array_index(fragments, Fragment, fragments->len - 1) : NULL;
    if (last && last->pitch == fragment.pitch && last->shift + last->size == fragment.shift) {
        last->size += fragment.size;
    } else {
        g_array_append_val(fragments, fragment);
        rule->fragment_count++;
    }
}

/* A wide access may run on into the next element. Holes are left out. */
static void add_members(const Rules *rules, const Layout *layout, const Holder *holder,
                        uint32_t size, Rule *rule, GArray *fragments)
{
    uint64_t end = holder->inner + size;
    bool needs_link = false;
    for (uint64_t element = 0, at = 0; at < end; element++, at += layout->type.size) {
        for (unsigned n = 0; n < layout->units->len; n++) {
            const Unit *unit = layout_unit(layout, n);
            uint64_t first = MAX(at + unit->old_offset, holder->inner);
            uint64_t past = MIN(at + unit->old_offset + unit->size, end);
            if (first >= past)
                continue;
            uint64_t pitch = new_pitch(layout, holder->setting, unit->part);
            uint64_t part = unit->part * ((UINT64_C(1) << PART_SHIFT) +
                                          (uint64_t)PART_STAGGER_LINES * rules->line_bytes);
            uint64_t place =
                part + element * pitch + unit->offset + (first - at - unit->old_offset);
            add_fragment(fragments, rule, (Fragment){pitch, place - holder->inner, past - first});
            needs_link |= unit->part && layout->link_offset;
        }
    }
    if (needs_link || !rule->fragment_count)
        add_fragment(fragments, rule,
                     (Fragment){new_pitch(layout, holder->setting, 0),
                                layout->link_offset - holder->inner, 1});
}

static void change_struct(const Rules *rules, const Layout *layout, const Holder *holder,
                          const Owner *owner, Rule *rule, GArray *fragments)
{
    uint64_t size = layout->type.size;
    bool is_in_heap = holder->setting == HELD_AS_BLOCK || holder->setting == HELD_IN_POOL;
    rule->pitch = holder->setting == HELD_AS_BLOCK ? chunk_bytes(size, 1) : size;
    bool stays = layout->part_sizes->len == 1 &&
                 new_pitch(layout, holder->setting, 0) == rule->pitch &&
                 layout->alignment <= CHUNK_ALIGNMENT;
    rule->kind = is_in_heap && !stays ? RULE_OBJECTS : RULE_ROWS;
    if (stays || holder->setting == HELD_ALONE || holder->setting == HELD_INSIDE)
        rule->pitch = UINT64_MAX;
    if (!stays && holder->setting != HELD_INSIDE) {
        rule->seeks_refuge =
            is_in_heap || layout_size(layout, 0) > size || layout->alignment > CHUNK_ALIGNMENT;
        rule->alignment_mask = layout->alignment - 1;
    }
    rule->fits_old_place =
        holder->setting == HELD_AS_BLOCK && !layout->is_soa && layout->alignment <= CHUNK_ALIGNMENT;
    rule->start = holder->start;
    rule->chunk_pitch = holder->setting == HELD_AS_BLOCK && !layout->is_soa
                            ? new_pitch(layout, HELD_AS_BLOCK, 0)
                            : 0;
    rule->object_bytes = size;
    rule->inner = holder->inner;
    rule->has_fixed_inner = owner->typing == GLEIPNIR_BY_POINTER;
    add_members(rules, layout, holder, owner->size, rule, fragments);
}

static bool is_for_line(const Change *change, uint32_t line)
{
    return change->verb != CHANGE_TRANSPOSE || !change->numbers[2] || change->numbers[2] == line;
}

/* `row` is the rule's one fragment. */
static void change_rows(Rules *rules, const Change *change, const Owners *owners,
                        const Owner *owner, Rule *rule, Fragment *row)
{
    Dimensions shape = dimensions_of(owners->tables, owner->variable);
    bool transposes = change->verb == CHANGE_TRANSPOSE;
    uint64_t pitch = change->numbers[!transposes];
    uint64_t rows = change->numbers[1];
    if (!pitch && shape.count > 1) {
        pitch = shape.strides[shape.count - 2];
        rows = shape.lengths[shape.count - 2];
    }
    if (!pitch || (transposes && !rows)) {
        fail(rules, change,
             transposes ? "its type does not give its rows; add =ROW_BYTES,ROWS"
                        : "its type does not give its rows; add ,ROW_BYTES");
        return;
    }
    rule->kind = transposes ? RULE_TRANSPOSE : RULE_ROWS;
    rule->seeks_refuge |= !transposes;
    rule->pitch = pitch;
    rule->rows = rows;
    /* A vector of several elements stays whole. */
    rule->object_bytes = MAX(shape.count ? shape.strides[shape.count - 1] : 1, owner->size);
    row->pitch = transposes ? rule->object_bytes : pitch + change->numbers[0];
}

static void change_variable(Rules *rules, const Owners *owners, const Owner *owner, Rule *rule,
                            GArray *fragments)
{
    const Variable *variable = &owners->tables->variables.rows[owner->variable];
    const char *name = tables_string(owners->tables, variable->name);
    bool is_rearranged = rule->kind != RULE_KEEP;
    for (unsigned n = 0;
         (n = next_change(rules, n, false, name, variable->line)) < rules->changes->len; n++) {
        const Change *change = rules->changes->pdata[n];
        if (!is_for_line(change, owner_instruction(owners, owner)->source.line))
            continue;
        if (rule->kind == RULE_KEEP) {
            rule->kind = RULE_ROWS;
            rule->pitch = UINT64_MAX;
            add_fragment(fragments, rule, (Fragment){.size = owner->size});
        }
        Fragment *own = &g_array_index(fragments, Fragment, rule->first_fragment);
        bool applies = rule->kind != RULE_OBJECTS;
        if (change->verb == CHANGE_MOVE) {
            for (unsigned i = 0; i < rule->fragment_count; i++)
                own[i].shift += change->numbers[0];
        } else if (change->verb == CHANGE_REALIGN) {
            rule->seeks_refuge = true;
            rule->alignment_mask |= change->numbers[0] - 1;
        } else if (change->verb == CHANGE_STAGGER) {
            rule->stagger += change->numbers[0];
            rule->change = applies ? n : rule->change;
        } else if (is_rearranged) {
            fail(rules, change, ALREADY_REARRANGED);
        } else {
            change_rows(rules, change, owners, owner, rule, own);
            is_rearranged = true;
        }
        rules->has_applied[n] |= applies;
    }
}

Rule rules_make(Rules *rules, const Owners *owners, const Owner *owner, GArray *fragments)
{
    Rule rule = {.first_fragment = fragments->len};
    Holder holders[MAX_PATH_PARTS];
    unsigned count = holders_of(owners, owner, holders);
    for (const Holder *holder = holders; holder < holders + count; holder++) {
        unsigned first = next_struct_change(rules, 0, owners->tables, holder->type);
        if (first == rules->changes->len)
            continue;
        const Layout *layout = changed_layout(rules, owners->tables, holder);
        if (rule.kind != RULE_KEEP) {
            fail(rules, rules->changes->pdata[first], ALREADY_REARRANGED);
        } else if (layout && holder->inner < layout->type.size) {
            rule.change = first;
            change_struct(rules, layout, holder, owner, &rule, fragments);
        }
    }
    if (owner->variable)
        change_variable(rules, owners, owner, &rule, fragments);
    else if (owner->segment == 'H')
        rule.kind = RULE_ALLOCATOR;
    return rule;
}

bool rules_check(const Rules *rules, GError **error)
{
    if (rules->error) {
        g_propagate_error(error, g_error_copy(rules->error));
        return false;
    }
    for (unsigned n = 0; n < rules->changes->len; n++) {
        const Change *change = rules->changes->pdata[n];
        if (rules->has_applied[n])
            continue;
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "'%s' applies to no access; 'gleipnir sim --by=%s' lists the names",
                    change->text, change_is_to_struct(change) ? "type" : "variable");
        return false;
    }
    return true;
}
