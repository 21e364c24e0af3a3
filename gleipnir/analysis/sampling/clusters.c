#include "analysis/sampling/clusters.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

enum {
    ATTEMPTS = 3,
    MOST_ROUNDS = 20,
    MOST_FITTED_POINTS = 2000,
    LANES = 8
};

/* Without it, the noise in a uniform run would be split into clusters. */
static const double least_spread = 0.01;

/* The fewest clusters that get this far from the worst score to the best are enough. */
static const double enough_of_score = 0.9;

typedef struct {
    unsigned count;
    Point centres[MAX_CLUSTERS];
    uint32_t sizes[MAX_CLUSTERS];
    double spread; /* the sum of the squared distances */
} Fit;

static float squared_distance(const Point *a, const Point *b)
{
    /* Separate sums let the compiler use vectors. */
    float sums[LANES] = {0};
    for (unsigned i = 0; i < DIMENSIONS; i += LANES)
        for (unsigned lane = 0; lane < LANES; lane++)
            sums[lane] += (a->at[i + lane] - b->at[i + lane]) * (a->at[i + lane] - b->at[i + lane]);
    float sum = 0;
    for (unsigned lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

static unsigned nearest_centre(const Fit *fit, const Point *point, float *distance)
{
    unsigned nearest = 0;
    *distance = FLT_MAX;
    for (unsigned i = 0; i < fit->count; i++) {
        float candidate = squared_distance(point, &fit->centres[i]);
        nearest = candidate < *distance ? i : nearest;
        *distance = MIN(*distance, candidate);
    }
    return nearest;
}

/* k-means++: a point's chance grows with its squared distance from the centres so far. */
static void add_centre(Fit *fit, const Point *points, uint32_t count, GRand *random)
{
    uint32_t chosen = 0;
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        float distance;
        nearest_centre(fit, &points[i], &distance);
        total += distance;
        if (g_rand_double(random) * total < distance)
            chosen = i;
    }
    fit->centres[fit->count++] = points[chosen];
}

static void move_centres(Fit *fit, const Point *points, uint32_t count)
{
    Fit moved = {.count = fit->count};
    for (uint32_t i = 0; i < count; i++) {
        float distance;
        unsigned cluster = nearest_centre(fit, &points[i], &distance);
        moved.spread += distance;
        moved.sizes[cluster]++;
        for (unsigned d = 0; d < DIMENSIONS; d++)
            moved.centres[cluster].at[d] += points[i].at[d];
    }
    for (unsigned cluster = 0; cluster < fit->count; cluster++)
        for (unsigned d = 0; d < DIMENSIONS; d++)
            moved.centres[cluster].at[d] /= (float)MAX(moved.sizes[cluster], 1);
    *fit = moved;
}

/* The best of several ways to give the fit one more centre. */
static Fit grow(const Fit *smaller, const Point *points, uint32_t count, GRand *random)
{
    Fit best = {.spread = DBL_MAX};
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        Fit fit = *smaller;
        add_centre(&fit, points, count, random);
        fit.spread = DBL_MAX;
        bool has_improved = true;
        for (unsigned round = 0; round < MOST_ROUNDS && has_improved; round++) {
            double before = fit.spread;
            move_centres(&fit, points, count);
            has_improved = fit.spread < before;
        }
        if (fit.spread < best.spread)
            best = fit;
    }
    return best;
}

/* The log likelihood of spherical Gaussians of one variance, less a penalty for the parameters. */
static double score(const Fit *fit, uint32_t count)
{
    double likelihood = -0.5 * count * DIMENSIONS * log(fit->spread / count + least_spread);
    for (unsigned i = 0; i < fit->count; i++)
        if (fit->sizes[i])
            likelihood += fit->sizes[i] * log((double)fit->sizes[i] / count);
    return likelihood - 0.5 * fit->count * (DIMENSIONS + 1) * log(count);
}

static Fit choose_fit(const Point *points, uint32_t count, unsigned most, GRand *random)
{
    g_autofree Fit *fits = g_new0(Fit, most + 1);
    double best = -DBL_MAX;
    double worst = DBL_MAX;
    for (unsigned k = 1; k <= most; k++) {
        fits[k] = grow(&fits[k - 1], points, count, random);
        best = MAX(best, score(&fits[k], count));
        worst = MIN(worst, score(&fits[k], count));
    }
    unsigned k = 1;
    while (k < most && score(&fits[k], count) - worst < enough_of_score * (best - worst))
        k++;
    return fits[k];
}

unsigned find_clusters(const Point *points, uint32_t count, unsigned most, GRand *random,
                       uint8_t *labels, uint32_t *central)
{
    uint32_t fitted = MIN(count, MOST_FITTED_POINTS);
    g_autofree Point *some = g_new(Point, fitted);
    for (uint32_t i = 0; i < fitted; i++)
        some[i] = points[(uint64_t)((i + g_rand_double(random)) * count / fitted) % count];
    Fit fit = choose_fit(some, fitted, MIN(most, fitted), random);

    unsigned numbers[MAX_CLUSTERS] = {0}; /* plus 1 */
    float least[MAX_CLUSTERS] = {0};
    unsigned found = 0;
    for (uint32_t i = 0; i < count; i++) {
        float distance;
        unsigned cluster = nearest_centre(&fit, &points[i], &distance);
        bool is_new = !numbers[cluster];
        if (is_new)
            numbers[cluster] = ++found;
        labels[i] = numbers[cluster] - 1;
        if (is_new || distance < least[cluster]) {
            least[cluster] = distance;
            central[labels[i]] = i;
        }
    }
    return found;
}
