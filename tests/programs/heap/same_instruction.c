/* One instruction reaches several kinds of place. Its earlier accesses must not colour a name. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gleipnir.h"

enum {
    STACK_BYTES = 1 << 18
};

typedef struct {
    int id;
    int length;
} Header;

typedef struct {
    Header header;
    char payload[32];
} Message;

static int get(const int *number)
{
    return *number;
}

static int length_of(const Header *any)
{
    return any->length;
}

static int (*volatile call_get)(const int *) = get;
static int (*volatile call_length_of)(const Header *) = length_of;

static void *on_heap_stack(void *counter)
{
    int local = 5;
    call_get(&local);
    call_get(counter);
    call_get(&local);
    return NULL;
}

static void mark_after_array(int count)
{
    int numbers[count];
    GL_MARK_A;
    numbers[1] = 3;
    call_get(&numbers[1]);
}

int main(void)
{
    int *counter = calloc(1, sizeof *counter);
    Message *message = calloc(1, sizeof *message);
    int *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, malloc(STACK_BYTES), STACK_BYTES);

    GL_START;
    call_length_of((Header *)message->payload);
    call_length_of(&message->header);
    pthread_create(&thread, &attributes, on_heap_stack, counter);
    pthread_join(thread, NULL);
    mark_after_array(4);
    if (fork() == 0)
        _exit(call_get(page));
    wait(NULL);
    return 0;
}
