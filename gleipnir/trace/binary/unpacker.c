#include "trace/binary/unpacker.h"

#include <zstd.h>

#include "trace/binary/encoder.h"
#include "trace/binary/format.h"
#include "trace/worker.h"

enum {
    SLICE_COUNT = 8,
    SLICE_TARGET = 256 * 1024,
    SLICE_BYTES = SLICE_TARGET + (MAX_BLOCK_WORDS + 2) * sizeof(Word64),
    /* No part gives more bytes to a slice than the slice gets, so the loop needs no checks. */
    WINDOW_BYTES = 2 * SLICE_BYTES,
};

enum {
    EXITS,
    TAGS,
    RESIDUALS,
    INFLOW_COUNT
};

/* A part, decompressed as it is needed. */
typedef struct {
    ZSTD_DStream *zstd;
    ZSTD_inBuffer input;
    bool has_ended;
    const uint8_t *at;
    uint8_t *end;
    uint8_t window[WINDOW_BYTES + SLICE_BYTES];
} Inflow;

typedef struct {
    uint64_t last;
    uint64_t stride;
    int64_t link_debt;
} Slot;

typedef struct {
    uint32_t first_slot;
    uint32_t word_count;
    ExitId expected_next;
} Route;

typedef struct {
    size_t size;
    int outcome; /* as unpacker_next() */
    _Alignas(Word64) uint8_t bytes[SLICE_BYTES];
} Slice;

struct Unpacker {
    Worker worker;
    unsigned taken; /* slices, counted as the worker counts jobs */
    GArray *routes; /* by exit */
    GArray *slots;
    ExitId previous_exit;
    uint64_t previous_words[2];
    bool is_malformed;
    Inflow parts[INFLOW_COUNT];
    Slice slices[SLICE_COUNT];
    int32_t links[1 << LINK_BITS];
};

/* Unless the part ends first, leaves `wanted` bytes to read. Fails if it is malformed. */
static bool refill(Inflow *part, size_t wanted)
{
    size_t left = part->end - part->at;
    if (left >= wanted || part->has_ended)
        return true;
    part->at = memmove(part->window, part->at, left);
    ZSTD_outBuffer output = {part->window, 2 * wanted, left};
    size_t result = ZSTD_decompressStream(part->zstd, &output, &part->input);
    part->end = part->window + output.pos;
    part->has_ended = result == 0;
    return !ZSTD_isError(result) && (part->has_ended || output.pos == output.size);
}

static inline uint64_t unpack_surprise(unsigned tag, Slot *slot, uint64_t first, uint64_t second,
                                       int32_t *link, const uint8_t **residuals)
{
    /* By (tag - 1) / 16. */
    static const uint8_t lengths[] = {0, 1, 2, 3, 8, 0, 1, 2, 3, 8, 0, 1, 2, 3, 8};
    static const uint64_t masks[9] = {0, 0xff, 0xffff, 0xffffff, [8] = UINT64_MAX};
    if (tag >= TAG_LINK) {
        slot->link_debt -= LINK_REPAYMENT;
        return first + *link;
    }
    unsigned row = (tag - 1) / 16;
    uint64_t rest;
    memcpy(&rest, *residuals, sizeof rest);
    *residuals += lengths[row];
    uint64_t base = row < BASE_WORD_BEFORE * LENGTH_CLASSES ? first : second;
    base = row < BASE_PREVIOUS_WORD * LENGTH_CLASSES ? slot->last : base;
    uint64_t value = base + unzigzag((rest & masks[lengths[row]]) << 4 | (tag - 1) % 16);
    if (slot->link_debt < LINK_DEBT_LIMIT && lengths[row]) {
        slot->link_debt++;
        *link = (int32_t)(value - first);
    }
    return value;
}

/* Returns the end of the records, or NULL at an exit that does not exist. */
static uint8_t *unpack_records(Unpacker *unpacker, uint8_t *out)
{
    Route *routes = (Route *)unpacker->routes->data;
    Slot *slots = (Slot *)unpacker->slots->data;
    uint32_t last_exit = unpacker->routes->len - 1;
    Route *previous = &routes[unpacker->previous_exit];
    uint64_t first = unpacker->previous_words[0];
    uint64_t second = unpacker->previous_words[1];
    const uint8_t *exits = unpacker->parts[EXITS].at;
    const uint8_t *tags = unpacker->parts[TAGS].at;
    const uint8_t *residuals = unpacker->parts[RESIDUALS].at;
    for (const uint8_t *full = out + SLICE_TARGET, *end = unpacker->parts[EXITS].end;
         out < full && exits < end;) {
        unsigned code = *exits++;
        ExitId id = previous->expected_next + code - EXIT_CODE_BIAS;
        if (G_UNLIKELY(code - EXIT_CODE_BLOCK <= EXIT_CODE_EVENT - EXIT_CODE_BLOCK)) {
            out = mempcpy(out, &(EventStub){0, code == EXIT_CODE_BLOCK}, sizeof(EventStub));
            continue;
        }
        if (G_UNLIKELY(code == EXIT_CODE_FAR)) {
            memcpy(&id, residuals, sizeof id);
            residuals += sizeof id;
            previous->expected_next = id;
        }
        if (G_UNLIKELY(id - 1 >= last_exit))
            return NULL;
        previous = &routes[id];
        out = mempcpy(out, &id, sizeof id);
        Slot *slot = slots + previous->first_slot;
        for (size_t i = 0, count = previous->word_count; i < count; i++, slot++) {
            unsigned tag = *tags++;
            uint64_t value = slot->last + slot->stride;
            if (tag) {
                value = unpack_surprise(tag, slot, first, second,
                                        &unpacker->links[link_index(first, id, i)], &residuals);
                slot->stride = value - slot->last;
            }
            second = first;
            slot->last = first = value;
            out = mempcpy(out, &value, sizeof value);
        }
    }
    unpacker->parts[EXITS].at = exits;
    unpacker->parts[TAGS].at = tags;
    unpacker->parts[RESIDUALS].at = residuals;
    unpacker->previous_exit = previous - routes;
    unpacker->previous_words[0] = first;
    unpacker->previous_words[1] = second;
    return out;
}

