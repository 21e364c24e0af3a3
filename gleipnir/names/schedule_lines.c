#include "names/schedule_lines.h"

#include <inttypes.h>

bool spell_schedule_event(GString *line, const Process *process, const Event *event)
{
    const void *payload = event_payload(event);
    switch (event->kind) {
    case EVENT_THREAD_SWITCH: {
        const ThreadSwitchEvent *to = payload;
        g_string_printf(line, "X %u SWITCH %u %" PRIu64, to->thread, to->cpu, to->nanoseconds);
        break;
    }
    case EVENT_THREAD_EXIT:
        g_string_printf(line, "X %u EXIT", ((const NumberEvent *)payload)->number);
        break;
    case EVENT_JOIN: {
        const JoinEvent *join = payload;
        g_string_printf(line, "X %u JOIN %u", join->thread, join->joined);
        break;
    }
    case EVENT_WAKE:
    case EVENT_WOKEN: {
        const FutexEvent *futex = payload;
        g_string_printf(line, "X %u %s %09" PRIx64, futex->thread,
                        event->kind == EVENT_WAKE ? "WAKE" : "WOKEN", futex->address);
        break;
    }
    case EVENT_SYSCALL: {
        const SyscallEvent *call = payload;
        g_string_printf(line, "X %u SYSCALL %u", call->thread, call->number);
        break;
    }
    case EVENT_SIGNAL:
    case EVENT_SIGNAL_RETURN:
        g_string_printf(line, "X %u %s %u", process->running->number,
                        event->kind == EVENT_SIGNAL ? "SIGNAL" : "SIGNAL_RETURN",
                        ((const SignalEvent *)payload)->number);
        break;
    default:
        return false;
    }
    g_string_append_printf(line, " at %" PRIu64, process->instructions);
    return true;
}
