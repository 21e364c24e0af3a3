/* A function that takes `is_plain` is a template, in which true stands for a plain directory. */
#include "cache/coherence.h"

#include <string.h>

#include "cache/geometry.h"

/* A loss's key has just enough of the line's number to tell apart the lines of one unit. */
enum {
    KEY_CACHE_SHIFT = 6,
    KEY_LINE_SHIFT = 16,
    PLAIN_LOSS_WORDS = 2,
    FIRST_ROOM_BITS = 1
};

G_STATIC_ASSERT(MAX_CORES == 1 << KEY_CACHE_SHIFT && MAX_LINE_BYTES <= 1 << (32 - KEY_LINE_SHIFT));

#define FOR_EACH_CORE(core, mask)                                                                  \
    for (uint64_t left_ = (mask), core; left_ && ((core) = __builtin_ctzl(left_), true);           \
         left_ &= left_ - 1)

#define FOR_EACH_LOSS(loss, losses, step)                                                          \
    for (Loss * (loss) = loss_at(losses, 0, step), *end_ = loss_at(losses, (losses)->count, step); \
         (loss) != end_; (loss) = (Loss *)((uint64_t *)(loss) + (step)))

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
    directory->latest = sparse_at(&directory->units, 0);
    directory->geometry.line_size = largest;
    directory->geometry.line_shift = __builtin_ctz(largest);
    directory->geometry.shifts_lines = (largest & (largest - 1)) == 0;
    directory->lines_are_units = smallest == largest;
    directory->loss_words = 1 + (largest + 63) / 64;
    directory->is_plain = directory->lines_are_units && !directory->reads_bring_dirt &&
                          directory->geometry.shifts_lines && largest <= 64;
    return directory;
}

void directory_free(Directory *directory)
{
    const NumberMap *pages = &directory->units.pages;
    for (size_t i = 0; i < pages->size; i++) {
        const Unit *units = (const Unit *)pages->cells[i].value;
        for (size_t j = 0; units && j < SPARSE_PAGE; j++)
            if (units[j].losses)
                g_free(units[j].losses);
    }
    sparse_deinit(&directory->units);
    g_free(directory);
}

void directory_join(Directory *directory, Level *level)
{
    Level **place = directory->levels[level->core];
    while (*place)
        place++;
    *place = level;
    level->directory = directory;
    level->depth = place - directory->levels[level->core];

    const Sets *sets = &level->sets;
    for (size_t slot = 0; sets->clock != FIRST_STAMP && slot < sets_slots(sets); slot++) {
        if (!sets_holds(sets, slot))
            continue;
        level_close_shortcuts(level, slot);
        uint64_t address = (sets->lines[slot].tag - 1) * sets->line_size;
        FOR_EACH_LINE(number, &directory->geometry, address, sets->line_size, false) {
            Unit *unit = unit_at(directory, number);
            unit->holders |= core_bit(level);
            unit->writers |= core_bit(level);
        }
    }
}

ALWAYS_INLINE Unit *unit_of(const Level *level, uint64_t line, bool is_plain)
{
    Directory *directory = level->directory;
    uint64_t address = line * level->sets.line_size;
    return unit_at(directory, is_plain ? line : sets_line_of(&directory->geometry, address, false));
}

ALWAYS_INLINE size_t loss_words(const Directory *directory, bool is_plain)
{
    return is_plain ? PLAIN_LOSS_WORDS : directory->loss_words;
}

ALWAYS_INLINE Loss *loss_at(Losses *losses, size_t index, size_t words)
{
    return (Loss *)(losses->words + index * words);
}

ALWAYS_INLINE uint32_t key_of(const Level *level, uint64_t line)
{
    return line << KEY_LINE_SHIFT | level->depth << KEY_CACHE_SHIFT | level->core;
}

ALWAYS_INLINE unsigned loser_of(const Loss *loss)
{
    return loss->key % MAX_CORES;
}

/* Only a plain directory leaves anything pending. */
ALWAYS_INLINE void settle(Losses *losses)
{
    uint64_t bytes = losses->pending;
    if (!bytes)
        return;
    unsigned author = losses->author;
    losses->pending = 0;
    FOR_EACH_LOSS(loss, losses, PLAIN_LOSS_WORDS)
        *loss->written |= bytes & -(uint64_t)(loser_of(loss) != author);
}

