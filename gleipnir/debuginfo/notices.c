#include "debuginfo/notices.h"

void notices_give(Notices *notices, Trouble trouble, const char *format, ...)
{
    if (notices->given & 1U << trouble || !notices->options->notice)
        return;
    notices->given |= 1U << trouble;

    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = g_strdup_printf("%s: %s", notices->path, text);
    notices->options->notice(notices->options->context, g_strdelimit(message, "\r\n", ' '));
}

void notices_damage(Notices *notices, const char *cause)
{
    notices_give(notices, TROUBLE_DAMAGE,
                 "damaged or unsupported debug information (%s); some names will be missing",
                 cause);
}

bool notices_too_deep(Notices *notices, unsigned depth)
{
    if (depth <= MAX_NESTING)
        return false;
    notices_give(
        notices, TROUBLE_LIMIT,
        "a type or scope is cyclic or nested more than %d deep; some names will be missing",
        MAX_NESTING);
    return true;
}
