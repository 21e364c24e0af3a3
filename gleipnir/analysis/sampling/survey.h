/* Decides where to sample: first evenly within each phase, then more where the result is unsure,
 * and whole intervals with code that those missed. */
#ifndef GLEIPNIR_ANALYSIS_SAMPLING_SURVEY_H
#define GLEIPNIR_ANALYSIS_SAMPLING_SURVEY_H

#include "analysis/sampling/estimates.h"

enum {
    FEWEST_INTERVALS_TO_SAMPLE = 32,
    USUAL_SAMPLE_LENGTH = 300000
};

#define USUAL_SAMPLE_ERROR 0.02

typedef struct {
    uint64_t length; /* in instructions. Warming adds a third of it, or more */
    double error;    /* the margin to aim for, as a part of the estimate */
    unsigned cache;  /* whose misses it applies to, as well as to any cycles */
    uint64_t seed;
} SurveyOptions;

bool survey_run(Sampler *sampler, const SurveyOptions *options, GError **error);

#endif
