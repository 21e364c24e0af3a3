/* Reduces a DWARF expression to the few shapes that can be followed without running it. */
#ifndef GLEIPNIR_DEBUGINFO_EXPRESSION_H
#define GLEIPNIR_DEBUGINFO_EXPRESSION_H

#include "debuginfo/amd64.h"
#include "debuginfo/die.h"

typedef enum {
    LOCATION_UNKNOWN,
    LOCATION_STATIC,   /* in memory at offset */
    LOCATION_THREAD,   /* at offset in the thread-local block */
    LOCATION_MEMORY,   /* in memory at base + offset */
    LOCATION_INDIRECT, /* in memory at the address that is stored at base + offset */
    LOCATION_VALUE,    /* not in memory: its value is base + offset */
} LocationKind;

/* A base is a general register's number, or one of these. */
enum {
    BASE_FRAME = REGISTER_COUNT, /* the function's DW_AT_frame_base */
    BASE_CFA,
};

typedef struct {
    LocationKind kind;
    unsigned base;
    uint64_t offset; /* wraps around when negative */
} Location;

typedef struct {
    Location location;
    uint64_t start; /* within the variable */
    uint64_t size;  /* WHOLE_VARIABLE if the expression has no pieces */
} Piece;

#define WHOLE_VARIABLE UINT64_MAX

typedef struct {
    const Unit *unit;
    Cursor cursor;
    uint64_t bits_done;
    bool wants_low_half;
} PieceReader;

PieceReader expression_pieces(const Unit *unit, Bytes expression);
bool expression_next_piece(PieceReader *reader, Piece *piece);

/* Unknown if it comes in pieces. */
Location expression_location(const Unit *unit, Bytes expression);

/* The same for a number of which only the low 32 bits matter. */
Location expression_low_half(const Unit *unit, Bytes expression);

/* Unknown unless the attribute is a single expression. */
Location die_location(const Die *die, unsigned attribute);

#endif
