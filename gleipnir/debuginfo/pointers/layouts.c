#include "debuginfo/pointers/layouts.h"

#include "debuginfo/amd64.h"
#include "debuginfo/classes.h"
#include "debuginfo/types.h"

/* Keeps sums and products of offsets from overflowing. */
#define MAX_LAYOUT_SIZE INT32_MAX

static LayoutKind kind_of(const Die *die)
{
    switch (die->tag) {
    case DW_TAG_base_type: {
        uint64_t encoding = die_constant(die, DW_AT_encoding, 0);
        return encoding == DW_ATE_float || encoding == DW_ATE_complex_float ? LAYOUT_FLOAT
                                                                            : LAYOUT_INTEGER;
    }
    case DW_TAG_enumeration_type:
        return LAYOUT_INTEGER;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return LAYOUT_POINTER;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        if (die_constant(die, DW_AT_declaration, 0))
            return LAYOUT_DECLARED;
        return die->tag == DW_TAG_union_type ? LAYOUT_UNION : LAYOUT_STRUCT;
    case DW_TAG_array_type:
        return die_value(die, DW_AT_data_location).kind ? LAYOUT_POINTER : LAYOUT_ARRAY;
    default:
        return LAYOUT_OPAQUE;
    }
}

static Layout *add_layout(Layout model)
{
    Layout *layout = g_memdup2(&model, sizeof model);
    g_ptr_array_add(model.reader->owned_layouts, layout);
    return layout;
}

static void describe(Layout *layout, const Die *die)
{
    layout->definition = die->ref;
    layout->kind = kind_of(die);
    layout->is_reference = layout->kind == LAYOUT_POINTER && die->tag != DW_TAG_pointer_type;
    uint64_t size = WORD_SIZE;
    if (layout->kind == LAYOUT_POINTER || layout->kind == LAYOUT_ARRAY)
        layout->target_type = die_value(die, DW_AT_type).target;
    if (layout->kind == LAYOUT_POINTER && die->tag == DW_TAG_array_type)
        layout->target =
            add_layout((Layout){layout->reader, LAYOUT_ELEMENTS, .definition = die->ref,
                                .target_type = layout->target_type});
    if (layout->kind == LAYOUT_ARRAY) {
        uint64_t length = types_array_length(layout->reader, die);
        size = MIN(length, MAX_LAYOUT_SIZE) * layout_complete(layout_target(layout))->size;
    } else if (layout->kind != LAYOUT_POINTER) {
        size = die_constant(die, DW_AT_byte_size, 0);
    }
    layout->size = (int64_t)MIN(size, MAX_LAYOUT_SIZE);
}

static Layout *read_layout(Reader *reader, DieRef type)
{
    const char *alias = NULL;
    g_auto(Die) die = types_open_underlying(reader, type, &alias);
    /* A qualified void ends at the qualifier. */
    bool is_void = !die.handle || types_is_transparent(&die);
    void *key = is_void ? NULL : die_key(die.ref);
    Layout *layout = g_hash_table_lookup(reader->layouts, key);
    if (layout)
        return layout;
    layout = add_layout((Layout){.reader = reader, .type = type});
    g_hash_table_insert(reader->layouts, key, layout);
    if (!is_void) {
        const char *tag = die_value(&die, DW_AT_name).string;
        layout->name = tag ? tag : alias;
        describe(layout, &die);
    }
    return layout;
}

Layout *layout_of(Reader *reader, DieRef type)
{
    void *key = type.unit ? die_key(type) : NULL;
    Layout *layout = g_hash_table_lookup(reader->layouts, key);
    if (!layout) {
        layout = read_layout(reader, type);
        g_hash_table_insert(reader->layouts, key, layout);
    }
    return layout;
}

void pointee_layout_free(Layout *layout)
{
    g_clear_pointer(&layout->fields, g_array_unref);
    g_free(layout);
}

Layout *layout_of_entry(Reader *reader, const Die *die)
{
    return layout_of(reader, die_inherited(die, DW_AT_type).target);
}

Layout *layout_complete(Layout *layout)
{
    if (layout->kind != LAYOUT_DECLARED)
        return layout;
    g_auto(Die) declaration = die_open(layout->definition);
    g_auto(Die) definition = die_open(classes_find_definition(layout->reader, &declaration));
    layout->kind = LAYOUT_OPAQUE;
    if (definition.handle)
        describe(layout, &definition);
    return layout;
}

Layout *layout_target(Layout *layout)
{
    if (!layout->target)
        layout->target = layout_of(layout->reader, layout->target_type);
    return layout->target;
}

static void add_field(GArray *fields, const Die *die)
{
    uint64_t offset = 0;
    if ((die->tag != DW_TAG_member && die->tag != DW_TAG_inheritance) ||
        !types_member_offset(die, &offset))
        return;
    Field field = {.is_bit_field = die_constant(die, DW_AT_bit_size, 0)};
    if (field.is_bit_field)
        offset = die_constant(die, DW_AT_data_bit_offset, offset * 8) / 8;
    if (offset > MAX_LAYOUT_SIZE || (!offset && die_constant(die, DW_AT_declaration, 0)))
        return;
    field.offset = (int64_t)offset;
    field.name = die_value(die, DW_AT_name).string;
    field.type = die_value(die, DW_AT_type).target;
    g_array_append_val(fields, field);
}

GArray *layout_fields(Layout *layout)
{
    if (!layout->fields) {
        layout->fields = g_array_new(FALSE, FALSE, sizeof(Field));
        g_auto(Die) die = die_open(layout->definition);
        for (g_auto(Die) child = die_first_child(&die); child.handle; die_advance(&child))
            add_field(layout->fields, &child);
    }
    return layout->fields;
}

Layout *field_layout(const Layout *owner, Field *field)
{
    if (!field->layout)
        field->layout = layout_complete(layout_of(owner->reader, field->type));
    return field->layout;
}

bool layout_equals(const Layout *a, const Layout *b)
{
    return a == b || (a->size == b->size && a->kind == b->kind && a->kind != LAYOUT_POINTER &&
                      a->name && b->name && g_str_equal(a->name, b->name));
}

uint32_t layout_row(const Layout *layout)
{
    uint32_t row = types_read(layout->reader, layout->type);
    return types_size(layout->reader, row) ? row : 0;
}
