/* How well one window of a stream fits each profile, as it is or mirrored. */
#ifndef GA_ROSTER_H
#define GA_ROSTER_H

#include "familiarity.h"
#include "scoring.h"

typedef struct {
    ga_scorer scorer;
    /* These are of the last walking window. */
    double score, lenient;
    bool can_accept; /* false until the steadiness that the score needs has been measured */
    bool on_unknown_stairs;
} ga_member;

/* One model's view of the stream: as it is or mirrored, whichever fitted last. */
typedef struct {
    ga_observer observer;
    bool tried_in_vain; /* whether the other side was tried in vain for the last window */
} ga_viewer;

typedef struct {
    size_t people, viewer_count;
    ga_member *members;
    ga_viewer *viewers; /* the model's, and then its predecessors' */
    bool any_gyro;
    ga_familiarity familiarity;

    /* These are of the last walking window, as the newest model tells it. */
    ga_context context;
    bool in_known_carry;
} ga_roster;

/* `first` is the newest model's observer. */
ga_roster ga_roster_in(ga_arena *arena, const ga_observer *first, size_t people);

/* Takes the profiles, at first and whenever one has changed. */
void ga_roster_take(ga_roster *roster, const ga_profile *profiles);
void ga_roster_restart(ga_roster *roster);

/* A window is walking only if it also is to each predecessor that has a profile to score. */
gaitauth_activity ga_roster_look(ga_roster *roster, const ga_window *window, gaitauth_state state);

/* As ga_observer_status. */
gaitauth_status ga_roster_status(ga_roster *roster);

#endif
