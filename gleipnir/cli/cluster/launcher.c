#include "cli/cluster/launcher.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>

static bool read_number(const char *variable, uint32_t *number)
{
    guint64 value;
    const char *text = getenv(variable);
    if (!text || !g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, &value, NULL))
        return false;
    *number = value;
    return true;
}

static char *open_mpi_job(void)
{
    return g_strdup(getenv("PMIX_NAMESPACE"));
}

static char *slurm_job(void)
{
    const char *job = getenv("SLURM_JOB_ID");
    return job ? g_strjoin("-", job, getenv("SLURM_STEP_ID"), NULL) : NULL;
}

/* Hydra, MPICH's mpirun, gives a job no name. But the proxy that made a rank's socket has the
 * address of mpirun on its command line, and that is the same on every host. */
static char *hydra_job(void)
{
    static const char option[] = "--control-port";
    uint32_t socket;
    struct ucred proxy;
    if (!read_number("PMI_FD", &socket) ||
        getsockopt((int)socket, SOL_SOCKET, SO_PEERCRED, &proxy, &(socklen_t){sizeof proxy}) < 0)
        return NULL;
    g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", proxy.pid);
    g_autofree char *words = NULL;
    gsize size;
    if (!g_file_get_contents(path, &words, &size, NULL))
        return NULL;
    const char *found = memmem(words, size, option, sizeof option);
    return found ? g_strdup(found + sizeof option) : NULL;
}

/* srun --mpi=pmi2 sets Hydra's variables, and this one. */
static char *pmi_job(void)
{
    return getenv("PMI_JOBID") ? g_strdup(getenv("PMI_JOBID")) : hydra_job();
}

/* An mpirun inside a Slurm job leaves Slurm's variables set, so they come last. A batch script has
 * SLURM_PROCID and SLURM_NTASKS too, but is no step. */
static const Launcher launchers[] = {
    {"Open MPI", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {"openmpi"}, open_mpi_job},
    {"MPICH", "PMI_RANK", "PMI_SIZE", {"mpich"}, pmi_job},
    {"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"openmpi", "mpich"}, slurm_job},
};

static void copy_plainly(char *copy, size_t size, const char *text)
{
    g_strlcpy(copy, text ? text : "", size);
    g_strcanon(copy, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._", '-');
}

const Launcher *launcher_find(JobPlace *place)
{
    for (size_t i = 0; i < G_N_ELEMENTS(launchers); i++) {
        const Launcher *launcher = &launchers[i];
        /* A step of one task is most often an interactive shell. */
        uint32_t fewest = launcher->job == slurm_job ? 2 : 1;
        if (!read_number(launcher->rank_variable, &place->rank) ||
            !read_number(launcher->size_variable, &place->size) || place->rank >= place->size ||
            place->size < fewest)
            continue;
        g_autofree char *job = launcher->job();
        copy_plainly(place->job, sizeof place->job, job);
        copy_plainly(place->host, sizeof place->host, g_get_host_name());
        return launcher;
    }
    *place = (JobPlace){0};
    copy_plainly(place->host, sizeof place->host, g_get_host_name());
    return NULL;
}
