/* What a walking window says beside its embedding. One window is noisy, so each is read with those before it.
 */
#ifndef GA_CONTEXT_H
#define GA_CONTEXT_H

#include "model.h"

enum { GA_EARLIER_WINDOWS = 3, GA_STEADINESS_PAIRS = 4 };

typedef struct {
    int carry;         /* the leg, if the model does not tell */
    double steadiness; /* the mean cosine between recent windows that share no samples; NaN until there are
                          two */
    double clarity;    /* from 0 to 1: the probability of level ground, lowered in turns */
    bool on_stairs;    /* told on the leg only */
} ga_context;

typedef struct {
    double end_s;
    int view;
    float carry[GA_CARRIES];
    float *embedding;
} ga_earlier_window;

/* Takes the walking windows of one stream or recording, in time order. Its lists begin with the newest. */
typedef struct {
    ga_earlier_window windows[GA_EARLIER_WINDOWS];
    struct {
        double end_s, cosine;
    } pairs[GA_STEADINESS_PAIRS];
} ga_tracker;

/* Call ga_tracker_restart before using it. */
ga_tracker ga_tracker_in(ga_arena *arena, size_t size);
void ga_tracker_restart(ga_tracker *tracker);

/* Only windows with an equal `view`, such as the sensors used, are compared. */
ga_context ga_tracker_add(ga_tracker *tracker, const gaitauth_model *model, double end_s, int view,
                          const float *embedding, const gaitauth_outputs *outputs);

/* Of equals, the first. */
int ga_likeliest_carry(const double probabilities[GA_CARRIES]);

#endif