static void fill_slice(void *context, unsigned slot)
{
    Unpacker *unpacker = context;
    Slice *slice = &unpacker->slices[slot];
    const uint8_t *end = NULL;
    if (!unpacker->is_malformed && refill(&unpacker->parts[EXITS], SLICE_BYTES / sizeof(ExitId)) &&
        refill(&unpacker->parts[TAGS], SLICE_BYTES / sizeof(Word64)) &&
        refill(&unpacker->parts[RESIDUALS], SLICE_BYTES))
        end = unpack_records(unpacker, slice->bytes);
    unpacker->is_malformed = !end || unpacker->parts[TAGS].at > unpacker->parts[TAGS].end ||
                             unpacker->parts[RESIDUALS].at > unpacker->parts[RESIDUALS].end;
    slice->size = unpacker->is_malformed ? 0 : end - slice->bytes;
    slice->outcome = unpacker->is_malformed ? -1 : slice->size > 0;
}

Unpacker *unpacker_new(void)
{
    Unpacker *unpacker = g_new0(Unpacker, 1);
    unpacker->worker = (Worker){.run = fill_slice,
                                .context = unpacker,
                                .slot_count = SLICE_COUNT,
                                .runs_beside_caller = true};
    unpacker->routes = g_array_new(FALSE, TRUE, sizeof(Route));
    unpacker->slots = g_array_sized_new(FALSE, TRUE, sizeof(Slot), 1);
    g_array_set_size(unpacker->routes, 1);
    for (unsigned i = 0; i < INFLOW_COUNT; i++) {
        unpacker->parts[i].zstd = ZSTD_createDStream();
        ZSTD_DCtx_setParameter(unpacker->parts[i].zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
    }
    return unpacker;
}

void unpacker_free(Unpacker *unpacker)
{
    worker_stop(&unpacker->worker);
    for (unsigned i = 0; i < INFLOW_COUNT; i++)
        ZSTD_freeDStream(unpacker->parts[i].zstd);
    g_array_unref(unpacker->routes);
    g_array_unref(unpacker->slots);
    g_free(unpacker);
}

void unpacker_cancel(Unpacker *unpacker)
{
    worker_wait(&unpacker->worker, 0);
    unpacker->taken = unpacker->worker.submitted;
}

/* The exits of a block share its slots. */
static void add_routes(Unpacker *unpacker, const Tables *tables)
{
    uint32_t first_slot = 0;
    for (ExitId id = unpacker->routes->len; id < tables->exits.count; id++) {
        const Exit *exit = &tables->exits.rows[id];
        if (exit->block != exit[-1].block)
            first_slot = unpacker->slots->len;
        Route route = {first_slot, exit->word_count, 0};
        g_array_append_val(unpacker->routes, route);
        g_array_set_size(unpacker->slots, first_slot + exit->word_count);
    }
}

void unpacker_start(Unpacker *unpacker, const Tables *tables, const Bytes frames[3])
{
    add_routes(unpacker, tables);
    for (ExitId id = 0; id < unpacker->routes->len; id++)
        g_array_index(unpacker->routes, Route, id).expected_next = 0;
    memset(unpacker->slots->data, 0, unpacker->slots->len * sizeof(Slot));
    memset(unpacker->links, 0, sizeof unpacker->links);
    unpacker->previous_exit = 0;
    unpacker->previous_words[0] = unpacker->previous_words[1] = 0;
    unpacker->is_malformed = false;
    for (unsigned i = 0; i < INFLOW_COUNT; i++) {
        Inflow *part = &unpacker->parts[i];
        ZSTD_DCtx_reset(part->zstd, ZSTD_reset_session_only);
        part->input = (ZSTD_inBuffer){frames[i].data, frames[i].size, 0};
        part->has_ended = false;
        part->at = part->end = part->window;
    }
}

int unpacker_next(Unpacker *unpacker, bool has_time, Bytes *records)
{
    Worker *worker = &unpacker->worker;
    if (worker->submitted == unpacker->taken)
        worker_run_here(worker);
    /* Several at a time, since waking the thread costs more than a little. */
    unsigned free_slices = SLICE_COUNT - (worker->submitted - unpacker->taken);
    if (!has_time && free_slices >= SLICE_COUNT / 2)
        worker_submit(worker, free_slices);
    const Slice *slice = &unpacker->slices[unpacker->taken++ % SLICE_COUNT];
    worker_wait(worker, worker->submitted - unpacker->taken);
    *records = (Bytes){slice->bytes, slice->size};
    if (slice->outcome <= 0)
        unpacker_cancel(unpacker);
    return slice->outcome;
}
