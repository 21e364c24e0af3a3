/* What the finders of advice share. A finder only proposes: a trial decides. */
#ifndef GLEIPNIR_ANALYSIS_ADVICE_EVIDENCE_H
#define GLEIPNIR_ANALYSIS_ADVICE_EVIDENCE_H

#include "analysis/advice.h"
#include "analysis/advice/walks.h"
#include "analysis/sums.h"
#include "analysis/what_if/layout.h"

typedef struct {
    const Simulation *simulation;
    const Owners *owners;
    const Tables *tables;
    const Walks *walks;
    unsigned cache; /* the first for data */
    uint32_t line_bytes;
    double *costs; /* by owner: the cycles that its misses take */
    double total_cost;
    double least_cost; /* worth a change */
    uint64_t total_misses;
    GPtrArray *proposals; /* of Advice */
} Evidence;

/* The owners that a proposal is about. */
typedef struct {
    double cost;
    Counts counts; /* in the first cache for data */
    uint32_t worst;
    double worst_cost;
} Burden;

void burden_add(Burden *burden, const Evidence *evidence, uint32_t owner);

/* Such as "43% of the D1 misses, most at list.c:40". The caller frees these two. */
char *spell_burden(const Evidence *evidence, const Burden *burden);

/* For a change: with its line, if another variable has the same name. */
char *spell_subject(const Evidence *evidence, uint32_t variable);

/* For people: a site comes with the pointer that gets its blocks. */
const char *variable_name(const Evidence *evidence, uint32_t variable);
SourceLine variable_source(const Evidence *evidence, uint32_t variable);

/* Takes over the advice's texts. `potential` is the most that it could save, in cycles. */
void propose(Evidence *evidence, Advice advice, SourceLine where, double potential);

/* The same, for the changes to a struct that advice.what_if has. It spells the code. */
void propose_layout(Evidence *evidence, Advice advice, uint32_t type, bool is_linked,
                    double potential);

/* The same, to lengthen each row of a variable. It writes the change and the code. */
void propose_longer_rows(Evidence *evidence, Advice advice, uint32_t variable, uint64_t row,
                         uint64_t padding, double potential);

void find_struct_advice(Evidence *evidence);
void find_conflict_advice(Evidence *evidence);
void find_sharing_advice(Evidence *evidence);
void find_loop_advice(Evidence *evidence);

#endif
