/* From samples, and from other signals' evidence, to decisions. */
#include "authenticator.h"
#include "scoring.h"

enum { RUNNING_SEEN = 2, RUNNING_SURE = 3 }; /* windows in a row: to report running, and to act on it */

typedef struct {
    gaitauth_authenticator *auth;
    gaitauth_listener listener;
    void *context;
    gaitauth_status status;
} audience;

static void distrust_clock(gaitauth_authenticator *auth) {
    ga_trust_lapse_all(&auth->trust);
    auth->lesson.pending = false;
}

/* Lets what has run out by `time_s` lapse. */
static void advance(gaitauth_authenticator *auth, double time_s) {
    for (size_t person = 0; person < auth->trust.people; person++)
        if (ga_lapse_overdue(&auth->lapses[person], time_s, auth->options.lapse_s))
            ga_trust_lapse(&auth->trust, person);
    if (ga_lesson_expired(&auth->lesson, time_s)) auth->lesson.pending = false;
}

static void add_evidence(gaitauth_authenticator *auth, double time_s, gaitauth_reason reason) {
    if (auth->trust.state == GAITAUTH_REJECTED) return;
    ga_trust_add(&auth->trust, auth->evidence);
    auth->rejected_for = reason;
    advance(auth, time_s); /* the preset's bias alone accepts nobody */
}

static gaitauth_reason note_shut(gaitauth_authenticator *auth, gaitauth_reason reason) {
    auth->activity = reason == GAITAUTH_REASON_REST ? GAITAUTH_ACTIVITY_REST : GAITAUTH_ACTIVITY_OTHER;
    auth->carry = GAITAUTH_CARRY_NONE;
    auth->observer.running_windows = 0;
    if (reason == GAITAUTH_REASON_WRONG_TIME_SCALE)
        distrust_clock(auth); /* on a still clock, nothing would lapse */
    ga_saver_rest(&auth->saver);
    return reason;
}

static gaitauth_reason note_not_walking(gaitauth_authenticator *auth) {
    bool seen = auth->observer.running_windows >= RUNNING_SEEN,
         sure = auth->observer.running_windows >= RUNNING_SURE;
    auth->activity = seen ? GAITAUTH_ACTIVITY_RUNNING : GAITAUTH_ACTIVITY_OTHER;
    auth->carry = GAITAUTH_CARRY_NONE;
    if (sure && auth->options.running == GAITAUTH_RUNNING_UNKNOWN) ga_trust_lapse_all(&auth->trust);
    if (sure && auth->options.running == GAITAUTH_RUNNING_REJECT && auth->trust.state != GAITAUTH_REJECTED) {
        ga_trust_reject(&auth->trust);
        auth->rejected_for = GAITAUTH_REASON_RUNNING;
    }
    return seen ? GAITAUTH_REASON_RUNNING : GAITAUTH_REASON_NOT_WALKING;
}

static bool knows_carry(const gaitauth_authenticator *auth, int carry) {
    for (size_t person = 0; person < auth->trust.people; person++)
        if (ga_count_in_carry(&auth->profiles[person].current, carry)) return true;
    return false;
}

static bool is_familiar(gaitauth_authenticator *auth, const ga_walk *walk) {
    bool known[GA_CARRIES];
    for (int carry = 0; carry < GA_CARRIES; carry++) known[carry] = knows_carry(auth, carry);
    return ga_judge_familiarity(&auth->familiarity, known, walk);
}

static void score_everyone(gaitauth_authenticator *auth, const ga_walk *walk, double end_s) {
    const gaitauth_model *model = auth->model;
    /* In a carry that no profile knows, it is not stairs that keep a window from fitting. */
    double clarity = knows_carry(auth, walk->carry) ? walk->clarity : 1;
    double weight = 1 - (1 - model->unclear_weight) * (1 - clarity);
    for (size_t person = 0; person < auth->trust.people; person++) {
        double llr = auth->scores[person] = ga_score(model, &auth->profiles[person].current, walk);
        /* A look-alike fits in every window, so a higher level to reach would only delay them. */
        double handicap = person == auth->trust.holder ? 0 : model->crowd_weight * auth->trust.crowd;
        double evidence = ga_clamp(model->window_weight * (llr - handicap) + auth->bias,
                                   model->worst_evidence, GA_INFINITY);
        auth->evidence[person] = ga_min(weight * evidence, model->best_evidence);
        if (llr > 0 && auth->evidence[person] > 0) ga_lapse_renew(&auth->lapses[person], end_s);
    }
}

