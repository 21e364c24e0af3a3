#include "trace/binary/validate.h"

#include <string.h>

static bool are_rows(uint64_t first, uint64_t count, uint32_t table_count)
{
    return first + count <= table_count;
}

static bool is_string(const Tables *tables, StringId id)
{
    return id < tables->strings->len;
}

static bool objects_row_is_valid(const Tables *tables, const Object *object)
{
    return is_string(tables, object->path) && is_string(tables, object->build_id);
}

static bool types_row_is_valid(const Tables *tables, const Type *type)
{
    return type->kind <= TYPE_ARRAY && is_string(tables, type->name) &&
           is_string(tables, type->file) && type->element < tables->types.count &&
           are_rows(type->first_member, type->member_count, tables->members.count);
}

static bool members_row_is_valid(const Tables *tables, const Member *member)
{
    return is_string(tables, member->name) && is_string(tables, member->declaration) &&
           member->type < tables->types.count;
}

static bool variables_row_is_valid(const Tables *tables, const Variable *variable)
{
    return is_string(tables, variable->name) && is_string(tables, variable->file) &&
           is_string(tables, variable->root) && variable->type < tables->types.count &&
           variable->storage < STORAGE_COUNT && variable->object < tables->objects.count;
}

static bool places_row_is_valid(const Tables *tables, const Place *place)
{
    return place->variable < tables->variables.count;
}

static bool captures_row_is_valid(const Tables *tables, const Capture *capture)
{
    (void)tables;
    return capture->slot <= UINT16_MAX;
}

static bool functions_row_is_valid(const Tables *tables, const Function *function)
{
    return is_string(tables, function->name) && function->object < tables->objects.count &&
           are_rows(function->first_place, function->place_count, tables->places.count) &&
           are_rows(function->first_capture, function->capture_count, tables->captures.count);
}

static bool instructions_row_is_valid(const Tables *tables, const Instruction *instruction)
{
    return instruction->function < tables->functions.count &&
           is_string(tables, instruction->source.file) &&
           instruction->pointer < tables->variables.count &&
           instruction->length <= MAX_INSTRUCTION_BYTES;
}

static bool steps_row_is_valid(const Tables *tables, const Step *step)
{
    return step->kind <= STEP_FRAME && step->instruction < tables->instructions.count &&
           (step->word == NO_WORD || step->word < MAX_BLOCK_WORDS) &&
           (step->kind != STEP_INSTRUCTION || step->size <= MAX_INSTRUCTION_BYTES) &&
           (step_is_access(step) || step->kind == STEP_FRAME ||
            !(step->flags & (STEP_GUARDED | STEP_CALL | STEP_RETURN)));
}

/* The block's own check does the rest. */
static bool exits_row_is_valid(const Tables *tables, const Exit *exit)
{
    if (exit->block == 0 || exit->block >= tables->blocks.count)
        return false;
    const Block *block = &tables->blocks.rows[exit->block];
    return (size_t)(exit - tables->exits.rows) - block->first_exit < block->exit_count;
}

/* An instruction that Valgrind cannot decode has no size, and lies past its block's last exit. */
static bool step_can_run(const Step *step, const Exit *exit)
{
    return (step->word == NO_WORD || step->word < exit->word_count) &&
           (step->kind != STEP_INSTRUCTION || step->size);
}

/* Each exit has the steps and words of the one before it, and perhaps more. A reader keeps state
 * for every word, so each must be paid for by a step that no other block has. */
static bool blocks_row_is_valid(const Tables *tables, const Block *block)
{
    if (block->step_count > MAX_BLOCK_STEPS ||
        !are_rows(block[-1].first_step, block[-1].step_count, block->first_step) ||
        !are_rows(block->first_step, block->step_count, tables->steps.count) ||
        !are_rows(block->first_exit, block->exit_count, tables->exits.count))
        return false;
    const Step *steps = &tables->steps.rows[block->first_step];
    Exit previous = {0};
    for (uint32_t i = 0; i < block->exit_count; i++) {
        const Exit *exit = &tables->exits.rows[block->first_exit + i];
        if (exit->block != (size_t)(block - tables->blocks.rows) ||
            exit->step_count > block->step_count || exit->step_count < previous.step_count ||
            exit->word_count > MIN(block->step_count, MAX_BLOCK_WORDS) ||
            exit->word_count < previous.word_count ||
            exit->instruction_count != count_instructions(steps, exit->step_count))
            return false;
        for (uint32_t step = previous.step_count; step < exit->step_count; step++)
            if (!step_can_run(&steps[step], exit))
                return false;
        previous = *exit;
    }
    return true;
}

bool rows_are_valid(const Tables *tables, const TableSizes *from)
{
#define X(Row, table)                                                                              \
    for (uint32_t id = from->table; id < tables->table.count; id++)                                \
        if (!table##_row_is_valid(tables, &tables->table.rows[id]))                                \
            return false;
    FOR_EACH_TABLE(X)
#undef X
    return true;
}

static bool frames_are_valid(const Tables *tables, const Event *event)
{
    const FramesEvent *unwound = event_payload(event);
    for (size_t i = 0; i < EVENT_ARRAY_LENGTH(event, FramesEvent, frames); i++)
        if (unwound->frames[i].instruction >= tables->instructions.count)
            return false;
    return true;
}

bool event_is_valid(const Tables *tables, const Event *event)
{
    static const uint8_t least_sizes[EVENT_KIND_COUNT] = {
#define X(kind, least_size) [kind] = (least_size),
        FOR_EACH_EVENT(X)
#undef X
    };
    if (event->kind < EVENT_KIND_COUNT && event->size < least_sizes[event->kind])
        return false;
    const void *payload = event_payload(event);
    switch (event->kind) {
    case EVENT_FRAMES:
        return frames_are_valid(tables, event);
    case EVENT_CUT: {
        ExitId exit = ((const CutEvent *)payload)->exit;
        return exit && exit < tables->exits.count &&
               EVENT_ARRAY_LENGTH(event, CutEvent, words) >=
                   MAX(tables->exits.rows[exit].word_count, 1);
    }
    case EVENT_OBJECT:
        return ((const NumberEvent *)payload)->number < tables->objects.count;
    case EVENT_BLOCK: /* these have a part of their own */
        return false;
    case EVENT_MARK_TEXT:
        return memchr(payload, '\0', event->size);
    case EVENT_MARK_COUNT:
        return ((const MarkCountEvent *)payload)->mark <= 'E' - 'A';
    default:
        return true;
    }
}
