#include "cli/cache_options.h"

#include "analysis/simulation.h"
#include "cache/host.h"

enum {
    MAX_CONFIGURATIONS = 64
};

static struct {
    char **presets;
    char **slots[SLOT_COUNT];
    char *seed;
} given;

#define ENTRY(name, flags, slot, help, value)                                                      \
    {                                                                                              \
        name, 0, flags, G_OPTION_ARG_FILENAME_ARRAY, &given.slots[slot], help, value               \
    }
#define HIDDEN(name, slot) ENTRY(name, G_OPTION_FLAG_HIDDEN, slot, NULL, NULL)
#define SHOWN(name, lower_case, slot, help, value)                                                 \
    ENTRY(name, 0, slot, help, value), HIDDEN(lower_case, slot)
#define SLOT(level, position) (((level)-1) * SLOTS_PER_LEVEL + (position))
#define SPLIT(n)                                                                                   \
    HIDDEN("I" #n, SLOT(n, 0)), HIDDEN("i" #n, SLOT(n, 0)), HIDDEN("D" #n, SLOT(n, 1)),            \
        HIDDEN("d" #n, SLOT(n, 1))
#define UNIFIED(n) HIDDEN("L" #n, SLOT(n, 2)), HIDDEN("l" #n, SLOT(n, 2))

const GOptionEntry cache_options[] = {
    {"cache", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.presets,
     "The caches that are not given: a fixed set, or this machine's", "default|host"},
    SHOWN("D1", "d1", SLOT(1, 1), "First level for data, such as 32K,8,64,fifo; or none",
          "SIZE,WAYS,LINE[,WORD...]"),
    SHOWN("I1", "i1", SLOT(1, 0), "First level for code. Repeat any of these to compare", "..."),
    SHOWN("L2", "l2", SLOT(2, 2), "Second level. Likewise --L1 to --L6, --I2, --D2 and so on",
          "..."),
    SHOWN("LL", "ll", SLOT_LL, "Last level; without --L2 it is the second", "..."),
    SHOWN("DTLB", "dtlb", SLOT_DTLB, "TLB for data. Likewise --ITLB, and --STLB behind both",
          "ENTRIES,WAYS,PAGE"),
    {"seed", 0, 0, G_OPTION_ARG_FILENAME, &given.seed, "Of all that is random [0]", "N"},
    HIDDEN("ITLB", SLOT_ITLB),
    HIDDEN("itlb", SLOT_ITLB),
    HIDDEN("STLB", SLOT_STLB),
    HIDDEN("stlb", SLOT_STLB),
    UNIFIED(1),
    SPLIT(2),
    SPLIT(3),
    UNIFIED(3),
    SPLIT(4),
    UNIFIED(4),
    SPLIT(5),
    UNIFIED(5),
    SPLIT(6),
    UNIFIED(6),
    {0},
};

static unsigned count_configurations(void)
{
    uint64_t count = given.presets ? g_strv_length(given.presets) : 1;
    for (unsigned slot = 0; slot < SLOT_COUNT && count <= MAX_CONFIGURATIONS; slot++)
        count *= given.slots[slot] ? g_strv_length(given.slots[slot]) : 1;
    if (count > MAX_CONFIGURATIONS)
        fail_usage(
            "the repeated cache options make more than %d combinations. Give fewer at a time",
            MAX_CONFIGURATIONS);
    return count;
}

/* Takes one of an option's values by the lowest digit of a combination's number. */
static const char *take_value(char **values, unsigned *combination)
{
    unsigned count = values ? g_strv_length(values) : 0;
    if (!count)
        return NULL;
    const char *value = values[*combination % count];
    *combination /= count;
    return value;
}

static Plan read_preset(const char *value)
{
    Plan plan = plan_default();
    if (!value)
        return plan;
    g_autofree char *name = g_strstrip(g_ascii_strdown(value, -1));
    g_autoptr(GError) error = NULL;
    if (parse_choice("--cache", name, (const char *[]){"default", "host", NULL}) &&
        !host_plan(HOST_CACHE_FOLDER, &plan, &error))
        fail_usage("--cache=host: %s. Give the caches with --I1, --D1, --L2 and --LL instead",
                   error->message);
    return plan;
}

static HierarchyConfig build_combination(unsigned combination)
{
    g_autoptr(GError) error = NULL;
    Plan plan = {0};
    for (unsigned slot = SLOT_COUNT; slot--;) {
        const char *value = take_value(given.slots[slot], &combination);
        if (value && !notation_parse(value, slot_is_tlb(slot), &plan.slots[slot], &error))
            fail_usage("--%s=%s: %s", slot_names[slot], value, error->message);
    }
    Plan preset = read_preset(take_value(given.presets, &combination));
    HierarchyConfig config;
    if (!plan_build(&preset, &plan, &config, &error))
        fail_usage("%s", error->message);
    config.seed = given.seed ? parse_count("--seed", g_strstrip(given.seed)) : 0;
    return config;
}

GArray *cache_configurations(void)
{
    GArray *configs = g_array_new(FALSE, FALSE, sizeof(HierarchyConfig));
    unsigned count = count_configurations();
    for (unsigned i = 0; i < count; i++) {
        HierarchyConfig config = build_combination(i);
        g_array_append_val(configs, config);
    }
    g_autoptr(GError) error = NULL;
    if (!geometry_check_total((HierarchyConfig *)configs->data, count, &error))
        fail_usage("%s", error->message);
    return configs;
}

unsigned cache_choice(const HierarchyConfig *config, const char *level)
{
    if (!level)
        return first_data_cache(config);
    const char *names[MAX_CACHES + 1] = {0};
    for (unsigned i = 0; i < config->count; i++)
        names[i] = config->caches[i].name;
    g_autofree char *name = g_ascii_strup(level, -1);
    return parse_choice("--level", name, names);
}
