/* Dinero III's din: a label and a hex address. It has no sizes, and no modify. */
#include "cli/formats/format.h"

static inline char *put_line(char *out, char label, uint64_t address)
{
    *out++ = label;
    *out++ = ' ';
    out = put_hex(out, address, 1);
    *out++ = '\n';
    return out;
}

static inline char *put_access(char *out, const gleipnir_access *access)
{
    static const char labels[] = "0112";
    if (access->kind == GLEIPNIR_MODIFY)
        out = put_line(out, '0', access->address);
    return put_line(out, labels[access->kind], access->address);
}

static void write_din(void *state, Output *output, const gleipnir_batch *batch)
{
    (void)state;
    write_each_access(output, batch, put_access);
}

const Format din_output = {.write = write_din};
