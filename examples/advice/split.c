/* Routes packets to connections, which are mostly bookkeeping that routing never reads.
 * -DADVISED makes the change that `gleipnir advise` suggests. The argument is the number of
 * packets. */
#include <stdio.h>
#include <stdlib.h>

enum {
    CONNECTIONS = 40000
};

#ifndef ADVISED
struct connection {
    long bytes;
    int packets;
    int window;
    char peer[64];
    char user[40];
    long opened;
};
#define COLD(i) connections[i]
#else
struct connection_cold {
    char peer[64];
    char user[40];
    long opened;
};
struct connection {
    long bytes;
    int packets;
    int window;
};
static struct connection_cold cold_connections[CONNECTIONS];
#define COLD(i) cold_connections[i]
#endif

static struct connection connections[CONNECTIONS];

int main(int argc, char **argv)
{
    long packets = argc > 1 ? strtol(argv[1], NULL, 10) : 2000000;
    for (int i = 0; i < CONNECTIONS; i++) {
        connections[i].window = 1000 + i % 500;
        COLD(i).opened = i;
    }
    unsigned long random = 1;
    for (long packet = 0; packet < packets; packet++) {
        random = random * 6364136223846793005UL + 1442695040888963407UL;
        struct connection *connection = &connections[(random >> 33) % CONNECTIONS];
        connection->bytes += connection->window;
        connection->packets++;
        random += connection->packets;
    }
    printf("%ld %ld\n", connections[7].bytes, COLD(random % CONNECTIONS).opened);
    return 0;
}
