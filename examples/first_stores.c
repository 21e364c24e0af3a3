/* Shows where each variable of a trace is first written, and through which calls.
 *
 *     cc first_stores.c $(pkg-config --cflags --libs gleipnir) -o first_stores
 *     ./first_stores gleipnir.out.517
 */
#include <gleipnir_reader.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    MAX_VARIABLES = 1 << 20,
    MAX_DEPTH = 16
};

static void show(gleipnir_reader *reader, const gleipnir_access *access)
{
    gleipnir_code path[MAX_DEPTH];
    size_t depth = gleipnir_call_path(reader, access, path, MAX_DEPTH);
    printf("%s\n", gleipnir_name(reader, access));
    for (size_t i = 0; i < depth; i++)
        printf("    %s %s:%u\n", path[i].function ? path[i].function : "???",
               path[i].file ? path[i].file : "???", path[i].line);
}

int main(int argc, char **argv)
{
    static bool seen[MAX_VARIABLES];
    gleipnir_reader *reader = gleipnir_open(argc > 1 ? argv[1] : "-", 0);
    gleipnir_batch batch;
    while (!gleipnir_error(reader) && gleipnir_read(reader, &batch) > 0) {
        for (size_t i = 0; i < batch.count; i++) {
            const gleipnir_access *access = &batch.accesses[i];
            uint32_t variable = access->variable;
            if (access->kind == GLEIPNIR_LOAD || !variable || variable >= MAX_VARIABLES)
                continue;
            if (!seen[variable])
                show(reader, access);
            seen[variable] = true;
        }
    }
    bool failed = gleipnir_error(reader);
    if (failed)
        (void)fprintf(stderr, "%s\n", gleipnir_error(reader));
    gleipnir_close(reader);
    return failed;
}