/* Sets `score` if the window gave one. */
static gaitauth_reason weigh(gaitauth_authenticator *auth, const ga_window *window, const ga_walk *walk,
                             const double **score) {
    ga_lesson *lesson = &auth->lesson;
    auth->activity = GAITAUTH_ACTIVITY_WALKING;
    auth->carry = (gaitauth_carry)walk->carry;
    bool in_grace =
        lesson->pending && auth->trust.holder == lesson->person && ga_lesson_in_grace(lesson, window->end_s);
    if (lesson->pending) ga_lesson_add(lesson, window, walk);
    bool familiar = is_familiar(auth, walk);
    if (!familiar && auth->options.unfamiliar == GAITAUTH_UNFAMILIAR_UNKNOWN) {
        if (!in_grace) ga_trust_fade(&auth->trust, auth->model->worst_evidence);
        return in_grace ? GAITAUTH_REASON_GRACE : GAITAUTH_REASON_UNFAMILIAR_CARRY;
    }
    gaitauth_reason against = familiar ? GAITAUTH_REASON_MISMATCH : GAITAUTH_REASON_UNFAMILIAR_CARRY;
    score_everyone(auth, walk, window->end_s);
    if (!in_grace) add_evidence(auth, window->end_s, against);
    size_t shown = 0;
    for (size_t person = 1; person < auth->trust.people; person++)
        shown = auth->scores[person] > auth->scores[shown] ? person : shown;
    *score = &auth->scores[auth->trust.holder == GA_NOBODY ? shown : auth->trust.holder];
    return in_grace ? GAITAUTH_REASON_GRACE : **score > 0 ? GAITAUTH_REASON_MATCH : against;
}

static gaitauth_reason look(gaitauth_authenticator *auth, const ga_window *window, const double **score) {
    bool both_modes = auth->lesson.pending;
    for (size_t person = 0; person < auth->trust.people; person++)
        both_modes |= !ga_has_gyro(&auth->profiles[person].current);
    ga_walk walk;
    bool walking = ga_observer_look(&auth->observer, window, both_modes, &walk);
    gaitauth_reason reason = walking ? weigh(auth, window, &walk, score) : note_not_walking(auth);
    bool settled = ga_trust_is_full(&auth->trust) || auth->trust.state == GAITAUTH_REJECTED;
    ga_saver_looked(&auth->saver, walking, settled && reason != GAITAUTH_REASON_GRACE);
    if (auth->observer.running_windows && auth->observer.running_windows < RUNNING_SURE)
        ga_saver_wake(&auth->saver);
    return reason;
}

static void decide(void *context, const ga_window *window) {
    audience *to = context;
    gaitauth_authenticator *auth = to->auth;
    const double *score = NULL;
    bool held = auth->trust.holder != GA_NOBODY;
    advance(auth, window->end_s);
    bool lapsed = held && auth->trust.holder == GA_NOBODY;
    if (!window->samples)
        auth->reason = note_shut(auth, window->reason);
    else if (auth->options.power_saving && ga_saver_skips(&auth->saver))
        auth->reason = GAITAUTH_REASON_SAVING_POWER;
    else
        auth->reason = look(auth, window, &score);
    if (auth->observer.failed) {
        auth->observer.failed = false;
        to->status = GAITAUTH_NETWORK_FAILED;
        ga_trust_lapse_all(&auth->trust);
        return;
    }
    if (lapsed && auth->trust.holder == GA_NOBODY && !gaitauth_reason_advice(auth->reason))
        auth->reason = GAITAUTH_REASON_LAPSED;

    gaitauth_decision decision = ga_decision(auth, window->end_s);
    decision.has_score = score;
    decision.score = score ? *score : 0;
    if (to->listener) to->listener(to->context, &decision);
}

