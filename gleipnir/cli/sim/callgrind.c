/* The format is in the chapter "Callgrind Format Specification" of Valgrind's manual. */
#include "cli/sim/callgrind.h"

#include <inttypes.h>

#include "analysis/groups.h"
#include "analysis/keys.h"
#include "cache/geometry.h"
#include "cli/destination.h"
#include "cli/spelling.h"

typedef enum {
    OF_FETCHES,
    OF_READS,
    OF_WRITES,
    CLASS_COUNT
} Class;

enum {
    MAX_EVENTS = CLASS_COUNT * (MAX_CACHES + 1)
};

/* An instruction's own cost, or that of its calls to one function. */
typedef struct {
    uint32_t instruction;
    uint32_t callee; /* an instruction in it, or 0 */
    uint64_t calls;
    uint64_t costs[];
} Item;

typedef struct {
    const Simulation *simulation;
    const Owners *owners;
    unsigned event_count;
    int miss_events[MAX_CACHES][CLASS_COUNT]; /* 0 where there is none */
    GHashTable *numbers;
    GPtrArray *items;
    GString *text;
} Profile;

static void append_text(GString *out, const char *key, const char *text)
{
    g_autofree char *printable = spell_printable(text, "");
    g_string_append_printf(out, "%s%s\n", key, printable);
}

/* Cachegrind's names, from which KCachegrind derives its sums: I1mr, D1mw, DLmr and so on. */
static void append_events(Profile *profile)
{
    const HierarchyConfig *config = &profile->simulation->config;
    g_string_append(profile->text, "positions: line\nevents: Ir Dr Dw");
    profile->event_count = CLASS_COUNT;
    for (unsigned i = 0; i < config->count; i++) {
        const CacheConfig *cache = &config->caches[i];
        for (Class class = 0; class < CLASS_COUNT; class ++) {
            if (!cache_holds(cache, class == OF_FETCHES))
                continue;
            profile->miss_events[i][class] = (int)profile->event_count++;
            g_string_append_printf(profile->text, " %c%sm%c", class == OF_FETCHES ? 'I' : 'D',
                                   cache->name + (cache->name[0] != 'S'),
                                   class == OF_WRITES ? 'w' : 'r');
        }
    }
    g_string_append_c(profile->text, '\n');
}

static void append_header(Profile *profile)
{
    const TraceFacts *facts = &profile->owners->source->facts;
    const HierarchyConfig *config = &profile->simulation->config;
    g_string_append(profile->text,
                    "# callgrind format\nversion: 1\ncreator: gleipnir-" PACKAGE_VERSION "\n");
    g_autofree char *command = facts->command ? spell_for_shell(facts->command) : NULL;
    append_text(profile->text, "cmd: ", command ? command : "???");
    for (unsigned i = 0; i < config->count; i++) {
        g_autofree char *geometry = geometry_spell(&config->caches[i]);
        g_string_append_printf(profile->text, "desc: %s cache: %s\n", config->caches[i].name,
                               geometry);
    }
    append_events(profile);
}

static Item *add_costs(Profile *profile, uint32_t instruction, uint32_t callee,
                       const uint64_t *costs)
{
    const Instruction *code = profile->owners->tables->instructions.rows;
    uint32_t number = keys_number(
        profile->numbers, KEY(code[instruction].function, code[instruction].source.file,
                              code[instruction].source.line, callee != 0, code[callee].function));
    if (number == profile->items->len) {
        Item *added = g_malloc0(sizeof *added + profile->event_count * sizeof *costs);
        *added = (Item){instruction, callee, 0};
        g_ptr_array_add(profile->items, added);
    }
    Item *item = profile->items->pdata[number];
    for (unsigned i = 0; i < profile->event_count; i++)
        item->costs[i] += costs[i];
    return item;
}

static void add_owner(Profile *profile, uint32_t id, uint64_t *totals)
{
    static const Class classes[] = {OF_READS, OF_WRITES, OF_READS, OF_FETCHES};
    const Owners *owners = profile->owners;
    const Owner *owner = &owners->rows[id];
    const Step *step = &owners->tables->steps.rows[owner->step];
    Class class = classes[owner->kind];
    uint64_t costs[MAX_EVENTS] = {0};
    for (unsigned cache = 0; cache < profile->simulation->config.count; cache++) {
        Counts counts = simulation_counts(profile->simulation, owners, cache, id);
        costs[class] = MAX(costs[class], counts.accesses);
        if (profile->miss_events[cache][class])
            costs[profile->miss_events[cache][class]] = counts.misses;
    }
    for (unsigned i = 0; i < profile->event_count; i++)
        totals[i] += costs[i];

    uint32_t inner = step->instruction;
    add_costs(profile, inner, 0, costs);
    /* Only a return says which function a call reached. */
    uint64_t returns = step->flags & STEP_RETURN ? costs[class] : 0;
    for (uint32_t path = owner->path; path; returns = 0) {
        const CallPath *last = &g_array_index(owners->paths, CallPath, path);
        add_costs(profile, last->call, inner, costs)->calls += returns;
        inner = last->call;
        path = last->caller;
    }
}

