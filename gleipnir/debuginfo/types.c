#include "debuginfo/types.h"

#include "debuginfo/classes.h"
#include "debuginfo/declarations.h"
#include "debuginfo/expression.h"
#include "debuginfo/lines.h"
#include "debuginfo/symbol-names.h"

enum {
    MAX_DIMENSIONS = 32
};

/* Beyond any address space; keeps sums of sizes, in bits, from overflowing. */
#define MAX_TYPE_SIZE (UINT64_C(1) << 56)

typedef struct {
    Reader *reader;
    unsigned depth;
    bool is_fortran; /* units that dwz made do not say */
} Context;

typedef struct {
    int64_t lower_bound;
    uint64_t length; /* 0 if it is not a constant */
    DynamicLength dynamic;
} Dimension;

/* The slowest dimension comes first. */
typedef struct {
    Dimension dimensions[MAX_DIMENSIONS];
    unsigned count;
} Shape;

static uint32_t read_type(Context context, DieRef ref);

static bool has(const Die *die, unsigned attribute)
{
    return die_value(die, attribute).kind != VALUE_NONE;
}

bool types_is_transparent(const Die *die)
{
    return die->tag == DW_TAG_typedef || die->tag == DW_TAG_const_type ||
           die->tag == DW_TAG_volatile_type || die->tag == DW_TAG_restrict_type ||
           die->tag == DW_TAG_atomic_type;
}

/* libstdc++ keeps a node's value in a struct of raw bytes, whose template argument is its type. */
static Value type_held_by(const Die *die)
{
    const char *name = die->tag == DW_TAG_structure_type ? die_value(die, DW_AT_name).string : NULL;
    if (name && (g_str_has_prefix(name, "__aligned_membuf<") ||
                 g_str_has_prefix(name, "__aligned_buffer<")))
        for (g_auto(Die) child = die_first_child(die); child.handle; die_advance(&child))
            if (child.tag == DW_TAG_template_type_parameter)
                return die_value(&child, DW_AT_type);
    return (Value){0};
}

static Die open_underlying(Context context, DieRef ref, const char **alias)
{
    while (!notices_too_deep(context.reader->notices, context.depth++)) {
        Die die = die_open(ref);
        Value next = die_value(&die, types_is_transparent(&die) ? DW_AT_type : DW_AT_signature);
        if (next.kind == VALUE_NONE)
            next = type_held_by(&die);
        if (next.kind == VALUE_NONE)
            return die;
        if (die.tag == DW_TAG_typedef && alias)
            *alias = die_name(&die);
        ref = next.target;
        die_clear(&die);
    }
    return (Die){0};
}

static uint32_t add_type(Context context, Type type, const char *name)
{
    if (type.size > MAX_TYPE_SIZE)
        return 0;
    g_autofree char *spelled = symbol_name_of_type(name);
    type.name = tables_intern(context.reader->tables, spelled);
    if (context.is_fortran)
        type.flags |= TYPE_FORTRAN;
    return tables_add_types(context.reader->tables, &type);
}

static uint64_t scalar_size(Context context, const Die *die)
{
    if (has(die, DW_AT_byte_size))
        return die_constant(die, DW_AT_byte_size, 0);
    DieRef target = die_value(die, DW_AT_type).target;
    if (die->tag == DW_TAG_enumeration_type)
        return types_size(context.reader, read_type(context, target));
    if (die->tag == DW_TAG_ptr_to_member_type) {
        g_auto(Die) member = open_underlying(context, target, NULL);
        return member.tag == DW_TAG_subroutine_type ? 2 * WORD_SIZE : WORD_SIZE;
    }
    bool is_pointer = die->tag == DW_TAG_pointer_type || die->tag == DW_TAG_reference_type ||
                      die->tag == DW_TAG_rvalue_reference_type ||
                      (die->tag == DW_TAG_unspecified_type && die_name(die));
    return is_pointer ? WORD_SIZE : 0;
}

static bool read_dimension(Context context, const Die *die, Dimension *dimension)
{
    Value lower = die_value(die, DW_AT_lower_bound);
    if (die->tag != DW_TAG_subrange_type || lower.kind > VALUE_CONSTANT ||
        has(die, DW_AT_byte_stride))
        return false;
    uint64_t first = lower.kind == VALUE_CONSTANT ? lower.number : context.is_fortran;
    DynamicLength length = {die_value(die, DW_AT_count), 0, true};
    if (length.bound.kind == VALUE_NONE)
        length = (DynamicLength){die_value(die, DW_AT_upper_bound), (int64_t)(1 - first), true};

    *dimension = (Dimension){.lower_bound = (int64_t)first};
    if (length.bound.kind == VALUE_CONSTANT)
        dimension->length = MAX((int64_t)(length.bound.number + length.bias), 0);
    else
        dimension->dynamic = length;
    return true;
}

