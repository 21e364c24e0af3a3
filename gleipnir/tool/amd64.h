/* What the tool knows about amd64: registers, instruction bytes and system calls. */
#ifndef GLEIPNIR_TOOL_AMD64_H
#define GLEIPNIR_TOOL_AMD64_H

#include "tool/core.h"

#define GUEST_OFFSET(reg) ((Int)offsetof(VexGuestAMD64State, guest_##reg))

/* Words in the first shadow area, which each thread has to itself. */
enum {
    SHADOW_DISCARDED_VALUE = 0,   /* 32 bytes */
    SHADOW_REPEATING_AT = 32,     /* the `rep` instruction that is between two rounds */
    SHADOW_ALLOCATOR_RETURN = 40, /* the stack pointer once the running allocator has returned */
};
#define SHADOW_OFFSET(field) ((Int)sizeof(VexGuestAMD64State) + (field))

/* Instructions whose accesses cannot be read off their IR in the usual way. */
typedef enum {
    SHAPE_ORDINARY,
    SHAPE_MARKER,
    SHAPE_CALL,
    SHAPE_RETURN,
    SHAPE_STRING,        /* two operands that may coincide, but are never one */
    SHAPE_REGISTER_BIT,  /* bt and kin on a register, which VEX does on the stack */
    SHAPE_MEMORY_BIT,    /* bt and kin on memory, where VEX touches only the bit's byte */
    SHAPE_MASKED_BYTES,  /* maskmovdqu, which VEX does as a whole load and store */
    SHAPE_GATHER,        /* VEX loads from the stack for a lane that is masked off */
    SHAPE_STATE_SAVE,    /* fxsave, which VEX does piece by piece */
    SHAPE_STATE_RESTORE, /* fxrstor */
    SHAPE_EXTENDED_STATE_SAVE,
    SHAPE_EXTENDED_STATE_RESTORE,
    SHAPE_DIVIDE,       /* can fault without an access */
    SHAPE_STACK_SWITCH, /* if it writes the stack pointer, the value can be anything */
} Shape;

typedef struct {
    Shape shape;
    Bool repeats;
    UInt marker_code;
    UInt operand_bytes; /* SHAPE_MEMORY_BIT, SHAPE_MASKED_BYTES */
    Int mask_offset;    /* SHAPE_MASKED_BYTES: where the guest state holds the mask */
    Bool copies_value;  /* SHAPE_STACK_SWITCH: it is no arithmetic, as most that free a frame are */
} Decoded;

enum {
    LEGACY_STATE_BYTES = 512,
    EXTENDED_STATE_BYTES = 576,
    EXTENDED_STATE_WITH_AVX_BYTES = 832,
    EXTENDED_STATE_AVX_BIT = 4,
};

Decoded amd64_decode(Addr address, UInt length);

/* These look at the program's code, and are false if it cannot be read. */
Bool amd64_follows_call(Addr pc);
Bool amd64_returns_from_signal(Addr pc);
Bool amd64_leaves_frame(Addr pc);

/* Copies the program's memory, unless some of it cannot be read. */
Bool amd64_read_memory(Addr address, void *copy, SizeT size);

Int amd64_offset_of_dwarf_register(UInt reg);
UWord amd64_read_register(ThreadId tid, Int offset);
void amd64_write_register(ThreadId tid, Int offset, UWord value);

enum {
    CACHE_LINE_BYTES = 64
};

static inline void amd64_prefetch_for_writing(Addr address)
{
    __asm__("prefetchw (%0)" : : "r"(address));
}

/* Returns the kernel's own result: a negative errno on failure. */
Long amd64_syscall(Long number, UWord a, UWord b, UWord c, UWord d);

#endif