ALWAYS_INLINE void add_loss(Level *level, uint64_t line, uint32_t writer, bool is_plain)
{
    Unit *unit = unit_of(level, line, is_plain);
    size_t words = loss_words(level->directory, is_plain);
    Losses *losses = unit->losses;
    if (G_UNLIKELY(!losses || losses->count >> losses->room_bits)) {
        Losses head = losses ? *losses : (Losses){.room_bits = FIRST_ROOM_BITS - 1};
        head.room_bits++;
        losses = unit->losses =
            g_realloc(losses, sizeof head + (words * sizeof(uint64_t) << head.room_bits));
        *losses = head;
    }
    settle(losses);
    Loss *loss = loss_at(losses, losses->count++, words);
    *loss = (Loss){writer, key_of(level, line)};
    memset(loss->written, 0, (words - 1) * sizeof(uint64_t));
    unit->losers |= core_bit(level);
    level->loss_count++;
}

/* Also counts the core's losses in the unit. No branch depends on what it finds. */
ALWAYS_INLINE Loss *find_loss(const Level *level, const Unit *unit, uint64_t line,
                              unsigned *core_losses, bool is_plain)
{
    Loss *found = NULL;
    uint32_t key = key_of(level, line);
    *core_losses = 0;
    if (!(unit->losers & core_bit(level)))
        return NULL;
    FOR_EACH_LOSS(loss, unit->losses, loss_words(level->directory, is_plain)) {
        found = loss->key == key ? loss : found;
        *core_losses += loser_of(loss) == level->core;
    }
    return found;
}

ALWAYS_INLINE void forget_loss(Level *level, uint64_t line, bool is_plain)
{
    Unit *unit = unit_of(level, line, is_plain);
    unsigned core_losses;
    Loss *loss = find_loss(level, unit, line, &core_losses, is_plain);
    if (!loss)
        return;
    size_t words = loss_words(level->directory, is_plain);
    memmove(loss, loss_at(unit->losses, --unit->losses->count, words), words * sizeof(uint64_t));
    unit->losers ^= (uint64_t)(core_losses == 1) << level->core;
    level->loss_count--;
}

const Loss *coherence_find_loss(const Level *level, uint64_t line)
{
    unsigned unwanted;
    if (!level->directory->is_plain)
        return find_loss(level, unit_of(level, line, false), line, &unwanted, false);
    const Unit *unit = unit_of(level, line, true);
    settle(unit->losses);
    return find_loss(level, unit, line, &unwanted, true);
}

ALWAYS_INLINE void take_away(Level *level, const Reference *write, bool is_plain)
{
    FOR_EACH_LINE(line, &level->sets, write->address, write->size, is_plain) {
        size_t slot = sets_find(&level->sets, line, false);
        if (slot == NO_SLOT)
            continue;
        level_clean(level, slot);
        level_remove(level, slot);
        add_loss(level, line, write->owner, is_plain);
    }
}

G_GNUC_NO_INLINE static void take_from(const Directory *directory, uint64_t cores,
                                       const Reference *write)
{
    FOR_EACH_CORE(core, cores) {
        for (Level *const *level = directory->levels[core]; *level; level++) {
            if (directory->is_plain)
                take_away(*level, write, true);
            else
                take_away(*level, write, false);
        }
    }
}

/* With lines of any size. */
static void note_written_at_once(const Directory *directory, uint64_t number, Losses *losses,
                                 const Reference *write)
{
    FOR_EACH_LOSS(loss, losses, directory->loss_words) {
        const Sets *sets =
            &directory->levels[loser_of(loss)][(uint16_t)loss->key >> KEY_CACHE_SHIFT]->sets;
        uint64_t unit_start = number * directory->geometry.line_size;
        uint64_t line = sets_line_of(sets, unit_start, false);
        line += line * sets->line_size != unit_start;
        line += (uint16_t)((loss->key >> KEY_LINE_SHIFT) - line);
        uint64_t start = line * sets->line_size;
        if (loser_of(loss) != write->core && start <= last_byte(write->address, write->size) &&
            write->address <= last_byte(start, sets->line_size)) {
            Span span = sets_span(sets, line, write->address, write->size);
            bits_set(loss->written, span.first, span.last);
        }
    }
}

