#include "reader/playback.h"

#include "names/schedule_lines.h"
#include "names/text_writer.h"

static const char *label_of(Source *source, const gleipnir_access *access, size_t *length)
{
    Playback *playback = (Playback *)source;
    if (labels_trim(playback->labels))
        memset(playback->recent_labels, 0, sizeof playback->recent_labels);
    RecentLabel *recent = &playback->recent_labels[access->site % RECENT_LABELS];
    const char *end = NULL;
    if (recent->label && recent->site == access->site)
        end = label_put(playback->label, recent->label, access);
    if (!end) {
        *recent = (RecentLabel){access->site, labels_find(playback->labels, access)};
        end = label_put(playback->label, recent->label, access);
    }
    /* Without the space before it and the newline. */
    *length = end && access->variable ? end - playback->label - 2 : 0;
    return playback->label + 1;
}

static size_t callers(const Source *source, const gleipnir_access *access, uint32_t *calls,
                      size_t capacity)
{
    const Playback *playback = (const Playback *)source;
    return replay_callers(playback->replay, access - playback->batch.accesses, calls, capacity);
}

static size_t same_callers(const Source *source, const gleipnir_access *access)
{
    const Playback *playback = (const Playback *)source;
    return replay_same_callers(playback->replay, access - playback->batch.accesses,
                               &playback->batch);
}

void playback_init(Playback *playback, Tables *tables, unsigned flags)
{
    playback->source = (Source){
        .tables = tables,
        .facts = {.format = "binary", .has_instructions = true, .marks_its_end = true},
        .label = label_of,
        .callers = callers,
        .same_callers = same_callers,
        .has_typed_variables = true,
    };
    playback->with_instructions = flags & GLEIPNIR_WITH_INSTRUCTIONS;
    playback->with_all_events = flags & GLEIPNIR_WITH_ALL_EVENTS;
    playback->with_block_events = !(flags & READER_WITHOUT_BLOCK_EVENTS);
    playback->has_passed_from = true;
    playback->labels = labels_new(tables);
    playback->text = g_string_new(NULL);
}

void playback_deinit(Playback *playback)
{
    playback->runner = NULL; /* it may be gone */
    playback_end(playback);
    labels_free(playback->labels);
    g_string_free(playback->text, TRUE);
}

void playback_start(Playback *playback, Process *process, Heap *heap, VariableFinder finder)
{
    const Source *source = &playback->source;
    playback->process = process;
    playback->heap = heap;
    playback->replay = replay_new(process, heap, finder, playback->with_instructions);
    replay_merge_instructions(playback->replay, source->merging);
    playback->runner = !playback->from && source->stop == UINT64_MAX ? source->runner : NULL;
    if (playback->runner)
        playback->runner->start(playback->runner, replay_namer(playback->replay));
}

void playback_settle(Playback *playback)
{
    if (playback->runner)
        playback->runner->settle(playback->runner);
}

void playback_end(Playback *playback)
{
    playback_settle(playback);
    playback->runner = NULL;
    g_clear_pointer(&playback->replay, replay_free);
    g_clear_pointer(&playback->process, process_free);
}

void playback_skip_to(Playback *playback, uint64_t instructions)
{
    playback->from = playback->source.instructions = instructions;
    playback->has_passed_from = instructions == 0;
    playback->has_stopped = false;
}

/* The batch holds one run of the exit's block. Delivers the part of it that is in the range. */
static void deliver_part_of_block(Playback *playback, ExitId exit, gleipnir_batch *batch)
{
    const Tables *tables = playback->source.tables;
    uint32_t first_step = tables->blocks.rows[tables->exits.rows[exit].block].first_step;
    size_t end = 0;
    size_t start = 0;
    for (size_t i = 0; i < playback->batch.count; i++) {
        uint64_t begun = batch->instructions +
                         count_instructions(&tables->steps.rows[first_step],
                                            playback->batch.accesses[i].site - first_step + 1);
        start += begun <= playback->from && !playback->has_passed_from;
        end += begun <= playback->source.stop;
    }
    batch->accesses = playback->batch.accesses + start;
    batch->count = end - MIN(start, end);
    batch->instructions = MAX(batch->instructions, playback->from);
    playback->has_passed_from |= playback->process->instructions > playback->from;
    playback->has_stopped = playback->process->instructions > playback->source.stop;
}

static void begin_batch(const Playback *playback, gleipnir_batch *batch)
{
    *batch = (gleipnir_batch){.instructions = playback->process->instructions,
                              .thread = playback->process->running->number};
}

static void note_progress(Playback *playback)
{
    Source *source = &playback->source;
    source->instructions = MIN(playback->process->instructions, source->stop);
    source->facts.program = playback->process->program;
}

static const uint8_t *play_accesses(Playback *playback, const uint8_t *start, const uint8_t *end,
                                    gleipnir_batch *batch)
{
    uint64_t until = playback->has_passed_from ? playback->source.stop : playback->from;
    const uint8_t *at = replay_records(playback->replay, start, end, until, &playback->batch);
    if (at == start) {
        at = replay_records(playback->replay, start, start + 1, UINT64_MAX, &playback->batch);
        deliver_part_of_block(playback, *(const ExitId *)start, batch);
    } else if (playback->has_passed_from) {
        batch->accesses = playback->batch.accesses;
        batch->count = playback->batch.count;
    }
    return at;
}

const uint8_t *playback_records(Playback *playback, const uint8_t *start, const uint8_t *end,
                                gleipnir_batch *batch)
{
    begin_batch(playback, batch);
    const uint8_t *at = playback->runner
                            ? playback->runner->run(playback->runner, start, end, &batch->count)
                            : play_accesses(playback, start, end, batch);
    note_progress(playback);
    return at;
}

void playback_event(Playback *playback, const Event *event, gleipnir_batch *batch)
{
    begin_batch(playback, batch);
    replay_event(playback->replay, event, &playback->batch);
    playback->source.facts.has_ended |= event->kind == EVENT_END;
    const Stack *stack = playback->process->running->own_stack;
    if (!playback->source.facts.main_stack.end && stack->thread == 1)
        playback->source.facts.main_stack = (Extent){stack->start, stack->end};
    playback->source.gaps += event->kind == EVENT_TRACING_OFF;
    if (event->kind == EVENT_CUT)
        deliver_part_of_block(playback, ((const CutEvent *)event_payload(event))->exit, batch);
    else if ((event->kind != EVENT_BLOCK || playback->with_block_events) &&
             batch->instructions >= playback->from && batch->instructions < playback->source.stop &&
             (text_spell_event(playback->text, playback->process, playback->heap, event) ||
              (playback->with_all_events &&
               spell_schedule_event(playback->text, playback->process, event))))
        batch->event = playback->text->str;
    note_progress(playback);
}
