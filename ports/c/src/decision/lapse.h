/* When one person's latest evidence runs out, on the only clock that is believed: the samples'.
 *
 * A host's time that lies ahead of the samples is only a claim: they may have stopped, or its clock is wrong.
 * It holds for questions asked on its own clock, and only until the next sample, which it cannot be later
 * than. */
#ifndef GA_LAPSE_H
#define GA_LAPSE_H

#include "../base/maths.h"

#define GA_AT_FIRST_SAMPLE GA_INFINITY /* the time of a confirmation that came before any clock was known */
#define GA_CLAIM_TOLERANCE_S 1.0

typedef struct {
    double evidence_s, claim_s; /* each minus infinity if there is none */
} ga_lapse;

static inline ga_lapse ga_no_evidence(void) {
    return (ga_lapse){-GA_INFINITY, -GA_INFINITY};
}

static inline void ga_lapse_renew(ga_lapse *lapse, double time_s) {
    lapse->evidence_s = ga_max(lapse->evidence_s, time_s);
}

/* The host spoke for this person at `time_s`, when the last sample was at `sampled_s`. */
static inline void ga_lapse_claim(ga_lapse *lapse, double time_s, double sampled_s) {
    ga_lapse_renew(lapse, ga_min(time_s, sampled_s));
    if (time_s > sampled_s) lapse->claim_s = time_s;
}

static inline void ga_lapse_settle(ga_lapse *lapse, double next_sample_s) {
    ga_lapse_renew(lapse, ga_min(lapse->claim_s, next_sample_s));
    lapse->claim_s = -GA_INFINITY;
}

static inline bool ga_lapse_overdue(const ga_lapse *lapse, double time_s, double lapse_s) {
    if (lapse->claim_s == GA_AT_FIRST_SAMPLE) return time_s > lapse_s;
    if (lapse->claim_s - GA_CLAIM_TOLERANCE_S <= time_s && time_s <= lapse->claim_s + lapse_s) return false;
    return lapse->evidence_s < time_s - lapse_s;
}

#endif
