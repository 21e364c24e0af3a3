/* Dinero IV's extended din: a letter, then the address and the size in hex. It has no modify. */
#include "cli/formats/format.h"

static inline char *put_line(char *out, char letter, const gleipnir_access *access)
{
    *out++ = letter;
    *out++ = ' ';
    out = put_hex(out, access->address, 1);
    *out++ = ' ';
    out = put_hex(out, access->size, 1);
    *out++ = '\n';
    return out;
}

static inline char *put_access(char *out, const gleipnir_access *access)
{
    static const char letters[] = "rwwi";
    if (access->kind == GLEIPNIR_MODIFY)
        out = put_line(out, 'r', access);
    return put_line(out, letters[access->kind], access);
}

static void write_xdin(void *state, Output *output, const gleipnir_batch *batch)
{
    (void)state;
    write_each_access(output, batch, put_access);
}

const Format xdin_output = {.write = write_xdin};
