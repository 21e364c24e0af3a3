/* Sorts points into clusters by k-means, and chooses how many by the Bayesian information
 * criterion. */
#ifndef GLEIPNIR_ANALYSIS_SAMPLING_CLUSTERS_H
#define GLEIPNIR_ANALYSIS_SAMPLING_CLUSTERS_H

#include <glib.h>
#include <stdint.h>

enum {
    DIMENSIONS = 32,
    MAX_CLUSTERS = 36
};

/* Of about unit length. Points less than 0.1 apart are hardly told apart. */
typedef struct {
    float at[DIMENSIONS];
} Point;

/* Stores each point's cluster, and for each cluster the point nearest to its centre. Clusters are
 * numbered in the order of their first points. Returns how many there are, from 1 to `most`. */
unsigned find_clusters(const Point *points, uint32_t count, unsigned most, GRand *random,
                       uint8_t *labels, uint32_t *central);

#endif
