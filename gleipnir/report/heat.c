/* Heat maps, from the samples: address against time, and each hot array by its indexes. */
#include <inttypes.h>

#include "report/sections.h"

enum {
    ADDRESS_ROWS = 256,
    ADDRESS_COLUMNS = 256,
    FINEST_ADDRESS_SHIFT = 3,
    ARRAY_CELLS = 128, /* on each side */
    MOST_ARRAYS = 10,
    CANDIDATES = 64,
    LEAST_UNTYPED_BYTES = 1024
};

/* `count` values, of which `step` share a cell. */
typedef struct {
    uint64_t count;
    uint64_t step;
    uint32_t cells;
} Axis;

typedef struct {
    Axis x, y;
    uint32_t *cells; /* by layer, then row */
} Grid;

static Axis axis_of(uint64_t count, uint32_t most_cells)
{
    uint64_t step = (MAX(count, 1) - 1) / most_cells + 1;
    return (Axis){count, step, (MAX(count, 1) - 1) / step + 1};
}

static Grid grid_of(Axis x, Axis y)
{
    return (Grid){x, y, g_new0(uint32_t, (size_t)MAX_LAYERS * x.cells * y.cells)};
}

static void grid_count(const Grid *grid, size_t layer, uint64_t x, uint64_t y)
{
    if (x < grid->x.count && y < grid->y.count)
        grid->cells[(layer * grid->y.cells + y / grid->y.step) * grid->x.cells +
                    x / grid->x.step]++;
}

static json_t *axis_json(Axis axis)
{
    return json_pack("{sI sI si}", "count", (json_int_t)axis.count, "step", (json_int_t)axis.step,
                     "cells", axis.cells);
}

/* Frees the grid. In a layer, -n stands for n empty cells. */
static json_t *grid_json(const Grid *grid, size_t layer_count)
{
    json_t *layers = json_array();
    size_t size = (size_t)grid->x.cells * grid->y.cells;
    for (size_t layer = 0; layer < layer_count; layer++) {
        json_t *list = json_array();
        json_int_t empty = 0;
        for (size_t i = layer * size; i < (layer + 1) * size; i++) {
            if (grid->cells[i] && empty)
                json_array_append_new(list, json_integer(-empty));
            if (grid->cells[i])
                json_array_append_new(list, json_integer(grid->cells[i]));
            empty = grid->cells[i] ? 0 : empty + 1;
        }
        json_array_append_new(layers, list);
    }
    g_free(grid->cells);
    return json_pack("{so so so}", "x", axis_json(grid->x), "y", axis_json(grid->y), "layers",
                     layers);
}

#define FOR_EACH_SAMPLE(timeline, layer, sample)                                                   \
    for (size_t(layer) = 0; (layer) < (timeline)->layer_count; (layer)++)                          \
        for (const Sample *(sample) = (timeline)->layers[layer].rows,                              \
                          *end = (sample) + (timeline)->layers[layer].count;                       \
             (sample) < end; (sample)++)

/* The blocks of 2^shift bytes that were touched, in order. */
typedef struct {
    uint64_t blocks[ADDRESS_ROWS + 1];
    uint32_t count;
    unsigned shift;
} Bands;

/* The first that is not below the address. */
static uint32_t find_band(const Bands *bands, uint64_t address)
{
    uint32_t found = 0;
    for (uint32_t step = ADDRESS_ROWS; step; step /= 2) {
        uint32_t next = MIN(found + step, bands->count);
        found = next && bands->blocks[next - 1] < address >> bands->shift ? next : found;
    }
    return found;
}

static void add_band(Bands *bands, uint64_t address)
{
    uint32_t at = find_band(bands, address);
    if (at < bands->count && bands->blocks[at] == address >> bands->shift)
        return;
    memmove(bands->blocks + at + 1, bands->blocks + at, (bands->count++ - at) * sizeof(uint64_t));
    bands->blocks[at] = address >> bands->shift;
    for (; bands->count > ADDRESS_ROWS; bands->shift++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < bands->count; i++)
            if (!kept || bands->blocks[kept - 1] != bands->blocks[i] / 2)
                bands->blocks[kept++] = bands->blocks[i] / 2;
        bands->count = kept;
    }
}

/* Each is [address, its commonest variable, whether it follows the row before without a gap]. */
static json_t *bands_json(const Bands *bands, const uint64_t *votes)
{
    json_t *rows = json_array();
    for (uint32_t row = 0; row < bands->count; row++, votes += MOST_VARIABLES + 1) {
        int best = 0;
        for (int place = 1; place <= MOST_VARIABLES; place++)
            best = votes[place] > votes[best] ? place : best;
        json_array_append_new(
            rows,
            json_pack("[o i b]", json_sprintf("0x%" PRIx64, bands->blocks[row] << bands->shift),
                      best, row && bands->blocks[row] == bands->blocks[row - 1] + 1));
    }
    return rows;
}

json_t *addresses_section(const Report *report)
{
    const Timeline *timeline = report->findings->observers->timeline;
    Bands bands = {.shift = FINEST_ADDRESS_SHIFT};
    FOR_EACH_SAMPLE(timeline, layer, sample)
        add_band(&bands, sample->address);
    Grid grid =
        grid_of(axis_of(timeline->time, ADDRESS_COLUMNS), axis_of(bands.count, ADDRESS_ROWS));
    g_autofree uint64_t *votes = g_new0(uint64_t, (size_t)ADDRESS_ROWS * (MOST_VARIABLES + 1));
    FOR_EACH_SAMPLE(timeline, layer, sample) {
        size_t row = find_band(&bands, sample->address);
        grid_count(&grid, layer, sample->time, row);
        votes[row * (MOST_VARIABLES + 1) + variable_place(report, sample->owner, MOST_VARIABLES)] +=
            timeline->layers[layer].weight;
    }
    return json_pack("{so sI so}", "grid", grid_json(&grid, timeline->layer_count), "rowBytes",
                     (json_int_t)1 << bands.shift, "rows", bands_json(&bands, votes));
}

