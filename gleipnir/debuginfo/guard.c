#include "debuginfo/guard.h"

#include <glib.h>
#include <setjmp.h>
#include <signal.h>

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE};
static struct sigaction earlier_actions[NSIG];
static _Thread_local sigjmp_buf *volatile escape;

static void on_fault(int number, siginfo_t *details, G_GNUC_UNUSED void *context)
{
    bool was_sent = details->si_code <= 0;
    if (escape && !was_sent)
        siglongjmp(*escape, 1);
    /* Returning runs the instruction again, and now the fault goes where it would have gone. */
    sigaction(number, &earlier_actions[number], NULL);
    if (was_sent)
        (void)raise(number);
}

static void *install_handlers(G_GNUC_UNUSED void *unused)
{
    /* SA_NODEFER saves guard_run() a system call to restore the signal mask. */
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};
    for (unsigned i = 0; i < G_N_ELEMENTS(faults); i++)
        sigaction(faults[i], &action, &earlier_actions[faults[i]]);
    return NULL;
}

bool guard_run(void (*work)(void *context), void *context)
{
    static GOnce installed = G_ONCE_INIT;
    g_once(&installed, install_handlers, NULL);

    sigjmp_buf here;
    if (sigsetjmp(here, 0)) {
        escape = NULL;
        return false;
    }
    escape = &here;
    work(context);
    escape = NULL;
    return true;
}
