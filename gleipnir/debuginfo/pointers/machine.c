#include "debuginfo/pointers/machine.h"

#include "debuginfo/pointers/statics.h"

enum {
    /* Linkers put a program that is not position-independent at this address or above. */
    LOWEST_FIXED_ADDRESS = 0x200000,
    /* The assumed size of an object in the frame that DWARF does not describe. */
    TEMPORARY_SIZE = 4 * WORD_SIZE,
    MAX_FORGOTTEN_BYTES = 1024,
};

/* What an operation found in memory when it last ran. Most run several times with one address. */
typedef struct Recall {
    const Fact *address;
    const Fact *declared; /* what the types say is stored there */
    bool is_in_variable;
} Recall;

void machine_init(Machine *machine, const Routine *routine, unsigned followed_call)
{
    *machine = (Machine){.routine = routine,
                         .pool = fact_pool_new(),
                         .followed_call = followed_call,
                         .cell_count = REGISTER_COUNT,
                         .slots = g_hash_table_new(NULL, NULL),
                         .recall = g_new0(Recall, routine->operations->len)};
}

void machine_deinit(Machine *machine)
{
    fact_pool_free(machine->pool);
    g_hash_table_unref(machine->slots);
    g_free(machine->recall);
}

static const Fact *keep(const Machine *machine, Fact fact)
{
    return fact_keep(machine->pool, &fact);
}

static unsigned find_slot(const Machine *machine, int64_t frame_offset)
{
    void *found = g_hash_table_lookup(machine->slots, GSIZE_TO_POINTER(frame_offset));
    return found ? GPOINTER_TO_UINT(found) : NO_CELL;
}

unsigned machine_slot(Machine *machine, int64_t frame_offset)
{
    unsigned cell = find_slot(machine, frame_offset);
    if (cell != NO_CELL || machine->cell_count == MAX_CELLS || frame_offset % WORD_SIZE)
        return cell;
    cell = machine->cell_count++;
    machine->cells[cell] = &unknown_fact;
    g_hash_table_insert(machine->slots, GSIZE_TO_POINTER(frame_offset), GUINT_TO_POINTER(cell));
    return cell;
}

static bool is_slot(const Fact *address)
{
    return address->anchor == ANCHOR_FRAME && !address->stride &&
           address->offset > 2 * REALIGNED_FRAME && address->offset < INT32_MAX;
}

static void forget_slots(Machine *machine, int64_t start, int64_t size)
{
    for (int64_t at = start & -WORD_SIZE; at < start + MIN(size, MAX_FORGOTTEN_BYTES);
         at += WORD_SIZE) {
        unsigned cell = find_slot(machine, at);
        if (cell != NO_CELL)
            machine->cells[cell] = &unknown_fact;
    }
}

void machine_point_into_frame(Machine *machine, unsigned reg, int64_t frame_offset)
{
    const Fact *old = machine->cells[reg];
    if (!is_slot(old) || old->offset != frame_offset)
        machine->cells[reg] = keep(machine, (Fact){.anchor = ANCHOR_FRAME, .offset = frame_offset});
}

/* Moving a T * by whole objects and getting a T * shows that there are arrays of T. */
static void note_indexing(const Fact *fact, const View *view)
{
    int64_t size = view->layout->size;
    for (const View *old = fact->views.rows; old < fact->views.rows + fact->views.count; old++)
        if (old->layout == view->layout && size && (old->offset != view->offset || old->stride) &&
            (old->offset - view->offset) % size == 0 && old->stride % size == 0 &&
            !((old->flags | view->flags) & VIEW_IS_GUESS))
            view->layout->is_indexed = true;
}

static void add_view(Machine *machine, unsigned cell, View view)
{
    Fact fact = *machine->cells[cell];
    views_add(&fact.views, view);
    machine->cells[cell] = keep(machine, fact);
}

void machine_learn(Machine *machine, unsigned cell, View view)
{
    const Fact *fact = machine->cells[cell];
    if (!fact->stride || fact->anchor)
        return;
    note_indexing(fact, &view);
    add_view(machine, cell, view);
    for (unsigned i = 0; i < machine->cell_count && fact->origin; i++) {
        const Fact *copy = machine->cells[i];
        if (i == cell || copy->origin != fact->origin || copy->stride != fact->stride)
            continue;
        View moved = view;
        moved.offset += (int64_t)((uint64_t)copy->offset - (uint64_t)fact->offset);
        if (moved.offset == view.offset || (moved.offset >= 0 && moved.offset < view.layout->size))
            add_view(machine, i, moved);
    }
}

/* Called before a cell is copied, so that the two are known to be equal. */
static const Fact *with_origin(Machine *machine, unsigned cell, unsigned index)
{
    const Fact *old = machine->cells[cell];
    if (old->stride && !old->origin) {
        Fact fact = *old;
        fact.origin = index + 1;
        machine->cells[cell] = keep(machine, fact);
    }
    return machine->cells[cell];
}

