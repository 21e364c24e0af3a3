/* Gleipnir's Valgrind tool. It only captures: a companion process, the recorder, names and writes.
 *
 * It sees what the program's own instructions do. Accesses that the kernel makes for a system call
 * or a signal frame, and prefetches, are not in the trace.
 */
#include "tool/allocators.h"
#include "tool/captures.h"
#include "tool/countdown.h"
#include "tool/instrument.h"
#include "tool/lifetime.h"
#include "tool/mappings.h"
#include "tool/monitor.h"
#include "tool/options.h"
#include "tool/scopes.h"
#include "tool/synchronisation.h"
#include "tool/threads.h"
#include "tool/tracing.h"

static void after_options(void)
{
    options_check();
    instrument_init();
    countdown_init();
    scopes_init();
    synchronisation_init();
    captures_init();
    watches_init();
    allocators_init();
    threads_init();
    lifetime_begin();
    tracing_init();
}

static void at_exit(Int status)
{
    (void)status;
    lifetime_end();
    tracing_explain_empty_trace();
    scopes_report_unmatched();
}

static void before_options(void)
{
    VG_(details_name)("Gleipnir");
    VG_(details_version)(NULL);
    VG_(details_description)("a memory tracer that names variables");
    VG_(details_copyright_author)("Copyright (C) 2027, and GNU GPL'd, by the Gleipnir developers.");
    VG_(details_bug_reports_to)("the Gleipnir developers");
    VG_(details_avg_translation_sizeB)(300);
    VG_(basic_tool_funcs)(after_options, instrument, at_exit);
    options_register();
    lifetime_register();
    mappings_register();
    threads_register();
    monitor_register();
}

VG_DETERMINE_INTERFACE_VERSION(before_options)
