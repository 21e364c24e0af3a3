/* `mutate ROUNDS FILE...` runs the fuzz target on each file and on seeded mutations of it. It needs
 * neither clang nor libFuzzer. */
#include <glib.h>
#include <stdio.h>

#include "target.h"

static unsigned pick(GRand *random, unsigned limit)
{
    return g_rand_int_range(random, 0, (int32_t)limit);
}

static void mutate(GString *bytes, GRand *random)
{
    static const char telling[] = " \t\r\n,.:%[-09fxXI\xff";
    unsigned at = pick(random, bytes->len);
    unsigned length = pick(random, MIN(bytes->len - at, 40)) + 1;
    switch (pick(random, 5)) {
    case 0:
        bytes->str[at] = (char)(bytes->str[at] ^ 1 << pick(random, 8));
        break;
    case 1:
        bytes->str[at] = telling[pick(random, sizeof telling)];
        break;
    case 2:
        g_string_erase(bytes, at, length);
        break;
    case 3:
        g_string_insert_len(bytes, pick(random, bytes->len), bytes->str + at, length);
        break;
    default:
        g_string_truncate(bytes, bytes->len - length);
    }
}

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        g_autofree char *original = NULL;
        size_t size;
        if (!g_file_get_contents(argv[i], &original, &size, NULL)) {
            perror(argv[i]);
            return 1;
        }
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        uint64_t rounds = g_ascii_strtoull(argv[1], NULL, 10);
        for (uint64_t round = 0; round <= rounds; round++) {
            g_autoptr(GString) bytes = g_string_new_len(original, (gssize)size);
            for (uint64_t changes = round ? round % 4 + 1 : 0; changes && bytes->len; changes--)
                mutate(bytes, random);
            LLVMFuzzerTestOneInput((const uint8_t *)bytes->str, bytes->len);
        }
    }
    return argc < 3 ? 2 : 0;
}
