/* What a level does with a request: the policies of writing, exclusion and prefetch. */
#include "cache/steps.h"

static const size_t STRIDE = 16;

static bool lacks_parts(const Sets *sets, size_t slot, uint64_t parts)
{
    return sets->parts && (parts & ~sets->parts[slot].valid);
}

/* Finds the line again, since an inclusive level below may have recalled it meanwhile. */
static size_t store(Level *level, uint64_t line, const Request *request)
{
    size_t slot = sets_find(&level->sets, line, false);
    if (slot == NO_SLOT)
        return fill(level, line, request->owner, explain(level, line, request, TEMPLATE_ANY),
                    TEMPLATE_ANY);
    touch(level, slot, TEMPLATE_ANY);
    return slot;
}

static void prefetch(Level *level, uint64_t address, const Request *cause)
{
    Sets *sets = &level->sets;
    Request request = {address - address % sets->sub_block, NULL, sets->sub_block, cause->owner,
                       REQUEST_READS | REQUEST_UNCOUNTED | (cause->flags & REQUEST_OF_CODE)};
    uint64_t line = sets_line_of(sets, address, false);
    uint64_t parts = sets_parts_of(sets, sets_span(sets, line, address, 1));
    size_t slot = sets_find(sets, line, false);
    if (slot != NO_SLOT && !lacks_parts(sets, slot, parts))
        return;
    counts_of(level, request.owner)->prefetches++;
    bool is_dirty = send_down(level, request);
    slot = store(level, line, &request);
    sets->lines[slot].is_dirty |= is_dirty;
    if (sets->parts)
        sets->parts[slot].valid |= parts;
}

static void prefetch_after(Level *level, const Request *request, bool is_first_use)
{
    uint64_t distance = level->config->prefetch_distance;
    if (level->config->prefetch == PREFETCH_NEXT_LINE) {
        uint64_t last = last_byte(request->address, request->size);
        if (is_first_use)
            prefetch(level, last + distance * level->sets.sub_block, request);
        return;
    }
    Stride *known = sparse_at(&level->strides, request->owner);
    uint64_t stride = request->address - known->address;
    if (stride == 0)
        return;
    bool repeats = stride == known->stride;
    *known = (Stride){request->address, stride};
    if (repeats)
        prefetch(level, request->address + distance * stride, request);
}

/* A line from above stays in the first level that has it, or that is there to take victims. */
ALWAYS_INLINE void accept_line(Level *level, const Request *request, Template template)
{
    Sets *sets = &level->sets;
    bool is_dirty = request->flags & REQUEST_DIRTY;
    bool keeps_dirt = template != TEMPLATE_ANY || !level->config->writes_through;
    bool passes_on = !keeps_dirt;
    FOR_EACH_LINE(line, sets, request->address, request->size, template) {
        size_t slot;
        if (template == TEMPLATE_ANY && is_exclusive(level) && (request->flags & REQUEST_EVICTED)) {
            slot = store(level, line, request);
            if (sets->parts)
                sets->parts[slot].valid |=
                    sets_parts_of(sets, sets_span(sets, line, request->address, request->size));
        } else {
            slot = sets_find(sets, line, template);
        }
        if (slot == NO_SLOT)
            passes_on = true;
        else
            sets->lines[slot].is_dirty |= is_dirty && keeps_dirt;
    }
    if (passes_on && is_dirty) {
        Request onward = *request;
        onward.flags &= ~REQUEST_EVICTED;
        send_down(level, onward);
    }
}

/* One request's way through the lines of one level. */
typedef struct {
    const Request *request;
    bool allocates;
    bool hands_up; /* an exclusive level gives up the lines that it has */
    bool keeps_writes;
    bool has_missed;
    bool is_first_use;
    bool hands_up_dirt;
} Visit;

/* The first missing line sends the whole request down, as in Cachegrind. An exclusive level lacks
 * the lines that this one has, so it is asked line by line. */
