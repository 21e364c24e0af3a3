#include "analysis/cpi/plans.h"

_Static_assert(TIMED_REGISTERS <= 64, "a set holds them all");

static void add_task(GArray *tasks, TaskKind kind, RegisterSet first_two, uint8_t third,
                     RegisterSet outputs, unsigned cycles)
{
    Task task = {.kind = kind, .inputs[2] = third * sizeof(Times), .latency = both(cycles)};
    for (unsigned i = 0; i < 2; i++) {
        task.inputs[i] = take_register(&first_two) * sizeof(Times);
        task.outputs[i] = (outputs ? take_register(&outputs) : UNREAD_REGISTER) * sizeof(Times);
    }
    g_array_append_val(tasks, task);
}

static RegisterSet take_two(RegisterSet *set)
{
    RegisterSet all = *set;
    take_register(set);
    take_register(set);
    return all & ~*set;
}

/* Returns at most so many registers that are ready when all of these are. */
static RegisterSet gather_inputs(GArray *tasks, RegisterSet inputs, int most)
{
    while (__builtin_popcountll(inputs) > most) {
        uint8_t earlier = inputs & only_register(SCRATCH_REGISTER) ? SCRATCH_REGISTER : NO_REGISTER;
        inputs &= ~only_register(SCRATCH_REGISTER);
        add_task(tasks, TASK_COMPUTE, take_two(&inputs), earlier, only_register(SCRATCH_REGISTER),
                 0);
        inputs |= only_register(SCRATCH_REGISTER);
    }
    return inputs;
}

static TaskKind kind_of(const Step *access, const Meaning *meaning)
{
    if (access->kind == STEP_MODIFY)
        return meaning->is_atomic ? TASK_ATOMIC : TASK_MODIFY;
    return access->kind == STEP_LOAD ? TASK_LOAD : TASK_STORE;
}

/* Its steps are those from `step` up to `end`. Each access feeds the next. */
static void add_instruction(GArray *tasks, const Meaning *meaning, const Step *step,
                            const Step *end)
{
    while (end > step && !step_is_access(end - 1))
        end--;
    RegisterSet later_outputs = meaning->outputs;
    RegisterSet outputs = take_two(&later_outputs);
    RegisterSet inputs = gather_inputs(tasks, meaning->inputs, step < end ? 1 : 3);
    uint8_t value = take_register(&inputs);
    if (step == end && outputs)
        add_task(tasks, TASK_COMPUTE, inputs, value, outputs, meaning->latency);
    for (; step < end; step++) {
        if (!step_is_access(step))
            continue;
        bool is_last = step + 1 == end;
        add_task(tasks, kind_of(step, meaning), meaning->address_inputs, value,
                 is_last ? outputs : only_register(SCRATCH_REGISTER),
                 is_last ? meaning->latency : 0);
        value = SCRATCH_REGISTER;
    }
    for (uint8_t first = take_register(&outputs); later_outputs;)
        add_task(tasks, TASK_COMPUTE, 0, first, take_two(&later_outputs), 0);
}

/* Returns the register that holds the branch's outcome. Most need no task for that. */
static uint8_t route_outcome(Meaning *meaning)
{
    if (!meaning->branch || meaning->branch == BRANCH_JUMP || meaning->branch == BRANCH_CALL)
        return NO_REGISTER;
    if (meaning->inputs == only_register(FLAGS_REGISTER))
        return FLAGS_REGISTER;
    meaning->outputs |= only_register(TARGET_REGISTER);
    return TARGET_REGISTER;
}

FetchPlan *fetch_plan_new(const Tables *tables, uint32_t step, uint32_t size, unsigned width)
{
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(Task));
    FetchPlan head = {0};
    unsigned count = 0;
    const Step *all_end = tables->steps.rows + tables->steps.count;
    const Step *at = &tables->steps.rows[step];
    for (uint32_t done = 0; done < size && at < all_end; count++) {
        const Step *end = at + 1;
        while (end < all_end && end->kind != STEP_INSTRUCTION)
            end++;
        Meaning meaning = meaning_of(&tables->instructions.rows[at->instruction]);
        head = (FetchPlan){.address = at->offset,
                           .next = at->offset + at->size,
                           .target = meaning.target,
                           .branch = meaning.branch};
        head.decider = route_outcome(&meaning);
        add_instruction(tasks, &meaning, at + 1, end);
        done += MAX(at->size, 1);
        at = end;
    }
    add_task(tasks, TASK_END, 0, NO_REGISTER, 0, 0);
    FetchPlan *plan = g_malloc(sizeof *plan + tasks->len * sizeof(Task));
    *plan = head;
    plan->issue = both((double)count / width);
    memcpy(plan->tasks, tasks->data, tasks->len * sizeof(Task));
    return plan;
}
