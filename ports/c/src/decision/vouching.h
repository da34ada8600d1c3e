/* Learning from the walk that ended just before the owner proved who they are. */
#ifndef GA_VOUCHING_H
#define GA_VOUCHING_H

#include "recent_walk.h"
#include "steps.h"

/* The memory for that. Each pair is for the model that scores the profile, and then for the newest model. */
typedef struct {
    ga_observer observers[2];
    ga_step *steps[2];
    float *samples; /* a window */
} ga_voucher;

/* What it borrows of an observer's room. */
size_t ga_voucher_room(const gaitauth_model *model);
ga_voucher ga_voucher_in(ga_arena *arena, const ga_observer *beside);

/* Teaches `profile` the first `count` windows of `walk`, unless they are too few, unsound, or not one
 * person's. `model` is the newest.
 *
 * A stretch joins the profile if it fits that, or fits a provisional prototype, which it then replaces. The
 * rest becomes provisional. So a stranger's walk that is vouched for by accident never makes them acceptable.
 */
gaitauth_status ga_learn_from(ga_voucher *voucher, const gaitauth_model *model, const ga_recent_walk *walk,
                              size_t count, ga_profile *profile, bool *learned);

#endif
