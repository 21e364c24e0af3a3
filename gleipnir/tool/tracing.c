#include "tool/tracing.h"

#include "tool/core_private.h"
#include "tool/options.h"
#include "tool/ring.h"
#include "tool/threads.h"

enum {
    AT_NULL = 0,
    AT_ENTRY = 9,
    /* Writing this many bytes of records costs about as much as two translations. */
    BYTES_PER_RETRANSLATION = 256 * 1024,
};

static Bool is_on;
static Bool was_ever_on;
static Bool instruments;
static Addr awaited_entry;

static Bool has_plain_translations;
static ULong instrumented_translations;
static ULong translations_while_off;
static ULong allowed_while_off = 500;

UWord program_auxiliary_value(UWord type)
{
    const UWord *entry = VG_(client_auxv);
    while (entry[0] != type && entry[0] != AT_NULL)
        entry += 2;
    return entry[1];
}

Addr program_entry_point(void)
{
    return program_auxiliary_value(AT_ENTRY);
}

void tracing_init(void)
{
    is_on = was_ever_on = instruments = options.from_start == FROM_START_YES;
    ring_set_discarding(!is_on);
    if (is_on)
        RING_SEND(MESSAGE_TRACING_ON, NumberEvent, 1);
    if (options.from_start == FROM_START_AUTO)
        awaited_entry = program_entry_point();
}

Bool tracing_is_on(void)
{
    return is_on;
}

Bool tracing_instruments(void)
{
    return instruments;
}

void tracing_note_translation(void)
{
    has_plain_translations |= !instruments;
    instrumented_translations += instruments;
    /* Much new code after a stop: the program has moved on. Should it come back, the allowance is
     * larger next time, so that a long loop soon stays instrumented. */
    if (instruments && !is_on && ++translations_while_off > allowed_while_off) {
        instruments = False;
        allowed_while_off *= 4;
    }
}

Bool tracing_starts_at(Addr pc)
{
    if (pc != awaited_entry || !awaited_entry)
        return False;
    awaited_entry = 0;
    ring_send(MESSAGE_ASK_MARKERS, NULL, 0);
    if (was_ever_on || ring_ask()->has_start_marker)
        return False;
    has_plain_translations = True; /* the stand-in that starts tracing is one */
    return True;
}

Bool tracing_start(void)
{
    if (is_on)
        return False;
    is_on = was_ever_on = instruments = True;
    ring_set_discarding(False);
    RING_SEND(MESSAGE_TRACING_ON, NumberEvent, thread_number(VG_(get_running_tid)()));
    threads_announce_frames();
    if (!has_plain_translations)
        return False;
    has_plain_translations = False;
    instrumented_translations = 0;
    return True;
}

void tracing_stop(void)
{
    if (!is_on)
        return;
    is_on = False;
    translations_while_off = 0;
    ring_send(EVENT_TRACING_OFF, NULL, 0);
    ring_set_discarding(True);
    threads_note_tracing_off();
}

void tracing_drop_idle_instrumentation(void)
{
    if (is_on || !instrumented_translations ||
        ring_discarded_bytes() < instrumented_translations * BYTES_PER_RETRANSLATION)
        return;
    instruments = False;
    instrumented_translations = 0;
    VG_(discard_translations)(ALL_CODE_START, ALL_CODE_SIZE, "gleipnir");
}

void tracing_explain_empty_trace(void)
{
    if (was_ever_on)
        return;
    VG_(umsg)("Gleipnir: tracing never started, so the trace has no accesses.\n");
    VG_(umsg)("Make the program reach GL_START_INSTR, or run with --trace-from-start=yes.\n");
}