static void append_costs(Profile *profile, const uint64_t *costs)
{
    for (unsigned i = 0; i < profile->event_count; i++)
        g_string_append_printf(profile->text, " %" PRIu64, costs[i]);
    g_string_append_c(profile->text, '\n');
}

/* A number in brackets comes first, so that no name is taken for one. */
static void append_name(Profile *profile, const char *key, StringId name)
{
    g_autofree char *start = g_strdup_printf("%s=(%u) ", key, name + 1);
    append_text(profile->text, start, name ? tables_string(profile->owners->tables, name) : "???");
}

/* Inlined code is in other files, so each function goes by the file of its lowest address. */
static uint32_t *find_entries(const Tables *tables)
{
    uint32_t *entries = g_new0(uint32_t, tables->functions.count);
    const Instruction *code = tables->instructions.rows;
    for (uint32_t i = 1; i < tables->instructions.count; i++) {
        uint32_t *entry = &entries[code[i].function];
        if (code[i].function && (!*entry || code[i].address < code[*entry].address))
            *entry = i;
    }
    return entries;
}

static void append_function(Profile *profile, const char *const keys[3], uint32_t function,
                            const Instruction *entry)
{
    const Tables *tables = profile->owners->tables;
    append_name(profile, keys[0],
                tables->objects.rows[tables->functions.rows[function].object].path);
    append_name(profile, keys[1], entry->source.file);
    append_name(profile, keys[2], tables->functions.rows[function].name);
}

static int compare_items(const void *left, const void *right, void *instructions)
{
    const Instruction *a = (Instruction *)instructions + (*(Item *const *)left)->instruction;
    const Instruction *b = (Instruction *)instructions + (*(Item *const *)right)->instruction;
    return (a->function > b->function) - (a->function < b->function);
}

static void append_items(Profile *profile)
{
    Instruction *code = profile->owners->tables->instructions.rows;
    g_autofree uint32_t *entries = find_entries(profile->owners->tables);
    g_ptr_array_sort_with_data(profile->items, compare_items, code);
    uint32_t function = UINT32_MAX;
    StringId file = 0;
    for (unsigned i = 0; i < profile->items->len; i++) {
        const Item *item = profile->items->pdata[i];
        const Instruction *at = &code[item->instruction];
        if (at->function != function) {
            function = at->function;
            file = code[entries[function]].source.file;
            append_function(profile, (const char *[]){"\nob", "fl", "fn"}, function,
                            &code[entries[function]]);
        }
        if (at->source.file != file)
            append_name(profile, "fi", file = at->source.file);
        if (item->callee) {
            uint32_t callee = code[item->callee].function;
            append_function(profile, (const char *[]){"cob", "cfi", "cfn"}, callee,
                            &code[entries[callee]]);
            g_string_append_printf(profile->text, "calls=%" PRIu64 " %u\n", MAX(item->calls, 1),
                                   code[entries[callee]].source.line);
        }
        g_string_append_printf(profile->text, "%u", at->source.line);
        append_costs(profile, item->costs);
    }
}

bool callgrind_write(const char *path, const Simulation *simulation, const Owners *owners)
{
    Output *output = destination_open(path);
    if (!output)
        return false;
    g_autoptr(GHashTable) numbers = keys_new();
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) text = g_string_new(NULL);
    Profile profile = {.simulation = simulation,
                       .owners = owners,
                       .numbers = numbers,
                       .items = items,
                       .text = text};
    uint64_t totals[MAX_EVENTS] = {0};
    append_header(&profile);
    for (uint32_t owner = 0; owner < owners->count; owner++)
        add_owner(&profile, owner, totals);
    g_string_append(text, "summary:");
    append_costs(&profile, totals);
    append_items(&profile);
    output_write(output, text->str, text->len);
    return destination_close(output);
}
