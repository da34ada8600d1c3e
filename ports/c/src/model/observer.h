/* What one window shows: the activity, the carry, its clarity and the embeddings. */
#ifndef GA_OBSERVER_H
#define GA_OBSERVER_H

#include "../signal/windows.h"
#include "model.h"

enum { GA_POOLED_WINDOWS = 4 };

typedef struct {
    const gaitauth_model *model;
    void *room; /* the network's working memory, which others may borrow between windows */
    float *embeddings[GA_MODES];
    float *without_gyro;   /* a window */
    float *last_embedding; /* of the walking window before */
    bool last_had_gyro;
    bool failed; /* the host's encoder, since ga_observer_status */
    uint64_t inferences;
    unsigned running_windows; /* in a row, up to the latest */
    /* One window is a noisy witness of the carry, so each is heard with those just before it. */
    struct {
        double end_s;
        float carry[GA_CARRIES];
    } recent[GA_POOLED_WINDOWS];
} ga_observer;

/* One walking window. */
typedef struct {
    const float *plain;               /* NULL if it was not needed */
    const float *gyro;                /* NULL without a gyroscope */
    int carry;                        /* pooled */
    double probabilities[GA_CARRIES]; /* from this window alone */
    double clarity; /* from 0 to 1: the probability of level ground, times how steady the walk is */
} ga_walk;

int ga_likeliest_carry(const double probabilities[GA_CARRIES]);

/* `borrowed` is the most of `room` that its other users need. */
ga_observer ga_observer_in(ga_arena *arena, const gaitauth_model *model, size_t borrowed);
void ga_observer_restart(ga_observer *observer);

/* Returns whether an open window is walking, and if so sets `walk`, which holds until the next call. */
bool ga_observer_look(ga_observer *observer, const ga_window *window, bool both_modes, ga_walk *walk);

/* Reports once that the host's encoder has failed. Such a window is not walking. */
gaitauth_status ga_observer_status(ga_observer *observer);

#endif
