#include "debuginfo/amd64.h"

#include <Zydis/Zydis.h>
#include <elf.h>

enum {
    PROBE_INTERVAL = 4096, /* -fstack-clash-protection grows a frame by this much at a time */
    INDIRECT_JUMP_SIZE = 6,
};

static const uint8_t indirect_jump[] = {0xff, 0x25};

typedef struct {
    Bytes rest;
    uint64_t next; /* the address after the current instruction */
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoder;

bool amd64_relocation_calls_resolver(uint32_t type)
{
    return type == R_X86_64_IRELATIVE;
}

bool amd64_relocation_copies(uint32_t type)
{
    return type == R_X86_64_COPY;
}

bool amd64_relocation_fills_got(uint32_t type)
{
    return type == R_X86_64_GLOB_DAT;
}

unsigned amd64_stub_size(Bytes section)
{
    /* Only a stub that is never bound lazily, a jump and a two-byte nop, is short. */
    Cursor cursor = cursor_at(section, INDIRECT_JUMP_SIZE);
    return cursor_unsigned(&cursor, 2) == 0x9066 ? 8 : 16;
}

uint64_t amd64_stub_slot(Bytes stub, uint64_t address)
{
    const uint8_t *jump = memmem(stub.data, stub.size, indirect_jump, sizeof indirect_jump);
    if (!jump)
        return 0;
    uint64_t offset = (uint64_t)(jump - stub.data);
    Cursor cursor = cursor_at(stub, offset + sizeof indirect_jump);
    uint64_t displacement = (uint64_t)cursor_signed(&cursor, 4);
    return cursor.failed ? 0 : address + offset + INDIRECT_JUMP_SIZE + displacement;
}

static bool decode_next(Decoder *decoder)
{
    ZydisDecoder zydis;
    ZydisDecoderInit(&zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!decoder->rest.size ||
        ZYAN_FAILED(ZydisDecoderDecodeFull(&zydis, decoder->rest.data, decoder->rest.size,
                                           &decoder->instruction, decoder->operands)))
        return false;
    decoder->rest = cursor_at(decoder->rest, decoder->instruction.length).rest;
    decoder->next += decoder->instruction.length;
    return true;
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister reg)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == reg;
}

/* The constant of "mnemonic $constant, %rsp", or 0 for any other instruction. */
static int64_t stack_operation(const Decoder *decoder, ZydisMnemonic mnemonic)
{
    const ZydisDecodedOperand *operands = decoder->operands;
    bool matches = decoder->instruction.mnemonic == mnemonic &&
                   is_register(&operands[0], ZYDIS_REGISTER_RSP) &&
                   operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    return matches ? operands[1].imm.value.s : 0;
}

static int64_t stack_growth(const Decoder *decoder)
{
    return stack_operation(decoder, ZYDIS_MNEMONIC_SUB) -
           stack_operation(decoder, ZYDIS_MNEMONIC_ADD);
}

static bool copies_stack_pointer_to(const Decoder *decoder, ZydisRegister reg)
{
    return decoder->instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
           is_register(&decoder->operands[0], reg) &&
           is_register(&decoder->operands[1], ZYDIS_REGISTER_RSP);
}

static bool is_probe(const Decoder *decoder)
{
    const ZydisDecodedOperand *operands = decoder->operands;
    return decoder->instruction.operand_count_visible == 2 &&
           operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
           operands[0].mem.base == ZYDIS_REGISTER_RSP &&
           operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operands[1].imm.value.u == 0;
}

static bool leaves_block(const Decoder *decoder)
{
    return decoder->instruction.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
}

/* If the frame has just grown by one probed step, moves past the probe and any loop around it. */
static bool skip_probe(Decoder *decoder)
{
    Decoder ahead = *decoder;
    if (stack_growth(decoder) != PROBE_INTERVAL || !decode_next(&ahead) || !is_probe(&ahead))
        return false;
    *decoder = ahead;
    if (decode_next(&ahead) && ahead.instruction.mnemonic == ZYDIS_MNEMONIC_CMP &&
        decode_next(&ahead) && ahead.instruction.mnemonic == ZYDIS_MNEMONIC_JNZ)
        *decoder = ahead;
    return true;
}

Realignment amd64_find_realignment(Bytes code, uint64_t address)
{
    Realignment found = {0};
    Decoder decoder = {.rest = code, .next = address};
    do {
        if (!decode_next(&decoder))
            return found;
    } while (stack_operation(&decoder, ZYDIS_MNEMONIC_AND) >= 0);

    uint64_t allocated_at = decoder.next;
    while (decode_next(&decoder) && !leaves_block(&decoder)) {
        /* gcc sets the frame pointer after aligning when the stack pointer will move again. */
        if (copies_stack_pointer_to(&decoder, ZYDIS_REGISTER_RBP)) {
            found.settled_at[REGISTER_FRAME_POINTER] = decoder.next;
            return found;
        }
        if (stack_growth(&decoder) <= 0)
            continue;
        bool continues = skip_probe(&decoder);
        allocated_at = decoder.next;
        if (!continues)
            break;
    }
    found.settled_at[REGISTER_STACK_POINTER] = allocated_at;

    decoder = (Decoder){.rest = cursor_at(code, allocated_at - address).rest, .next = allocated_at};
    if (decode_next(&decoder) && copies_stack_pointer_to(&decoder, ZYDIS_REGISTER_RBX))
        found.settled_at[REGISTER_BASE_POINTER] = decoder.next;
    do {
        found.pushes_later |=
            decoder.instruction.mnemonic == ZYDIS_MNEMONIC_PUSH || stack_growth(&decoder) > 0;
    } while (!found.pushes_later && decode_next(&decoder));
    return found;
}

void amd64_find_stores(Bytes code, uint64_t address, unsigned reg, int64_t offset, GArray *after)
{
    static const ZydisRegister frame_registers[REGISTER_COUNT] = {
        [REGISTER_BASE_POINTER] = ZYDIS_REGISTER_RBX,
        [REGISTER_FRAME_POINTER] = ZYDIS_REGISTER_RBP,
        [REGISTER_STACK_POINTER] = ZYDIS_REGISTER_RSP,
    };
    for (Decoder decoder = {.rest = code, .next = address}; decode_next(&decoder);) {
        const ZydisDecodedOperand *target = &decoder.operands[0];
        if (decoder.instruction.mnemonic == ZYDIS_MNEMONIC_MOV &&
            target->type == ZYDIS_OPERAND_TYPE_MEMORY && target->mem.base == frame_registers[reg] &&
            target->mem.index == ZYDIS_REGISTER_NONE && target->mem.disp.value == offset)
            g_array_append_val(after, decoder.next);
    }
}

uint64_t amd64_find_last_alloca(Bytes code, uint64_t address)
{
    uint64_t found = 0;
    bool was_alloca = false;
    bool is_probe_test = false;
    Decoder decoder = {.rest = code, .next = address};
    while (decode_next(&decoder)) {
        if (decoder.instruction.mnemonic == ZYDIS_MNEMONIC_SUB &&
            is_register(&decoder.operands[0], ZYDIS_REGISTER_RSP) &&
            decoder.operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER)
            found = decoder.next - decoder.instruction.length;
        else if (stack_growth(&decoder) > 0 || (leaves_block(&decoder) && !is_probe_test))
            found = 0;
        /* -fstack-clash-protection follows it with a test and a branch around a probe. */
        is_probe_test = was_alloca && decoder.instruction.mnemonic == ZYDIS_MNEMONIC_TEST;
        was_alloca = found == decoder.next - decoder.instruction.length;
    }
    return decoder.rest.size ? 0 : found;
}
