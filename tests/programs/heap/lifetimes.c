/* Blocks that outlive a pause in tracing, a thread or a fork. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "blocks.h"

typedef struct {
    long first, second;
} Pair;

static Pair *early, *paused, *from_thread;
static void *volatile unseen;
static int early_line;

/* No event may have this size. */
enum {
    UNSEEN_BYTES = 777
};

static NOINLINE void come_and_go(void)
{
    unseen = malloc(UNSEEN_BYTES);
    free(unseen);
}

static void *work(void *given)
{
    Pair *pair = given;
    INSIDE(pair->second);
    RELEASE(pair, free(pair));
    BLOCK("MALLOC", from_thread = malloc(sizeof *from_thread), sizeof(Pair));
    return NULL;
}

static void *churn(void *unused)
{
    for (int i = 0; i < 40; i++) {
        volatile long *own = malloc(8 + i * sizeof *own);
        own[i] = i;
        sched_yield();
        free((void *)own);
    }
    return unused;
}

static NOINLINE void threads(void)
{
    pthread_t ids[3];
    pthread_create(ids, NULL, work, paused);
    pthread_join(ids[0], NULL);
    PATH(from_thread->second, "->second");
    RELEASE(from_thread, free(from_thread));
    for (int i = 0; i < 3; i++)
        pthread_create(&ids[i], NULL, churn, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(ids[i], NULL);
}

static NOINLINE void forked(void)
{
    if (fork()) {
        wait(NULL);
    } else {
        report_forget();
        BLOCK_FROM(early_line, "CALLOC", early, 3 * sizeof(Pair));
    }
    PATH(early[1].second, "[1].second");
    RELEASE(early, free(early));
}

int main(void)
{
    early = calloc(3, sizeof *early), early_line = __LINE__;
    come_and_go();
    GL_START;
    STATE("unseen", NULL, UNSEEN_BYTES, "-", 0);
    BLOCK_FROM(early_line, "CALLOC", early, 3 * sizeof(Pair));
    PATH(early[2].first, "[2].first");
    BLOCK("MALLOC", unseen = malloc(200), 200);
    char *volatile doomed = unseen;

    GL_STOP;
    int line = (paused = malloc(sizeof *paused), __LINE__);
    free(doomed);
    come_and_go();
    GL_START;
    BLOCK_FROM(line, "MALLOC", paused, sizeof(Pair));
    PATH(paused->second, "->second");
    LABEL(doomed[100], "H");

    threads();
    forked();
    report_print();
    return 0;
}
