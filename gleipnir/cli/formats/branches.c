/* CSV with a row for each branch, and for each switch, signal and gap between them. */
#include "cli/flow/executed.h"

static char *put_known(char *out, bool is_known, int64_t number, char end)
{
    if (is_known)
        out = put_decimal(out, number);
    *out++ = end;
    return out;
}

static char *start_row(Sequence *sequence, uint64_t address, const char *kind)
{
    char *out = make_room(sequence->output, sequence->output->cursor);
    out = put_known(out, sequence->core != UNKNOWN_CORE, sequence->core, ',');
    out = put_known(out, sequence->thread, sequence->thread, ',');
    out = put_known(out, true, (int64_t)sequence->instructions, ',');
    sequence->instructions = 0;
    out = stpcpy(put_known(out, address, (int64_t)address, ','), kind);
    *out++ = ',';
    return out;
}

static void put_branch(Sequence *sequence, const Executed *executed)
{
    static const char *const kinds[BRANCH_KIND_COUNT] = {
        [BRANCH_CONDITIONAL] = "conditional",     [BRANCH_JUMP] = "jump",
        [BRANCH_INDIRECT_JUMP] = "indirect_jump", [BRANCH_CALL] = "call",
        [BRANCH_INDIRECT_CALL] = "indirect_call", [BRANCH_RETURN] = "return"};
    char *out = start_row(sequence, executed->address, kinds[executed->meaning->branch]);
    out = put_known(out, executed->taken != OUTCOME_UNKNOWN, executed->taken, ',');
    out = put_known(out, executed->target, (int64_t)executed->target, ',');
    sequence->output->cursor = put_known(out, false, 0, '\n');
}

static void mark(Sequence *sequence, BreakKind kind, uint32_t number)
{
    static const char *const kinds[] = {"switch", "signal", "signal_return", "gap"};
    char *out = stpcpy(start_row(sequence, 0, kinds[kind]), ",,");
    sequence->output->cursor = put_known(out, kind != BREAK_GAP, number, '\n');
}

const FlowFormat branches_flow = {"core,thread,instructions,address,kind,taken,target,number\n",
                                  true, put_branch, mark};
