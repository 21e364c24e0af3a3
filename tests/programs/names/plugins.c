/* Thread-local variables of a linked library, and of two that are loaded at one address in turn. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "report.h"

typedef void Check(int reports);

Check linked_check;
static Check *loaded_check;
static __thread int own[2];

static void *check_all(void *unused)
{
    EXPECT(own[1], "G GS own[1]");
    EXPECT(errno, "G GV errno");
    linked_check(1);
    loaded_check(1);
    return unused;
}

static Check *use(const char *path, const char *function)
{
    void *library = dlopen(path, RTLD_LAZY);
    pthread_t thread;

    loaded_check = (Check *)dlsym(library, function);
    loaded_check(0);
    GL_START;
    END_CHUNK();
    check_all(NULL);
    for (int i = 0; i < 2; i++) {
        pthread_create(&thread, NULL, check_all, NULL);
        pthread_join(thread, NULL);
    }
    report_print(); /* while the library's texts are there */
    report_forget();
    dlclose(library);
    return loaded_check;
}

int main(void)
{
    Check *first = use("./libfirst.so", "first_check");
    Check *other = use("./libother.so", "other_check");

    return first == other ? EXIT_SUCCESS : EXIT_FAILURE;
}
