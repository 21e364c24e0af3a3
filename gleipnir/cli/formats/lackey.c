/* The lines of valgrind --tool=lackey --trace-mem=yes. */
#include "cli/formats/format.h"

static inline char *put_access(char *out, const gleipnir_access *access)
{
    static const char kinds[][4] = {" L ", " S ", " M ", "I  "};
    memcpy(out, kinds[access->kind], sizeof kinds[0]);
    out = put_hex(out + 3, access->address, 8);
    *out++ = ',';
    out = put_decimal(out, access->size);
    *out++ = '\n';
    return out;
}

static void write_lackey(void *state, Output *output, const gleipnir_batch *batch)
{
    (void)state;
    write_each_access(output, batch, put_access);
}

const Format lackey_output = {.write = write_lackey};
