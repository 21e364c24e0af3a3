#include "cache/plan.h"

G_STATIC_ASSERT(2 * NUMBERED_LEVELS + SLOT_COUNT - SLOT_LL <= MAX_CACHES);

const char *const slot_names[SLOT_COUNT] = {"I1", "D1", "L1", "I2",   "D2",   "L2",  "I3", "D3",
                                            "L3", "I4", "D4", "L4",   "I5",   "D5",  "L5", "I6",
                                            "D6", "L6", "LL", "ITLB", "DTLB", "STLB"};

Plan plan_default(void)
{
    const char *texts[SLOT_COUNT] = {[SLOT_DTLB] = "64,4,4K", [SLOT_STLB] = "2048,16,4K"};
    texts[slot_of(1, HOLDS_CODE)] = "32K,8,64";
    texts[slot_of(1, HOLDS_DATA)] = "32K,8,64";
    texts[slot_of(2, HOLDS_BOTH)] = "1M,16,64";
    texts[slot_of(3, HOLDS_BOTH)] = "32M,16,64";
    Plan plan = {0};
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        if (texts[slot])
            notation_parse(texts[slot], slot_is_tlb(slot), &plan.slots[slot], NULL);
    return plan;
}

static unsigned first_slot(unsigned level)
{
    return slot_of(level, HOLDS_CODE);
}

static unsigned numbered_level(unsigned slot)
{
    return slot / SLOTS_PER_LEVEL + 1;
}

static bool has(const Plan *plan, unsigned slot)
{
    return plan->slots[slot].state == CHOICE_GIVEN;
}

static bool mentions_any(const Plan *plan, unsigned first, unsigned end)
{
    for (unsigned slot = first; slot < end; slot++)
        if (plan->slots[slot].state != CHOICE_NOT_GIVEN)
            return true;
    return false;
}

static void drop(Plan *plan, unsigned first, unsigned end)
{
    for (unsigned slot = first; slot < end; slot++)
        plan->slots[slot] = (CacheChoice){0};
}

static void drop_replaced(Plan *preset, const Plan *given)
{
    unsigned last = NUMBERED_LEVELS;
    while (last > 1 && !mentions_any(preset, first_slot(last), SLOT_LL))
        last--;
    if (mentions_any(given, 0, SLOT_ITLB))
        drop(preset, SLOT_ITLB, SLOT_COUNT);
    if (has(given, SLOT_LL) && !mentions_any(given, first_slot(2), SLOT_LL))
        drop(preset, first_slot(2), SLOT_LL);
    if (mentions_any(given, SLOT_LL, SLOT_ITLB))
        drop(preset, first_slot(MAX(last, 2)), SLOT_LL);
    for (unsigned level = 1; level <= NUMBERED_LEVELS; level++) {
        unsigned both = slot_of(level, HOLDS_BOTH);
        if (mentions_any(given, both, both + 1))
            drop(preset, first_slot(level), both);
        if (has(given, slot_of(level, HOLDS_CODE)) || has(given, slot_of(level, HOLDS_DATA)))
            drop(preset, both, both + 1);
    }
}

static bool check_slots(const Plan *plan, GError **error)
{
    bool holds_data = has(plan, SLOT_LL);
    for (unsigned slot = 0; slot < SLOT_LL; slot++) {
        unsigned level = numbered_level(slot);
        unsigned both = slot_of(level, HOLDS_BOTH);
        holds_data |= has(plan, slot) && slot != slot_of(level, HOLDS_CODE);
        if (slot != both && has(plan, slot) && has(plan, both)) {
            g_set_error(error, CACHE_ERROR, 0,
                        "a level is either split or unified: give only one of %s and %s",
                        slot_names[slot], slot_names[both]);
            return false;
        }
    }
    if (!holds_data)
        g_set_error(error, CACHE_ERROR, 0, "no cache for data is left. Keep at least one");
    return holds_data;
}

static CacheConfig *append(HierarchyConfig *config, const Plan *plan, unsigned slot, unsigned level,
                           Holds holds)
{
    CacheConfig *cache = &config->caches[config->count++];
    *cache = plan->slots[slot].cache;
    g_strlcpy(cache->name, slot_names[slot], sizeof cache->name);
    cache->level = level;
    cache->holds = holds;
    return cache;
}

static void append_caches(HierarchyConfig *config, const Plan *plan)
{
    unsigned last_slot = SLOT_LL;
    while (!has(plan, last_slot))
        last_slot--;
    unsigned level = 0;
    unsigned number = 0; /* as given; a level that is left out leaves no gap */
    unsigned first_shared = UINT_MAX;
    for (unsigned slot = 0; slot <= last_slot; slot++) {
        if (!has(plan, slot))
            continue;
        level += numbered_level(slot) != number;
        number = numbered_level(slot);
        Holds holds = slot == SLOT_LL ? HOLDS_BOTH : slot_of(number, HOLDS_BOTH) - slot;
        CacheConfig *cache = append(config, plan, slot, level, holds);
        bool is_last = level > 1 && number == numbered_level(last_slot);
        if (is_last && holds == HOLDS_BOTH)
            g_strlcpy(cache->name, slot_names[SLOT_LL], sizeof cache->name);
        if (!plan->slots[slot].tells_sharing)
            cache->is_shared = is_last || level > first_shared;
        if (cache->is_shared)
            first_shared = MIN(first_shared, level);
    }
}

static void append_tlbs(HierarchyConfig *config, const Plan *plan)
{
    bool for_code = has(plan, SLOT_ITLB);
    if (for_code)
        append(config, plan, SLOT_ITLB, 1, HOLDS_CODE);
    if (has(plan, SLOT_DTLB))
        append(config, plan, SLOT_DTLB, 1, HOLDS_DATA);
    if (has(plan, SLOT_STLB))
        append(config, plan, SLOT_STLB, for_code || has(plan, SLOT_DTLB) ? 2 : 1,
               for_code ? HOLDS_BOTH : HOLDS_DATA);
}

bool plan_build(const Plan *preset, const Plan *given, HierarchyConfig *config, GError **error)
{
    Plan plan = *preset;
    drop_replaced(&plan, given);
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        if (given->slots[slot].state != CHOICE_NOT_GIVEN)
            plan.slots[slot] = given->slots[slot];
    if (!check_slots(&plan, error))
        return false;
    *config = (HierarchyConfig){0};
    append_caches(config, &plan);
    append_tlbs(config, &plan);
    return geometry_check(config, error);
}
