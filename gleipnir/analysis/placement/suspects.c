#include "analysis/placement/suspects.h"

#include "analysis/groups.h"
#include "analysis/placement/spread.h"

enum {
    MOVES_PER_VARIABLE = 2,
    MOVES_OF_IDLE_STACK = 2,
    LEAST_SHARE = 16 /* of the widest spread that a suspect's own must reach */
};

static void suspect_free(void *data)
{
    Suspect *suspect = data;
    g_free(suspect->name);
    g_free(suspect->source);
    g_clear_pointer(&suspect->pieces, g_array_unref);
    g_array_unref(suspect->moves);
    g_free(suspect);
}

static Suspect *suspect_new(const char *name, uint64_t own_spread)
{
    Suspect *suspect = g_new(Suspect, 1);
    *suspect = (Suspect){.name = g_strdup(name),
                         .own_spread = own_spread,
                         .moves = g_array_new(FALSE, FALSE, sizeof(Move))};
    return suspect;
}

/* A variable, or in row 0 all that is on a stack. */
typedef struct {
    uint64_t spread;
    uint32_t row;
} Candidate;

static int compare_candidates(const void *left, const void *right)
{
    const Candidate *a = left, *b = right;
    return a->spread != b->spread ? (a->spread < b->spread ? 1 : -1) : (int)(a->row - b->row);
}

/* Widest first. Stores each variable's row. */
static GArray *rank_candidates(const Owners *owners, Groups *groups, const Replays *replays,
                               unsigned count, uint32_t *rows)
{
    for (uint32_t i = 0; i < owners->count; i++)
        if (owners->rows[i].variable && owners->rows[i].segment != 'S')
            rows[owners->rows[i].variable] = groups_of(groups, i) + 1;
    size_t row_count = groups_count(groups) + 1;
    g_autofree uint64_t *misses = g_new0(uint64_t, row_count * count);
    for (unsigned n = 0; n < count; n++) {
        for (uint32_t i = 0; i < owners->count; i++) {
            const Owner *owner = &owners->rows[i];
            size_t row = owner->segment == 'S' ? 0 : rows[owner->variable];
            if (row || owner->segment == 'S')
                misses[row * count + n] += replays_misses(replays, n, i);
        }
    }
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (size_t row = 0; row < row_count; row++) {
        Spread spread = spread_of(misses + row * count, count - 1);
        g_array_append_vals(candidates, &(Candidate){spread.greatest - spread.least, row}, 1);
    }
    g_array_sort(candidates, compare_candidates);
    return candidates;
}

static void find_pieces(Suspect *suspect, const Pieces *pieces, const uint32_t *rows, uint32_t row)
{
    suspect->pieces = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree bool *is_moved = g_new0(bool, pieces->rows->len);
    const PlacedObject *objects = (const PlacedObject *)pieces->objects->data;
    for (unsigned i = 0; i < pieces->objects->len; i++) {
        uint32_t piece =
            rows[objects[i].variable] == row ? pieces_find(pieces, objects[i].start) : 0;
        if (!piece || is_moved[piece])
            continue;
        is_moved[piece] = true;
        if (g_array_append_val(suspect->pieces, piece)->len == 1)
            suspect->start = objects[i].start;
    }
    for (unsigned i = 0; i < pieces->objects->len; i++)
        suspect->has_company |=
            rows[objects[i].variable] != row && is_moved[pieces_find(pieces, objects[i].start)];
}

static bool is_news(const GPtrArray *suspects, const GArray *pieces)
{
    for (unsigned i = 0; i < suspects->len; i++) {
        const GArray *known = ((const Suspect *)suspects->pdata[i])->pieces;
        if (known && known->len == pieces->len &&
            memcmp(known->data, pieces->data, known->len * sizeof(uint32_t)) == 0)
            return false;
    }
    return pieces->len;
}

static void add_move(Suspect *suspect, uint64_t bytes)
{
    if (bytes)
        g_array_append_vals(suspect->moves, &(Move){bytes, 0}, 1);
}

/* Every other one is exact. */
static void plan_stack_moves(Placer *placer, Suspect *suspect, unsigned count)
{
    const Pieces *pieces = placer->pieces;
    for (unsigned n = 0; n < count; n++) {
        uint64_t step = n % 2 ? pieces->stack_step : pieces->exact_stack_step;
        uint64_t offset = placer_draw(placer, step, placer->most_stack_offset, n, count);
        add_move(suspect, MAX(offset, step));
    }
}

