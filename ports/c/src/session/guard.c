#include "guard.h"

static void say(ga_guard *guard, const char *name, double trust, gaitauth_reason reason) {
    guard->last_said.name = name, guard->last_said.trust = trust, guard->last_said.reason = reason;
}

void ga_guard_reset_clock(ga_guard *guard, double now_s) {
    guard->rejected_s = now_s, guard->used_s = -GA_INFINITY, guard->may_accept = false;
    guard->proof = (ga_event){0};
    guard->latest = (gaitauth_decision){.activity = GAITAUTH_ACTIVITY_OTHER, .carry = GAITAUTH_CARRY_NONE};
    say(guard, NULL, 0, GAITAUTH_REASON_NONE);
    if (guard->auth) gaitauth_reset_clock(guard->auth);
}

void ga_guard_standing(const ga_guard *guard, double now_s, gaitauth_session_status *status) {
    const gaitauth_authenticator *auth = guard->auth;
    const ga_event *waiting = ga_last_confirmation(&guard->agenda);
    const char *name = guard->last_said.name;
    bool may_accept = auth && guard->may_accept;
    if (may_accept && waiting && now_s <= waiting->time_s + auth->options.lapse_s) {
        status->state = GAITAUTH_ACCEPTED, status->name = ga_name_of(guard, waiting->person),
        status->trust = 1;
    } else if (guard->rejection && !waiting) {
        status->state = GAITAUTH_REJECTED, status->reason = guard->rejection;
    } else if (may_accept && name && gaitauth_state_at(auth, now_s) == GAITAUTH_ACCEPTED) {
        status->state = GAITAUTH_ACCEPTED, status->name = name;
        status->trust = guard->last_said.trust, status->reason = guard->last_said.reason;
    } else if (name || waiting) {
        status->reason = GAITAUTH_REASON_LAPSED;
    } else {
        status->trust = guard->last_said.trust, status->reason = guard->last_said.reason;
    }
}

void ga_guard_expect(ga_guard *guard, ga_event event) {
    if (event.kind != GA_USE) guard->missed_rejection = GAITAUTH_REASON_NONE, guard->may_accept = true;
    if (event.kind == GA_USE) guard->used_s = ga_max(guard->used_s, event.time_s);
    if (event.kind == GA_PROOF) guard->proof = event;
    ga_agenda_add(&guard->agenda, event);
}

ga_event ga_guard_apply_next(ga_guard *guard) {
    ga_event event = ga_agenda_pop(&guard->agenda);
    gaitauth_authenticator *auth = guard->auth;
    if (event.kind == GA_USE) {
        if (auth) gaitauth_report_use(auth, event.time_s);
        return event;
    }
    if (event.kind == GA_DENIAL) {
        guard->has_learned |= auth && gaitauth_deny(auth);
        return event;
    }
    guard->has_changed |= auth || guard->rejection;
    guard->rejection = GAITAUTH_REASON_NONE;
    say(guard, NULL, 0, GAITAUTH_REASON_NONE);
    if (auth) {
        const char *name = ga_name_of(guard, event.person);
        bool learned = false;
        guard->counters.unlocks[gaitauth_state_at(auth, event.time_s)]++;
        gaitauth_confirm(auth, name, &event.time_s, event.kind == GA_PROOF, &learned);
        guard->counters.lessons += learned;
        guard->has_learned |= learned;
        say(guard, name, 1, GAITAUTH_REASON_NONE);
    }
    return event;
}

void ga_guard_hear(ga_guard *guard, const gaitauth_decision *decision, double now_s) {
    const ga_event *waiting = ga_last_confirmation(&guard->agenda);
    say(guard, decision->name, decision->trust, decision->reason);
    if (decision->state != GAITAUTH_REJECTED || guard->rejection) return;
    if (waiting && waiting->time_s > decision->time_s) guard->missed_rejection = decision->reason;
    ga_guard_note_rejection(guard, decision->reason, ga_min(decision->time_s, now_s));
}

void ga_guard_note_rejection(ga_guard *guard, gaitauth_reason reason, double time_s) {
    if (!guard->rejection) guard->counters.rejections[reason]++;
    guard->rejection = reason, guard->rejected_s = time_s, guard->has_changed = true;
    uint32_t overruled = ga_overrule(&guard->agenda, time_s);
    if (guard->auth) guard->counters.unlocks[GAITAUTH_REJECTED] += overruled;
    if (!ga_last_confirmation(&guard->agenda)) guard->proof = (ga_event){0};
}

void ga_guard_pass_on(ga_guard *guard) {
    if (guard->auth && guard->rejection) ga_reject(guard->auth, GAITAUTH_REASON_REJECTED_EARLIER);
}
