#include "tool/monitor.h"

#include "tool/ring.h"
#include "tool/tracing.h"

#include "pub_tool_clreq.h"
#include "pub_tool_gdbserver.h"

#define KEYWORDS "help start stop status mark"

enum {
    AMBIGUOUS = -2,
    HELP = 0,
    START,
    STOP,
    STATUS,
    MARK
};

static Bool run_command(const HChar *line)
{
    static HChar copy[MAX_MARK_BYTES];
    VG_(snprintf)(copy, sizeof copy, "%s", line);
    HChar *rest;
    const HChar *word = VG_(strtok_r)(copy, " ", &rest);
    Int keyword = VG_(keyword_id)(KEYWORDS, word, kwd_report_duplicated_matches);
    switch (keyword) {
    case HELP:
        VG_(gdb_printf)
        ("Gleipnir monitor commands:\n"
         "  start      start tracing, as GL_GLOBAL_START_INSTR does\n"
         "  stop       stop tracing, as GL_GLOBAL_STOP_INSTR does\n"
         "  status     say whether tracing is on\n"
         "  mark TEXT  write a mark to the trace\n\n");
        return True;
    case START:
    case STOP:
        tracing_switch_from_outside(keyword == START);
        /* fall through */
    case STATUS:
        VG_(gdb_printf)("tracing is %s\n", tracing_is_wanted() ? "on" : "off");
        return True;
    case MARK:
        word = VG_(strtok_r)(NULL, "\n", &rest);
        ring_send_with_text(EVENT_MARK_TEXT, NULL, 0, word ? word : "");
        return True;
    default:
        return keyword == AMBIGUOUS;
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): Valgrind fixes this signature. */
static Bool handle_request(ThreadId tid, UWord *arguments, UWord *result)
{
    (void)tid;
    if (arguments[0] != VG_USERREQ__GDB_MONITOR_COMMAND)
        return False;
    *result = run_command((const HChar *)arguments[1]);
    return *result;
}

void monitor_register(void)
{
    VG_(needs_client_requests)(handle_request);
}
