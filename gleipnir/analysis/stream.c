#include "analysis/stream.h"

#include "analysis/attribution.h"
#include "analysis/milestones.h"
#include "analysis/referrer.h"
#include "trace/worker.h"

/* Large, since waking the other thread costs as much as thousands of references. */
enum {
    PARCEL_COUNT = 8,
    PARCEL_TARGET = 4 * MAX_RUN,
    PARCEL_CAPACITY = PARCEL_TARGET + REFERENCES_CAPACITY,
    MAX_PIECES = 1024
};

_Static_assert(BATCH_CAPACITY + MAX_HELD_SETS * MAX_HELD_WAYS <= REFERENCES_CAPACITY,
               "a parcel has room for a batch and the reminders before it");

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
    bool is_awaited;
} Parcel;

struct Stream {
    StreamOptions options;
    Stage *stage;
    Attribution *attribution;
    Referrer *referrer;
    Room room;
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
                       .core_count = 1,
                       .is_awaited = parcel->is_awaited};
            stage->take(stage, &run);
            done += run.count;
        }
        if (piece->has_milestone)
            stage_note(stage, &piece->milestone);
    }
}

static void offer_room(Stream *stream)
{
    stream->room.references = stream->parcel->references + stream->count;
    if (stream->options.with_offsets)
        stream->room.offsets = stream->parcel->offsets + stream->count;
}

static void advance(Stream *stream, size_t count)
{
    stream->count += count;
    offer_room(stream);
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
    stream->referrer = referrer_new(stream->attribution, options, &stream->room);
    offer_room(stream);
    if (!(options->details & (DETAIL_THREAD | DETAIL_PATH)))
        source->runner = referrer_runner(stream->referrer);
    return stream;
}

void stream_free(Stream *stream)
{
    worker_stop(&stream->worker);
    referrer_free(stream->referrer);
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
    stream->parcel->is_awaited = owners->source->is_ahead;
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
    advance(stream, referrer_keep_all(stream->referrer));
}

static void add_event(Stream *stream, const gleipnir_batch *batch)
{
    Milestone milestone;
    if (!milestone_parse(batch->event, batch->thread, stream->marks, &milestone))
        return;
    if (milestone.kind == MILESTONE_CREATE && milestone.thread)
        expect_threads(stream);
    end_piece(stream, &milestone);
}

static void add_accesses(Stream *stream, const gleipnir_batch *batch)
{
    advance(stream, referrer_pause(stream->referrer));
    attribute(stream->attribution, batch, stream->room.references);
    for (size_t i = 0; stream->room.offsets && i < batch->count; i++)
        stream->room.offsets[i] = batch->accesses[i].offset;
}

static void add_references(Stream *stream, const gleipnir_batch *batch)
{
    /* A trace that has no threads gives 0. */
    if (MAX(batch->thread, 1) != stream->thread) {
        end_piece(stream, NULL);
        stream->thread = MAX(batch->thread, 1);
    }
    if (batch->accesses)
        add_accesses(stream, batch);
    advance(stream, batch->count);
    if (batch->thread > 1)
        expect_threads(stream);
}

void stream_add(Stream *stream, const gleipnir_batch *batch)
{
    if (batch->count)
        add_references(stream, batch);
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
