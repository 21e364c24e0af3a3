#include "tool/description.h"

#include "tool/ring.h"

/* The recorder reads the debug information of some blocks while the next are translated. */
enum {
    BLOCKS_PER_FLUSH = 32
};

typedef struct {
    VgHashNode node; /* keyed by a hash of the description */
    ExitId first_exit;
} SentBlock;

static VgHashTable *sent_blocks;
static ExitId next_exit = 1;
static UInt most_words = 1;

void description_add_instruction(Description *description, Addr address, UInt length, UInt flags)
{
    tl_assert(description->size.instruction_count < MAX_BLOCK_INSTRUCTIONS);
    tl_assert(length <= MAX_INSTRUCTION_BYTES);
    BlockInstruction *instruction =
        &description->instructions[description->size.instruction_count++];
    *instruction = (BlockInstruction){.address = address, .length = length};
    VG_(memcpy)(instruction->bytes, (const void *)address, length);
    description_add_step(description, (Step){STEP_INSTRUCTION, flags, length, NO_WORD, 0, address});
}

void description_add_step(Description *description, Step step)
{
    tl_assert(description->size.step_count < MAX_BLOCK_STEPS);
    Step *added = &description->steps[description->size.step_count++];
    /* Field by field, so that the padding, which is hashed, stays zero. */
    added->kind = step.kind;
    added->flags = step.flags;
    added->size = step.size;
    added->word = step.word;
    added->instruction = description->size.instruction_count - 1;
    added->offset = step.offset;
}

void description_add_exit(Description *description, UInt step_count, UInt word_count, Addr target)
{
    tl_assert(description->size.exit_count < MAX_BLOCK_EXITS);
    description->exits[description->size.exit_count++] =
        (Exit){.step_count = step_count, .word_count = word_count, .target = target};
    most_words = VG_MAX(most_words, word_count);
}

typedef struct {
    const void *bytes;
    SizeT size;
} Part;

static UWord hash_part(UWord hash, Part part)
{
    for (SizeT i = 0; i < part.size / sizeof(Word64); i++) {
        __uint128_t product =
            (__uint128_t)(hash ^ ((const Word64 *)part.bytes)[i]) * HASH_MULTIPLIER;
        hash = hash * 5 + 1 + ((UWord)product ^ (UWord)(product >> 64));
    }
    return hash;
}

ExitId description_send(const Description *description)
{
    const BlockMessage *size = &description->size;
    const Part parts[] = {
        {size, sizeof *size},
        {description->instructions, size->instruction_count * sizeof(BlockInstruction)},
        {description->steps, size->step_count * sizeof(Step)},
        {description->exits, size->exit_count * sizeof(Exit)},
    };
    enum {
        PART_COUNT = sizeof parts / sizeof parts[0]
    };
    UWord hash = 0;
    SizeT total = 0;
    for (UInt i = 0; i < PART_COUNT; i++) {
        hash = hash_part(hash, parts[i]);
        total += parts[i].size;
    }

    if (!sent_blocks)
        sent_blocks = VG_(HT_construct)("gleipnir.blocks");
    SentBlock *sent = VG_(HT_lookup)(sent_blocks, hash);
    if (sent)
        return sent->first_exit;
    sent = VG_(malloc)("gleipnir.block", sizeof *sent);
    *sent = (SentBlock){{NULL, hash}, next_exit};
    VG_(HT_add_node)(sent_blocks, sent);
    next_exit += size->exit_count;

    UChar *payload = ring_begin_event(MESSAGE_BLOCK, total);
    for (UInt i = 0; i < PART_COUNT; i++) {
        VG_(memcpy)(payload, parts[i].bytes, parts[i].size);
        payload += parts[i].size;
    }
    ring_end_event();
    if (VG_(HT_count_nodes)(sent_blocks) % BLOCKS_PER_FLUSH == 0)
        ring_flush();
    return sent->first_exit;
}

void description_forget_all(void)
{
    if (sent_blocks)
        VG_(HT_destruct)(sent_blocks, VG_(free));
    sent_blocks = NULL;
}

UInt description_most_words(void)
{
    return most_words;
}
