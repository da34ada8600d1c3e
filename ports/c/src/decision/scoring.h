/* Embeddings against a profile, as log-likelihood ratios. */
#ifndef GA_SCORING_H
#define GA_SCORING_H

#include "../model/observer.h"
#include "../profile/profile.h"

/* One profile made ready for scoring. Make it anew when the profile changes. */
typedef struct {
    const gaitauth_model *model; /* of the profile's own space */
    const ga_prototypes *known, *provisional;
    bool has_gyro, knows_stairs, knows_carry[GA_CARRIES];
    /* How near the cohort comes to the prototypes, without and with the provisional ones. NaN until needed.
     */
    float commonness[2][GA_MODES][GA_CARRIES];
} ga_scorer;

typedef struct {
    double score;
    double lenient; /* the same with provisional prototypes, plus the margins of the test to reject */
    double slope;   /* what either loses for each unit that is taken off the similarity */
} ga_fit;

ga_scorer ga_scorer_of(const gaitauth_model *model, const ga_profile *profile);

/* As for a profile that has only these prototypes. */
ga_scorer ga_scorer_of_set(const gaitauth_model *model, const ga_prototypes *set);

/* `penalty` is taken off the similarity. */
ga_fit ga_fit_of(ga_scorer *scorer, const ga_walk *walk, double penalty);

/* 0 for a typical walk, and for one whose steadiness is not known yet. */
double ga_steadiness_penalty(const ga_scoring *scoring, double steadiness);

/* The mean of the `kept` highest of `values`, which it reorders. */
double ga_mean_of_highest(double *values, size_t count, size_t kept);

#endif
