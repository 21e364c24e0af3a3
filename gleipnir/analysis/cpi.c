/* Each core is followed in one pass, with no clock: an instruction starts when it is in the window
 * and its inputs are ready, and leaves in order. So is a twin whose caches never miss, and the
 * misses are charged with the twin's lead. */
#include "analysis/cpi.h"

#include "analysis/cpi/core.h"
#include "analysis/keys.h"
#include "analysis/simulation.h"

enum {
    USUAL_LINE_BYTES = 64,
    STRING_BYTES_PER_CYCLE = 64 /* read and written together */
};

/* Before a core's first fetch. */
static const FetchPlan no_plan;
static const Task no_task = {.kind = TASK_END};

/* The fetch at `next` tells where the branch went. If a conditional one cannot have gone there, a
 * signal, another thread or a gap in the trace has come between. */
G_ALWAYS_INLINE static inline bool is_predicted(TimedCore *core, const FetchPlan *plan,
                                                uint64_t next)
{
    Predictor *predictor = &core->predictor;
    core->branches++;
    if (G_LIKELY(plan->branch == BRANCH_CONDITIONAL)) {
        bool is_taken = next != plan->next;
        return next != (is_taken ? plan->target : next) ||
               predict_direction(predictor, plan->address, is_taken);
    }
    if (plan->branch == BRANCH_RETURN)
        return predict_return(predictor, next);
    if (plan->branch >= BRANCH_CALL)
        expect_return(predictor, plan->next);
    return plan->target || predict_target(predictor, plan->address, next);
}

static inline Times with_real(Times times, double real)
{
    times[REAL] = real;
    return times;
}

G_ALWAYS_INLINE static inline Times after_miss(Cpi *cpi, TimedCore *core, Clocks *clocks,
                                               const Reference *reference, MissMask misses,
                                               Times start)
{
    if (G_LIKELY(!misses))
        return start;
    core->clocks = *clocks;
    start = with_real(start, time_miss(cpi, core, reference, misses, start[REAL]));
    *clocks = core->clocks;
    return start;
}

static inline void recover(const Cpi *cpi, TimedCore *core, Clocks *clocks, uint8_t decider)
{
    clocks->dispatched =
        later(clocks->dispatched, core->ready[decider]) + both(cpi->parameters.mispredict);
    Times retired = later(clocks->dispatched, clocks->retired);
    core->mispredictions++;
    core->branch_stalls += (retired - clocks->retired)[IDEAL];
    clocks->retired = retired;
}

G_ALWAYS_INLINE static inline const Task *dispatch(Cpi *cpi, TimedCore *core, Clocks *clocks,
                                                   const Reference *fetch, MissMask misses)
{
    const FetchPlan *plan = core->plan;
    if (plan->branch && G_UNLIKELY(!is_predicted(core, plan, fetch->address)))
        recover(cpi, core, clocks, plan->decider);
    Times start = after_miss(cpi, core, clocks, fetch, misses, clocks->dispatched);
    plan = core->plan = cpi->owner_plans->pdata[fetch->owner];
    uint64_t before = core->instructions;
    core->instructions += fetch->count;
    for (unsigned i = 0; i < CELLS_AT_ONCE; i++)
        core->window[before / WINDOW_GRAIN % WINDOW_CELLS + i] = clocks->retired;
    uint64_t oldest = before - cpi->parameters.window;
    start = later(start, core->window[oldest / WINDOW_GRAIN % WINDOW_CELLS]);
    clocks->dispatched = start + plan->issue;
    clocks->retired = later(clocks->retired, start) + plan->issue;
    return plan->tasks;
}

static inline Times *ready(TimedCore *core, size_t offset)
{
    return (Times *)((char *)core->ready + offset);
}

G_ALWAYS_INLINE static inline Times start_of(TimedCore *core, const Task *task, Times least)
{
    return later(later(least, *ready(core, task->inputs[1])), *ready(core, task->inputs[0]));
}

/* Returns when it is done. */
G_ALWAYS_INLINE static inline Times complete(TimedCore *core, Clocks *clocks, const Task *task,
                                             Times start)
{
    Times done = later(start, *ready(core, task->inputs[2])) + task->latency;
    *ready(core, task->outputs[0]) = done;
    *ready(core, task->outputs[1]) = done;
    clocks->retired = later(clocks->retired, done);
    return done;
}

/* The cache model takes a line that is still on its way for a hit. */
static inline Times after_line(const Cpi *cpi, const TimedCore *core, uint64_t address, Times start)
{
    uint64_t line = address >> cpi->line_shift;
    const Arrival *arrival = &core->lines[line % LINE_ENTRIES];
    return arrival->place == line ? later(start, with_real(both(0), arrival->time)) : start;
}

