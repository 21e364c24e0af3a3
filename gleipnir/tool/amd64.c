#include "tool/amd64.h"

typedef enum {
    MAP_PLAIN,
    MAP_0F,
    MAP_0F38,
    MAP_0F3A
} OpcodeMap;

typedef struct {
    Bool has_66;
    Bool has_rep;
    Bool has_vex;
    UInt rex;
    OpcodeMap map;
    UInt opcode;
    UInt modrm; /* 0 if the instruction ends first */
    UInt sib;
} Fields;

enum {
    REX_B = 1,
    REX_X = 2,
    REX_W = 8,
    SIB_FOLLOWS = 4,
    REG_BP = 5,
    SIB_SP_ALONE = 0x24
};

static Bool is_prefix(UChar byte)
{
    switch (byte) {
    case 0x26:
    case 0x2e:
    case 0x36:
    case 0x3e:
    case 0x64:
    case 0x65:
    case 0x66:
    case 0x67:
    case 0xf0:
    case 0xf2:
    case 0xf3:
        return True;
    default:
        return (byte & 0xf0) == 0x40;
    }
}

static Fields split_fields(const UChar *at, const UChar *end)
{
    Fields fields = {0};
    for (; at + 1 < end && is_prefix(*at); at++) {
        fields.has_66 |= *at == 0x66;
        fields.has_rep |= *at == 0xf2 || *at == 0xf3;
        fields.rex = (*at & 0xf0) == 0x40 ? *at : 0;
    }
    if (*at == 0xc4 || *at == 0xc5) {
        Bool is_long = *at == 0xc4;
        fields.has_vex = True;
        fields.map = is_long ? at[1] & 3 : MAP_0F;
        fields.rex = is_long ? ~at[1] >> 5 & 7 : 0;
        at += is_long ? 3 : 2;
    } else if (*at == 0x0f) {
        fields.map = at[1] == 0x38 ? MAP_0F38 : at[1] == 0x3a ? MAP_0F3A : MAP_0F;
        at += fields.map == MAP_0F ? 1 : 2;
    }
    fields.opcode = at[0];
    fields.modrm = at + 1 < end ? at[1] : 0;
    fields.sib = at + 2 < end ? at[2] : 0;
    return fields;
}

static Bool operand_is_register(const Fields *fields)
{
    return fields->modrm >> 6 == 3;
}

static UInt opcode_extension(const Fields *fields)
{
    return fields->modrm >> 3 & 7;
}

static Bool address_is_in_own_frame(const Fields *fields)
{
    UInt base = fields->modrm & 7;
    if (fields->rex & (REX_B | REX_X))
        return False;
    return base == SIB_FOLLOWS ? fields->sib == SIB_SP_ALONE : base == REG_BP && fields->modrm >> 6;
}

static Shape plain_shape(const Fields *fields)
{
    switch (fields->opcode) {
    case 0xe8:
        return SHAPE_CALL;
    case 0xff:
        return opcode_extension(fields) == 2 ? SHAPE_CALL : SHAPE_ORDINARY;
    case 0xc2:
    case 0xc3:
        return SHAPE_RETURN;
    case 0xa4 ... 0xa7:
    case 0xaa ... 0xaf:
        return SHAPE_STRING;
    case 0xf6:
    case 0xf7:
        return opcode_extension(fields) >= 6 ? SHAPE_DIVIDE : SHAPE_ORDINARY;
    case 0x89: /* mov, unless it is the epilogue's mov %rbp,%rsp */
        return fields->rex == 0x48 && fields->modrm == 0xec ? SHAPE_ORDINARY : SHAPE_STACK_SWITCH;
    case 0x8d: /* lea */
        return address_is_in_own_frame(fields) ? SHAPE_ORDINARY : SHAPE_STACK_SWITCH;
    case 0x01: /* add */
    case 0x03:
    case 0x87: /* xchg */
    case 0x94:
    case 0x8b: /* mov */
        return SHAPE_STACK_SWITCH;
    case 0x5c: /* pop %rsp */
        return fields->rex & REX_B ? SHAPE_ORDINARY : SHAPE_STACK_SWITCH;
    default:
        return SHAPE_ORDINARY;
    }
}

static Shape state_shape(const Fields *fields)
{
    static const Shape by_extension[8] = {
        [0] = SHAPE_STATE_SAVE,
        [1] = SHAPE_STATE_RESTORE,
        [4] = SHAPE_EXTENDED_STATE_SAVE,
        [5] = SHAPE_EXTENDED_STATE_RESTORE,
    };
    if (fields->has_vex || operand_is_register(fields))
        return SHAPE_ORDINARY;
    return by_extension[opcode_extension(fields)];
}

static void decode_0f(const Fields *fields, Decoded *decoded)
{
    UInt reg = fields->modrm & 7;
    switch (fields->opcode) {
    case 0xa3:
    case 0xab:
    case 0xb3:
    case 0xbb:
        decoded->shape = operand_is_register(fields) ? SHAPE_REGISTER_BIT : SHAPE_MEMORY_BIT;
        decoded->operand_bytes = fields->rex & REX_W ? 8 : fields->has_66 ? 2 : 4;
        break;
    case 0xae:
        decoded->shape = state_shape(fields);
        break;
    case 0xf7:
        decoded->shape = SHAPE_MASKED_BYTES;
        if (fields->has_66 || fields->has_vex) {
            decoded->operand_bytes = 16;
            reg += fields->rex & REX_B ? 8 : 0;
            decoded->mask_offset = GUEST_OFFSET(YMM0) + (Int)(reg * sizeof(U256));
        } else {
            decoded->operand_bytes = 8;
            decoded->mask_offset = GUEST_OFFSET(FPREG) + (Int)(reg * sizeof(ULong));
        }
        break;
    default:
        break;
    }
}

