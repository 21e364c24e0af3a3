#include "cache/coherence.h"

/* A unit is as large as the largest private line. Its masks may name too many cores, which costs
 * only time: lines leave caches without notice. */
typedef struct {
    uint64_t holders;
    uint64_t writers; /* may hold it dirty */
    Loss *losses;     /* of the lines that start in it */
} Unit;

struct Directory {
    SparseArray units;
    Sets geometry;                            /* only the size of a line, which here is a unit */
    bool lines_are_units;                     /* in every level */
    bool reads_bring_dirt;                    /* from an exclusive level */
    Level *levels[MAX_CORES][MAX_CACHES + 1]; /* each list ends in NULL */
};

#define FOR_EACH_CORE(core, mask)                                                                  \
    for (uint64_t left_ = (mask), core; left_ && ((core) = __builtin_ctzl(left_), true);           \
         left_ &= left_ - 1)

Directory *directory_new(const HierarchyConfig *config)
{
    Directory *directory = g_new0(Directory, 1);
    uint32_t smallest = UINT32_MAX, largest = 1;
    for (unsigned i = 0; i < config->count; i++) {
        directory->reads_bring_dirt |= config->caches[i].inclusion == INCLUSION_EXCLUSIVE;
        if (needs_coherence(&config->caches[i])) {
            smallest = MIN(smallest, config->caches[i].line);
            largest = MAX(largest, config->caches[i].line);
        }
    }
    sparse_init(&directory->units, sizeof(Unit));
    directory->geometry.line_size = largest;
    directory->geometry.line_shift = __builtin_ctz(largest);
    directory->geometry.shifts_lines = (largest & (largest - 1)) == 0;
    directory->lines_are_units = smallest == largest;
    return directory;
}

void directory_free(Directory *directory)
{
    const NumberMap *pages = &directory->units.pages;
    for (size_t i = 0; i < pages->size; i++) {
        const Unit *units = (const Unit *)pages->cells[i].value;
        for (size_t j = 0; units && j < SPARSE_PAGE; j++) {
            for (Loss *loss = units[j].losses, *next; loss; loss = next) {
                next = loss->next;
                g_free(loss);
            }
        }
    }
    sparse_deinit(&directory->units);
    g_free(directory);
}

static uint64_t core_bit(const Level *level)
{
    return UINT64_C(1) << level->core;
}

void directory_join(Directory *directory, Level *level)
{
    Level **place = directory->levels[level->core];
    while (*place)
        place++;
    *place = level;
    level->directory = directory;

    const Sets *sets = &level->sets;
    for (size_t slot = 0; sets->clock != FIRST_STAMP && slot < sets_slots(sets); slot++) {
        if (!sets_holds(sets, slot))
            continue;
        level_close_shortcuts(level, slot);
        uint64_t address = (sets->lines[slot].tag - 1) * sets->line_size;
        FOR_EACH_LINE(number, &directory->geometry, address, sets->line_size, false) {
            Unit *unit = sparse_at(&directory->units, number);
            unit->holders |= core_bit(level);
            unit->writers |= core_bit(level);
        }
    }
}

static Unit *unit_of(const Level *level, uint64_t line)
{
    Directory *directory = level->directory;
    return sparse_at(&directory->units,
                     sets_line_of(&directory->geometry, line * level->sets.line_size, false));
}

/* The link to the loss, or the end of the list. */
static Loss **find_loss(const Level *level, uint64_t line)
{
    Loss **link = &unit_of(level, line)->losses;
    while (*link && ((*link)->level != level || (*link)->line != line))
        link = &(*link)->next;
    return link;
}

const Loss *coherence_loss(const Level *level, uint64_t line)
{
    return *find_loss(level, line);
}

static void take_away(Level *level, const Reference *write)
{
    FOR_EACH_LINE(line, &level->sets, write->address, write->size, false) {
        size_t slot = sets_find(&level->sets, line, false);
        if (slot == NO_SLOT)
            continue;
        level_clean(level, slot);
        level_remove(level, slot);
        Unit *unit = unit_of(level, line);
        Loss *loss = g_malloc0(sizeof *loss + level_words_per_line(level) * sizeof *loss->written);
        *loss = (Loss){unit->losses, level, line, write->owner, level->core};
        unit->losses = loss;
        level->loss_count++;
    }
}

