#include "cli/cpi_options.h"

static char **given;

const GOptionEntry cpi_options[] = {
#define X(name, usual, least, most) " " #name "=" #usual
    {"processor", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given,
     "For the estimate of cycles:" FOR_EACH_CPI_PARAMETER(X), "NAME=N,..."},
#undef X
    {0},
};

bool cpi_options_are_given(void)
{
    return given;
}

static void set_parameter(CpiParameters *parameters, const char *setting)
{
#define X(name, usual, least, most) #name,
    static const char *const names[] = {FOR_EACH_CPI_PARAMETER(X) NULL};
#undef X
    const struct {
        unsigned *value, least, most;
    } rows[] = {
#define X(name, usual, least, most) {&parameters->name, least, most},
        FOR_EACH_CPI_PARAMETER(X)
#undef X
    };
    g_autofree char *lower = g_ascii_strdown(setting, -1);
    g_auto(GStrv) sides = g_strsplit(lower, "=", 2);
    if (g_strv_length(sides) != 2)
        fail_usage("--processor takes NAME=N, such as width=6, not '%s'", setting);
    unsigned n = parse_choice("--processor", g_strstrip(sides[0]), names);
    guint64 value;
    if (!g_ascii_string_to_unsigned(g_strstrip(sides[1]), 10, rows[n].least, rows[n].most, &value,
                                    NULL))
        fail_usage("--processor: %s must be a whole number from %u to %u, not '%s'", names[n],
                   rows[n].least, rows[n].most, sides[1]);
    *rows[n].value = value;
}

CpiParameters cpi_choice(void)
{
    CpiParameters parameters = DEFAULT_CPI_PARAMETERS;
    g_autofree char *all = given ? g_strjoinv(",", given) : g_strdup("");
    g_auto(GStrv) settings = g_strsplit(all, ",", 0);
    for (char **setting = settings; *setting; setting++)
        set_parameter(&parameters, *setting);
    if (parameters.l1 > parameters.l2 || parameters.l2 > parameters.ll ||
        parameters.ll > parameters.memory)
        fail_usage("--processor: no level can be faster than the one above it, as in "
                   "l1=%u,l2=%u,ll=%u,memory=%u",
                   parameters.l1, parameters.l2, parameters.ll, parameters.memory);
    return parameters;
}
