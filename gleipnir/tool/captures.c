#include "tool/captures.h"

#include "tool/core_private.h"
#include "tool/ring.h"

/* Maps code to one of these, or to its FunctionAnswer. */
enum {
    NO_KNOWN_CODE,
    NOT_ASKED,
    NO_CAPTURES
};
static RangeMap *answers;

void captures_init(void)
{
    answers = VG_(newRangeMap)(VG_(malloc), "gleipnir.captures", VG_(free), NO_KNOWN_CODE);
}

void captures_note_code(Addr start, SizeT size)
{
    VG_(bindRangeMap)(answers, start, start + size - 1, NOT_ASKED);
}

/* Only realigned frames and variable-length arrays need captures, and both make the CFA count
 * from another register. Without call frame information the core gives 0. */
static Bool frame_follows_stack_pointer(Addr pc)
{
    const Addr sp = 1UL << 40;
    const Addr no_room = VKI_PAGE_SIZE; /* for a word, so that nothing is read; 0 would wrap */
    return vgModuleLocal_get_CFA(pc, sp, 0, no_room, no_room) - sp < sp;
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
    if (answer == NOT_ASKED && frame_follows_stack_pointer(pc))
        return NULL;
    if (answer == NOT_ASKED || answer == NO_KNOWN_CODE)
        answer = ask_recorder(pc);
    return answer == NO_CAPTURES ? NULL : (const FunctionAnswer *)answer;
}

Bool captures_forget(Addr start, SizeT size)
{
    UWord first;
    UWord last;
    UWord answer;
    VG_(lookupRangeMap)(&first, &last, &answer, answers, start);
    if (answer == NO_KNOWN_CODE && last >= start + size - 1)
        return False;
    VG_(bindRangeMap)(answers, start, start + size - 1, NO_KNOWN_CODE);
    return True;
}
