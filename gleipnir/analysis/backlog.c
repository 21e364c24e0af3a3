/* An item of the queue is a cue, and after CUE_REFERENCES their packed form. */
#include "analysis/backlog.h"

#include "analysis/mixer.h"

G_STATIC_ASSERT(sizeof(Cue) + MAX_PACKED_BYTES <= MAX_SPILL_ITEM);

void backlog_add_run(Backlog *backlog, const Run *run)
{
    uint8_t item[sizeof(Cue) + MAX_PACKED_BYTES];
    if (!backlog->packer)
        backlog->packer = run_packer_new();
    for (size_t done = 0; done < run->count; done += MAX_PACKED_REFERENCES) {
        Cue cue = {.kind = CUE_REFERENCES,
                   .count = MIN(run->count - done, MAX_PACKED_REFERENCES),
                   .has_offsets = run->offsets};
        memcpy(item, &cue, sizeof cue);
        size_t size = pack_references(backlog->packer, item + sizeof cue, run->references + done,
                                      run->offsets ? run->offsets + done : NULL, cue.count);
        spill_push(backlog->spill, &backlog->queue, item, sizeof cue + size);
    }
}

void backlog_add_cue(Backlog *backlog, const Cue *cue)
{
    spill_push(backlog->spill, &backlog->queue, cue, sizeof *cue);
    if (cue->kind == CUE_EXIT) {
        g_clear_pointer(&backlog->packer, g_free);
        spill_close(backlog->spill, &backlog->queue);
    }
}

bool backlog_take(Backlog *backlog, Cue *cue)
{
    Bytes item = spill_pop(backlog->spill, &backlog->queue);
    if (!item.data)
        return false;
    memcpy(cue, item.data, sizeof *cue);
    if (cue->kind != CUE_REFERENCES)
        return true;
    if (!backlog->unpacker) {
        size_t room = MAX_PACKED_REFERENCES + MIXER_STEP;
        backlog->unpacker = run_unpacker_new();
        backlog->references = g_new(Reference, room);
        backlog->offsets = cue->has_offsets ? g_new(uint64_t, room) : NULL;
    }
    unpack_references(backlog->unpacker, item.data + sizeof *cue, backlog->references,
                      backlog->offsets, cue->count);
    return true;
}

void backlog_clear(Backlog *backlog)
{
    spill_queue_deinit(&backlog->queue);
    g_free(backlog->packer);
    g_free(backlog->unpacker);
    g_free(backlog->references);
    g_free(backlog->offsets);
    *backlog = (Backlog){.spill = backlog->spill};
}
