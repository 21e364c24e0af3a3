#include "analysis/fanout.h"

#include "analysis/relay.h"

static void meet(Stage *stage, const Owners *owners)
{
    const GPtrArray *stages = ((Fanout *)stage)->served;
    for (unsigned i = 0; i < stages->len; i++)
        stage_meet(stages->pdata[i], owners);
}

static void take(Stage *stage, const Run *run)
{
    const GPtrArray *stages = ((Fanout *)stage)->served;
    for (unsigned i = 0; i < stages->len; i++)
        ((Stage *)stages->pdata[i])->take(stages->pdata[i], run);
}

static void note(Stage *stage, const Milestone *milestone)
{
    const GPtrArray *stages = ((Fanout *)stage)->served;
    for (unsigned i = 0; i < stages->len; i++)
        stage_note(stages->pdata[i], milestone);
}

static void finish(Stage *stage)
{
    const GPtrArray *stages = ((Fanout *)stage)->served;
    for (unsigned i = 0; i < stages->len; i++)
        stage_finish(stages->pdata[i]);
}

Fanout *fanout_new(void)
{
    Fanout *fanout = g_new(Fanout, 1);
    *fanout = (Fanout){
        {NULL, take, note, finish}, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
    return fanout;
}

void fanout_free(Fanout *fanout)
{
    for (unsigned i = 0; i < fanout->lanes->len; i++) {
        relay_free(fanout->served->pdata[i]);
        fanout_free(fanout->lanes->pdata[i]);
    }
    g_ptr_array_unref(fanout->stages);
    g_ptr_array_unref(fanout->served);
    g_ptr_array_unref(fanout->lanes);
    g_free(fanout);
}

void fanout_add(Fanout *fanout, Stage *stage)
{
    g_ptr_array_add(fanout->stages, stage);
    g_ptr_array_add(fanout->served, stage);
    if (stage->meet)
        fanout->stage.meet = meet;
}

void fanout_spread(Fanout *fanout)
{
    unsigned threads = MIN(g_get_num_processors(), fanout->stages->len);
    g_ptr_array_set_size(fanout->served, 0);
    for (unsigned thread = threads; thread--;) {
        Fanout *lane = thread ? fanout_new() : NULL;
        for (unsigned i = thread; i < fanout->stages->len; i += threads) {
            if (lane)
                fanout_add(lane, fanout->stages->pdata[i]);
            else
                g_ptr_array_add(fanout->served, fanout->stages->pdata[i]);
        }
        if (lane) {
            g_ptr_array_add(fanout->lanes, lane);
            g_ptr_array_add(fanout->served, relay_new(&lane->stage));
        }
    }
}