Fact machine_address(const Machine *machine, const Operation *operation)
{
    Fact address = {.offset = operation->displacement};
    if (operation->base == OPERAND_STATIC)
        address.anchor = ANCHOR_STATIC;
    else if (operation->base != OPERAND_NONE)
        address = fact_add_constant(machine->cells[operation->base], operation->displacement);
    if (operation->index == OPERAND_NONE)
        return address;
    const Fact *index = machine->cells[operation->index];
    if (operation->scale == 1)
        return fact_add(&address, index);
    Fact scaled = fact_multiply(index, &(Fact){.offset = operation->scale});
    return fact_add(&address, &scaled);
}

/* All the variables that lie at the address, since scopes may share a slot. */
static Views frame_views(const Machine *machine, const Fact *address, uint64_t pc)
{
    const GArray *objects = machine->routine->frame_objects;
    Views views = {0};
    for (unsigned i = 0; i < objects->len; i++) {
        const FrameObject *object = &g_array_index(objects, FrameObject, i);
        uint64_t offset = (uint64_t)address->offset - (uint64_t)object->frame_offset;
        if (offset >= (uint64_t)object->size || !extent_holds(object->code, pc))
            continue;
        View view = object->view;
        view.offset += (int64_t)offset;
        views_add(&views, view);
    }
    return views;
}

static Views object_views(const Machine *machine, const Fact *address, uint64_t pc)
{
    Views views = {0};
    if (address->anchor == ANCHOR_FRAME)
        views = frame_views(machine, address, pc);
    else if (address->anchor == ANCHOR_STATIC ||
             (!machine->routine->reader->bias && address->offset >= LOWEST_FIXED_ADDRESS))
        views = statics_view(machine->routine, address->offset);
    for (unsigned i = 0; i < views.count; i++)
        views.rows[i].stride = address->stride;
    return views;
}

static const Recall *look_at(Machine *machine, unsigned index, const Fact *address)
{
    Recall *recall = &machine->recall[index];
    const Fact *kept = fact_keep(machine->pool, address);
    if (recall->address != kept) {
        uint64_t pc = routine_operation(machine->routine, index)->address;
        Views views = address->views.count ? address->views : object_views(machine, address, pc);
        *recall = (Recall){kept, keep(machine, (Fact){.stride = 1, .views = views_load(&views)}),
                           views.count};
    }
    return recall;
}

static const Fact *load(Machine *machine, unsigned index, const Fact *address)
{
    const Fact *declared = look_at(machine, index, address)->declared;
    if (address->anchor == ANCHOR_STATIC && !address->stride &&
        !machine->recall[index].is_in_variable) {
        uint64_t variable = statics_in_slot(machine->routine->reader, address->offset);
        if (variable)
            return keep(machine, (Fact){.anchor = ANCHOR_STATIC, .offset = (int64_t)variable});
    }
    unsigned cell = is_slot(address) ? find_slot(machine, address->offset) : NO_CELL;
    if (cell == NO_CELL)
        return declared;
    const Fact *stored = with_origin(machine, cell, index);
    if (!declared->views.count)
        return stored;
    Fact both = {.offset = stored->offset, .stride = 1, .block = stored->block};
    both.origin = stored->stride == 1 ? stored->origin : 0;
    both.views = declared->views;
    return keep(machine, both);
}

static const Fact *read_operand(Machine *machine, unsigned index, unsigned operand)
{
    const Operation *operation = routine_operation(machine->routine, index);
    if (operand < REGISTER_COUNT)
        return machine->cells[operand];
    if (operand == OPERAND_CONSTANT)
        return keep(machine, (Fact){.offset = operation->constant});
    if (operand != OPERAND_MEMORY || operation->touch_size != WORD_SIZE)
        return &unknown_fact;
    Fact address = machine_address(machine, operation);
    return load(machine, index, &address);
}

static void store(Machine *machine, unsigned index, const Fact *address, unsigned source)
{
    const Recall *recall = look_at(machine, index, address);
    for (unsigned i = 0; i < recall->declared->views.count && source < REGISTER_COUNT; i++) {
        View view = recall->declared->views.rows[i];
        if (!(view.flags & VIEW_IS_GUESS))
            machine_learn(machine, source, view);
    }
    if (!is_slot(address))
        return;
    const Fact *value = source < REGISTER_COUNT ? with_origin(machine, source, index)
                                                : read_operand(machine, index, source);
    /* A variable may be changed through a pointer; a spilled register may not. */
    if (recall->is_in_variable)
        value = value->stride == 1 ? keep(machine, (Fact){.offset = value->offset,
                                                          .stride = 1,
                                                          .origin = value->origin,
                                                          .block = value->block})
                                   : &unknown_fact;
    forget_slots(machine, address->offset, WORD_SIZE);
    unsigned cell = machine_slot(machine, address->offset);
    if (cell != NO_CELL)
        machine->cells[cell] = value;
}

