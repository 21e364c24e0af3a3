#include "cli/schedule_options.h"

enum {
    DEFAULT_QUANTUM = 1000000
};

static struct {
    char *cores;
    char *quantum;
    char *order;
} given;

const GOptionEntry schedule_options[] = {
    {"cores", 0, 0, G_OPTION_ARG_FILENAME, &given.cores,
     "Run the threads on N cores [one for each live thread, up to 64]", "N"},
    {"quantum", 0, 0, G_OPTION_ARG_FILENAME, &given.quantum,
     "Instructions for which a thread keeps its core while others wait [1M]", "N[K|M|G]"},
    {"order", 0, 0, G_OPTION_ARG_FILENAME, &given.order,
     "Replay the threads side by side, or as Valgrind ran them [parallel]", "parallel|recorded"},
    {0},
};

ScheduleOptions schedule_choice(void)
{
    static const char *const orders[] = {"parallel", "recorded", NULL};
    ScheduleOptions options = {
        .quantum = given.quantum ? parse_count("--quantum", given.quantum) : DEFAULT_QUANTUM,
        .keeps_recorded_order = given.order && parse_choice("--order", given.order, orders) == 1,
    };
    if (given.cores) {
        uint64_t cores = parse_count("--cores", given.cores);
        if (cores < 1 || cores > MAX_CORES)
            fail_usage("--cores must be from 1 to %d, not %s", MAX_CORES, given.cores);
        options.cores = cores;
    }
    if (!options.quantum)
        fail_usage("--quantum must be at least 1");
    if (given.quantum && options.keeps_recorded_order)
        fail_usage("--quantum has no effect with --order=recorded; leave one of them out");
    return options;
}
