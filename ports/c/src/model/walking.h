/* The walking in a whole recording. */
#ifndef GA_WALKING_H
#define GA_WALKING_H

#include "../signal/stream.h"
#include "observer.h"

/* `added_s` is the time that this window covers and those before it did not. */
typedef void (*ga_walk_sink)(void *context, const ga_window *window, const ga_walk *walk, double added_s);

typedef struct {
    ga_stream *stream;
    ga_observer observer;
    bool both_modes; /* whether a window with a gyroscope is also embedded without it */
    double most_s;   /* the walking after which it stops */
    ga_walk_sink sink;
    void *context;

    /* These are of the last recording. */
    size_t windows;
    double walking_s, last_end_s;
    gaitauth_reason fault; /* the commonest reason that kept a window from the network, if that is a fault */
    uint32_t reasons[GAITAUTH_REASON_READY]; /* how often each did, and under NONE how often none did */
    gaitauth_reason gyro_fault;              /* the first that left the gyroscope out of a walking one */
} ga_walker;

/* `borrowed` is as for ga_observer_in. */
ga_walker ga_walker_in(ga_arena *arena, const gaitauth_model *model, size_t borrowed);

/* Calls the sink for each window that `model` takes for walking. That is the walker's model or a predecessor.
 */
gaitauth_status ga_walk_through(ga_walker *walker, const gaitauth_model *model,
                                const gaitauth_samples *recording);

#endif
