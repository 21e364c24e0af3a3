/* Each instruction is held until the next shows where it went. */
#include "cli/flow/flow.h"

#include "cli/filter.h"
#include "cli/flow/scout.h"

typedef struct {
    const FlowFormat *format;
    Filter *filter;
    Sequences *sequences;
    const Source *source;
    Scout *scout;
    GArray *meanings; /* by instruction */
    GArray *steps;    /* of StepFacts */
    bool hides_code;  /* that was recorded with an --ignore option */

    uint64_t from, to;
    uint64_t instructions; /* so far, with the held one */
    uint64_t gaps;
    int processor;
    Sequence *sequence; /* NULL while what runs is left out */

    bool is_holding;
    Executed held;
    uint64_t after_held; /* the address, if it is a branch */
    unsigned loads, stores;
} Flow;

typedef struct {
    uint32_t instruction;
    bool starts_round; /* the first access of a later round of a `rep` */
    bool is_counted;   /* an instruction that passes the filter */
    bool is_wanted;    /* it starts something that the format takes */
} StepFacts;

static StepFacts facts_of(Flow *flow, uint32_t id)
{
    const Step *step = &flow->source->tables->steps.rows[id];
    const Meaning *meaning = &g_array_index(flow->meanings, Meaning, step->instruction);
    bool passes = filter_keeps_site(flow->filter, id);
    bool is_instruction = step->kind == STEP_INSTRUCTION;
    bool starts_round = !is_instruction && id && step[-1].kind == STEP_INSTRUCTION &&
                        step[-1].flags & STEP_UNCOUNTED && meaning->is_repeated;
    return (StepFacts){step->instruction, starts_round, passes && is_instruction,
                       passes && (is_instruction || starts_round) &&
                           (meaning->branch || !flow->format->takes_only_branches)};
}

static void learn_rows(Flow *flow)
{
    const Tables *tables = flow->source->tables;
    size_t held = flow->is_holding ? flow->held.meaning - (Meaning *)flow->meanings->data : 0;
    while (flow->meanings->len < tables->instructions.count) {
        Meaning meaning = meaning_of(&tables->instructions.rows[flow->meanings->len]);
        g_array_append_val(flow->meanings, meaning);
    }
    flow->held.meaning = &g_array_index(flow->meanings, Meaning, held);
    for (uint32_t id = flow->steps->len; id < tables->steps.count; id++) {
        StepFacts facts = facts_of(flow, id);
        g_array_append_val(flow->steps, facts);
        flow->hides_code |= tables->steps.rows[id].kind == STEP_FRAME;
    }
}

/* `next` is the address that ran after it, or 0. */
static inline void release(Flow *flow, uint64_t next)
{
    Executed *held = &flow->held;
    BranchKind kind = held->meaning->branch;
    held->target = held->meaning->target;
    held->taken = kind ? OUTCOME_TAKEN : OUTCOME_NOT_TAKEN;
    if (kind == BRANCH_CONDITIONAL)
        held->taken = next == flow->after_held ? OUTCOME_NOT_TAKEN
                      : next == held->target   ? OUTCOME_TAKEN
                                               : OUTCOME_UNKNOWN;
    else if (kind && !held->target && !flow->hides_code)
        held->target = next;
    flow->is_holding = false;
    flow->format->put(flow->sequence, held);
}

/* The held instruction's successor does not come next, if at all. */
static void interrupt(Flow *flow, bool may_go_on)
{
    if (!flow->is_holding)
        return;
    const Meaning *meaning = flow->held.meaning;
    bool is_open = meaning->branch == BRANCH_CONDITIONAL || (meaning->branch && !meaning->target);
    release(flow, is_open && may_go_on ? scout_find(flow->scout, flow->instructions) : 0);
}

static inline void hold(Flow *flow, const gleipnir_access *access, const StepFacts *facts)
{
    if (!flow->sequence || flow->instructions <= flow->from || flow->instructions > flow->to)
        return;
    flow->sequence->instructions += facts->is_counted;
    if (!facts->is_wanted)
        return;
    const Meaning *meaning = &g_array_index(flow->meanings, Meaning, facts->instruction);
    const Instruction *code = flow->source->tables->instructions.rows;
    uint64_t address = facts->starts_round ? code[facts->instruction].address : access->address;
    flow->held = (Executed){.address = address, .meaning = meaning};
    flow->after_held = address + access->size;
    flow->loads = flow->stores = 0;
    flow->is_holding = true;
}

/* Only counts them, which needs no jump that is hard to predict. Returns the next wanted one. */
static inline const gleipnir_access *pass_unwanted(Flow *flow, const gleipnir_access *at,
                                                   const gleipnir_access *end)
{
    const StepFacts *steps = (const StepFacts *)flow->steps->data;
    uint64_t instructions = 0;
    uint64_t counted = 0;
    for (; at < end && !steps[at->site].is_wanted; at++) {
        instructions += at->kind == GLEIPNIR_INSTRUCTION;
        counted += steps[at->site].is_counted;
    }
    flow->instructions += instructions;
    flow->sequence->instructions += counted;
    return at;
}

