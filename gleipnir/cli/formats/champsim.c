/* ChampSim's input_instr. It has no field for the kind of a branch: ChampSim infers that from which
 * of three special registers, and whether any other, is read and written. */
#include "cli/flow/executed.h"

enum {
    ITS_STACK_POINTER = 6,
    ITS_FLAGS = 25,
    ITS_INSTRUCTION_POINTER = 26,
    ITS_OTHERS = 32 /* plus our number. Alone, it is a register that nothing writes */
};

typedef struct {
    uint64_t address;
    uint8_t is_branch;
    uint8_t is_taken;
    uint8_t outputs[2];
    uint8_t inputs[4];
    uint64_t stores[MOST_STORES];
    uint64_t loads[MOST_LOADS];
} Record;

_Static_assert(sizeof(Record) == 64, "as in ChampSim's trace_instruction.h");

static void list_registers(uint8_t *list, size_t room, RegisterSet set)
{
    for (size_t i = 0; i < room && set; i++) {
        uint8_t number = take_register(&set);
        list[i] = number == STACK_REGISTER   ? ITS_STACK_POINTER
                  : number == FLAGS_REGISTER ? ITS_FLAGS
                                             : ITS_OTHERS + number;
    }
}

static void set_branch_registers(Record *record, const Meaning *meaning)
{
    BranchKind kind = meaning->branch;
    uint8_t *input = record->inputs;
    record->outputs[0] = ITS_INSTRUCTION_POINTER;
    if (kind == BRANCH_CONDITIONAL)
        list_registers(record->outputs + 1, 1, meaning->outputs);
    if (kind >= BRANCH_CALL)
        *input++ = record->outputs[1] = ITS_STACK_POINTER;
    if (kind == BRANCH_CONDITIONAL || kind == BRANCH_CALL || kind == BRANCH_INDIRECT_CALL)
        *input++ = ITS_INSTRUCTION_POINTER;
    if (kind == BRANCH_CONDITIONAL || kind == BRANCH_INDIRECT_JUMP ||
        kind == BRANCH_INDIRECT_CALL) {
        *input = ITS_OTHERS;
        list_registers(
            input, 2, (meaning->inputs | meaning->address_inputs) & ~only_register(STACK_REGISTER));
    }
}

static void put_instruction(Sequence *sequence, const Executed *executed)
{
    const Meaning *meaning = executed->meaning;
    Record record = {.address = executed->address,
                     .is_branch = meaning->branch != NO_BRANCH,
                     .is_taken = executed->taken == OUTCOME_TAKEN};
    if (meaning->branch) {
        set_branch_registers(&record, meaning);
    } else {
        RegisterSet stack = meaning->moves_stack ? only_register(STACK_REGISTER) : 0;
        list_registers(record.outputs, sizeof record.outputs, meaning->outputs | stack);
        list_registers(record.inputs, sizeof record.inputs,
                       meaning->inputs | meaning->address_inputs | stack);
    }
    memcpy(record.stores, executed->stores, sizeof record.stores);
    memcpy(record.loads, executed->loads, sizeof record.loads);
    Output *output = sequence->output;
    output->cursor = mempcpy(make_room(output, output->cursor), &record, sizeof record);
}

const FlowFormat champsim_flow = {.put = put_instruction};