G_ALWAYS_INLINE static inline void access_data(Cpi *cpi, TimedCore *core, Clocks *clocks,
                                               const Task *task, const Reference *data,
                                               MissMask misses, Times hit)
{
    unsigned kind = task->kind;
    size_t slot = data->address / sizeof(uint32_t) % STORE_ENTRIES;
    Times start = clocks->dispatched;
    if (G_UNLIKELY(kind == TASK_ATOMIC))
        start = clocks->retired;
    start = after_miss(cpi, core, clocks, data, misses, start_of(core, task, start));
    if (kind != TASK_STORE) {
        if (core->stored_at[slot] == data->address)
            start = later(start, core->stored_when[slot]);
        else
            start = after_line(cpi, core, data->address, start);
        start += hit;
    }
    Times done = complete(core, clocks, task, start);
    if (kind != TASK_LOAD) {
        core->stored_at[slot] = data->address;
        core->stored_when[slot] = done;
    }
}

/* An access with no task: a later round of a `rep`, or the first after a jump in the stream. */
G_ALWAYS_INLINE static inline void move_string(Cpi *cpi, TimedCore *core, Clocks *clocks,
                                               const Reference *data, MissMask misses)
{
    Times cycles = both((double)data->size / STRING_BYTES_PER_CYCLE);
    Times start = after_miss(cpi, core, clocks, data, misses, clocks->dispatched);
    clocks->dispatched += cycles;
    clocks->retired = later(clocks->retired, start) + cycles;
}

/* Returns how many references it took: those up to the next of another core. */
G_ALWAYS_INLINE static inline size_t follow(Cpi *cpi, const Reference *references,
                                            const MissMask *misses, size_t count, bool is_alone)
{
    unsigned number = references->core;
    TimedCore *core = cpi->cores[number];
    Clocks clocks = core->clocks;
    const Task *task = core->task;
    Times hit = both(cpi->parameters.l1);
    const Reference *at = references;
    for (const Reference *end = at + count; at < end && (is_alone || at->core == number);
         at++, misses++) {
        if (at->kind == REFERENCE_FETCH) {
            task = dispatch(cpi, core, &clocks, at, *misses);
        } else if (G_LIKELY(task->kind != TASK_END)) {
            access_data(cpi, core, &clocks, task++, at, *misses, hit);
        } else {
            move_string(cpi, core, &clocks, at, *misses);
        }
        for (; task->kind == TASK_COMPUTE; task++)
            complete(core, &clocks, task, start_of(core, task, clocks.dispatched));
    }
    core->clocks = clocks;
    core->task = task;
    return at - references;
}

static void take(Stage *stage, const Run *run)
{
    Cpi *cpi = (Cpi *)stage;
    for (unsigned i = 0; i < run->core_count; i++) {
        if (cpi->cores[i])
            continue;
        cpi->cores[i] = g_new0(TimedCore, 1);
        cpi->cores[i]->plan = &no_plan;
        cpi->cores[i]->task = &no_task;
    }
    if (run->core_count == 1) {
        follow(cpi, run->references, run->misses, run->count, true);
        return;
    }
    for (size_t done = 0; done < run->count;)
        done += follow(cpi, run->references + done, run->misses + done, run->count - done, false);
}

static FetchPlan *plan_for(Cpi *cpi, const Tables *tables, const Owner *fetch)
{
    uint32_t number = keys_number(cpi->plan_numbers, KEY(fetch->step, fetch->size));
    if (number == cpi->plans->len)
        g_ptr_array_add(cpi->plans,
                        fetch_plan_new(tables, fetch->step, fetch->size, cpi->parameters.width));
    return cpi->plans->pdata[number];
}

static void meet(Stage *stage, const Owners *owners)
{
    Cpi *cpi = (Cpi *)stage;
    while (cpi->owner_plans->len < owners->count) {
        const Owner *owner = &owners->rows[cpi->owner_plans->len];
        g_ptr_array_add(cpi->owner_plans, owner->kind == REFERENCE_FETCH
                                              ? plan_for(cpi, owners->tables, owner)
                                              : NULL);
    }
    g_array_set_size(cpi->stalls, owners->count * cpi->cache_count);
}

static void finish(Stage *stage)
{
    Cpi *cpi = (Cpi *)stage;
    for (unsigned i = 0; i < MAX_CORES && cpi->cores[i]; i++)
        charge_suspects(cpi, cpi->cores[i]);
}