ALWAYS_INLINE bool fetch_line(Level *level, const Visit *visit, uint64_t line, Template template)
{
    Request onward = *visit->request;
    if (visit->allocates)
        onward.flags |= REQUEST_READS;
    if (visit->allocates && visit->keeps_writes)
        onward.flags &= ~REQUEST_WRITES;
    if (template == TEMPLATE_ANY &&
        is_exclusive(level->below[(onward.flags & REQUEST_OF_CODE) != 0])) {
        Span span = sets_span(&level->sets, line, onward.address, onward.size);
        onward.address = line * level->sets.line_size + span.first;
        onward.size = span.last - span.first + 1;
        onward.flags |= visit->has_missed ? REQUEST_UNCOUNTED : 0;
    } else if (visit->has_missed) {
        return false;
    }
    return send_down(level, onward);
}

static void note_use(Level *level, Visit *visit, size_t slot, Span span)
{
    if (level->sets.parts) {
        Parts *parts = &level->sets.parts[slot];
        uint64_t wanted = sets_parts_of(&level->sets, span);
        visit->is_first_use |= (wanted & ~parts->demanded) != 0;
        parts->valid |= wanted;
        parts->demanded |= wanted;
    }
    if (level->used)
        bits_set(level->used + slot * level_words_per_line(level), span.first, span.last);
}

ALWAYS_INLINE void visit_line(Level *level, Visit *visit, uint64_t line, Template template)
{
    Sets *sets = &level->sets;
    const Request *request = visit->request;
    Span span = sets_span(sets, line, request->address, request->size);
    size_t slot = sets_find(sets, line, template);
    bool is_dirty = visit->keeps_writes && (request->flags & REQUEST_WRITES);
    if (slot == NO_SLOT ||
        (template == TEMPLATE_ANY && lacks_parts(sets, slot, sets_parts_of(sets, span)))) {
        Absence absence =
            slot == NO_SLOT ? explain(level, line, request, template) : explain_part(level, slot);
        if (!visit->has_missed && !(request->flags & REQUEST_UNCOUNTED))
            count_miss(level, request, absence);
        bool came_dirty = fetch_line(level, visit, line, template);
        visit->has_missed = visit->is_first_use = true;
        if (!visit->allocates) {
            visit->hands_up_dirt |= came_dirty;
            return;
        }
        is_dirty |= came_dirty;
        slot = slot == NO_SLOT ? fill(level, line, request->owner, absence, template)
                               : store(level, line, request);
    } else if (visit->hands_up) {
        visit->hands_up_dirt |= sets->lines[slot].is_dirty;
        visit->is_first_use |= sets->parts && !sets->parts[slot].demanded;
        level_remove(level, slot);
        return;
    } else {
        touch(level, slot, template);
    }
    sets->lines[slot].is_dirty |= is_dirty;
    bool is_alone =
        template == TEMPLATE_BARE || !level->directory || (request->flags & REQUEST_ALONE);
    level_open_shortcuts(level, slot, visit->keeps_writes && is_alone);
    if (!is_alone && (request->flags & REQUEST_WRITES))
        coherence_watch(level, slot);
    if (template == TEMPLATE_ANY)
        note_use(level, visit, slot, span);
}

ALWAYS_INLINE bool serve(Level *level, const Request *request, Template template, bool is_one_line)
{
    if (!(request->flags & (REQUEST_READS | REQUEST_WRITES))) {
        accept_line(level, request, template);
        return false;
    }
    const CacheConfig *config = level->config;
    Visit visit = {request, .allocates = true, .keeps_writes = true};
    if (template == TEMPLATE_ANY) {
        bool reads = request->flags & REQUEST_READS;
        visit.allocates = !is_exclusive(level) && (reads || !config->skips_write_allocation);
        visit.hands_up = is_exclusive(level) && reads;
        visit.keeps_writes = !config->writes_through && !visit.hands_up;
    }
    if (is_one_line)
        visit_line(level, &visit, sets_line_of(&level->sets, request->address, template), template);
    else
        FOR_EACH_LINE(line, &level->sets, request->address, request->size, template)
            visit_line(level, &visit, line, template);
    if (template != TEMPLATE_ANY)
        return false;

    if ((request->flags & REQUEST_WRITES) && !visit.keeps_writes && !visit.has_missed) {
        Request onward = *request;
        onward.flags &= ~REQUEST_READS;
        send_down(level, onward);
    }
    if (config->prefetch != PREFETCH_NONE && !(request->flags & REQUEST_UNCOUNTED))
        prefetch_after(level, request, visit.is_first_use);
    return visit.hands_up_dirt;
}