static void write_memory(Machine *machine, unsigned index)
{
    const Operation *operation = routine_operation(machine->routine, index);
    Fact address = machine_address(machine, operation);
    bool is_word = operation->touch_size == WORD_SIZE;
    if (is_word && operation->kind == OPERATION_MOVE) {
        store(machine, index, &address, operation->source);
        return;
    }
    bool is_step = operation->kind == OPERATION_ADD || operation->kind == OPERATION_SUBTRACT;
    Fact stepped = unknown_fact;
    if (is_word && is_step) {
        stepped = (operation->kind == OPERATION_ADD ? fact_add : fact_subtract)(
            load(machine, index, &address), read_operand(machine, index, operation->source));
        const Views *declared = &machine->recall[index].declared->views;
        if (declared->count)
            note_indexing(&stepped, declared->rows);
    }
    if (!is_slot(&address))
        return;
    forget_slots(machine, address.offset, operation->touch_size);
    unsigned cell = find_slot(machine, address.offset);
    if (cell != NO_CELL && !machine->recall[index].is_in_variable)
        machine->cells[cell] = keep(machine, stepped);
}

static Fact compute(Machine *machine, unsigned index)
{
    const Operation *operation = routine_operation(machine->routine, index);
    if (operation->kind == OPERATION_ADDRESS) {
        unsigned reg = operation->base < REGISTER_COUNT ? operation->base : operation->index;
        if (reg < REGISTER_COUNT)
            with_origin(machine, reg, index);
        return machine_address(machine, operation);
    }
    if (operation->source < REGISTER_COUNT &&
        (operation->kind == OPERATION_MOVE || operation->source == operation->target))
        with_origin(machine, operation->source, index);
    const Fact *source = read_operand(machine, index, operation->source);
    const Fact *target = machine->cells[operation->target];
    switch (operation->kind) {
    case OPERATION_ADD:
        return fact_add(target, source);
    case OPERATION_SUBTRACT:
        return fact_subtract(target, source);
    case OPERATION_MULTIPLY:
        return fact_multiply(target, source);
    case OPERATION_SCALE:
        return fact_multiply(source, &(Fact){.offset = operation->constant});
    case OPERATION_MASK:
        return fact_mask(target, operation->constant);
    case OPERATION_SELECT:
        return fact_join(target, source);
    default:
        return *source;
    }
}

/* The callee may fill any object whose address it is given. */
static void forget_arguments(Machine *machine, uint64_t pc)
{
    for (unsigned i = 0; i < ARGUMENT_REGISTER_COUNT; i++) {
        const Fact *argument = machine->cells[amd64_argument_registers[i]];
        if (!is_slot(argument))
            continue;
        Views views = frame_views(machine, argument, pc);
        forget_slots(machine, argument->offset,
                     views.count ? views.rows[0].layout->size - views.rows[0].offset
                                 : TEMPORARY_SIZE);
    }
}

static Fact call(Machine *machine, unsigned index, const Callee *callee)
{
    forget_arguments(machine, routine_operation(machine->routine, index)->address);
    if (callee->returns_first_argument)
        return *machine->cells[amd64_argument_registers[0]];
    Fact result = {.stride = 1, .block = index == machine->followed_call ? BLOCK_START : 0};
    if (callee->result)
        result.views = views_of_pointer(callee->result, NULL, 0);
    return result;
}

/* Pushed values are saved registers and arguments, which the function does not use again. */
static Fact move_stack_pointer(Machine *machine, int64_t distance)
{
    Fact top = fact_add_constant(machine->cells[REGISTER_STACK_POINTER], distance);
    if (distance < 0 && is_slot(&top))
        forget_slots(machine, top.offset, WORD_SIZE);
    return top;
}

void machine_step(Machine *machine, unsigned index, const Callee *callee)
{
    const Operation *operation = routine_operation(machine->routine, index);
    OperationKind kind = operation->kind;
    unsigned target = OPERAND_NONE;
    Fact result;
    if (operation->writes_memory)
        write_memory(machine, index);
    if (kind == OPERATION_CALL) {
        target = REGISTER_RESULT;
        result = call(machine, index, callee);
    } else if (kind == OPERATION_PUSH || kind == OPERATION_POP) {
        target = REGISTER_STACK_POINTER;
        result = move_stack_pointer(machine, kind == OPERATION_POP ? WORD_SIZE : -WORD_SIZE);
    } else if (kind >= OPERATION_MOVE && kind <= OPERATION_SELECT &&
               operation->target < REGISTER_COUNT) {
        target = operation->target;
        result = compute(machine, index);
        if (operation->is_narrow)
            result = fact_narrow(&result);
    }
    for (unsigned written = operation->written & ~callee->spared; written; written &= written - 1)
        machine->cells[__builtin_ctz(written)] = &unknown_fact;
    if (target != OPERAND_NONE)
        machine->cells[target] = fact_keep(machine->pool, &result);
}
