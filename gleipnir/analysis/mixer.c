#include "analysis/mixer.h"

#include "analysis/relay.h"

Mixer *mixer_new(Stage *next)
{
    Mixer *mixer = g_new0(Mixer, 1);
    mixer->outlet = mixer->next = next;
    mixer->relay = relay_new(next);
    mixer->run = (Run){.references = mixer->references, .core_count = 1};
    return mixer;
}

void mixer_free(Mixer *mixer)
{
    relay_free(mixer->relay);
    g_free(mixer);
}

void mixer_expect_run(Mixer *mixer, const Run *run)
{
    mixer->run.owner_count = run->owner_count;
    mixer->run.offsets = run->offsets ? mixer->offsets : NULL;
}

void mixer_expect_core(Mixer *mixer, unsigned core)
{
    mixer->run.core_count = MAX(mixer->run.core_count, core + 1);
}

static void send_run(Mixer *mixer)
{
    if (mixer->run.count)
        mixer->outlet->take(mixer->outlet, &mixer->run);
    mixer->run.count = 0;
}

void mixer_make_room(Mixer *mixer)
{
    mixer->outlet = mixer->relay;
    send_run(mixer);
}

void mixer_note(Mixer *mixer, const Milestone *mark)
{
    send_run(mixer);
    stage_note(mixer->outlet, mark);
}

void mixer_flush(Mixer *mixer)
{
    send_run(mixer);
    if (mixer->outlet == mixer->relay)
        relay_drain(mixer->relay);
    mixer->outlet = mixer->next;
}

void mixer_pass(Mixer *mixer, unsigned core, const Run *run)
{
    mixer_flush(mixer);
    mixer_expect_core(mixer, core);
    Run placed = *run;
    placed.core_count = mixer->run.core_count;
    if (core) {
        for (size_t i = 0; i < run->count; i++)
            copy_stamped(&mixer->references[i], &run->references[i], core_stamp(core));
        placed.references = mixer->references;
    }
    mixer->next->take(mixer->next, &placed);
}
