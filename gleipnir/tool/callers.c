#include "tool/callers.h"

#include "tool/ring.h"
#include "tool/watches.h"

typedef struct {
    VgHashNode node; /* keyed by a hash of the inner chain's id and the pc */
    CallerAnswer answer;
    UInt usual_frames; /* how many have been enough for chains that start here */
} Chain;

static VgHashTable *chains;

static Chain *extend(UInt inner, Addr pc)
{
    UWord key = pc + inner * HASH_MULTIPLIER;
    if (!chains)
        chains = VG_(HT_construct)("gleipnir.chains");
    Chain *chain = VG_(HT_lookup)(chains, key);
    if (!chain) {
        RING_SEND(MESSAGE_ASK_CALLER, CallerMessage, inner, pc);
        chain = VG_(malloc)("gleipnir.chain", sizeof *chain);
        *chain = (Chain){{NULL, key}, ring_ask()->caller, 2};
        VG_(HT_add_node)(chains, chain);
        if (chain->answer.descriptor_store)
            watches_add(chain->answer.descriptor_store, WATCH_DESCRIPTOR_STORE);
    }
    return chain;
}

CallerAnswer callers_identify(ThreadId tid, Addr pc, UInt depth)
{
    Chain *first = extend(0, pc);
    const Chain *chain = first;
    Addr pcs[MAX_CALLER_DEPTH + 1];
    for (UInt next = depth + 1; !chain->answer.is_final; first->usual_frames *= 2) {
        UInt wanted = VG_MIN(depth + first->usual_frames, MAX_CALLER_DEPTH + 1);
        UInt found = VG_(get_StackTrace)(tid, pcs, wanted, NULL, NULL, 0);
        for (; next < found && !chain->answer.is_final; next++)
            chain = extend(chain->answer.id, pcs[next]);
        if (chain->answer.is_final || found < wanted || wanted > MAX_CALLER_DEPTH)
            break;
    }
    return chain->answer;
}

void callers_forget_all(void)
{
    if (chains)
        VG_(HT_destruct)(chains, VG_(free));
    chains = NULL;
}
