/* CSV with a row for each branch, and for each switch, signal and gap between them. */
#include "cli/flow/executed.h"

enum {
    RECENT_ADDRESS_BITS = 11
};

/* Copied whole, which is faster than finding its end. */
typedef struct {
    char text[23];
    uint8_t length;
} ShortText;

#define SHORT_TEXT(text)                                                                           \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

static inline char *put_short_text(char *out, const ShortText *text)
{
    memcpy(out, text, sizeof *text);
    return out + text->length;
}

static inline char *put_known(char *out, bool is_known, int64_t number, char end)
{
    if (is_known)
        out = put_decimal(out, number);
    *out++ = end;
    return out;
}

/* 0 is left empty. The same few come again and again, so their digits are kept. */
static inline char *put_address(char *out, uint64_t address)
{
    static struct {
        uint64_t address;
        ShortText digits;
    } recent[1 << RECENT_ADDRESS_BITS];
    size_t slot = address * HASH_MULTIPLIER >> (64 - RECENT_ADDRESS_BITS);
    ShortText *digits = &recent[slot].digits;
    if (G_UNLIKELY(recent[slot].address != address)) {
        recent[slot].address = address;
        digits->length = address ? put_decimal(out, (int64_t)address) - out : 0;
        memcpy(digits->text, out, sizeof digits->text);
    }
    out = put_short_text(out, digits);
    *out++ = ',';
    return out;
}

G_ALWAYS_INLINE static inline char *start_row(Sequence *sequence, uint64_t address,
                                              const ShortText *kind)
{
    char *out = make_room(sequence->output, sequence->output->cursor);
    out = put_known(out, sequence->core != UNKNOWN_CORE, sequence->core, ',');
    out = put_known(out, sequence->thread, sequence->thread, ',');
    out = put_known(out, true, (int64_t)sequence->instructions, ',');
    sequence->instructions = 0;
    return put_short_text(put_address(out, address), kind);
}

static void put_branch(Sequence *sequence, const Executed *executed)
{
    static const ShortText kinds[BRANCH_KIND_COUNT] = {
        [BRANCH_CONDITIONAL] = SHORT_TEXT("conditional,"),
        [BRANCH_JUMP] = SHORT_TEXT("jump,"),
        [BRANCH_INDIRECT_JUMP] = SHORT_TEXT("indirect_jump,"),
        [BRANCH_CALL] = SHORT_TEXT("call,"),
        [BRANCH_INDIRECT_CALL] = SHORT_TEXT("indirect_call,"),
        [BRANCH_RETURN] = SHORT_TEXT("return,")};
    char *out = start_row(sequence, executed->address, &kinds[executed->meaning->branch]);
    out = put_known(out, executed->taken != OUTCOME_UNKNOWN, executed->taken, ',');
    out = put_address(out, executed->target);
    *out++ = '\n';
    sequence->output->cursor = out;
}

static void mark(Sequence *sequence, BreakKind kind, uint32_t number)
{
    static const ShortText kinds[] = {SHORT_TEXT("switch,"), SHORT_TEXT("signal,"),
                                      SHORT_TEXT("signal_return,"), SHORT_TEXT("gap,")};
    char *out = stpcpy(start_row(sequence, 0, &kinds[kind]), ",,");
    sequence->output->cursor = put_known(out, kind != BREAK_GAP, number, '\n');
}

const FlowFormat branches_flow = {"core,thread,instructions,address,kind,taken,target,number\n",
                                  true, put_branch, mark};
