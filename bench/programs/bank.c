/* Four threads move money between accounts, each under its own lock. The size is the number of
 * transfers. They commute, so the result does not depend on the schedule. */
#include <pthread.h>

#include "workload.h"

enum {
    THREAD_COUNT = 4,
    ACCOUNT_COUNT = 4096
};

typedef struct {
    pthread_mutex_t lock;
    long balance;
} Account;

typedef struct {
    pthread_t thread;
    uint64_t seed;
    long transfers;
} Teller;

static Account accounts[ACCOUNT_COUNT];

static void deposit(Account *account, long amount)
{
    pthread_mutex_lock(&account->lock);
    account->balance += amount;
    pthread_mutex_unlock(&account->lock);
}

static void *serve(void *argument)
{
    Teller *teller = argument;
    for (long done = 0; done < teller->transfers; done++) {
        long amount = next_random(&teller->seed) % 100;
        deposit(&accounts[next_random(&teller->seed) % ACCOUNT_COUNT], -amount);
        deposit(&accounts[next_random(&teller->seed) % ACCOUNT_COUNT], amount);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    long transfers = size_argument(argc, argv);
    Teller tellers[THREAD_COUNT];

    for (int i = 0; i < ACCOUNT_COUNT; i++)
        pthread_mutex_init(&accounts[i].lock, NULL);
    for (int i = 0; i < THREAD_COUNT; i++) {
        tellers[i] = (Teller){.seed = i + 1, .transfers = transfers / THREAD_COUNT};
        if (pthread_create(&tellers[i].thread, NULL, serve, &tellers[i]))
            abort();
    }
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(tellers[i].thread, NULL);

    long checksum = 0;
    for (int i = 0; i < ACCOUNT_COUNT; i++)
        checksum += i * accounts[i].balance;
    printf("%ld\n", checksum);
    return 0;
}
