/* A trace does not say what alignment an object asked for, so each keeps the one that it has. */
#include "analysis/placement/pieces.h"

#include "analysis/amd64.h"
#include "cache/tables.h"

enum {
    MAX_SMALL_OBJECTS = 1 << 16,
    SMALL_ALIGNMENT = 64, /* more than this, in a crowd of small objects, is taken for chance */
    BLOCK_HEADER = 16,
    /* The tool starts the frames at a multiple of the first below the top. The vectors of arguments
     * lie just above and move along; their strings, at the top, do not. */
    ROOM_FOR_STRINGS = 256 * 1024,
    ROOM_FOR_VECTORS = 64 * 1024,
};

/* Of some objects. */
typedef struct {
    uint64_t lowest;
    uint64_t highest;
    uint64_t bits; /* that any has set */
} Starts;

typedef struct {
    uint64_t start; /* of the object that it touched last */
    uint64_t reach; /* offsets below this tell nothing new of that object */
    Starts starts;
    uint32_t variable; /* 0 if it is no object */
    uint32_t size;     /* of a static variable */
    char segment;
} Visitor;

struct PieceSurvey {
    Stage stage;
    GArray *visitors; /* by owner */
    GArray *objects;
    bool has_threads;
    NumberMap numbers; /* from a start to its object, plus 1 */
};

static bool is_crowded(const GArray *objects)
{
    return objects->len >= MAX_SMALL_OBJECTS;
}

static void add_starts(Starts *starts, Starts more)
{
    *starts = (Starts){starts->bits ? MIN(starts->lowest, more.lowest) : more.lowest,
                       MAX(starts->highest, more.highest), starts->bits | more.bits};
}

static void note_object(PieceSurvey *survey, const Visitor *visitor, uint64_t bytes)
{
    PlacedObject seen = {visitor->start, visitor->start + MAX(bytes, visitor->size),
                         visitor->variable, visitor->segment, false};
    uint64_t number = number_map_find(&survey->numbers, seen.start)->value;
    if (!number)
        number_map_insert(&survey->numbers, seen.start,
                          g_array_append_val(survey->objects, seen)->len);
    else if (g_array_index(survey->objects, PlacedObject, number - 1).end < seen.end)
        g_array_index(survey->objects, PlacedObject, number - 1) = seen;
}

static void take(Stage *stage, const Run *run)
{
    PieceSurvey *survey = (PieceSurvey *)stage;
    Visitor *visitors = (Visitor *)survey->visitors->data;
    survey->has_threads |= run->thread > 1 || run->core_count > 1;
    for (size_t i = 0; i < run->count; i++) {
        const Reference *reference = &run->references[i];
        Visitor *visitor = &visitors[reference->owner];
        uint64_t offset = run->offsets[i];
        uint64_t start = reference->address - offset;
        if (!visitor->variable || (start == visitor->start && offset < visitor->reach))
            continue;
        bool is_first = !visitor->starts.bits;
        uint64_t bytes = offset + reference->size;
        add_starts(&visitor->starts, (Starts){start, start, start});
        visitor->start = start;
        visitor->reach = bytes < LARGE_OBJECT ? offset + LARGE_OBJECT - bytes : bytes;
        if (is_first || bytes >= LARGE_OBJECT || !is_crowded(survey->objects))
            note_object(survey, visitor, bytes);
    }
}

static void meet(Stage *stage, const Owners *owners)
{
    GArray *visitors = ((PieceSurvey *)stage)->visitors;
    while (visitors->len < owners->count) {
        const Owner *owner = &owners->rows[visitors->len];
        const Variable *variable = &owners->tables->variables.rows[owner->variable];
        Visitor visitor = {.variable = owner->segment == 'S' ? 0 : owner->variable,
                           .size = owner->segment == 'G' ? MIN(variable->size, UINT32_MAX) : 0,
                           .segment = owner->segment};
        g_array_append_val(visitors, visitor);
    }
}

PieceSurvey *piece_survey_new(void)
{
    PieceSurvey *survey = g_new(PieceSurvey, 1);
    *survey = (PieceSurvey){.stage = {.meet = meet, .take = take},
                            .visitors = g_array_new(FALSE, FALSE, sizeof(Visitor)),
                            .objects = g_array_new(FALSE, FALSE, sizeof(PlacedObject))};
    number_map_init(&survey->numbers);
    return survey;
}

Stage *piece_survey_stage(PieceSurvey *survey)
{
    return &survey->stage;
}

uint32_t pieces_find(const Pieces *pieces, uint64_t start)
{
    uint32_t piece = FIRST_DATA_PIECE;
    for (uint32_t left = pieces->rows->len - piece; left > 1; left -= left / 2)
        piece += pieces_get(pieces, piece + left / 2)->start <= start ? left / 2 : 0;
    return piece;
}

static uint32_t alignment_of(Starts starts, uint32_t most)
{
    uint64_t bits = starts.bits | most;
    return bits & -bits;
}

