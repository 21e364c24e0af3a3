/* gleipnir sim: simulates caches, and says which data misses them and why. */
#include "cli/cache_options.h"
#include "cli/cpi_options.h"
#include "cli/destination.h"
#include "cli/schedule_options.h"
#include "cli/sim/merged_tables.h"
#include "cli/sim/sampled.h"
#include "cli/sim/several.h"

static bool print_conclusion(const Merge *merge, void *data)
{
    (void)data;
    print_merged(merge);
    return true;
}

static int run_sim(const Arguments *arguments)
{
    g_auto(Sim) sim = sim_plan(arguments);
    if (sim.callgrind_path && !destination_check(sim.callgrind_path))
        return EXIT_FAILURE;
    return several_run(&sim, arguments, print_conclusion, NULL);
}

const Command sim_command = {
    .name = "sim",
    .summary = "Simulate caches, and say which variables miss them and why",
    .operands = TRACE_OPERANDS,
    .details = TRACE_DETAILS SEVERAL_DETAILS,
    .shares_work = true,
    .options = {sim_options, table_options, cache_options, schedule_options, cpi_options,
                sample_options},
    .run = run_sim,
};
