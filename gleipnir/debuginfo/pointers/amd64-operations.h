/* Reduces amd64 instructions to what they do to general registers and to the flow of control. */
#ifndef GLEIPNIR_DEBUGINFO_POINTERS_AMD64_OPERATIONS_H
#define GLEIPNIR_DEBUGINFO_POINTERS_AMD64_OPERATIONS_H

#include "debuginfo/amd64.h"

/* An operand is a general register's DWARF number, or one of these. */
enum {
    OPERAND_NONE = REGISTER_COUNT,
    OPERAND_MEMORY,
    OPERAND_CONSTANT,
    OPERAND_STATIC, /* as a base: the displacement is a link-time address */
};

enum {
    REGISTER_RESULT = 0,
    REGISTER_SECOND_RESULT = 1,
    ARGUMENT_REGISTER_COUNT = 6,
};

extern const uint8_t amd64_argument_registers[ARGUMENT_REGISTER_COUNT];

typedef enum {
    OPERATION_OTHER,
    OPERATION_PADDING,
    OPERATION_MOVE,
    OPERATION_ADDRESS, /* target = the address of the memory operand */
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_SCALE,  /* target = source * constant */
    OPERATION_MASK,   /* target &= constant */
    OPERATION_SELECT, /* target = target or source */
    OPERATION_PUSH,
    OPERATION_POP,
    OPERATION_CALL, /* these three go to source */
    OPERATION_JUMP,
    OPERATION_BRANCH,
    OPERATION_RETURN,
    OPERATION_STOP,
} OperationKind;

typedef struct {
    uint64_t address;
    int64_t constant;
    int64_t displacement; /* the memory operand is at base + index * scale + displacement */
    uint8_t base;
    uint8_t index;
    uint8_t scale;
    uint8_t length;
    uint8_t kind;
    uint8_t target;
    uint8_t source;
    bool is_narrow;      /* the result has only the low half of a register */
    uint16_t written;    /* a bit for each register */
    uint16_t touch_size; /* 0 unless it accesses its memory operand */
    bool touches_float;
    bool writes_memory;
} Operation;

/* Decodes the first instruction of code, which lies at address. */
bool amd64_decode_operation(Bytes code, uint64_t address, Operation *operation);

#endif
