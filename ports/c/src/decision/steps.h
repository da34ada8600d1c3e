/* Walking windows that are kept, to be judged together: a recording's, or a vouched walk's. */
#ifndef GA_STEPS_H
#define GA_STEPS_H

#include "../profile/summary.h"
#include "scoring.h"

enum { GA_LONGEST_STRETCH = GA_STRETCH + GA_STRETCH / 2 };

typedef struct {
    double end_s;
    ga_context context;
    bool has_gyro;
    int8_t *rows; /* (GA_MODES, size), and as many again of its mirror image if that is kept */
} ga_step;

typedef struct {
    ga_step *first;
    size_t count;
} ga_steps;

/* Room for `count`, with one or two `sides` each. */
ga_step *ga_steps_in(ga_arena *arena, size_t count, size_t sides, size_t size);

void ga_keep_step(ga_step *step, bool mirrored, double end_s, const ga_walk *walk, size_t size);

/* The embeddings are written to `room`. */
ga_walk ga_walk_of(const ga_step *step, bool mirrored, size_t size, float room[GA_MODES][GA_MAX_EMBEDDING]);

/* A walk is cut into near-equal stretches of about GA_STRETCH windows. */
size_t ga_stretch_count(ga_steps walk);
ga_steps ga_stretch_at(ga_steps walk, size_t index);

/* NaN if none of them has one. */
double ga_mean_steadiness(ga_steps steps);

typedef struct {
    double score, lenient;
    double whatever_steadiness; /* the score without the penalty for steadiness */
} ga_pooled;

/* Each is the mean of the stretch's better half, since a turn or a stumble fits nobody. */
ga_pooled ga_pool_stretch(ga_scorer *scorer, ga_steps stretch, bool mirrored);

#endif