/* Whatever the host has said so far, it said no later than this new sample. */
static void hold_to_sample(gaitauth_authenticator *auth, double sample_s) {
    if (sample_s < auth->restored_s - GA_MAX_SKEW_S) distrust_clock(auth);
    auth->restored_s = -GA_INFINITY;
    for (size_t person = 0; person < auth->trust.people; person++)
        ga_lapse_settle(&auth->lapses[person], sample_s);
    if (auth->lesson.pending && auth->lesson.start_s > sample_s + GA_MAX_SKEW_S)
        ga_lesson_start(&auth->lesson, auth->lesson.person, sample_s);
}

gaitauth_status gaitauth_push(gaitauth_authenticator *auth, const gaitauth_samples *samples,
                              gaitauth_listener listener, void *context) {
    if (!auth) return GAITAUTH_BAD_ARGUMENT;
    double behind_s, allowed_s = auth->restored_s > -GA_INFINITY ? GA_CLAIM_TOLERANCE_S : GA_MAX_SKEW_S;
    gaitauth_status status = ga_stream_check(auth->stream, samples, &behind_s);
    if (status == GAITAUTH_CLOCK_ERROR && behind_s > allowed_s) distrust_clock(auth);
    GA_TRY(status);
    const double *first_s = ga_stream_first_new(auth->stream, samples);
    if (first_s) hold_to_sample(auth, *first_s);
    audience to = {auth, listener, context, GAITAUTH_OK};
    ga_stream_push(auth->stream, samples, decide, &to);
    return to.status;
}

static void hear(gaitauth_authenticator *auth, size_t person, double time_s, double llr, bool trusted) {
    double sampled_s = auth->stream->last_s, lapse_s = auth->options.lapse_s, heard_s = auth->heard_s;
    double now_s = ga_max(time_s, sampled_s);
    auth->heard_s = time_s;
    /* Without samples, one stale report is ignored. A second shows another clock. */
    if (sampled_s == -GA_INFINITY && time_s + lapse_s < heard_s && heard_s < GA_AT_FIRST_SAMPLE) return;
    for (size_t each = 0; each < auth->trust.people; each++) {
        if (auth->lapses[each].claim_s == GA_AT_FIRST_SAMPLE) auth->lapses[each].claim_s = time_s;
        auth->evidence[each] = 0;
    }
    if (time_s < auth->restored_s - GA_CLAIM_TOLERANCE_S) ga_trust_lapse_all(&auth->trust);
    advance(auth, now_s);
    if (time_s < sampled_s - lapse_s || !(llr < 0 || (llr > 0 && trusted))) return;
    auth->evidence[person] = ga_clamp(llr, auth->model->worst_evidence, auth->model->best_evidence);
    if (llr > 0) ga_lapse_vouch(&auth->lapses[person], time_s, sampled_s);
    if (llr < 0 || (auth->trust.holder != person && auth->trust.holder != GA_NOBODY))
        ga_saver_wake(&auth->saver);
    add_evidence(auth, now_s, GAITAUTH_REASON_OTHER_SIGNAL);
}

gaitauth_status gaitauth_push_evidence(gaitauth_authenticator *auth, double time_s, double llr, bool trusted,
                                       const char *name, gaitauth_decision *decision) {
    if (!auth || !ga_finite(time_s) || !ga_finite(llr)) return GAITAUTH_BAD_ARGUMENT;
    size_t person = name ? ga_find_person(auth, ga_bytes_of(name)) : ga_trust_likeliest(&auth->trust);
    if (person == GA_NOBODY) return GAITAUTH_UNKNOWN_NAME;
    hear(auth, person, time_s, llr, trusted);
    auth->reason = GAITAUTH_REASON_OTHER_SIGNAL;
    if (decision) *decision = ga_decision(auth, time_s);
    return GAITAUTH_OK;
}
