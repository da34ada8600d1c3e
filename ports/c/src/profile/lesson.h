/* The walking after a confirmation, held until a second one vouches for it.
 * Only the grace's walking is learned, but all of it must be one person's. */
#ifndef GA_LESSON_H
#define GA_LESSON_H

#include "plausibility.h"
#include "profile.h"
#include "summary.h"

typedef struct {
    bool pending;
    size_t person;
    double start_s, last_walking_s, last_grace_s;
    int allowance;
    size_t windows, grace_windows;
    int8_t *embeddings; /* (windows, size), plain */
    ga_summary grace;
    ga_traits traits;
} ga_lesson;

ga_lesson ga_lesson_in(ga_arena *arena, const gaitauth_model *model);
void ga_lesson_start(ga_lesson *lesson, size_t person, double start_s);
bool ga_lesson_in_grace(const ga_lesson *lesson, double time_s);
bool ga_lesson_expired(const ga_lesson *lesson, double time_s);

/* `walk` has its plain embedding. */
void ga_lesson_add(ga_lesson *lesson, const ga_window *window, const ga_walk *walk);

/* Returns false, and teaches nothing, if the lesson is too short, unfit, or not one walker throughout. */
bool ga_lesson_teach(const ga_lesson *lesson, const ga_observer *observer, ga_profile *profile);

#endif
