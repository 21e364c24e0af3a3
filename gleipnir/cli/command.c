#include "cli/command.h"

#include <stdio.h>

#include "cli/cluster/team.h"
#include "cli/progress.h"

static _Thread_local struct {
    GString *printed;
    GPtrArray *said;
} diversion;

void divert_text(GString *printed, GPtrArray *said)
{
    diversion.printed = printed;
    diversion.said = said;
}

void print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (diversion.printed) {
        g_string_append(diversion.printed, text);
        return;
    }
    progress_erase();
    (void)fputs(text, stdout);
}

static void say_list(const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    if (diversion.said) {
        g_ptr_array_add(diversion.said, g_steal_pointer(&message));
        return;
    }
    progress_erase();
    (void)fprintf(stderr, "gleipnir: %s\n", message);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
}

void fail_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "Try '%s --help'.\n", g_get_prgname());
    exit(EXIT_USAGE);
}

unsigned parse_choice(const char *option, const char *value, const char *const *choices)
{
    for (unsigned i = 0; choices[i]; i++)
        if (g_strcmp0(value, choices[i]) == 0)
            return i;
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    if (!value)
        fail_usage("give %s one of %s", option, list);
    fail_usage("%s takes one of %s, not '%s'", option, list, value);
}

bool read_scaled(const char *text, uint64_t kilo, uint64_t *number)
{
    static const char *const suffixes[] = {"", "K", "M", "G"};
    size_t length = strspn(text, "0123456789");
    g_autofree char *digits = g_strndup(text, length);
    for (uint64_t i = 0, scale = 1; i < G_N_ELEMENTS(suffixes); i++, scale *= kilo) {
        if (g_ascii_strcasecmp(text + length, suffixes[i]) == 0 &&
            g_ascii_string_to_unsigned(digits, 10, 0, UINT64_MAX / scale, number, NULL)) {
            *number *= scale;
            return true;
        }
    }
    return false;
}

uint64_t parse_count(const char *option, const char *value)
{
    uint64_t count;
    if (!read_scaled(value, 1000, &count))
        fail_usage("%s takes a whole number such as 1500 or 20M, not '%s'", option, value);
    return count;
}

double parse_percent(const char *option, const char *value)
{
    g_autofree char *text = g_strstrip(g_strdup(value));
    char *end;
    double percent = g_ascii_strtod(text, &end);
    if (end == text || end[*end == '%'] || !(percent >= 0 && percent <= G_MAXDOUBLE))
        fail_usage("%s takes a percentage such as 5 or 2.5, not '%s'", option, value);
    return percent;
}

/* Removes the subcommand's own options from the words. */
static void parse_options(const Command *command, int *count, char **words)
{
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, command->details);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(command->options) && command->options[i]; i++)
        g_option_context_add_main_entries(context, command->options[i], NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, count, &words, &error))
        fail_usage("%s", error->message);
}

int command_run(const Command *command, char **argv)
{
    g_autofree char *full_name = g_strconcat("gleipnir ", command->name, NULL);
    g_set_prgname(full_name);
    if (command->shares_work)
        team_join(argv);

    int count = 0;
    while (argv[count] && strcmp(argv[count], "--") != 0)
        count++;
    char **program = argv[count] ? argv + count + 1 : NULL;
    if (command->take_flags)
        command->take_flags(&count, argv);
    parse_options(command, &count, argv);
    if (program && !*program)
        fail_usage("no program follows --");
    if (program && team_was_launched())
        fail_usage("under mpirun or srun, record first, with 'gleipnir record -- %s'. Then give "
                   "'%s' the traces",
                   *program, full_name);

    g_autofree char **paths = g_new0(char *, count);
    g_autofree char **tool_options = g_new0(char *, count);
    for (int i = 1, path = 0, option = 0; i < count; i++) {
        if (argv[i][0] != '-' || !argv[i][1])
            paths[path++] = argv[i];
        else if (program)
            tool_options[option++] = argv[i];
        else
            fail_usage("unknown option %s; a tool option needs '-- PROGRAM' after it", argv[i]);
    }
    return command->run(&(Arguments){paths, tool_options, program});
}
