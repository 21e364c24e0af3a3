/* Statements wait in a table, because printing them at once would fill the trace with libc. */
#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_STATEMENTS = 4096
};

typedef struct {
    const char *verb;
    uintptr_t address;
    size_t size;
    const char *function;
    const char *format;
    int a, b, c;
} Statement;

static Statement report_statements[MAX_STATEMENTS];
static int report_count;

void report_add(const char *verb, const volatile void *address, size_t size, const char *function,
                const char *format, int a, int b, int c)
{
    if (report_count == MAX_STATEMENTS)
        abort();
    report_statements[report_count++] =
        (Statement){verb, (uintptr_t)address, size, function, format, a, b, c};
    GL_MARK_STR("report");
}

void report_scope_end(char *scope)
{
    report_add("end", scope, 0, "-", "-", 0, 0, 0);
}

void report_forget(void)
{
    report_count = 0;
}

void report_start(void)
{
    GL_START;
}

void report_load(const int *element, const char *text)
{
    static char formats[MAX_STATEMENTS][64];
    char *format = formats[report_count];

    for (char *at = format; *text; text++) {
        if (*text == '%')
            *at++ = '%';
        *at++ = *text;
    }
    EXPECT(*element, format);
}

void report_print(void)
{
    GL_STOP;
    for (const Statement *s = report_statements; s < report_statements + report_count; s++) {
        printf("%d %s %zx %zu %s ", getpid(), s->verb, (size_t)s->address, s->size, s->function);
        printf(s->format, s->a, s->b, s->c);
        putchar('\n');
    }
    fflush(stdout);
}
