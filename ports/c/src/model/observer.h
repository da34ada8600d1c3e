/* What one window shows to one model: the activity, the context and the embeddings. */
#ifndef GA_OBSERVER_H
#define GA_OBSERVER_H

#include "../signal/windows.h"
#include "context.h"

typedef struct {
    const gaitauth_model *model;
    void *room;     /* the network's working memory, which others may borrow between windows */
    float *variant; /* a window that is mirrored, or without its gyroscope */
    float *embeddings[GA_MODES];
    ga_tracker tracker;
    bool is_mirrored; /* whether it looks at windows with their acceleration negated */
    bool saw_running; /* in the last window */
    bool failed;      /* the host's encoder, since ga_observer_status */
    uint64_t inferences;
} ga_observer;

/* One walking window. */
typedef struct {
    const float *plain; /* NULL if it was not needed */
    const float *gyro;  /* NULL without a gyroscope */
    ga_context context;
    double probabilities[GA_CARRIES]; /* of each carry, from this window alone */
} ga_walk;

/* It has room for any predecessor of `model` too. `borrowed` is the most of `room` that its other users need.
 * Call ga_observer_restart before using it. */
ga_observer ga_observer_in(ga_arena *arena, const gaitauth_model *model, size_t borrowed);

/* Another that shares the working memory of `first`. */
ga_observer ga_observer_beside(ga_arena *arena, const ga_observer *first);

void ga_observer_restart(ga_observer *observer);

/* Returns whether an open window is walking, and if so sets `walk`, which holds until the next call. */
bool ga_observer_look(ga_observer *observer, const ga_window *window, bool both_modes, ga_walk *walk);

/* Replaces the embeddings of that `walk` by those of the window's mirror image, as from the other leg.
 * Returns false if the encoder failed. */
bool ga_observer_look_in_mirror(ga_observer *observer, const ga_window *window, const ga_walk *walk);

/* Reports once that the host's encoder has failed. Such a window is not walking. */
gaitauth_status ga_observer_status(ga_observer *observer);

#endif