ALWAYS_INLINE bool is_one_line(const Level *level, const Request *request)
{
    uint64_t last = request->address + request->size - 1;
    return G_LIKELY((request->address ^ last) < level->sets.line_size);
}

G_GNUC_NO_INLINE static bool serve_lines(Level *level, const Request *request)
{
    return level->template == TEMPLATE_ANY ? serve(level, request, TEMPLATE_ANY, false)
                                           : serve(level, request, TEMPLATE_PLAIN, false);
}

ALWAYS_INLINE bool serve_from_above(Level *level, const Request *request, Template template)
{
    counts_of(level, request->owner)->accesses += !(request->flags & REQUEST_UNCOUNTED);
    return template != TEMPLATE_ANY && is_one_line(level, request)
               ? serve(level, request, template, true)
               : serve_lines(level, request);
}

bool level_serve(Level *level, const Request *request)
{
    return level->template == TEMPLATE_ANY ? serve_from_above(level, request, TEMPLATE_ANY)
                                           : serve_from_above(level, request, TEMPLATE_PLAIN);
}

/* A request's set is fetched two strides before it is served, and its line one. */
ALWAYS_INLINE void serve_in_strides(Level *level, const Request *requests, size_t count,
                                    Template template)
{
    const Sets *sets = &level->sets;
    for (size_t i = 0; i < count + 2 * STRIDE; i++) {
        if (i < count)
            sets_prefetch_set(sets, sets_line_of(sets, requests[i].address, true));
        if (i - STRIDE < count)
            sets_prefetch_line(sets, sets_line_of(sets, requests[i - STRIDE].address, true));
        if (i >= 2 * STRIDE)
            serve_from_above(level, &requests[i - 2 * STRIDE], template);
    }
}

void level_serve_all(Level *level, const Request *requests, size_t count)
{
    if (level->template == TEMPLATE_BARE)
        serve_in_strides(level, requests, count, TEMPLATE_BARE);
    else if (level->template == TEMPLATE_PLAIN)
        serve_in_strides(level, requests, count, TEMPLATE_PLAIN);
    else
        for (size_t i = 0; i < count; i++)
            level_serve(level, &requests[i]);
}

void level_drain(Level *level)
{
    Queue *queue = &level->queue;
    if (queue->outlet)
        queue->outlet->pass_on(queue->outlet, level, false);
    else if (queue->count)
        level_serve_all(level, queue->requests, queue->count);
    queue->count = 0;
}

ALWAYS_INLINE Request request_for(const Level *level, const Reference *reference, MissMask *misses)
{
    static const uint8_t flags[] = {
        [REFERENCE_READ] = REQUEST_READS,
        [REFERENCE_WRITE] = REQUEST_WRITES,
        [REFERENCE_MODIFY] = REQUEST_READS | REQUEST_WRITES,
        [REFERENCE_FETCH] = REQUEST_READS | REQUEST_OF_CODE,
    };
    unsigned own = flags[reference->kind];
    if (level->config->is_tlb)
        own = (own & REQUEST_OF_CODE) | REQUEST_READS;
    return (Request){reference->address, misses, reference->size, reference->owner, own};
}

G_GNUC_NO_INLINE static void enter_any(Level *level, const Reference *reference, MissMask *misses)
{
    bool is_alone = G_UNLIKELY(level->directory) &&
                    (reference->kind == REFERENCE_WRITE || reference->kind == REFERENCE_MODIFY) &&
                    coherence_write(level, reference);
    Request request = request_for(level, reference, misses);
    request.flags |= is_alone ? REQUEST_ALONE : 0;
    if (level->template != TEMPLATE_ANY && is_one_line(level, &request)) {
        serve(level, &request, TEMPLATE_PLAIN, true);
    } else {
        Request copy = request; /* lets the original stay in registers */
        serve_lines(level, &copy);
    }
}

void level_enter(Level *level, const Reference *reference, MissMask *misses)
{
    Request request = request_for(level, reference, misses);
    if (level->template == TEMPLATE_BARE && is_one_line(level, &request))
        serve(level, &request, TEMPLATE_BARE, true);
    else
        enter_any(level, reference, misses);
}