static int compare_starts(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void cut(Pieces *pieces, uint64_t start, bool begins_region)
{
    MemoryPiece piece = {start, GRANULE, begins_region};
    g_array_append_val(pieces->rows, piece);
}

/* Large objects that held the same bytes at different times stay in one piece. A lone block that is
 * well aligned, perhaps by chance, must not hold back the small ones around it. */
static void cut_around_objects(Pieces *pieces, const Starts *by_variable)
{
    PlacedObject previous = {0};
    uint64_t uncut_end = 0;
    for (unsigned i = 0; i < pieces->objects->len; i++) {
        PlacedObject *object = &g_array_index(pieces->objects, PlacedObject, i);
        Starts starts = by_variable[object->variable];
        object->is_alone = object->end - object->start >= LARGE_OBJECT ||
                           (object->segment == 'H' && starts.lowest == starts.highest &&
                            alignment_of(starts, SMALL_ALIGNMENT) > GRANULE);
        if (uncut_end && object->start >= uncut_end) {
            cut(pieces, uncut_end, false);
            uncut_end = 0;
        }
        bool begins_region = object->segment != previous.segment;
        bool is_apart = object->start - previous.start >= LARGE_OBJECT &&
                        (object->segment == 'G' || !is_crowded(pieces->objects));
        uint64_t header = object->segment == 'H' ? BLOCK_HEADER : 0;
        if (!uncut_end && (object->is_alone || begins_region || is_apart))
            cut(pieces, MIN(MAX(object->start - header, previous.end), object->start),
                begins_region);
        if (object->is_alone)
            uncut_end = MAX(uncut_end, object->end);
        previous = *object;
    }
    if (uncut_end)
        cut(pieces, uncut_end, false);
}

static void keep_alignment(Pieces *pieces, uint32_t piece, uint32_t alignment)
{
    MemoryPiece *row = &g_array_index(pieces->rows, MemoryPiece, piece);
    row->alignment = MAX(row->alignment, alignment);
}

static void keep_alignments(Pieces *pieces, const Starts *by_variable, const Tables *tables)
{
    for (unsigned i = 0, previous = 0; i < pieces->objects->len; i++) {
        const PlacedObject *object = &g_array_index(pieces->objects, PlacedObject, i);
        uint32_t piece = pieces_find(pieces, object->start);
        uint32_t most =
            object->is_alone || piece != previous ? MAX_KEPT_ALIGNMENT : SMALL_ALIGNMENT;
        keep_alignment(pieces, piece, alignment_of(by_variable[object->variable], most));
        previous = piece;
    }
    for (uint32_t i = 1; is_crowded(pieces->objects) && i < tables->variables.count; i++) {
        Starts starts = by_variable[i];
        uint32_t alignment = alignment_of(starts, SMALL_ALIGNMENT);
        uint32_t last =
            starts.bits && alignment > GRANULE ? pieces_find(pieces, starts.highest) : 0;
        for (uint32_t piece = pieces_find(pieces, starts.lowest); piece <= last; piece++)
            keep_alignment(pieces, piece, alignment);
    }
    for (uint32_t i = 1; i < tables->objects.count; i++)
        keep_alignment(pieces, pieces_find(pieces, tables->objects.rows[i].start), SMALL_ALIGNMENT);
}

static void find_stack(Pieces *pieces, const Source *source)
{
    const Tables *tables = source->tables;
    Extent stack = source->facts.main_stack;
    if (stack.end > ROOM_FOR_STRINGS)
        pieces->stack = (Extent){
            stack.start, (stack.end / ROOM_FOR_STRINGS - 1) * ROOM_FOR_STRINGS + ROOM_FOR_VECTORS};
    pieces->stack_step = pieces->exact_stack_step = GRANULE;
    for (uint32_t i = 1; i < tables->instructions.count; i++) {
        const Instruction *code = &tables->instructions.rows[i];
        uint32_t step = MIN(stack_rounding(code), ROOM_FOR_VECTORS);
        const Object *object = &tables->objects.rows[tables->functions.rows[code->function].object];
        pieces->exact_stack_step = MAX(pieces->exact_stack_step, step);
        if (step && !strstr(tables_string(tables, object->path), "/ld-"))
            pieces->stack_step = MAX(pieces->stack_step, step);
    }
}

Pieces *piece_survey_conclude(PieceSurvey *survey, const Owners *owners)
{
    const Tables *tables = owners->tables;
    g_autofree Starts *by_variable = g_new0(Starts, tables->variables.count);
    for (unsigned i = 0; i < survey->visitors->len; i++) {
        const Visitor *visitor = &g_array_index(survey->visitors, Visitor, i);
        if (visitor->starts.bits)
            add_starts(&by_variable[visitor->variable], visitor->starts);
    }
    Pieces *pieces = g_new(Pieces, 1);
    *pieces = (Pieces){.rows = g_array_new(FALSE, FALSE, sizeof(MemoryPiece)),
                       .objects = survey->objects,
                       .has_threads = survey->has_threads};
    g_array_unref(survey->visitors);
    number_map_deinit(&survey->numbers);
    g_free(survey);

    while (pieces->rows->len <= FIRST_DATA_PIECE)
        cut(pieces, 0, true);
    for (uint32_t i = 1; i < tables->objects.count; i++)
        cut(pieces, tables->objects.rows[i].start, true);
    g_array_sort(pieces->objects, compare_starts);
    cut_around_objects(pieces, by_variable);
    g_array_sort(pieces->rows, compare_starts);
    keep_alignments(pieces, by_variable, tables);
    find_stack(pieces, owners->source);
    return pieces;
}

void pieces_free(Pieces *pieces)
{
    g_array_unref(pieces->rows);
    g_array_unref(pieces->objects);
    g_free(pieces);
}