static bool read_shape(Context context, const Die *array, Shape *shape)
{
    /* A variable of such a type is a Fortran descriptor, not the elements. */
    if (has(array, DW_AT_data_location) || has(array, DW_AT_byte_stride) ||
        has(array, DW_AT_bit_stride))
        return false;
    shape->count = 0;
    for (g_auto(Die) child = die_first_child(array); child.handle; die_advance(&child)) {
        if (shape->count == MAX_DIMENSIONS ||
            !read_dimension(context, &child, &shape->dimensions[shape->count++]))
            return false;
    }
    uint64_t usual_order = context.is_fortran ? DW_ORD_col_major : DW_ORD_row_major;
    if (die_constant(array, DW_AT_ordering, usual_order) == DW_ORD_col_major) {
        for (unsigned i = 0; i < shape->count / 2; i++) {
            Dimension faster = shape->dimensions[i];
            shape->dimensions[i] = shape->dimensions[shape->count - 1 - i];
            shape->dimensions[shape->count - 1 - i] = faster;
        }
    }
    return shape->count > 0;
}

static uint32_t read_array(Context context, const Die *die, const char *name)
{
    uint32_t type = read_type(context, die_value(die, DW_AT_type).target);
    g_autofree Shape *shape = g_new(Shape, 1);
    if (!read_shape(context, die, shape))
        return 0;
    for (unsigned i = shape->count; i-- > 0;) {
        const Dimension *dimension = &shape->dimensions[i];
        uint64_t stride = types_size(context.reader, type);
        if (!stride || dimension->length > MAX_TYPE_SIZE / stride)
            return 0;
        bool has_inner = context.is_fortran && i + 1 < shape->count;
        Type array = {.kind = TYPE_ARRAY,
                      .flags = has_inner ? TYPE_HAS_INNER_DIMENSION : 0,
                      .element = type,
                      .size = stride * dimension->length,
                      .lower_bound = dimension->lower_bound};
        /* A vector of three elements takes the room of four. */
        if (i == 0)
            array.size = die_constant(die, DW_AT_byte_size, array.size);
        type = add_type(context, array, i == 0 ? name : NULL);
    }
    return type;
}

bool types_member_offset(const Die *die, uint64_t *offset)
{
    Value location = die_value(die, DW_AT_data_member_location);
    *offset = location.number;
    if (location.kind != VALUE_EXPRESSION)
        return location.kind <= VALUE_CONSTANT;
    Cursor cursor = cursor_at(location.expression, 0);
    uint64_t operation = cursor_unsigned(&cursor, 1);
    *offset = cursor_uleb(&cursor);
    return operation == DW_OP_plus_uconst && !cursor.rest.size;
}

/* A class that is only declared, or a Fortran descriptor: it has no type row, but takes room. */
static bool is_opaque_member(Context context, const Die *member)
{
    g_auto(Die) type = open_underlying(context, die_value(member, DW_AT_type).target, NULL);
    return member->tag == DW_TAG_member &&
           (has(&type, DW_AT_declaration) || has(&type, DW_AT_data_location));
}

static bool read_member(Context context, const Die *die, Member *member)
{
    uint64_t offset = 0;
    bool is_static = has(die, DW_AT_declaration);
    if ((die->tag != DW_TAG_member && die->tag != DW_TAG_inheritance) || is_static ||
        !types_member_offset(die, &offset))
        return false;
    uint32_t type = read_type(context, die_value(die, DW_AT_type).target);
    Type row = context.reader->tables->types.rows[type];
    /* An empty class shares its address with a member that does hold something. */
    bool is_empty = row.kind == TYPE_STRUCT && !row.member_count && row.size <= 1;
    if (is_empty || (!type && !is_opaque_member(context, die)))
        return false;

    /* In a damaged file, a member with no name may have lost it. */
    const char *name = die_name(die);
    if (!name && die->tag == DW_TAG_member && context.reader->notices->given & 1U << TROUBLE_DAMAGE)
        type = add_type(context, (Type){.kind = TYPE_SCALAR, .size = row.size}, NULL);

    g_autofree char *declaration = context.is_fortran ? NULL : declaration_of(die);
    *member = (Member){
        .name = tables_intern(context.reader->tables, name),
        .type = type,
        .bit_offset = die_constant(die, DW_AT_data_bit_offset, offset * 8),
        .bit_size = die_constant(die, DW_AT_bit_size, 0),
        .declaration = tables_intern(context.reader->tables, declaration),
        .alignment = die_constant(die, DW_AT_alignment, 0),
    };
    /* The older form counts from the most significant bit of a storage unit. */
    Value from_top = die_value(die, DW_AT_bit_offset);
    if (from_top.kind == VALUE_CONSTANT)
        member->bit_offset +=
            die_constant(die, DW_AT_byte_size, row.size) * 8 - from_top.number - member->bit_size;
    return true;
}

static int compare_members(const void *left, const void *right)
{
    const Member *a = left;
    const Member *b = right;
    return (a->bit_offset > b->bit_offset) - (a->bit_offset < b->bit_offset);
}

