/* `mutate ROUNDS FILE...` runs the fuzz target on each file and on seeded mutations of it. It needs
 * neither clang nor libFuzzer. */
#include <glib.h>
#include <stdio.h>

#include "target.h"

enum {
    MAX_CHANGE_BYTES = 40
};

static GRand *generator;

static unsigned pick(unsigned limit)
{
    return g_rand_int_range(generator, 0, (int32_t)limit);
}

static void mutate(GString *bytes)
{
    static const char telling[] = " \t\r\n,.:%[-09fxXI\xff";
    unsigned at = pick(bytes->len);
    unsigned length = pick(MIN(bytes->len - at, MAX_CHANGE_BYTES)) + 1;
    switch (pick(7)) {
    case 0:
        bytes->str[at] = (char)(bytes->str[at] ^ 1 << pick(8));
        break;
    case 1:
        bytes->str[at] = telling[pick(sizeof telling)];
        break;
    case 2:
        g_string_erase(bytes, at, length);
        break;
    case 3:
        g_string_insert_len(bytes, pick(bytes->len), bytes->str + at, length);
        break;
    case 4:
    case 5:
        bytes->str[at] = (char)(bytes->str[at] + pick(9) - 4);
        break;
    default:
        g_string_truncate(bytes, bytes->len - length);
    }
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity)
{
    g_autoptr(GString) bytes = g_string_new_len((const char *)data, (gssize)size);
    if (size)
        mutate(bytes);
    size = MIN(bytes->len, capacity);
    memcpy(data, bytes->str, size);
    return size;
}

/* For a target that has none of its own. */
__attribute__((weak)) size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity,
                                                     unsigned seed)
{
    (void)seed;
    return LLVMFuzzerMutate(data, size, capacity);
}

static void run_round(const char *original, size_t size, unsigned changes)
{
    size_t capacity = size + (size_t)changes * MAX_CHANGE_BYTES + 1;
    g_autofree uint8_t *bytes = memcpy(g_malloc(capacity), original, size);
    for (; changes; changes--)
        size = LLVMFuzzerCustomMutator(bytes, size, capacity, g_rand_int(generator));
    LLVMFuzzerTestOneInput(bytes, size);
}

int main(int argc, char **argv)
{
    generator = g_rand_new();
    for (int i = 2; i < argc; i++) {
        g_autofree char *original = NULL;
        size_t size;
        if (!g_file_get_contents(argv[i], &original, &size, NULL)) {
            perror(argv[i]);
            return 1;
        }
        g_rand_set_seed(generator, 1);
        uint64_t rounds = g_ascii_strtoull(argv[1], NULL, 10);
        for (uint64_t round = 0; round <= rounds; round++)
            run_round(original, size, round ? round % 4 + 1 : 0);
    }
    return argc < 3 ? 2 : 0;
}
