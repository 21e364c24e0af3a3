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

static ArrayMessage *awaited;
static const Descriptor *descriptor;

static void note_store(const Descriptor *address)
{
    if (awaited && address->data == awaited->block)
        descriptor = address;
}

void descriptor_add_store_hook(IRSB *out, IRExpr *address)
{
    addStmtToIRSB(out, IRStmt_Dirty(IR_CALL(note_store, mkIRExprVec_1(address))));
}

void descriptor_expect(Addr block)
{
    ArrayMessage *message = ring_begin_event(MESSAGE_ARRAY, sizeof *message);
    *message = (ArrayMessage){.block = block};
    ring_end_event();
    awaited = message;
    descriptor = NULL;
}

static Bool is_readable(SizeT size)
{
    return VG_(am_is_valid_for_client)((Addr)descriptor, size, VKI_PROT_READ);
}

void descriptor_settle(void)
{
    ArrayMessage *message = awaited;
    awaited = NULL;
    if (!message || !descriptor || !is_readable(sizeof *descriptor) ||
        descriptor->data != message->block || descriptor->rank > MAX_ARRAY_RANK ||
        !is_readable(sizeof *descriptor + descriptor->rank * sizeof descriptor->dimensions[0]))
        return;
    message->rank = descriptor->rank;
    for (UInt i = 0; i < descriptor->rank; i++) {
        message->lower_bounds[i] = descriptor->dimensions[i].lower_bound;
        message->lengths[i] =
            descriptor->dimensions[i].upper_bound - descriptor->dimensions[i].lower_bound + 1;
    }
}
