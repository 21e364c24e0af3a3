/* Two threads each keep their own count, side by side in one struct.
 * -DADVISED makes the change that `gleipnir advise` suggests. The argument is the number of events.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef ADVISED
struct traffic {
    atomic_long received;
    atomic_long sent;
};
#else
struct traffic {
    atomic_long received;
    atomic_long sent __attribute__((aligned(64)));
};
#endif

static struct traffic traffic;

static void *receive(void *events)
{
    for (long left = *(long *)events; left > 0; left--)
        traffic.received++;
    return NULL;
}

int main(int argc, char **argv)
{
    long events = argc > 1 ? strtol(argv[1], NULL, 10) : 500000;
    pthread_t receiver;
    if (pthread_create(&receiver, NULL, receive, &events) != 0)
        return 1;
    for (long left = events; left > 0; left--)
        traffic.sent++;
    pthread_join(receiver, NULL);
    printf("%ld %ld\n", (long)traffic.received, (long)traffic.sent);
    return 0;
}
