#include "debuginfo/pointers/amd64-operations.h"

#include <Zydis/Zydis.h>

/* rdi, rsi, rdx, rcx, r8, r9 */
const uint8_t amd64_argument_registers[ARGUMENT_REGISTER_COUNT] = {5, 4, 1, 2, 8, 9};

enum {
    CALLER_SAVED_REGISTERS = 0x0f37
};

static uint8_t number_of(ZydisRegister reg)
{
    static const uint8_t numbers[REGISTER_COUNT] = {0, 2, 1,  3,  7,  6,  4,  5,
                                                    8, 9, 10, 11, 12, 13, 14, 15};
    if (reg < ZYDIS_REGISTER_RAX)
        reg = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    bool is_general = reg >= ZYDIS_REGISTER_RAX && reg <= ZYDIS_REGISTER_R15;
    return is_general ? numbers[reg - ZYDIS_REGISTER_RAX] : OPERAND_NONE;
}

/* Whole vectors are also moved and masked as floats when they hold anything else. */
static bool is_float(const ZydisDecodedOperand *operand)
{
    return operand->size <= 80 && operand->element_count == 1 &&
           operand->element_type >= ZYDIS_ELEMENT_TYPE_FLOAT16 &&
           operand->element_type <= ZYDIS_ELEMENT_TYPE_FLOAT80;
}

static uint8_t read_memory_operand(Operation *operation, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    if (memory->segment == ZYDIS_REGISTER_FS || memory->segment == ZYDIS_REGISTER_GS ||
        (memory->type != ZYDIS_MEMOP_TYPE_MEM && memory->type != ZYDIS_MEMOP_TYPE_AGEN))
        return OPERAND_NONE;
    operation->base = number_of(memory->base);
    operation->index = number_of(memory->index);
    operation->scale = memory->scale;
    operation->displacement = memory->disp.value;
    if (memory->base == ZYDIS_REGISTER_RIP) {
        operation->base = OPERAND_STATIC;
        operation->displacement += (int64_t)(operation->address + operation->length);
    }
    if (memory->type == ZYDIS_MEMOP_TYPE_MEM) {
        operation->touch_size = operand->size / 8;
        operation->touches_float = is_float(operand);
        operation->writes_memory = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    }
    return OPERAND_MEMORY;
}

static uint8_t read_operand(Operation *operation, const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        uint8_t number = number_of(operand->reg.value);
        if (number < REGISTER_COUNT && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            operation->written |= 1U << number;
        return operand->size >= 32 ? number : OPERAND_NONE;
    }
    if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
        return OPERAND_NONE;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return read_memory_operand(operation, operand);
    if (operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return OPERAND_NONE;
    operation->constant = operand->imm.value.s;
    if (operand->imm.is_relative)
        operation->constant += (int64_t)(operation->address + operation->length);
    return OPERAND_CONSTANT;
}

static OperationKind with_constant(Operation *operation, OperationKind kind, int64_t constant)
{
    operation->source = kind == OPERATION_SCALE ? operation->target : OPERAND_CONSTANT;
    operation->constant = constant;
    return kind;
}

static OperationKind with_one_source(Operation *operation, OperationKind kind)
{
    operation->source = operation->target;
    operation->target = OPERAND_NONE;
    return kind;
}

static OperationKind classify_by_category(Operation *operation, ZydisInstructionCategory category)
{
    switch (category) {
    case ZYDIS_CATEGORY_CMOV:
        return OPERATION_SELECT;
    case ZYDIS_CATEGORY_COND_BR:
        return with_one_source(operation, OPERATION_BRANCH);
    case ZYDIS_CATEGORY_UNCOND_BR:
        return with_one_source(operation, OPERATION_JUMP);
    case ZYDIS_CATEGORY_CALL:
        operation->written = CALLER_SAVED_REGISTERS;
        return with_one_source(operation, OPERATION_CALL);
    case ZYDIS_CATEGORY_RET:
        return OPERATION_RETURN;
    default:
        return OPERATION_OTHER;
    }
}

static OperationKind classify(Operation *operation, const ZydisDecodedInstruction *instruction)
{
    bool has_constant = operation->source == OPERAND_CONSTANT;
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_INT3:
        operation->touch_size = 0;
        return OPERATION_PADDING;
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return OPERATION_STOP;
    case ZYDIS_MNEMONIC_CDQE:
    case ZYDIS_MNEMONIC_MOVSXD:
        operation->is_narrow = true;
        return OPERATION_MOVE;
    case ZYDIS_MNEMONIC_MOV:
        return OPERATION_MOVE;
    case ZYDIS_MNEMONIC_LEA:
        return operation->source == OPERAND_MEMORY ? OPERATION_ADDRESS : OPERATION_OTHER;
    case ZYDIS_MNEMONIC_ADD:
        return OPERATION_ADD;
    case ZYDIS_MNEMONIC_SUB:
        return OPERATION_SUBTRACT;
    case ZYDIS_MNEMONIC_INC:
        return with_constant(operation, OPERATION_ADD, 1);
    case ZYDIS_MNEMONIC_DEC:
        return with_constant(operation, OPERATION_ADD, -1);
    case ZYDIS_MNEMONIC_NEG:
        return with_constant(operation, OPERATION_SCALE, -1);
    case ZYDIS_MNEMONIC_SHL:
        return has_constant && (uint64_t)operation->constant < 31
                   ? with_constant(operation, OPERATION_SCALE, INT64_C(1) << operation->constant)
                   : OPERATION_OTHER;
    case ZYDIS_MNEMONIC_IMUL:
        if (instruction->operand_count_visible == 1)
            return OPERATION_OTHER;
        return instruction->operand_count_visible == 2 ? OPERATION_MULTIPLY : OPERATION_SCALE;
    case ZYDIS_MNEMONIC_AND:
        return has_constant ? OPERATION_MASK : OPERATION_OTHER;
    case ZYDIS_MNEMONIC_XOR:
        return operation->source == operation->target ? with_constant(operation, OPERATION_MOVE, 0)
                                                      : OPERATION_OTHER;
    case ZYDIS_MNEMONIC_PUSH:
        return with_one_source(operation, OPERATION_PUSH);
    case ZYDIS_MNEMONIC_POP:
        return OPERATION_POP;
    default:
        return classify_by_category(operation, instruction->meta.category);
    }
}

bool amd64_decode_operation(Bytes code, uint64_t address, Operation *operation)
{
    ZydisDecoder decoder;
    ZydisDecoderContext context;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!code.size ||
        ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, code.data, code.size,
                                                  &instruction)) ||
        ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &instruction, operands,
                                               instruction.operand_count)))
        return false;
    *operation = (Operation){.address = address,
                             .length = instruction.length,
                             .base = OPERAND_NONE,
                             .index = OPERAND_NONE,
                             .target = OPERAND_NONE,
                             .source = OPERAND_NONE,
                             .is_narrow = instruction.operand_width < 64};
    for (unsigned i = 0; i < instruction.operand_count; i++) {
        uint8_t operand = read_operand(operation, &operands[i]);
        if (i < 2)
            *(i ? &operation->source : &operation->target) = operand;
    }
    operation->kind = classify(operation, &instruction);
    return true;
}
