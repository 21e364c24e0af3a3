#include "tool/descriptors.h"

#include "tool/ir.h"
#include "tool/ring.h"

/* As gfortran has laid it out since release 8. */
typedef struct {
    Addr data;
    Long offset;
    SizeT element_bytes;
    Int version;
    UChar rank;
    UChar type;
    UShort attribute;
    Long span;
    struct {
        Long stride;
        Long lower_bound;
        Long upper_bound;
    } dimensions[];
} Descriptor;

enum {
    MAX_TRIES = 8
};

static ArrayMessage *message; /* in the ring, until it is settled */
static ArrayMessage empty_message;
static SizeT block_size;
static const Descriptor *descriptor;
static UInt tries;

static void note_store(const Descriptor *address)
{
    if (message && address->data == message->block)
        descriptor = address;
}

void descriptor_add_store_hook(IRSB *out, IRExpr *address)
{
    addStmtToIRSB(out, IRStmt_Dirty(IR_CALL(note_store, mkIRExprVec_1(address))));
}

void descriptor_try_again(void)
{
    message = ring_begin_event(MESSAGE_ARRAY, sizeof *message);
    *message = empty_message;
    ring_end_event();
}

void descriptor_expect(Addr block, SizeT size, UInt chain)
{
    message = NULL;
    empty_message = (ArrayMessage){.block = block, .chain = chain};
    block_size = size;
    descriptor = NULL;
    tries = 0;
    descriptor_try_again();
}

static Bool is_readable(SizeT size)
{
    return VG_(am_is_valid_for_client)((Addr)descriptor, size, VKI_PROT_READ);
}

static Bool read_bounds(ArrayMessage *into)
{
    if (!descriptor || !is_readable(sizeof *descriptor) || descriptor->data != into->block ||
        descriptor->rank > MAX_ARRAY_RANK ||
        !is_readable(sizeof *descriptor + descriptor->rank * sizeof descriptor->dimensions[0]))
        return False;
    SizeT size = descriptor->element_bytes;
    for (UInt i = 0; i < descriptor->rank; i++) {
        into->lower_bounds[i] = descriptor->dimensions[i].lower_bound;
        into->lengths[i] = descriptor->dimensions[i].upper_bound - into->lower_bounds[i] + 1;
        size *= into->lengths[i];
    }
    into->rank = size == block_size ? descriptor->rank : 0;
    return into->rank;
}

Bool descriptor_settle(void)
{
    ArrayMessage *settled = message;
    message = NULL;
    return settled && !read_bounds(settled) && ++tries < MAX_TRIES;
}
