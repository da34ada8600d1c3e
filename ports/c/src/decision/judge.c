/* A stream's windows, and other signals' evidence, to decisions. */
#include "authenticator.h"

#define LASTING_FAULT_S 4.0 /* a fault that leaves no usable window for this long ends an acceptance */

static bool is_fault(gaitauth_reason reason) {
    return gaitauth_reason_advice(reason) != NULL;
}

const gaitauth_preset *ga_preset_for(const gaitauth_authenticator *auth, const gaitauth_model *model) {
    const ga_named_preset *its = auth->options.preset ? ga_find_preset(model, auth->options.preset) : NULL;
    return its ? &its->levels : &auth->preset;
}

void ga_reject(gaitauth_authenticator *auth, gaitauth_reason reason) {
    if (auth->trust.state != GAITAUTH_REJECTED || reason == GAITAUTH_REASON_DENIED)
        auth->rejected_for = reason;
    ga_trust_reject(&auth->trust);
}

void ga_distrust(gaitauth_authenticator *auth) {
    ga_trust_lapse_all(&auth->trust);
    ga_recent_walk_clear(auth->walk);
}

static void lapse_overdue(gaitauth_authenticator *auth, double time_s) {
    for (size_t person = 0; person < auth->trust.people; person++)
        if (ga_lapse_overdue(&auth->lapses[person], time_s, auth->options.lapse_s))
            ga_trust_lapse(&auth->trust, person);
}

static void add_evidence(gaitauth_authenticator *auth, double time_s, gaitauth_reason reason) {
    if (auth->trust.state == GAITAUTH_REJECTED) return;
    ga_trust_add(&auth->trust);
    auth->rejected_for = reason;
    /* Undo an acceptance that came from the preset's bias, with no recent window that matched. */
    lapse_overdue(auth, time_s);
}

void ga_add_signal(gaitauth_authenticator *auth, size_t person, double llr, double now_s) {
    ga_trust *trust = &auth->trust;
    lapse_overdue(auth, now_s);
    if (llr == 0) return;
    double evidence = ga_clamp(llr, auth->model->scoring.worst_evidence, auth->model->scoring.best_evidence);
    for (size_t each = 0; each < trust->people; each++)
        trust->each[each].to_accept = trust->each[each].to_reject = each == person ? evidence : 0;
    if (llr < 0 || (trust->holder != person && trust->holder != GA_NOBODY)) ga_saver_wake(&auth->saver);
    add_evidence(auth, now_s, GAITAUTH_REASON_OTHER_SIGNAL);
}

static gaitauth_reason on_no_samples(gaitauth_authenticator *auth, double end_s, gaitauth_reason reason) {
    auth->activity = reason == GAITAUTH_REASON_REST ? GAITAUTH_ACTIVITY_REST : GAITAUTH_ACTIVITY_OTHER;
    auth->carry = GAITAUTH_CARRY_NONE;
    auth->running.windows = 0;
    if (reason == GAITAUTH_REASON_REST) {
        auth->sound_s = end_s;
    } else if (is_fault(reason)) {
        auth->sound_s = ga_min(auth->sound_s, end_s);
        /* A wrong time scale acts at once, since its stamps cannot measure how long it has lasted. */
        if (reason == GAITAUTH_REASON_WRONG_TIME_SCALE || end_s - auth->sound_s >= LASTING_FAULT_S)
            ga_distrust(auth);
    }
    ga_saver_rest(&auth->saver);
    return reason;
}

static gaitauth_reason on_not_walking(gaitauth_authenticator *auth) {
    bool is_seen = auth->running.windows >= GA_RUNNING_SEEN;
    auth->activity = is_seen ? GAITAUTH_ACTIVITY_RUNNING : GAITAUTH_ACTIVITY_OTHER;
    auth->carry = GAITAUTH_CARRY_NONE;
    if (auth->running.windows >= GA_RUNNING_SURE && auth->options.running != GAITAUTH_RUNNING_IGNORE) {
        if (auth->running.began_in_use)
            ga_reject(auth, GAITAUTH_REASON_SNATCHED);
        else if (auth->options.running == GAITAUTH_RUNNING_REJECT)
            ga_reject(auth, GAITAUTH_REASON_RUNNING);
        else
            ga_trust_lapse_all(&auth->trust);
    }
    return is_seen ? GAITAUTH_REASON_RUNNING : GAITAUTH_REASON_NOT_WALKING;
}

static void weigh_for(gaitauth_authenticator *auth, size_t person, double end_s) {
    const ga_member *member = &auth->roster.members[person];
    const ga_scoring *scoring = &member->scorer.model->scoring;
    const gaitauth_preset *preset = ga_preset_for(auth, member->scorer.model);
    ga_tests *tests = &auth->trust.each[person];
    /* Subtract log(profiles) from every window, since a look-alike scores high in all of them. */
    double handicap = person == auth->trust.holder ? 0 : scoring->crowd_weight * auth->trust.crowd;
    /* Low clarity discounts a mismatch for stairs or turns. In an unfamiliar carry it counts in full. */
    double clarity = auth->roster.in_known_carry ? auth->roster.context.clarity : 1;
    tests->to_accept = ga_evidence_to_accept(member->score - handicap, preset, scoring);
    tests->to_reject = ga_evidence_to_reject(member->lenient - handicap, preset, scoring, clarity);
    if (!member->can_accept) tests->to_accept = ga_min(tests->to_accept, 0);
    if (member->on_unknown_stairs && auth->options.unfamiliar == GAITAUTH_UNFAMILIAR_UNKNOWN)
        tests->to_reject = ga_max(tests->to_reject, 0);
    if (member->score > 0 && tests->to_accept > 0) ga_lapse_renew(&auth->lapses[person], end_s);
}

