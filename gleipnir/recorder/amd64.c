#include "recorder/amd64.h"

#include <Zydis/Zydis.h>

static bool is_vector_instruction(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->meta.isa_ext) {
    case ZYDIS_ISA_EXT_MMX:
    case ZYDIS_ISA_EXT_SSE:
    case ZYDIS_ISA_EXT_SSE2:
    case ZYDIS_ISA_EXT_SSE3:
    case ZYDIS_ISA_EXT_SSSE3:
    case ZYDIS_ISA_EXT_SSE4:
    case ZYDIS_ISA_EXT_AVX:
    case ZYDIS_ISA_EXT_AVX2:
    case ZYDIS_ISA_EXT_F16C:
    case ZYDIS_ISA_EXT_FMA:
    case ZYDIS_ISA_EXT_FMA4:
        return true;
    default:
        return false;
    }
}

static bool is_by_lane(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
        return true;
    default:
        return false;
    }
}

bool amd64_is_avx512(const uint8_t *bytes, size_t size)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &decoded)) &&
           (decoded.meta.isa_ext == ZYDIS_ISA_EXT_AVX512EVEX ||
            decoded.meta.isa_ext == ZYDIS_ISA_EXT_AVX512VEX);
}

void amd64_correct_access(Step *step, const Instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderContext context;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT_VISIBLE];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, instruction->bytes,
                                                  instruction->length, &decoded)) ||
        !is_vector_instruction(&decoded) || is_by_lane(&decoded) ||
        ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &decoded, operands,
                                               decoded.operand_count_visible)))
        return;
    for (unsigned i = 0; i < decoded.operand_count_visible; i++)
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            step->size = operands[i].size / 8;
}