ALWAYS_INLINE void note_written(const Directory *directory, uint64_t number, const Unit *unit,
                                const Reference *write, bool is_plain)
{
    Losses *losses = unit->losses;
    if (!unit->losers)
        return;
    if (!is_plain) {
        note_written_at_once(directory, number, losses, write);
        return;
    }
    if (losses->author != write->core)
        settle(losses);
    losses->author = write->core;
    Span span = sets_span(&directory->geometry, number, write->address, write->size);
    losses->pending |= bit_span(span.first, span.last);
}

/* The usual case of write_units(): one unit of a plain directory. */
ALWAYS_INLINE bool write_unit(Level *level, uint64_t number, const Reference *write)
{
    Directory *directory = level->directory;
    Unit *unit = unit_at(directory, number);
    uint64_t own = core_bit(level), others = unit->holders & ~own;
    unit->holders &= own;
    unit->writers |= own;
    if (others)
        take_from(directory, others, write);
    note_written(directory, number, unit, write, true);
    return !(unit->losers & ~own);
}

G_GNUC_NO_INLINE static bool write_units(Level *level, const Reference *write)
{
    Directory *directory = level->directory;
    uint64_t own = core_bit(level), others = 0, losers = 0;
    FOR_EACH_LINE(number, &directory->geometry, write->address, write->size, false) {
        Unit *unit = unit_at(directory, number);
        others |= unit->holders & ~own;
        unit->writers |= own;
        if (directory->lines_are_units)
            unit->holders &= own;
    }
    take_from(directory, others, write);

    uint64_t first = sets_line_of(&directory->geometry, write->address, false);
    if (!directory->lines_are_units && first > 0)
        note_written(directory, first - 1, unit_at(directory, first - 1), write, false);
    FOR_EACH_LINE(number, &directory->geometry, write->address, write->size, false) {
        const Unit *unit = unit_at(directory, number);
        note_written(directory, number, unit, write, directory->is_plain);
        losers |= unit->losers;
    }
    return directory->lines_are_units && !(losers & ~own);
}

bool coherence_write(Level *level, const Reference *write)
{
    const Directory *directory = level->directory;
    uint64_t last = write->address + write->size - 1;
    if (directory->is_plain && (write->address ^ last) < directory->geometry.line_size)
        return write_unit(level, sets_line_of(&directory->geometry, last, true), write);
    return write_units(level, write);
}

/* The losses cannot move or get another author while this core has the only copy. */
void coherence_watch(Level *level, size_t slot)
{
    const Line *line = &level->sets.lines[slot];
    if (!level->directory->is_plain || !level->shortcuts || !line->is_dirty)
        return;
    const Unit *unit = unit_at(level->directory, line->tag - 1);
    uint64_t end = line->tag * level->sets.line_size - 1;
    if (unit->losers)
        shortcut_to(level->shortcuts, level->spread, end)[1] =
            (Shortcut){end - 1, &unit->losses->pending};
}

ALWAYS_INLINE void share(Level *level, uint64_t address, uint32_t size, bool is_plain)
{
    FOR_EACH_LINE(line, &level->sets, address, size, is_plain) {
        size_t slot = sets_find(&level->sets, line, false);
        if (slot != NO_SLOT)
            level_clean(level, slot);
    }
}

ALWAYS_INLINE void fill_units(Level *level, uint64_t line, bool is_plain)
{
    if (level->loss_count)
        forget_loss(level, line, is_plain);

    Directory *directory = level->directory;
    bool knows_writers = is_plain || (directory->lines_are_units && !directory->reads_bring_dirt);
    uint32_t size = level->sets.line_size;
    uint64_t own = core_bit(level), others = 0;
    FOR_EACH_LINE(number, &directory->geometry, line * size, size, is_plain) {
        Unit *unit = unit_at(directory, number);
        unit->holders |= own;
        others |= (knows_writers ? unit->writers : unit->holders) & ~own;
        unit->writers &= own;
    }
    FOR_EACH_CORE(core, others)
        for (Level **other = directory->levels[core]; *other; other++)
            share(*other, line * size, size, is_plain);
}

void coherence_fill_fully(Level *level, uint64_t line)
{
    if (level->directory->is_plain)
        fill_units(level, line, true);
    else
        fill_units(level, line, false);
}
