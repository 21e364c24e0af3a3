#include "tool/faults.h"

#include "tool/amd64.h"
#include "tool/core_private.h"
#include "tool/ring.h"

static FaultMessage fault;

Bool WRAPPER(vgPlain_gdbserver_report_signal)(vki_siginfo_t *info, ThreadId tid)
{
    Int number = info->si_signo;
    if (info->si_code > 0 && (number == VKI_SIGSEGV || number == VKI_SIGBUS ||
                              number == VKI_SIGFPE || number == VKI_SIGILL)) {
        fault.signal = number;
        fault.code = info->si_code;
        fault.address = (Addr)info->_sifields._sigfault._addr;
    }
    return WRAPPED(vgPlain_gdbserver_report_signal)(info, tid);
}

void faults_forget(void)
{
    fault.signal = 0;
}

void faults_explain(ThreadId tid)
{
    if (!fault.signal)
        return;
    Addr pcs[MAX_CALLER_DEPTH];
    Addr sps[MAX_CALLER_DEPTH];
    fault.frame_count = VG_(get_StackTrace)(tid, pcs, MAX_CALLER_DEPTH, sps, NULL, 0);
    VG_(memcpy)(fault.pcs, pcs, sizeof pcs);
    VG_(memcpy)(fault.sps, sps, sizeof sps);
    for (UInt i = 0; i < sizeof fault.bytes; i++)
        amd64_read_memory(pcs[0] + i, &fault.bytes[i], 1);
    ring_send(MESSAGE_FAULT, &fault, sizeof fault);
    ring_ask();
    faults_forget();
}
