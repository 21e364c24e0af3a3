#include "analysis/stream.h"

#include "analysis/attribution.h"
#include "analysis/milestones.h"
#include "trace/worker.h"

/* Large, since waking the other thread costs as much as thousands of references. */
enum {
    PARCEL_COUNT = 8,
    PARCEL_TARGET = 4 * MAX_RUN,
    PARCEL_CAPACITY = PARCEL_TARGET + REFERENCES_CAPACITY,
    MAX_PIECES = 1024
};

_Static_assert((int)BATCH_CAPACITY <= (int)REFERENCES_CAPACITY, "a parcel has room for either");

/* References of one thread, and perhaps a milestone after them. */
typedef struct {
    uint32_t end;
    uint32_t thread;
    bool has_milestone;
    Milestone milestone;
} Piece;

typedef struct {
    Reference references[PARCEL_CAPACITY];
    uint64_t offsets[PARCEL_CAPACITY];
    Piece pieces[MAX_PIECES];
    uint32_t piece_count;
    uint32_t owner_count;
} Parcel;

struct Stream {
    StreamOptions options;
    Stage *stage;
    Attribution *attribution;
    Referring referring;
    GStringChunk *marks;
    uint32_t met_owners;
    Worker worker;
    Parcel *parcel;
    uint32_t count;  /* of its references */
    uint32_t thread; /* of those after its last piece */
    Parcel parcels[PARCEL_COUNT];
};

unsigned stream_reader_flags(const StreamOptions *options)
{
    return GLEIPNIR_WITH_ALL_EVENTS | READER_WITHOUT_BLOCK_EVENTS |
           (options->fetch_bytes ? GLEIPNIR_WITH_INSTRUCTIONS : 0);
}

static void deliver(void *context, unsigned slot)
{
    const Stream *stream = context;
    const Parcel *parcel = &stream->parcels[slot];
    Stage *stage = stream->stage;
    bool with_offsets = stream->options.with_offsets;
    uint32_t done = 0;
    for (const Piece *piece = parcel->pieces; piece < parcel->pieces + parcel->piece_count;
         piece++) {
        while (done < piece->end) {
            Run run = {.references = parcel->references + done,
                       .offsets = with_offsets ? parcel->offsets + done : NULL,
                       .count = MIN(piece->end - done, MAX_RUN),
                       .thread = piece->thread,
                       .owner_count = parcel->owner_count,
                       .core_count = 1};
            stage->take(stage, &run);
            done += run.count;
        }
        if (piece->has_milestone)
            stage_note(stage, &piece->milestone);
    }
}

static void offer_room(Stream *stream)
{
    stream->referring.references = stream->parcel->references + stream->count;
    if (stream->options.with_offsets)
        stream->referring.offsets = stream->parcel->offsets + stream->count;
}

Stream *stream_new(Source *source, const StreamOptions *options, Stage *stage)
{
    Stream *stream = g_new0(Stream, 1);
    stream->options = *options;
    stream->stage = stage;
    stream->attribution = attribution_new(source, options->details);
    stream->marks = g_string_chunk_new(256);
    stream->worker = (Worker){
        .run = deliver, .context = stream, .slot_count = PARCEL_COUNT, .runs_beside_caller = true};
    stream->parcel = stream->parcels;
    if (options->fetch_bytes > FETCH_EACH_INSTRUCTION)
        source->merging = (Merging){options->fetch_bytes, options->details & DETAIL_CODE_LINE};
    stream->referring =
        (Referring){.find_owner = attribute_one,
                    .context = stream->attribution,
                    .is_detailed = options->with_offsets || options->details & DETAIL_FIELD,
                    .rules = {options->fetch_bytes, options->code_sets, options->data_sets},
                    .repeats = &stream_owners(stream)->repeats};
    offer_room(stream);
    if (!(options->details & (DETAIL_THREAD | DETAIL_PATH)))
        source->referring = &stream->referring;
    return stream;
}

void stream_free(Stream *stream)
{
    worker_stop(&stream->worker);
    attribution_free(stream->attribution);
    g_string_chunk_free(stream->marks);
    g_free(stream);
}

const Owners *stream_owners(const Stream *stream)
{
    return attribution_owners(stream->attribution);
}

static void end_piece(Stream *stream, const Milestone *milestone)
{
    stream->parcel->pieces[stream->parcel->piece_count++] =
        (Piece){stream->count, stream->thread, milestone, milestone ? *milestone : (Milestone){0}};
}

static void send_parcel(Stream *stream)
{
    const Owners *owners = stream_owners(stream);
    end_piece(stream, NULL);
    stream->parcel->owner_count = owners->count;
    if (stream->stage->meet && stream->met_owners < owners->count) {
        worker_wait(&stream->worker, 0);
        stage_meet(stream->stage, owners);
        stream->met_owners = owners->count;
    }
    const _Atomic bool *is_light = stream->options.is_stage_light;
    if (owners->source->is_starved || (is_light && *is_light)) {
        worker_wait(&stream->worker, 0);
        deliver(stream, worker_next_slot(&stream->worker));
    } else {
        worker_submit(&stream->worker, 1);
    }
    unsigned pending = worker_wait(&stream->worker, PARCEL_COUNT - 1);
    owners->source->is_ahead = pending > PARCEL_COUNT / 2;
    stream->parcel = &stream->parcels[worker_next_slot(&stream->worker)];
    stream->parcel->piece_count = stream->count = 0;
    offer_room(stream);
}

/* A schedule takes its time from the fetches, and other cores take lines away. */
static void expect_threads(Stream *stream)
{
    stream->referring.rules = (RepeatRules){0};
}

static void add_event(Stream *stream, const gleipnir_batch *batch)
{
    Milestone milestone;
    if (!milestone_parse(batch->event, batch->thread, stream->marks, &milestone))
        return;
    end_piece(stream, &milestone);
    if (milestone.kind == MILESTONE_CREATE && milestone.thread)
        expect_threads(stream);
}

static void add_accesses(Stream *stream, const gleipnir_batch *batch)
{
    Parcel *parcel = stream->parcel;
    /* A trace that has no threads gives 0. */
    if (MAX(batch->thread, 1) != stream->thread) {
        if (batch->thread > 1)
            expect_threads(stream);
        end_piece(stream, NULL);
        stream->thread = MAX(batch->thread, 1);
    }
    if (batch->accesses)
        attribute(stream->attribution, batch, parcel->references + stream->count);
    if (batch->accesses && stream->options.with_offsets)
        for (size_t i = 0; i < batch->count; i++)
            parcel->offsets[stream->count + i] = batch->accesses[i].offset;
    stream->count += batch->count;
    offer_room(stream);
}

void stream_add(Stream *stream, const gleipnir_batch *batch)
{
    if (batch->count)
        add_accesses(stream, batch);
    else if (batch->event)
        add_event(stream, batch);
    if (stream->count >= PARCEL_TARGET || stream->parcel->piece_count == MAX_PIECES - 1)
        send_parcel(stream);
}

void stream_drain(Stream *stream)
{
    if (stream->count || stream->parcel->piece_count)
        send_parcel(stream);
    worker_wait(&stream->worker, 0);
}

void stream_finish(Stream *stream)
{
    stream_drain(stream);
    stage_finish(stream->stage);
}