/* The outermost array that a variable's busiest access goes through, or else its bytes. */
typedef struct {
    uint32_t owner;
    uint64_t reach; /* past the highest offset sampled */
    const Type *outer, *inner;
    uint64_t origin, stride, inner_stride;
    json_t *json; /* NULL if it is not shown */
    Grid over_time, matrix;
} Array;

static uint64_t stride_of(const Tables *tables, const Type *array)
{
    return tables->types.rows[array->element].size;
}

/* Appends the members on the way to the array. */
static void find_shape(const Report *report, Array *array, GString *name)
{
    const Tables *tables = report->tables;
    Path path;
    owner_path(report->owners, array->owner, &path);
    array->stride = 1;
    if (report->owners->rows[array->owner].typing == GLEIPNIR_BY_POINTER)
        return;
    uint32_t first = 0;
    while (first < path.part_count && path.parts[first].member)
        first++;
    if (first == path.part_count)
        return;
    for (uint32_t i = 0; i < first; i++) {
        StringId member = tables->members.rows[path.parts[i].member].name;
        g_string_append_printf(name, "%s%s", member ? "." : "", tables_string(tables, member));
    }
    array->outer = &tables->types.rows[path.parts[first].type];
    array->origin = path.parts[first].origin;
    array->stride = stride_of(tables, array->outer);
    if (first + 1 < path.part_count && !path.parts[first + 1].member) {
        array->inner = &tables->types.rows[path.parts[first + 1].type];
        array->inner_stride = stride_of(tables, array->inner);
    }
}

static void plan_array(const Report *report, Array *array, uint32_t place)
{
    const Rank *rank = report->variables->ranks->pdata[place];
    g_autoptr(GString) name = g_string_new(ranking_group(report->variables, rank)->name);
    find_shape(report, array, name);
    const Type *outer = array->outer;
    uint64_t bytes =
        outer && outer->size ? outer->size : array->reach - MIN(array->origin, array->reach);
    uint64_t count = (bytes + array->stride - 1) / array->stride;
    if (count < (outer ? 2 : LEAST_UNTYPED_BYTES))
        return;
    Axis rows = axis_of(count, ARRAY_CELLS);
    array->over_time =
        grid_of(axis_of(report->findings->observers->timeline->time, ARRAY_CELLS), rows);
    if (array->inner)
        array->matrix = grid_of(axis_of(array->stride / array->inner_stride, ARRAY_CELLS), rows);
    array->json = json_pack(
        "{so si sb sb sI s[II]}", "name", name_json(name->str), "variable", place, "isTyped",
        outer != NULL, "isFortran", outer && outer->flags & TYPE_FORTRAN, "stride",
        (json_int_t)array->stride, "lowerBounds", (json_int_t)(outer ? outer->lower_bound : 0),
        (json_int_t)(array->inner ? array->inner->lower_bound : 0));
}

static void find_candidates(const Report *report, Array *arrays)
{
    uint64_t most[CANDIDATES + 1] = {0};
    for (uint32_t owner = 0; owner < report->owners->count; owner++) {
        uint32_t place = variable_place(report, owner, CANDIDATES);
        uint64_t accesses = figures_of(&report->figures, owner)[FIGURE_ACCESSES];
        if (report->owners->rows[owner].variable && accesses > most[place]) {
            most[place] = accesses;
            arrays[place].owner = owner;
        }
    }
    FOR_EACH_SAMPLE(report->findings->observers->timeline, layer, sample) {
        Array *array = &arrays[variable_place(report, sample->owner, CANDIDATES)];
        array->reach = MAX(array->reach, sample->offset + 1);
    }
    for (uint32_t place = 0, shown = 0; place < CANDIDATES && shown < MOST_ARRAYS; place++) {
        if (place < report->variables->notable && most[place] && arrays[place].reach)
            plan_array(report, &arrays[place], place);
        shown += arrays[place].json != NULL;
    }
}

json_t *arrays_section(const Report *report)
{
    const Timeline *timeline = report->findings->observers->timeline;
    json_t *list = json_array();
    if (!report->owners->source->has_typed_variables)
        return list;
    Array arrays[CANDIDATES + 1] = {0};
    find_candidates(report, arrays);
    FOR_EACH_SAMPLE(timeline, layer, sample) {
        const Array *array = &arrays[variable_place(report, sample->owner, CANDIDATES)];
        if (!array->json || sample->offset < array->origin)
            continue;
        uint64_t offset = sample->offset - array->origin;
        grid_count(&array->over_time, layer, sample->time, offset / array->stride);
        if (array->inner)
            grid_count(&array->matrix, layer, offset % array->stride / array->inner_stride,
                       offset / array->stride);
    }
    for (const Array *array = arrays; array < arrays + CANDIDATES; array++) {
        if (!array->json)
            continue;
        json_object_set_new(array->json, "overTime",
                            grid_json(&array->over_time, timeline->layer_count));
        if (array->inner)
            json_object_set_new(array->json, "matrix",
                                grid_json(&array->matrix, timeline->layer_count));
        json_array_append_new(list, array->json);
    }
    return list;
}
