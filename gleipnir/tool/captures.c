#include "tool/captures.h"

#include "tool/ring.h"

/* Maps code to one of these, or to its FunctionAnswer. */
enum {
    NOT_ASKED,
    NO_CAPTURES
};
static RangeMap *answers;

void captures_init(void)
{
    answers = VG_(newRangeMap)(VG_(malloc), "gleipnir.captures", VG_(free), NOT_ASKED);
}

static UWord ask_recorder(Addr pc)
{
    RING_SEND(MESSAGE_ASK_CAPTURES, AddressMessage, pc);
    const FunctionAnswer *answer = &ring_ask()->function;
    UWord kept = NO_CAPTURES;
    if (answer->count) {
        SizeT size = offsetof(FunctionAnswer, captures) + answer->count * sizeof(CaptureRequest);
        kept = (UWord)VG_(memcpy)(VG_(malloc)("gleipnir.function", size), answer, size);
    }
    VG_(bindRangeMap)(answers, answer->start, answer->end - 1, kept);
    return kept;
}

const FunctionAnswer *captures_around(Addr pc)
{
    UWord first;
    UWord last;
    UWord answer;
    VG_(lookupRangeMap)(&first, &last, &answer, answers, pc);
    if (answer == NOT_ASKED)
        answer = ask_recorder(pc);
    return answer == NO_CAPTURES ? NULL : (const FunctionAnswer *)answer;
}

Bool captures_forget(Addr start, SizeT size)
{
    UWord first;
    UWord last;
    UWord answer;
    VG_(lookupRangeMap)(&first, &last, &answer, answers, start);
    if (answer == NOT_ASKED && last >= start + size - 1)
        return False;
    VG_(bindRangeMap)(answers, start, start + size - 1, NOT_ASKED);
    return True;
}
