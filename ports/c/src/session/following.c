/* Routes samples, and applies each waiting event and deadline when the samples reach its time. */
#include "session.h"

static void finish_if_done(gaitauth_session *session) {
    if (session->enroller && gaitauth_enroller_progress(session->enroller).done)
        gaitauth_session_finish(session);
}

void ga_release(gaitauth_session *session, double time_s) {
    while (session->guard.agenda.count && ga_next_s(&session->guard.agenda) <= time_s) {
        ga_event event = ga_guard_apply_next(&session->guard);
        /* So that no proof can vouch for the denied walk. */
        if (event.kind == GA_DENIAL && session->enroller) gaitauth_enroller_reset_clock(session->enroller);
        if (event.kind != GA_PROOF || !session->enroller) continue;
        ga_restart_lesson_if_moved(session);
        gaitauth_enroller_vouch(session->enroller, event.time_s);
        finish_if_done(session);
    }
}

void ga_advance(gaitauth_session *session, double time_s) {
    const ga_guard *guard = &session->guard;
    if (session->enroller && guard->auth && guard->rejection && !ga_last_confirmation(&guard->agenda))
        gaitauth_session_cancel(session);
    ga_release(session, time_s);
    /* A forgotten enrolment must not take whoever walks with the phone next. */
    bool is_late = session->enroller && time_s >= session->deadline_s;
    if (is_late && (guard->auth || ga_enrolled_s(session) < GA_MIN_ENROLMENT_S)) {
        gaitauth_session_cancel(session);
        session->problem = GAITAUTH_PROBLEM_TIMED_OUT;
    }
}

void ga_follow_clock(gaitauth_session *session, gaitauth_now before, bool may_have_rebooted) {
    ga_timeline *timeline = &session->timeline;
    if (!ga_has_stepped(timeline, before, may_have_rebooted)) return;
    double now_s = ga_now_s(timeline);
    double steady_run_s = timeline->now.steady_s - before.steady_s;
    double wall_run_s = timeline->now.wall_s - before.wall_s;
    /* If only the date moved, steady stamps stay good, so a thief cannot discard a FIFO that way. */
    if (timeline->wall_stamps || may_have_rebooted || steady_run_s < 0) {
        ga_release(session, GA_INFINITY);
        ga_timeline_restart(timeline);
    }
    if (session->enroller) {
        double run_s = wall_run_s >= 0 ? ga_max(steady_run_s, wall_run_s) : GA_MAX_TIME_S;
        session->start_s = ga_min(session->start_s, now_s);
        session->deadline_s += now_s - ga_time_at(timeline, before) - run_s;
        gaitauth_enroller_reset_clock(session->enroller);
    }
    ga_guard_reset_clock(&session->guard, now_s);
    session->guard.has_changed |= ga_is_active(session);
    gaitauth_session_wake(session);
    if (timeline->wall_stamps && session->guard.auth) ga_lock_out(session, GAITAUTH_PROBLEM_DATE_CHANGED);
}

static gaitauth_status read_clock(gaitauth_session *session, gaitauth_now now) {
    if (!session || !ga_check_now(&now)) return GAITAUTH_BAD_ARGUMENT;
    gaitauth_now before = session->timeline.now;
    session->timeline.now = now;
    ga_follow_clock(session, before, false);
    return GAITAUTH_OK;
}

gaitauth_status ga_tick(gaitauth_session *session, gaitauth_now now) {
    GA_TRY(read_clock(session, now));
    ga_advance(session, ga_settled_s(&session->timeline));
    return GAITAUTH_OK;
}

typedef struct {
    gaitauth_session *session;
    gaitauth_listener listener;
    void *context;
    gaitauth_status status; /* the first failure, which only the host's network can cause */
} delivery;

static void hear(void *context, const gaitauth_decision *decision) {
    delivery *to = context;
    ga_guard *guard = &to->session->guard;
    guard->latest = *decision;
    guard->counters.walking_s += decision->walking ? GA_HOP_S : 0;
    ga_guard_hear(guard, decision, ga_now_s(&to->session->timeline));
    if (to->listener) to->listener(to->context, decision);
}

static void pass_piece_on(delivery *to, const gaitauth_samples *like) {
    gaitauth_session *session = to->session;
    gaitauth_samples piece = {session->piece.count, session->piece.time_s,
                              like->acc ? session->piece.acc : NULL, like->gyro ? session->piece.gyro : NULL,
                              like->apart};
    gaitauth_status status = GAITAUTH_OK;
    session->piece.count = 0;
    if (session->enroller && piece.time_s[0] >= session->start_s) {
        status = gaitauth_enroller_push(session->enroller, &piece);
        finish_if_done(session);
    } else if (session->guard.auth) {
        status = gaitauth_push(session->guard.auth, &piece, hear, to);
    }
    if (!to->status) to->status = status;
}

/* Applies what is due by a piece's first sample, and returns the time of the next event or deadline. */
static double begin_piece(gaitauth_session *session, int sensor, double first_s) {
    if (sensor == GA_ACCELEROMETER) {
        ga_advance(session, first_s);
        if (session->woke_s == GA_INFINITY) session->woke_s = first_s;
    }
    double cuts_s[] = {ga_next_s(&session->guard.agenda), session->start_s, session->deadline_s},
           end_s = GA_INFINITY;
    for (size_t i = 0; i < (session->enroller ? GA_COUNT(cuts_s) : 1); i++)
        if (cuts_s[i] > first_s) end_s = ga_min(end_s, cuts_s[i]);
    return end_s;
}

static void take(delivery *to, const gaitauth_samples *samples) {
    gaitauth_session *session = to->session;
    ga_timeline *timeline = &session->timeline;
    int sensor = ga_sensor_of(samples);
    double end_s = GA_INFINITY;
    session->guard.has_changed |= ga_align(timeline, samples) && ga_is_active(session);
    for (size_t i = 0; i < samples->count; i++) {
        if (!ga_admit(timeline, samples, i)) continue;
        double time_s = timeline->tracks[sensor].last_s;
        if (session->piece.count == GA_PIECE || time_s >= end_s) pass_piece_on(to, samples);
        if (!session->piece.count) end_s = begin_piece(session, sensor, time_s);
        size_t row = session->piece.count++;
        session->piece.time_s[row] = time_s;
        if (samples->acc) memcpy(session->piece.acc + 3 * row, samples->acc + 3 * i, sizeof(float[3]));
        if (samples->gyro) memcpy(session->piece.gyro + 3 * row, samples->gyro + 3 * i, sizeof(float[3]));
    }
    ga_note_batch(timeline, samples, session->piece.count);
    if (session->piece.count) pass_piece_on(to, samples);
    session->guard.may_accept |= ga_last_s(timeline) > timeline->started_s;
    if (timeline->fault && session->guard.auth) gaitauth_reset_clock(session->guard.auth);
}

gaitauth_status gaitauth_session_push(gaitauth_session *session, gaitauth_now now,
                                      const gaitauth_samples *samples, gaitauth_listener listener,
                                      void *context) {
    if (!samples) return GAITAUTH_BAD_ARGUMENT;
    bool has_readings = samples->apart ? !samples->acc != !samples->gyro : samples->acc != NULL;
    if (samples->count && !(samples->time_s && has_readings)) return GAITAUTH_BAD_ARGUMENT;
    GA_TRY(read_clock(session, now));
    delivery to = {session, listener, context, GAITAUTH_OK};
    if (samples->count) take(&to, samples);
    ga_advance(session, ga_settled_s(&session->timeline));
    return to.status;
}