/* With one size of line, all the unit's losses take the same bytes. */
static void note_written(const Directory *directory, uint64_t number, const Unit *unit,
                         const Reference *write)
{
    if (directory->lines_are_units && directory->geometry.line_size <= 64) {
        Span span = sets_span(&directory->geometry, number, write->address, write->size);
        uint64_t bytes = bit_span(span.first, span.last);
        for (Loss *loss = unit->losses; loss; loss = loss->next)
            *loss->written |= loss->core != write->core ? bytes : 0;
        return;
    }
    for (Loss *loss = unit->losses; loss; loss = loss->next) {
        const Sets *sets = &loss->level->sets;
        uint64_t start = loss->line * sets->line_size;
        if (loss->core != write->core && start <= last_byte(write->address, write->size) &&
            write->address <= last_byte(start, sets->line_size)) {
            Span span = sets_span(sets, loss->line, write->address, write->size);
            bits_set(loss->written, span.first, span.last);
        }
    }
}

void coherence_write(Level *level, const Reference *write)
{
    Directory *directory = level->directory;
    uint64_t others = 0;
    FOR_EACH_LINE(number, &directory->geometry, write->address, write->size, false) {
        Unit *unit = sparse_at(&directory->units, number);
        others |= unit->holders & ~core_bit(level);
        if (directory->lines_are_units)
            unit->holders &= core_bit(level);
    }
    FOR_EACH_CORE(core, others)
        for (Level **other = directory->levels[core]; *other; other++)
            take_away(*other, write);

    uint64_t first = sets_line_of(&directory->geometry, write->address, false);
    if (!directory->lines_are_units && first > 0)
        note_written(directory, first - 1, sparse_at(&directory->units, first - 1), write);
    FOR_EACH_LINE(number, &directory->geometry, write->address, write->size, false)
        note_written(directory, number, sparse_at(&directory->units, number), write);
}

static bool concerns_others(const Unit *unit, const Level *level)
{
    for (const Loss *loss = unit->losses; loss; loss = loss->next)
        if (loss->core != level->core)
            return true;
    return unit->holders & ~core_bit(level);
}

void coherence_wrote(Level *level, const Reference *write)
{
    Directory *directory = level->directory;
    FOR_EACH_LINE(number, &directory->geometry, write->address, write->size, false) {
        Unit *unit = sparse_at(&directory->units, number);
        unit->writers |= core_bit(level);
        if (!directory->lines_are_units || concerns_others(unit, level))
            continue;
        size_t slot = sets_find(&level->sets, number, false);
        if (slot != NO_SLOT)
            level_open_shortcuts(level, slot, !level->config->writes_through);
    }
}

static void share(Level *level, uint64_t address, uint32_t size)
{
    FOR_EACH_LINE(line, &level->sets, address, size, false) {
        size_t slot = sets_find(&level->sets, line, false);
        if (slot != NO_SLOT)
            level_clean(level, slot);
    }
}

void coherence_fill(Level *level, uint64_t line)
{
    Loss **link = level->loss_count ? find_loss(level, line) : NULL;
    if (link && *link) {
        Loss *loss = *link;
        *link = loss->next;
        level->loss_count--;
        g_free(loss);
    }

    Directory *directory = level->directory;
    uint32_t size = level->sets.line_size;
    uint64_t others = 0;
    FOR_EACH_LINE(number, &directory->geometry, line * size, size, false) {
        Unit *unit = sparse_at(&directory->units, number);
        unit->holders |= core_bit(level);
        bool knows_writers = directory->lines_are_units && !directory->reads_bring_dirt;
        others |= (knows_writers ? unit->writers : unit->holders) & ~core_bit(level);
        unit->writers &= core_bit(level);
    }
    FOR_EACH_CORE(core, others)
        for (Level **other = directory->levels[core]; *other; other++)
            share(*other, line * size, size);
}