/* Makes each opaque member a scalar that reaches to the next member, or to end. */
static void fill_opaque_members(Context context, GArray *members, uint64_t end)
{
    for (unsigned i = members->len; i-- > 0;) {
        Member *member = &g_array_index(members, Member, i);
        uint64_t start = member->bit_offset / 8;
        if (!member->type && start < end)
            member->type =
                add_type(context, (Type){.kind = TYPE_SCALAR, .size = end - start}, NULL);
        if (!member->type)
            g_array_remove_index(members, i);
        end = start;
    }
}

static uint32_t read_declared_class(Context context, const Die *die, const char *name)
{
    uint64_t size = classes_standard_size(context.reader, die);
    return size ? add_type(context, (Type){.kind = TYPE_STRUCT, .size = size}, name)
                : read_type(context, classes_find_definition(context.reader, die));
}

static uint32_t read_record(Context context, const Die *die, const char *name)
{
    if (has(die, DW_AT_declaration))
        return read_declared_class(context, die, name);
    uint64_t size = die_constant(die, DW_AT_byte_size, UINT64_MAX);
    if (size > MAX_TYPE_SIZE)
        return 0;

    bool has_base = false;
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Member));
    for (g_auto(Die) child = die_first_child(die); child.handle; die_advance(&child)) {
        Member member;
        has_base |= child.tag == DW_TAG_inheritance;
        if (read_member(context, &child, &member) && member.bit_offset <= size * 8)
            g_array_append_val(members, member);
    }
    g_array_sort(members, compare_members);
    /* Virtual bases lie after the last member. */
    fill_opaque_members(context, members, has_base ? 0 : size);

    Tables *tables = context.reader->tables;
    SourceLine source = lines_of_declaration(context.reader, die);
    Type record = {.kind = die->tag == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT,
                   .size = size,
                   .first_member = members->len ? tables->members.count : 0,
                   .member_count = members->len,
                   .file = source.file,
                   .line = source.line,
                   .alignment = die_constant(die, DW_AT_alignment, 0)};
    for (unsigned i = 0; i < members->len; i++)
        tables_add_members(tables, &g_array_index(members, Member, i));
    return add_type(context, record, name);
}

static uint32_t read_underlying(Context context, const Die *die, const char *name)
{
    if (die->tag == DW_TAG_array_type)
        return read_array(context, die, name);
    if (die->tag == DW_TAG_structure_type || die->tag == DW_TAG_class_type ||
        die->tag == DW_TAG_union_type)
        return read_record(context, die, name);
    uint64_t size = scalar_size(context, die);
    return size ? add_type(context, (Type){.kind = TYPE_SCALAR, .size = size}, name) : 0;
}

static bool find_known(Context context, DieRef ref, uint32_t *type)
{
    void *found = NULL;
    bool is_known = g_hash_table_lookup_extended(context.reader->types, die_key(ref), NULL, &found);
    *type = GPOINTER_TO_UINT(found);
    return is_known;
}

static void remember(Context context, DieRef ref, uint32_t type)
{
    g_hash_table_insert(context.reader->types, die_key(ref), GUINT_TO_POINTER(type));
}

static uint32_t read_type(Context context, DieRef ref)
{
    uint32_t type = 0;
    if (!ref.unit || find_known(context, ref, &type))
        return type;
    const char *alias = NULL;
    context.depth++;
    g_auto(Die) die = open_underlying(context, ref, &alias);
    if (die.handle && !find_known(context, die.ref, &type)) {
        context.is_fortran |= die.ref.unit->root.is_fortran;
        const char *tag = die_name(&die);
        type = read_underlying(context, &die, tag ? tag : alias);
        remember(context, die.ref, type);
    }
    remember(context, ref, type);
    return type;
}

static Context context_of(Reader *reader, const Die *variable)
{
    Value name = die_inherited(variable, DW_AT_name);
    return (Context){reader, 0, name.unit && name.unit->root.is_fortran};
}

uint32_t types_of_variable(Reader *reader, const Die *variable)
{
    return read_type(context_of(reader, variable), die_inherited(variable, DW_AT_type).target);
}

DynamicLength types_dynamic_length(Reader *reader, const Die *variable)
{
    Context context = context_of(reader, variable);
    g_auto(Die) die = open_underlying(context, die_inherited(variable, DW_AT_type).target, NULL);
    Shape shape;
    if (die.tag != DW_TAG_array_type || !read_shape(context, &die, &shape))
        return (DynamicLength){0};
    return shape.dimensions[0].dynamic;
}

static Context context_of_type(Reader *reader, DieRef type)
{
    return (Context){reader, 0, type.unit && type.unit->root.is_fortran};
}

uint32_t types_read(Reader *reader, DieRef type)
{
    return read_type(context_of_type(reader, type), type);
}

Die types_open_underlying(Reader *reader, DieRef type, const char **alias)
{
    return open_underlying(context_of_type(reader, type), type, alias);
}

uint64_t types_array_length(Reader *reader, const Die *array)
{
    Shape shape;
    if (!read_shape(context_of_type(reader, array->ref), array, &shape))
        return 0;
    uint64_t length = 1;
    for (unsigned i = 0; i < shape.count; i++)
        if (!g_uint64_checked_mul(&length, length, shape.dimensions[i].length))
            return 0;
    return length;
}
