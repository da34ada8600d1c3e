/* Whether a walk is one person's: a stretch of it must be like the rest. */
#ifndef GA_WALKERS_H
#define GA_WALKERS_H

#include "prototypes.h"

#define GA_TWO_WALKERS                                                                                       \
    "this seems to be the walking of two people, or of one in two pockets; the profile will accept both"

/* The network takes a steady hand for the trunk, so this cannot be about hands alone. */
#define GA_OFF_LEG                                                                                           \
    "the phone was in a hand, or elsewhere off the leg, where a walk says little; use a trouser pocket"

/* The cosine between a sum of some embeddings and the sum of the others. */
float ga_likeness_to_rest(const float *part, const float *whole, size_t size);

/* An enrolment's plain embeddings, as sums of a few. One person looks like another in each carry, so those
 * are kept apart. */
typedef struct {
    size_t size, count, capacity;
    int8_t *directions; /* (count, size) */
    float *lengths;
    uint8_t *carries;
    float *open, *totals; /* (GA_CARRIES, size) */
    size_t windows[GA_CARRIES];
} ga_parts;

/* The arena's memory must be zeros. */
ga_parts ga_parts_in(ga_arena *arena, size_t size, size_t most_windows);
void ga_parts_reset(ga_parts *parts);
/* Past `most_windows`, it takes no more. */
void ga_parts_add(ga_parts *parts, const float *embedding, int carry);
bool ga_holds_two_walkers(const ga_parts *parts, double same_walker);

#endif
