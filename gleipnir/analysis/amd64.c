#include "analysis/amd64.h"

#include <Zydis/Zydis.h>

/* Round figures for the cores of the last ten years. */
enum {
    MULTIPLY_CYCLES = 3,
    FLOAT_ADD_CYCLES = 3,
    FLOAT_CYCLES = 4,
    DIVIDE_CYCLES = 14,
    ATOMIC_CYCLES = 14,
    TRANSCENDENTAL_CYCLES = 80
};

static RegisterSet set_of(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return only_register(FIRST_GENERAL_REGISTER + whole - ZYDIS_REGISTER_RAX);
    if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
        return only_register(FIRST_VECTOR_REGISTER + whole - ZYDIS_REGISTER_ZMM0);
    ZydisRegisterClass class = ZydisRegisterGetClass(reg);
    bool is_x87 = class == ZYDIS_REGCLASS_X87 || class == ZYDIS_REGCLASS_MMX;
    return is_x87 ? only_register(X87_REGISTER) : 0;
}

/* By the start of the mnemonic, after any v. The first match counts. */
static uint8_t latency_of(const ZydisDecodedInstruction *decoded)
{
    static const struct {
        const char *starts[14];
        uint8_t cycles;
    } classes[] = {
        {{"mov", "push", "broadcast", "fld", "fst", "fxch"}, 0},
        {{"div", "idiv", "sqrt", "fdiv", "fidiv", "fsqrt"}, DIVIDE_CYCLES},
        {{"fsin", "fcos", "fptan", "fpatan", "fyl2x", "f2xm1"}, TRANSCENDENTAL_CYCLES},
        {{"mulp", "muls", "fm", "fnm", "cvt", "round", "rcp", "rsqrt", "pmul", "pmadd", "aes",
          "pclmul", "dpp"},
         FLOAT_CYCLES},
        {{"addp", "adds", "subp", "subs", "hadd", "hsub", "min", "max", "comis", "ucomis", "fadd",
          "fsub"},
         FLOAT_ADD_CYCLES},
        {{"mul", "imul", "popcnt", "lzcnt", "tzcnt", "bsf", "bsr", "crc32", "pdep", "pext",
          "pmovmsk", "perm"},
         MULTIPLY_CYCLES},
    };
    const char *name = ZydisMnemonicGetString(decoded->mnemonic);
    name += *name == 'v';
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        for (const char *const *start = classes[i].starts; *start; start++)
            if (g_str_has_prefix(name, *start))
                return classes[i].cycles;
    return decoded->mnemonic != ZYDIS_MNEMONIC_POP;
}

static BranchKind branch_of(const ZydisDecodedInstruction *decoded)
{
    bool is_direct = decoded->raw.imm[0].is_relative;
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return BRANCH_CONDITIONAL;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return is_direct ? BRANCH_JUMP : BRANCH_INDIRECT_JUMP;
    case ZYDIS_CATEGORY_CALL:
        return is_direct ? BRANCH_CALL : BRANCH_INDIRECT_CALL;
    case ZYDIS_CATEGORY_RET:
        return BRANCH_RETURN;
    default:
        return NO_BRANCH;
    }
}

/* As in xor %eax,%eax, which waits for nothing. */
static bool gives_zero(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_XOR:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_PXOR:
    case ZYDIS_MNEMONIC_XORPS:
    case ZYDIS_MNEMONIC_XORPD:
    case ZYDIS_MNEMONIC_VPXOR:
    case ZYDIS_MNEMONIC_VXORPS:
    case ZYDIS_MNEMONIC_VXORPD:
        operands += decoded->operand_count_visible - 2;
        return operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
               operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
               operands[0].reg.value == operands[1].reg.value;
    default:
        return false;
    }
}

static void add_register(Meaning *meaning, const ZydisDecodedOperand *operand)
{
    RegisterSet set = set_of(operand->reg.value);
    if (set == only_register(STACK_REGISTER) &&
        operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN) {
        meaning->moves_stack = true;
        return;
    }
    bool keeps_a_part = operand->size < 32 || operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ || keeps_a_part)
        meaning->inputs |= set;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        meaning->outputs |= set;
}

static void add_memory(Meaning *meaning, const ZydisDecodedOperand *operand)
{
    RegisterSet set = set_of(operand->mem.base) | set_of(operand->mem.index);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
        meaning->inputs |= set;
    else if (operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN ||
             set != only_register(STACK_REGISTER))
        meaning->address_inputs |= set;
}

static void add_flags(Meaning *meaning, const ZydisAccessedFlags *flags)
{
    if (flags->tested & ~ZYDIS_CPUFLAG_DF)
        meaning->inputs |= only_register(FLAGS_REGISTER);
    if (flags->modified | flags->set_0 | flags->set_1 | flags->undefined)
        meaning->outputs |= only_register(FLAGS_REGISTER);
}

Meaning meaning_of(const Instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, instruction->bytes,
                                           MIN(instruction->length, MAX_INSTRUCTION_BYTES),
                                           &decoded, operands)) ||
        decoded.mnemonic == ZYDIS_MNEMONIC_NOP)
        return (Meaning){0};

    Meaning meaning = {.branch = branch_of(&decoded), .latency = latency_of(&decoded)};
    if (meaning.branch && decoded.raw.imm[0].is_relative)
        meaning.target = instruction->address + decoded.length + decoded.raw.imm[0].value.u;
    meaning.is_repeated = decoded.attributes &
                          (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
    meaning.is_atomic = decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK;
    for (unsigned i = 0; i < decoded.operand_count; i++) {
        if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER) {
            add_register(&meaning, &operands[i]);
        } else if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY) {
            add_memory(&meaning, &operands[i]);
            meaning.is_atomic |= decoded.mnemonic == ZYDIS_MNEMONIC_XCHG;
        }
    }
    if (gives_zero(&decoded, operands))
        meaning.inputs = 0;
    if (decoded.cpu_flags)
        add_flags(&meaning, decoded.cpu_flags);
    if (meaning.is_atomic)
        meaning.latency = ATOMIC_CYCLES;
    return meaning;
}

uint32_t stack_rounding(const Instruction *code)
{
    int32_t mask = 0;
    if (code->length == 4 && memcmp(code->bytes, "\x48\x83\xe4", 3) == 0)
        mask = code->bytes[3] - 0x100;
    else if (code->length == 7 && memcmp(code->bytes, "\x48\x81\xe4", 3) == 0)
        memcpy(&mask, code->bytes + 3, sizeof mask);
    return (uint32_t)mask & -(uint32_t)mask;
}