/* The encoding is in include/gleipnir.h. */
static Bool is_marker(const UChar *bytes, UInt length)
{
    return length == 7 && VG_(memcmp)(bytes, "\x0f\x1f\x80", 3) == 0 &&
           VG_(memcmp)(bytes + 4, "GLP", 3) == 0;
}

Decoded amd64_decode(Addr address, UInt length)
{
    const UChar *bytes = (const UChar *)address;
    Decoded decoded = {.shape = SHAPE_ORDINARY};
    if (length == 0)
        return decoded;
    if (is_marker(bytes, length)) {
        decoded.shape = SHAPE_MARKER;
        decoded.marker_code = bytes[3];
        return decoded;
    }
    Fields fields = split_fields(bytes, bytes + length);
    if (fields.map == MAP_PLAIN)
        decoded.shape = plain_shape(&fields);
    else if (fields.map == MAP_0F)
        decode_0f(&fields, &decoded);
    else if (fields.map == MAP_0F38 && fields.has_vex && (fields.opcode & ~3U) == 0x90)
        decoded.shape = SHAPE_GATHER;

    /* A call to the next instruction only fetches its address, and makes no frame. */
    if (length == 5 && VG_(memcmp)(bytes, "\xe8\0\0\0\0", 5) == 0)
        decoded.shape = SHAPE_ORDINARY;
    decoded.copies_value = fields.opcode != 0x8d && fields.opcode > 0x03;
    decoded.repeats = decoded.shape == SHAPE_STRING && fields.has_rep;
    return decoded;
}

Bool amd64_read_memory(Addr address, void *copy, SizeT size)
{
    if (address + size < address || !VG_(am_is_valid_for_client)(address, size, VKI_PROT_READ))
        return False;
    VG_(memcpy)(copy, (const void *)address, size);
    return True;
}

/* From the ModRM byte on. */
static UInt operand_length(UInt modrm, UInt sib)
{
    static const UInt displacements[4] = {0, 1, 4, 0};
    UInt mode = modrm >> 6;
    Bool has_sib = mode != 3 && (modrm & 7) == SIB_FOLLOWS;
    Bool has_no_base = mode == 0 && ((has_sib ? sib : modrm) & 7) == REG_BP;
    return 1 + has_sib + (has_no_base ? 4 : displacements[mode]);
}

Bool amd64_follows_call(Addr pc)
{
    UChar bytes[8]; /* the longest call without its prefixes, and the byte at pc */
    const UChar *end = bytes + sizeof bytes - 1;
    if (!amd64_read_memory(pc - (end - bytes), bytes, sizeof bytes))
        return False;
    for (const UChar *at = bytes; at + 1 < end; at++)
        if (at[0] == 0xff && (at[1] >> 3 & 7) == 2 && at + 1 + operand_length(at[1], at[2]) == end)
            return True;
    return end[-5] == 0xe8;
}

static Bool code_is(Addr pc, const HChar *bytes, SizeT size)
{
    return VG_(am_is_valid_for_client)(pc, size, VKI_PROT_READ) &&
           VG_(memcmp)((const void *)pc, bytes, size) == 0;
}

Bool amd64_returns_from_signal(Addr pc)
{
    return code_is(pc, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", 9); /* mov $15,%rax; syscall */
}

Bool amd64_leaves_frame(Addr pc)
{
    return code_is(pc, "\x48\x89\xec\x5d\xc3", 5); /* mov %rbp,%rsp; pop %rbp; ret */
}

Int amd64_offset_of_dwarf_register(UInt reg)
{
    static const Int low_registers[8] = {
        GUEST_OFFSET(RAX), GUEST_OFFSET(RDX), GUEST_OFFSET(RCX), GUEST_OFFSET(RBX),
        GUEST_OFFSET(RSI), GUEST_OFFSET(RDI), GUEST_OFFSET(RBP), GUEST_OFFSET(RSP),
    };
    return reg < 8 ? low_registers[reg] : GUEST_OFFSET(R8) + (Int)((reg - 8) * sizeof(ULong));
}

UWord amd64_read_register(ThreadId tid, Int offset)
{
    UWord value;
    Int area_size = sizeof(VexGuestAMD64State);
    VG_(get_shadow_regs_area)(tid, (UChar *)&value, offset / area_size, offset % area_size, 8);
    return value;
}

void amd64_write_register(ThreadId tid, Int offset, UWord value)
{
    Int area_size = sizeof(VexGuestAMD64State);
    VG_(set_shadow_regs_area)(tid, offset / area_size, offset % area_size, 8, (UChar *)&value);
}

Long amd64_syscall(Long number, UWord a, UWord b, UWord c, UWord d)
{
    register UWord r10 __asm__("r10") = d;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10)
                     : "rcx", "r11", "memory");
    return number;
}
