/* A run's memory, cut into the pieces that a linker, an allocator or the kernel could have put
 * elsewhere. A large object is a piece of its own, and small neighbours stay together. */
#ifndef GLEIPNIR_ANALYSIS_PLACEMENT_PIECES_H
#define GLEIPNIR_ANALYSIS_PLACEMENT_PIECES_H

#include "analysis/owners.h"

enum {
    GRANULE = 16, /* everything moves by multiples of this */
    LARGE_OBJECT = 1024,
    MAX_KEPT_ALIGNMENT = 2 << 20
};

/* The pieces from FIRST_DATA_PIECE on are in order of address. */
enum {
    FIXED_PIECE, /* code, the stacks of other threads, mappings without a name */
    STACK_PIECE,
    FIRST_DATA_PIECE
};

/* It holds the objects that start from here up to the next piece. */
typedef struct {
    uint64_t start;
    uint32_t alignment;
    bool begins_region; /* such as a library, or the heap */
} MemoryPiece;

/* A static variable, or a block as far as it was touched. */
typedef struct {
    uint64_t start;
    uint64_t end;
    uint32_t variable;
    char segment;
    bool is_alone; /* it moves without its neighbours */
} PlacedObject;

typedef struct {
    GArray *rows;    /* of MemoryPiece */
    GArray *objects; /* by address: all large ones, and at least one of each variable */
    Extent stack;    /* what --stack-offset moves */
    /* Functions that round the stack pointer make only multiples of these move all frames alike.
     * The first passes over the dynamic loader, whose frames are rare. */
    uint32_t stack_step;
    uint32_t exact_stack_step;
    bool has_threads;
} Pieces;

void pieces_free(Pieces *pieces);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pieces, pieces_free)

static inline const MemoryPiece *pieces_get(const Pieces *pieces, uint32_t piece)
{
    return &g_array_index(pieces->rows, MemoryPiece, piece);
}

/* The piece of an object off the stack that starts here. */
uint32_t pieces_find(const Pieces *pieces, uint64_t start);

/* The stage that finds the pieces. It needs runs with offsets. */
typedef struct PieceSurvey PieceSurvey;

PieceSurvey *piece_survey_new(void);
Stage *piece_survey_stage(PieceSurvey *survey);

/* Frees the survey. */
Pieces *piece_survey_conclude(PieceSurvey *survey, const Owners *owners);

#endif