/* Sets `score` if the window gave one. */
static gaitauth_reason weigh(gaitauth_authenticator *auth, double end_s, const double **score) {
    const ga_roster *roster = &auth->roster;
    auth->activity = GAITAUTH_ACTIVITY_WALKING;
    auth->carry = auth->model->tells_carry ? (gaitauth_carry)roster->context.carry : GAITAUTH_CARRY_NONE;
    if (!roster->in_known_carry && auth->options.unfamiliar == GAITAUTH_UNFAMILIAR_UNKNOWN) {
        ga_trust_fade(&auth->trust);
        return GAITAUTH_REASON_UNFAMILIAR_CARRY;
    }
    size_t shown = 0;
    for (size_t person = 0; person < roster->people; person++) {
        weigh_for(auth, person, end_s);
        if (roster->members[person].score > roster->members[shown].score) shown = person;
    }
    gaitauth_reason against =
        roster->in_known_carry ? GAITAUTH_REASON_MISMATCH : GAITAUTH_REASON_UNFAMILIAR_CARRY;
    add_evidence(auth, end_s, against);

    if (auth->trust.holder != GA_NOBODY) shown = auth->trust.holder;
    *score = &roster->members[shown].score;
    if (**score > 0 && auth->trust.each[shown].to_accept > 0) return GAITAUTH_REASON_MATCH;
    if (roster->members[shown].on_unknown_stairs) return GAITAUTH_REASON_UNFAMILIAR_STAIRS;
    return auth->trust.each[shown].to_reject < 0 ? against : GAITAUTH_REASON_UNCLEAR;
}

/* Runs the network on one window, and weighs it if it is walking. */
static gaitauth_status look(gaitauth_authenticator *auth, const ga_window *window, const double **score) {
    gaitauth_activity seen = ga_roster_look(&auth->roster, window, auth->trust.state);
    if (ga_roster_status(&auth->roster)) {
        ga_distrust(auth);
        return GAITAUTH_NETWORK_FAILED;
    }
    if (seen == GAITAUTH_ACTIVITY_RUNNING)
        ga_running_add(&auth->running, window->end_s);
    else
        auth->running.windows = 0;
    bool walking = seen == GAITAUTH_ACTIVITY_WALKING;
    auth->reason = walking ? weigh(auth, window->end_s, score) : on_not_walking(auth);
    ga_saver_looked(&auth->saver, walking,
                    ga_trust_is_full(&auth->trust) || auth->trust.state == GAITAUTH_REJECTED);
    if (auth->running.windows && auth->running.windows < GA_RUNNING_SURE) ga_saver_wake(&auth->saver);
    return GAITAUTH_OK;
}

gaitauth_status ga_decide(gaitauth_authenticator *auth, const ga_window *window,
                          gaitauth_decision *decision) {
    const double *score = NULL;
    bool held = auth->trust.holder != GA_NOBODY;
    lapse_overdue(auth, window->end_s);
    bool lapsed = held && auth->trust.holder == GA_NOBODY;
    if (!window->samples) {
        auth->reason = on_no_samples(auth, window->end_s, window->reason);
    } else {
        auth->sound_s = window->end_s, auth->gyro_fault = window->gyro_fault;
        if (auth->options.power_saving && ga_saver_skips(&auth->saver))
            auth->reason = GAITAUTH_REASON_SAVING_POWER;
        else
            GA_TRY(look(auth, window, &score));
        if (auth->activity == GAITAUTH_ACTIVITY_WALKING) ga_recent_walk_add(auth->walk, window);
    }
    if (lapsed && auth->trust.holder == GA_NOBODY && !is_fault(auth->reason))
        auth->reason = GAITAUTH_REASON_LAPSED;
    *decision = ga_decision(auth, window->end_s);
    decision->has_score = score;
    decision->score = score ? *score : 0;
    return GAITAUTH_OK;
}

gaitauth_decision ga_decision(const gaitauth_authenticator *auth, double time_s) {
    const ga_trust *trust = &auth->trust;
    return (gaitauth_decision){
        .time_s = time_s,
        .state = trust->state,
        .name = trust->holder == GA_NOBODY ? NULL : auth->profiles[trust->holder].name,
        .trust = ga_trust_value(trust),
        .walking = auth->activity == GAITAUTH_ACTIVITY_WALKING,
        .activity = auth->activity,
        .carry = auth->carry,
        .reason = trust->state == GAITAUTH_REJECTED ? auth->rejected_for : auth->reason,
        .gyro_fault = auth->gyro_fault,
    };
}
