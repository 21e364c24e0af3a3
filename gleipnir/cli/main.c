/* The gleipnir command: picks the subcommand. */
#include <errno.h>
#include <stdio.h>

#include "cli/command.h"

#define X(name) &name##_command,
static const Command *const commands[] = {FOR_EACH_COMMAND(X)};
#undef X

static void print_help(void)
{
    puts("Usage: gleipnir COMMAND [OPTION...]\n\n"
         "Records a program's memory accesses, each with its variable, and reads the traces.\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        printf("  %-8s%s\n", commands[i]->name, commands[i]->summary);
    puts("\nStart with 'gleipnir record -- ./program', on a program built with -g.\n"
         "'gleipnir COMMAND --help' and 'man gleipnir' say more; --version prints the version.");
}

static const Command *find_command(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    fail_usage("'%s' is not a command", name);
}

static int dispatch(char **words)
{
    if (!words[0])
        fail_usage("name a command, as in 'gleipnir record -- ./program'");
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, words[0])) {
        if (words[1])
            return command_run(find_command(words[1]), (char *[]){words[1], "--help", NULL});
        print_help();
    } else if (strcmp(words[0], "--version") == 0) {
        puts("gleipnir " PACKAGE_VERSION);
    } else {
        return command_run(find_command(words[0]), words);
    }
    return EXIT_SUCCESS;
}

/* GLib's own handler would turn the ellipsis in --help into a question mark. */
static void print_unconverted(const char *text)
{
    (void)fputs(text, stdout);
}

int main(int argc, char **argv)
{
    g_set_prgname("gleipnir");
    g_set_print_handler(print_unconverted);
    int status = dispatch(argv + MIN(argc, 1));
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno != EPIPE)
        say("cannot write standard output: %s", g_strerror(errno));
    return EXIT_FAILURE;
}
