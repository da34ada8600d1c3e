/* Turns one walk's windows into prototypes as they come, so that the windows need not be kept. */
#ifndef GA_SUMMARY_H
#define GA_SUMMARY_H

#include "../model/observer.h"
#include "prototypes.h"

#define GA_MIN_ENROLMENT_S 15.0
#define GA_MIN_LESSON_S 7.5 /* what whole windows can cover of an 8 s walk */

enum {
    GA_SHORTEST_PART = 3, /* windows; fewer are too noisy to stand for a walk */
    GA_STRETCH = 8,       /* windows per prototype: about 10 s */
    GA_MAX_WALK_S = 600,
    GA_MAX_WALK_WINDOWS = GA_MAX_WALK_S * GA_RATE_HZ / GA_HOP + GA_STRETCH
};

typedef struct {
    float *sums; /* (GA_MODES, size) */
    unsigned windows, with_gyro, on_stairs, votes[GA_CARRIES];
} ga_stretch;

typedef struct {
    ga_prototypes done;
    /* A walk's last few windows join the stretch before them, which stays open until half another has come.
     */
    ga_stretch open, tail;
    double walking_s;
} ga_summary;

/* `sums` is its memory. */
ga_stretch ga_empty_stretch(float *sums, size_t size);

/* `walk` has its plain embedding. */
void ga_stretch_add(ga_stretch *stretch, const ga_walk *walk, size_t size);

/* Appends the prototype of `stretch`, and of `rest` too unless that is NULL. */
void ga_close_stretch(ga_prototypes *set, const ga_stretch *stretch, const ga_stretch *rest);

ga_summary ga_summary_in(ga_arena *arena, const gaitauth_model *model, size_t most_windows);
void ga_summary_reset(ga_summary *summary);

/* Resets it, to take the embeddings of `model`: the one that it was laid out for, or a predecessor. */
void ga_summary_start(ga_summary *summary, const gaitauth_model *model);

/* `walk` covers `added_s` that the windows before it did not. */
void ga_summary_add(ga_summary *summary, const ga_walk *walk, double added_s);

/* One that can take more windows, and leave `summary` as it is. */
ga_summary ga_summary_continued(const ga_summary *summary, ga_arena *arena);

/* The prototypes so far, of at least one window. */
ga_prototypes ga_summarise(const ga_summary *summary, ga_arena *arena);

/* What those two take from their arena. */
size_t ga_summary_room(const gaitauth_model *model);

#endif