/* The first one aligns it to a line, or else adds a line. */
static void plan_paddings(Placer *placer, Suspect *suspect)
{
    uint64_t step = GRANULE;
    for (unsigned i = 0; i < suspect->pieces->len; i++)
        step =
            MAX(step,
                pieces_get(placer->pieces, g_array_index(suspect->pieces, uint32_t, i))->alignment);
    uint64_t to_line = placer->line - suspect->start % placer->line;
    add_move(suspect, to_line % step ? step : to_line);
    for (unsigned n = 0; n < MOVES_PER_VARIABLE; n++)
        add_move(suspect,
                 MAX(step, placer_draw(placer, step, placer->most_padding, n, MOVES_PER_VARIABLE)));
}

static uint64_t *moved(const Placer *placer, const Suspect *suspect, const uint64_t *from,
                       unsigned n)
{
    uint64_t bytes = g_array_index(suspect->moves, Move, n).bytes;
    return suspect->pieces ? placement_padded(placer, from, suspect->pieces, bytes)
                           : placement_with_lower_stack(placer, from, bytes);
}

GPtrArray *suspects_choose(Placer *placer, const Owners *owners, const Replays *replays,
                           const GPtrArray *placements, unsigned worst, unsigned effort,
                           GPtrArray *trials)
{
    g_autoptr(Groups) groups = groups_new(owners, BY_VARIABLE);
    g_autofree uint32_t *rows = g_new0(uint32_t, owners->tables->variables.count);
    g_autoptr(GArray) candidates = rank_candidates(owners, groups, replays, placements->len, rows);
    uint64_t least_spread = g_array_index(candidates, Candidate, 0).spread / LEAST_SHARE;
    unsigned room = effort / PLACEMENTS_PER_SUSPECT;
    GPtrArray *suspects = g_ptr_array_new_with_free_func(suspect_free);
    for (unsigned i = 0; i < candidates->len; i++) {
        Candidate candidate = g_array_index(candidates, Candidate, i);
        bool varies = candidate.spread > least_spread;
        if (!candidate.row) {
            Suspect *stack = suspect_new("(the stack)", candidate.spread);
            plan_stack_moves(placer, stack, varies ? effort / 3 : MOVES_OF_IDLE_STACK);
            g_ptr_array_add(suspects, stack);
        } else if (varies && room) {
            const Group *group = groups_get(groups, candidate.row - 1);
            Suspect *suspect = suspect_new(group->name, candidate.spread);
            suspect->source = spell_source_line(owners->tables, group->source);
            find_pieces(suspect, placer->pieces, rows, candidate.row);
            if (!is_news(suspects, suspect->pieces)) {
                suspect_free(suspect);
                continue;
            }
            plan_paddings(placer, suspect);
            g_ptr_array_add(suspects, suspect);
            room--;
        }
    }
    for (unsigned i = 0; i < suspects->len; i++) {
        Suspect *suspect = suspects->pdata[i];
        suspect->first_trial = trials->len;
        for (unsigned n = 0; n < suspect->moves->len; n++)
            g_ptr_array_add(trials, moved(placer, suspect, placements->pdata[0], n));
        /* A clash that the recorded placement lacks shows only from one that has it. */
        if (worst)
            g_ptr_array_add(
                trials, moved(placer, suspect, placements->pdata[worst], suspect->moves->len / 2));
    }
    return suspects;
}

uint64_t suspect_effect(const Suspect *suspect)
{
    return MAX(suspect->worst.misses - suspect->best.misses, suspect->relief);
}

static int compare_effects(const void *left, const void *right)
{
    uint64_t a = suspect_effect(*(Suspect *const *)left),
             b = suspect_effect(*(Suspect *const *)right);
    return (a < b) - (a > b);
}

void suspects_judge(GPtrArray *suspects, const Pieces *pieces, const Replays *trials,
                    uint64_t recorded, uint64_t worst)
{
    for (unsigned i = 0; i < suspects->len; i++) {
        Suspect *suspect = suspects->pdata[i];
        unsigned trial = suspect->first_trial;
        suspect->best = suspect->worst = suspect->best_exact = (Move){0, recorded};
        for (unsigned n = 0; n < suspect->moves->len; n++) {
            Move *move = &g_array_index(suspect->moves, Move, n);
            move->misses = replays_total(trials, trial++);
            if (move->misses < suspect->best.misses)
                suspect->best = *move;
            if (move->misses > suspect->worst.misses)
                suspect->worst = *move;
            if (move->misses < suspect->best_exact.misses &&
                move->bytes % pieces->exact_stack_step == 0)
                suspect->best_exact = *move;
        }
        if (worst > recorded)
            suspect->relief = worst - MIN(replays_total(trials, trial), worst);
    }
    g_ptr_array_sort(suspects, compare_effects);
}
