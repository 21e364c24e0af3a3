#include "cli/cluster/team.h"

#include <dlfcn.h>

#include "cli/cluster/launcher.h"
#include "cli/launch.h"
#include "mpi/module.h"

static struct {
    const MpiModule *mpi; /* NULL if this process works alone */
    JobPlace place;
    GVariant *first_message;
} team;

bool team_leads(void)
{
    return !team.place.rank;
}

unsigned team_size(void)
{
    return team.mpi ? team.place.size : 1;
}

bool team_was_launched(void)
{
    return team.place.size > 1;
}

void team_send(unsigned rank, GVariant *message)
{
    g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_variant(message));
    team.mpi->send((int)rank, g_variant_get_data(boxed), (int)g_variant_get_size(boxed));
}

GVariant *team_poll(unsigned *rank)
{
    int sender;
    int count;
    if (!team.mpi || !team.mpi->probe(&sender, &count))
        return NULL;
    void *bytes = g_malloc(count);
    team.mpi->receive(sender, bytes, count);
    *rank = sender;
    g_autoptr(GVariant) boxed = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE_VARIANT, bytes, count, FALSE, g_free, bytes));
    return g_variant_get_variant(boxed);
}

static GVariant *wait_for_message(unsigned *rank)
{
    GVariant *message;
    while (!(message = team_poll(rank)))
        g_usleep(TEAM_POLL_MICROSECONDS);
    return message;
}

GVariant *team_await(void)
{
    GVariant *message = team.first_message ? g_steal_pointer(&team.first_message)
                                           : wait_for_message(&(unsigned){0});
    if (!g_variant_is_of_type(message, G_VARIANT_TYPE_UNIT))
        return message;
    g_variant_unref(message);
    team.mpi->finish();
    exit(EXIT_SUCCESS);
}

static void dismiss(void)
{
    for (unsigned rank = 1; rank < team.place.size; rank++)
        team_send(rank, g_variant_new("()"));
    team.mpi->finish();
}

static const MpiModule *load_module(const Launcher *launcher, char **why_not)
{
    for (const char *const *mpi = launcher->mpis; *mpi; mpi++) {
        g_autofree char *name = g_strdup_printf("gleipnir-%s.so", *mpi);
        g_autofree char *path = launch_find_file(name);
        if (!path)
            continue;
        /* Open MPI's own plug-ins need its symbols. */
        void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
        const MpiModule *calls = module ? dlsym(module, MPI_MODULE_SYMBOL) : NULL;
        if (calls)
            return calls;
        g_free(*why_not);
        *why_not = g_strdup_printf("cannot load the MPI for %s: %s", launcher->name, dlerror());
    }
    if (!*why_not)
        *why_not = g_strdup_printf("this Gleipnir was built with no MPI for %s", launcher->name);
    return NULL;
}

static const MpiModule *start_mpi(const Launcher *launcher, char **why_not)
{
    const MpiModule *mpi = load_module(launcher, why_not);
    if (!mpi)
        return NULL;
    int rank;
    int size;
    mpi->start(&rank, &size);
    if ((uint32_t)size == team.place.size) {
        team.place.rank = rank;
        return mpi;
    }
    mpi->finish();
    g_free(*why_not);
    *why_not = g_strdup_printf("%s started %u ranks, but Gleipnir's MPI sees %d", launcher->name,
                               team.place.size, size);
    return NULL;
}

static void check_command_lines(const char *own, const Launcher *launcher)
{
    unsigned odd = 0;
    for (unsigned heard = 1, rank; heard < team.place.size; heard++) {
        g_autoptr(GVariant) theirs = wait_for_message(&rank);
        if (strcmp(g_variant_get_string(theirs, NULL), own) != 0 && (!odd || rank < odd))
            odd = rank;
    }
    if (odd)
        fail_usage("ranks 0 and %u have different command lines. Give every rank all the traces, "
                   "or unset %s to let each work alone",
                   odd, launcher->size_variable);
}

void team_join(char **argv)
{
    const Launcher *launcher = launcher_find(&team.place);
    if (!team_was_launched())
        return;
    g_autofree char *why_not = NULL;
    team.mpi = start_mpi(launcher, &why_not);
    if (!team.mpi) {
        if (!team_leads())
            exit(EXIT_SUCCESS);
        say("%s. Rank 0 does all the work, and the others none. To share it, configure Gleipnir "
            "with --with-mpi=MPICC, the compiler of the launcher's MPI",
            why_not);
        return;
    }
    g_autofree char *line = g_strjoinv("\n", argv);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, line, -1);
    if (team_leads()) {
        (void)atexit(dismiss);
        check_command_lines(digest, launcher);
    } else {
        team_send(0, g_variant_new_string(digest));
        team.first_message = team_await();
    }
}