/* The level below, or NULL. */
static const CacheConfig *cache_below(const HierarchyConfig *config, const CacheConfig *cache)
{
    for (const CacheConfig *next = cache + 1; next < config->caches + config->count; next++)
        if (next->is_tlb == cache->is_tlb && next->level > cache->level &&
            (next->holds == HOLDS_BOTH || cache_holds(cache, next->holds == HOLDS_CODE)))
            return next;
    return NULL;
}

static unsigned penalty_of(const HierarchyConfig *config, const CacheConfig *cache,
                           const CpiParameters *parameters)
{
    const CacheConfig *below = cache_below(config, cache);
    if (cache->is_tlb)
        return below ? parameters->stlb : parameters->walk;
    if (!below)
        return parameters->memory - parameters->l1;
    bool is_middle = cache->level == 1 && cache_below(config, below);
    return (is_middle ? parameters->l2 : parameters->ll) - parameters->l1;
}

Cpi *cpi_new(const HierarchyConfig *config, const CpiParameters *parameters)
{
    Cpi *cpi = g_new(Cpi, 1);
    *cpi = (Cpi){.stage = {.meet = meet, .take = take, .finish = finish},
                 .parameters = *parameters,
                 .cache_count = config->count,
                 .line_shift = g_bit_storage(config->caches[first_data_cache(config)].line) - 1,
                 .plan_numbers = keys_new(),
                 .plans = g_ptr_array_new_with_free_func(g_free),
                 .owner_plans = g_ptr_array_new(),
                 .stalls = g_array_new(FALSE, TRUE, sizeof(double))};
    for (unsigned i = 0; i < config->count; i++) {
        cpi->tlbs |= config->caches[i].is_tlb << i;
        cpi->penalties[i] = penalty_of(config, &config->caches[i], parameters);
    }
    return cpi;
}

void cpi_free(Cpi *cpi)
{
    for (unsigned i = 0; i < MAX_CORES; i++)
        g_free(cpi->cores[i]);
    g_hash_table_unref(cpi->plan_numbers);
    g_ptr_array_unref(cpi->plans);
    g_ptr_array_unref(cpi->owner_plans);
    g_array_unref(cpi->stalls);
    g_free(cpi);
}

Stage *cpi_stage(Cpi *cpi)
{
    return &cpi->stage;
}

void cpi_suit(StreamOptions *options)
{
    options->code_sets = options->data_sets = 0;
    if (!options->fetch_bytes)
        options->fetch_bytes = USUAL_LINE_BYTES;
}

bool cpi_check(const Source *source, GError **error)
{
    if (!source->has_typed_variables)
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "cycles cannot be estimated, since a %s trace lacks the bytes of its "
                    "instructions; use one from 'gleipnir record'",
                    source->facts.format);
    return source->has_typed_variables;
}

CpiStack cpi_stack(const Cpi *cpi)
{
    CpiStack stack = {0};
    for (unsigned i = 0; i < MAX_CORES && cpi->cores[i]; i++) {
        const TimedCore *core = cpi->cores[i];
        stack.instructions += core->instructions;
        stack.branches += core->branches;
        stack.mispredictions += core->mispredictions;
        stack.cycles += core->clocks.retired[REAL];
        stack.busiest_core = MAX(stack.busiest_core, core->clocks.retired[REAL]);
        stack.branch_stalls += core->branch_stalls;
    }
    stack.issue = (double)stack.instructions / cpi->parameters.width;
    stack.dependences = stack.cycles - stack.issue - stack.branch_stalls;
    for (unsigned i = 0; i < cpi->cache_count; i++) {
        stack.miss_stalls[i] = cpi->miss_stalls[i];
        stack.dependences -= stack.miss_stalls[i];
    }
    stack.dependences = MAX(stack.dependences, 0);
    return stack;
}

double cpi_stalls_in(const Cpi *cpi, uint32_t owner, unsigned cache)
{
    size_t index = (size_t)owner * cpi->cache_count + cache;
    return index < cpi->stalls->len ? g_array_index(cpi->stalls, double, index) : 0;
}

double cpi_stalls(const Cpi *cpi, uint32_t owner)
{
    double cycles = 0;
    for (unsigned cache = 0; cache < cpi->cache_count; cache++)
        cycles += cpi_stalls_in(cpi, owner, cache);
    return cycles;
}

double cpi_penalty(const Cpi *cpi, unsigned cache)
{
    return cpi->penalties[cache];
}

const CpiParameters *cpi_parameters(const Cpi *cpi)
{
    return &cpi->parameters;
}
