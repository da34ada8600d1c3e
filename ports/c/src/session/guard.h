/* Who holds the phone, given that the host's confirmations may run ahead of the samples. */
#ifndef GA_GUARD_H
#define GA_GUARD_H

#include "../decision/authenticator.h"
#include "agenda.h"

/* Holds the authenticator, if anyone is enrolled, and a rejection even if nobody is. */
typedef struct {
    gaitauth_authenticator *auth;
    gaitauth_reason rejection, missed_rejection;
    double rejected_s, used_s;
    gaitauth_counters counters;
    ga_agenda agenda;
    ga_event
        proof; /* the latest confirmation with `learn`; its kind is another if a rejection came after it */
    /* False until a sample or a confirmation from after the start. Older history could be passed off as
     * recent by setting the date back over a reboot. */
    bool may_accept;
    bool has_changed, has_learned; /* the state, or a profile, differs from what is stored */
    gaitauth_decision latest;      /* of the samples */
    struct {
        const char *name;
        double trust;
        gaitauth_reason reason;
    } last_said;
} ga_guard;

static inline size_t ga_people(const ga_guard *guard) {
    return guard->auth ? guard->auth->trust.people : 0;
}

static inline const char *ga_name_of(const ga_guard *guard, size_t person) {
    return guard->auth->profiles[person].name;
}

static inline double ga_doubt_of(const ga_guard *guard) {
    return guard->auth ? gaitauth_doubt(guard->auth) : 0;
}

void ga_guard_reset_clock(ga_guard *guard, double now_s);

/* Sets the state, the name, the trust and the reason. */
void ga_guard_standing(const ga_guard *guard, double now_s, gaitauth_session_status *status);

/* Has `event` wait for the samples. */
void ga_guard_expect(ga_guard *guard, ga_event event);

/* The samples have reached the first event that waits. */
ga_event ga_guard_apply_next(ga_guard *guard);

void ga_guard_hear(ga_guard *guard, const gaitauth_decision *decision, double now_s);
void ga_guard_note_rejection(ga_guard *guard, gaitauth_reason reason, double time_s);

/* Passes any rejection on to the authenticator. */
void ga_guard_pass_on(ga_guard *guard);

#endif
