#include "analysis/fanout.h"

static void meet(Stage *stage, const Owners *owners)
{
    const GPtrArray *stages = ((Fanout *)stage)->stages;
    for (unsigned i = 0; i < stages->len; i++)
        stage_meet(stages->pdata[i], owners);
}

static void take(Stage *stage, const Run *run)
{
    const GPtrArray *stages = ((Fanout *)stage)->stages;
    for (unsigned i = 0; i < stages->len; i++)
        ((Stage *)stages->pdata[i])->take(stages->pdata[i], run);
}

static void note(Stage *stage, const Milestone *milestone)
{
    const GPtrArray *stages = ((Fanout *)stage)->stages;
    for (unsigned i = 0; i < stages->len; i++)
        stage_note(stages->pdata[i], milestone);
}

static void finish(Stage *stage)
{
    const GPtrArray *stages = ((Fanout *)stage)->stages;
    for (unsigned i = 0; i < stages->len; i++)
        stage_finish(stages->pdata[i]);
}

Fanout *fanout_new(void)
{
    Fanout *fanout = g_new(Fanout, 1);
    *fanout = (Fanout){{NULL, take, note, finish}, g_ptr_array_new()};
    return fanout;
}

void fanout_free(Fanout *fanout)
{
    g_ptr_array_unref(fanout->stages);
    g_free(fanout);
}

void fanout_add(Fanout *fanout, Stage *stage)
{
    g_ptr_array_add(fanout->stages, stage);
    if (stage->meet)
        fanout->stage.meet = meet;
}