static void take_accesses(Flow *flow, const gleipnir_batch *batch)
{
    const StepFacts *steps = (const StepFacts *)flow->steps->data;
    const gleipnir_access *end = batch->accesses + batch->count;
    bool is_all_written = flow->sequence && flow->instructions >= flow->from &&
                          flow->source->instructions <= flow->to;
    for (const gleipnir_access *at = batch->accesses; at < end; at++) {
        if (is_all_written && !flow->is_holding && (at = pass_unwanted(flow, at, end)) == end)
            return;
        bool is_instruction = at->kind == GLEIPNIR_INSTRUCTION;
        if (is_instruction || steps[at->site].starts_round) {
            if (flow->is_holding)
                release(flow, at->address);
            flow->instructions += is_instruction;
            hold(flow, at, &steps[at->site]);
        }
        if (is_instruction || !flow->is_holding)
            continue;
        if (at->kind != GLEIPNIR_STORE && flow->loads < MOST_LOADS)
            flow->held.loads[flow->loads++] = at->address;
        if (at->kind != GLEIPNIR_LOAD && flow->stores < MOST_STORES)
            flow->held.stores[flow->stores++] = at->address;
    }
}

/* Returns false if writing has failed. */
static bool enter(Flow *flow, uint32_t thread, uint64_t until)
{
    bool is_wanted = filter_keeps_thread(flow->filter, thread) && until > flow->from &&
                     flow->instructions < flow->to;
    if (flow->sequence && flow->sequence->thread != thread)
        interrupt(flow, true);
    if (flow->sequence && flow->is_holding)
        return output_check(flow->sequence->output, NULL);
    flow->sequence = is_wanted ? sequences_enter(flow->sequences, thread, flow->processor) : NULL;
    return flow->sequence || !is_wanted;
}

static bool take_turn(Flow *flow, Turn turn)
{
    interrupt(flow, true);
    if (turn.kind == TURN_SWITCH) {
        flow->processor = (int)MIN(turn.number, INT_MAX);
    } else if (turn.kind == TURN_EXIT) {
        sequences_note_exit(flow->sequences, turn.thread);
    } else if (flow->format->mark) {
        if (!enter(flow, turn.thread, flow->instructions + 1))
            return false;
        if (flow->sequence)
            flow->format->mark(flow->sequence,
                               turn.kind == TURN_SIGNAL ? BREAK_SIGNAL : BREAK_SIGNAL_RETURN,
                               turn.number);
    }
    return true;
}

static bool take_batch(Flow *flow, const gleipnir_batch *batch)
{
    if (flow->gaps != flow->source->gaps || flow->instructions != batch->instructions) {
        interrupt(flow, false);
        sequences_note_gap(flow->sequences);
        flow->gaps = flow->source->gaps;
        flow->instructions = batch->instructions;
    }
    Turn turn = turn_of(batch);
    if (!batch->count)
        return !turn.kind || take_turn(flow, turn);
    learn_rows(flow);
    if (!enter(flow, batch->thread, flow->source->instructions))
        return false;
    take_accesses(flow, batch);
    return true;
}

static bool follow_trace(Trace *trace, void *data)
{
    Flow *flow = data;
    flow->source = reader_source(trace->reader);
    if (!flow->source->has_typed_variables) {
        say("%s: a %s trace lacks the bytes of its instructions, so its branches cannot be told; "
            "use one from 'gleipnir record'",
            trace->name, flow->source->facts.format);
        return false;
    }
    filter_attach(flow->filter, trace);
    filter_range(flow->filter, &flow->from, &flow->to);
    uint64_t start = sequences_need_switches(flow->sequences) ? 0 : flow->from;
    /* One more shows where the last went. */
    gleipnir_stop_at(trace->reader, MAX(flow->to, flow->to + 1));
    if (start && gleipnir_seek(trace->reader, start) < 0)
        trace_report_damage(trace);
    flow->instructions = start;
    flow->scout = scout_new(trace, start);
    sequences_begin(flow->sequences);
    gleipnir_batch batch;
    bool is_writing = true;
    while (is_writing && trace_read(trace, &batch))
        is_writing = take_batch(flow, &batch);
    interrupt(flow, false);
    scout_free(flow->scout);
    if (flow->hides_code && flow->format->mark)
        say("%s: code was ignored, so computed targets are left empty", trace->name);
    return is_writing;
}

int export_flow(const Arguments *arguments, const FlowFormat *format, const char *output_name)
{
    if (g_strv_length(arguments->paths) > 1)
        fail_usage("this format takes one trace");
    g_autoptr(Filter) filter = filter_new();
    if (filter_chooses_accesses(filter))
        fail_usage("this format has whole instructions, so it takes no --variable or --kind");
    g_autoptr(GArray) meanings = g_array_new(FALSE, FALSE, sizeof(Meaning));
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(StepFacts));
    Flow flow = {.format = format,
                 .filter = filter,
                 .sequences = sequences_new(format, output_name, arguments->paths),
                 .meanings = meanings,
                 .steps = steps,
                 .processor = UNKNOWN_CORE};
    int status = traces_visit(arguments, FLOW_READER_FLAGS | TRACE_TWICE, follow_trace, &flow);
    if (!sequences_close(flow.sequences))
        return EXIT_FAILURE;
    filter_report_unmatched(filter);
    return status;
}
