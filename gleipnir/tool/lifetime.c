#include "tool/lifetime.h"

#include "tool/allocators.h"
#include "tool/core_private.h"
#include "tool/countdown.h"
#include "tool/descriptors.h"
#include "tool/family.h"
#include "tool/faults.h"
#include "tool/later_images.h"
#include "tool/launch.h"
#include "tool/options.h"
#include "tool/ring.h"
#include "tool/synchronisation.h"
#include "tool/threads.h"
#include "tool/tracing.h"

static Bool in_fork;
static Int child_socket = NO_RECORDER; /* during a fork */
static Bool in_exec;

static HChar *expand_out_file(const HChar *pattern)
{
    return VG_(expand_file_name)("--gleipnir-out-file", pattern);
}

/* Frees the path. */
static void open_trace(HChar *path, UInt forking_thread)
{
    OpenMessage open = {
        .binary = options.binary,
        .instructions = options.instructions,
        .read_debug = options.read_debug,
        .malloc_calls = options.malloc_calls,
        .site_depth = options.site_depth,
        .values = options.values,
        .physical_addresses = options.physical_addresses,
        .counts_accesses = options.flush_at || options.pages,
        .counts_pages = options.pages,
        .to_standard_output = options.to_standard_output,
        .is_first_image = !forking_thread && !options.family_key,
        .pid = VG_(getpid)(),
        .family = family_id(),
    };

    ring_send_with_text(MESSAGE_OPEN, &open, sizeof open, path);
    RING_SEND(EVENT_START, StartEvent, open.pid, forking_thread, program_entry_point());
    ring_ask();
    VG_(free)(path);
}

void lifetime_begin(void)
{
    HChar *path = expand_out_file(options.out_file); /* a bad name ends the run here */
    Int socket = NO_RECORDER;
    if (!options.first_only || !options.family_key)
        socket = options.host_socket ? (Int)options.host_socket : launch_recorder();
    family_join(options.family_key);
    ring_connect(socket);
    ring_send_with_text(MESSAGE_ARGUMENT, NULL, 0, VG_(args_the_exename));
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_client)); i++)
        ring_send_with_text(MESSAGE_ARGUMENT, NULL, 0,
                            *(HChar **)VG_(indexXA)(VG_(args_for_client), i));
    if (options.rank)
        ring_send_with_text(MESSAGE_RANK, NULL, 0, options.rank);
    open_trace(path, 0);
}

void lifetime_report_counters(void)
{
    if (options.flush_at)
        RING_SEND(EVENT_COUNTERS, CountersEvent, {0});
    if (options.pages)
        RING_SEND(EVENT_PAGES, PagesEvent, 0);
}

void lifetime_end(void)
{
    lifetime_report_counters();
    ring_send(EVENT_END, NULL, 0);
    ring_ask();
    family_check();
}

void lifetime_abort(const HChar *option)
{
    lifetime_end();
    VG_(umsg)("Gleipnir: the run ends here, as %s asks.\n", option);
    tracing_explain_empty_trace();
    VG_(exit)(0);
}

void lifetime_rename_trace(const HChar *name)
{
    ring_send_with_text(MESSAGE_RENAME, NULL, 0, name);
    ring_ask();
}

static void say_what_is_left_out(const HChar *deed)
{
    static const HChar *said;
    if (said != deed && ring_has_recorder())
        VG_(umsg)
    ("Gleipnir: the program %s, which this analysis leaves out. "
     "'gleipnir record --trace-children=yes' writes a trace for each.\n",
     deed);
    said = deed;
}

/* The recorder forks too, at this very point of the trace, so the child's inherits all it knows. */
static void before_fork(ThreadId tid)
{
    (void)tid;
    descriptor_settle();
    in_fork = True;
    if (options.first_only) {
        say_what_is_left_out("starts other processes");
        return;
    }
    Int sockets[2];
    make_socket_pair(sockets);
    child_socket = sockets[0];
    ring_send_descriptor(sockets[1]);
    VG_(close)(sockets[1]);
    ring_send(MESSAGE_PREPARE_CHILD, NULL, 0);
    ring_flush();
}

static void in_child(ThreadId tid)
{
    ring_connect(child_socket);
    HChar *pattern = later_images_pattern();
    open_trace(expand_out_file(pattern), thread_number(tid));
    VG_(free)(pattern);
    child_socket = NO_RECORDER;
    in_fork = False;
    threads_keep_only(tid);
    countdown_restart_trace();
}

/* NOLINTBEGIN(readability-non-const-parameter): Valgrind fixes these signatures. */
static void before_syscall(ThreadId tid, UInt number, UWord *arguments, UInt argument_count)
{
    (void)argument_count;
    synchronisation_before_syscall(tid, number, arguments);
    if (options.physical_addresses) /* the call may take pages away */
        ring_ask();
    in_exec = number == __NR_execve || number == __NR_execveat;
}

static void after_syscall(ThreadId tid, UInt number, UWord *arguments, UInt argument_count,
                          SysRes result)
{
    (void)argument_count;
    allocator_note_syscall(tid, number, arguments, result);
    synchronisation_after_syscall(tid, number, arguments, result);
    in_exec = False;
    if (!in_fork)
        return;
    if (child_socket != NO_RECORDER)
        VG_(close)(child_socket);
    child_socket = NO_RECORDER;
    in_fork = False;
    if (!sr_isError(result))
        RING_SEND(EVENT_FORK, NumberEvent, sr_Res(result));
}

/* NOLINTEND(readability-non-const-parameter) */

void WRAPPER(vgPlain_nuke_all_threads_except)(ThreadId survivor, Int reason)
{
    threads_cut_running_block(survivor);
    faults_explain(survivor);
    WRAPPED(vgPlain_nuke_all_threads_except)(survivor, reason);
    if (!in_exec)
        return;
    if (options.first_only)
        say_what_is_left_out("runs another program by exec");
    lifetime_end();
    later_images_prepare_exec();
}

void lifetime_register(void)
{
    VG_(atfork)(before_fork, NULL, in_child);
    VG_(needs_syscall_wrapper)(before_syscall, after_syscall);
}
