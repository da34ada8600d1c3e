/* What a session remembers across a restart. docs/session.md gives the layout. */
#include "../base/envelope.h"
#include "session.h"

#define SAVE_WALKING_S 60.0 /* how much of each makes the state due */
#define SAVE_ENROLMENT_S 5.0

enum { FORMAT = 1 };

_Static_assert(GAITAUTH_REASON_READY < GAITAUTH_REASON_SLOTS, "the counters need a slot for each reason");

ga_measures ga_measures_of(const gaitauth_session *session) {
    return (ga_measures){ga_doubt_of(&session->guard), session->guard.counters.walking_s,
                         ga_enrolled_s(session)};
}

bool ga_is_state_due(const gaitauth_session *session) {
    ga_measures now = ga_measures_of(session), old = session->saved;
    return session->guard.has_changed || session->guard.has_learned || now.doubt > old.doubt ||
           (now.doubt == 0 && old.doubt > 0) || now.walking_s >= old.walking_s + SAVE_WALKING_S ||
           now.enrolled_s >= old.enrolled_s + SAVE_ENROLMENT_S;
}

void gaitauth_session_saved(gaitauth_session *session) {
    if (ga_is_state_due(session)) session->saved = ga_measures_of(session);
    session->guard.has_changed = session->guard.has_learned = false;
}

gaitauth_status gaitauth_session_profile(const gaitauth_session *session, size_t index,
                                         gaitauth_buffer *profile) {
    if (!session) return GAITAUTH_BAD_ARGUMENT;
    if (index >= ga_people(&session->guard)) return GAITAUTH_NOT_ENROLLED;
    return gaitauth_profile(session->guard.auth, ga_name_of(&session->guard, index), profile);
}

static void write_counters(gaitauth_buffer *file, const gaitauth_counters *counters) {
    uint32_t reasons = 0;
    for (size_t state = 0; state < GA_COUNT(counters->unlocks); state++)
        ga_write_unsigned(file, counters->unlocks[state], 4);
    ga_write_unsigned(file, counters->lessons, 4);
    ga_write_double(file, counters->walking_s);
    for (int reason = 0; reason < GAITAUTH_REASON_SLOTS; reason++)
        reasons += counters->rejections[reason] > 0;
    ga_write_unsigned(file, reasons, 1);
    for (int reason = 0; reason < GAITAUTH_REASON_SLOTS; reason++) {
        if (!counters->rejections[reason]) continue;
        ga_write_reason(file, (gaitauth_reason)reason);
        ga_write_unsigned(file, counters->rejections[reason], 4);
    }
}

static void read_counters(ga_reader *fields, gaitauth_counters *counters) {
    for (size_t state = 0; state < GA_COUNT(counters->unlocks); state++)
        counters->unlocks[state] = ga_read_unsigned(fields, 4);
    counters->lessons = ga_read_unsigned(fields, 4);
    counters->walking_s = ga_read_finite(fields);
    for (uint32_t left = ga_read_unsigned(fields, 1); left; left--) {
        gaitauth_reason reason = ga_read_reason(fields);
        ga_require(fields, reason);
        counters->rejections[reason] = ga_read_unsigned(fields, 4);
    }
}

gaitauth_status gaitauth_session_state(const gaitauth_session *session, gaitauth_buffer *state) {
    if (!session || !ga_is_buffer(state)) return GAITAUTH_BAD_ARGUMENT;
    const ga_timeline *timeline = &session->timeline;
    const ga_guard *guard = &session->guard;
    ga_envelope_begin(state, GA_SESSION_MAGIC, FORMAT);
    ga_write_double(state, timeline->now.steady_s);
    ga_write_double(state, timeline->now.wall_s);
    ga_write_double(state, ga_sampled_s(timeline));
    for (int sensor = 0; sensor < GA_SENSORS; sensor++)
        ga_write_double(state, timeline->tracks[sensor].offset_s);
    ga_write_unsigned(state, guard->rejection != GAITAUTH_REASON_NONE, 1);
    ga_write_double(state, guard->rejection ? guard->rejected_s : 0);
    ga_write_reason(state, guard->missed_rejection);
    write_counters(state, &guard->counters);
    ga_write_unsigned(state, (uint32_t)guard->agenda.count, 1);
    for (size_t i = 0; i < guard->agenda.count; i++) {
        ga_write_double(state, guard->agenda.events[i].time_s);
        ga_write_unsigned(state, guard->agenda.events[i].kind, 1);
        ga_write_unsigned(state, guard->agenda.events[i].person, 4);
    }
    gaitauth_buffer part = ga_begin_part(state);
    if (guard->auth) gaitauth_snapshot(guard->auth, &part);
    ga_end_part(state, &part);
    ga_write_unsigned(state, session->enroller != NULL, 1);
    if (session->enroller) {
        ga_write_double(state, session->start_s);
        ga_write_double(state, session->deadline_s);
        ga_write_double(state, session->enroller->target_s);
        ga_write_text(state, session->enroller->name);
        part = ga_begin_part(state);
        gaitauth_enroller_snapshot(session->enroller, &part);
        ga_end_part(state, &part);
    }
    return ga_envelope_end(state);
}

typedef struct {
    gaitauth_now now;
    double sampled_s, offsets_s[GA_SENSORS], rejected_s;
    bool is_rejected;
    gaitauth_reason missed_rejection;
    gaitauth_counters counters;
    ga_agenda agenda;
    gaitauth_bytes snapshot; /* the authenticator's; empty exactly when nobody is enrolled */
    double start_s, deadline_s, target_s;
    gaitauth_bytes name, enrolment;
} stored_state;

static gaitauth_status parse(gaitauth_bytes file, stored_state *state) {
    ga_reader fields;
    GA_TRY(ga_envelope_open(file, GA_SESSION_MAGIC, FORMAT, &(unsigned){0}, &fields));
    state->now.steady_s = ga_read_finite(&fields);
    state->now.wall_s = ga_read_finite(&fields);
    state->sampled_s = ga_read_finite(&fields);
    for (int sensor = 0; sensor < GA_SENSORS; sensor++) state->offsets_s[sensor] = ga_read_finite(&fields);
    state->is_rejected = ga_read_unsigned(&fields, 1);
    state->rejected_s = ga_read_finite(&fields);
    state->missed_rejection = ga_read_reason(&fields);
    read_counters(&fields, &state->counters);
    state->agenda.count = ga_read_unsigned(&fields, 1);
    for (size_t i = 0; i < state->agenda.count && ga_require(&fields, i < GA_MAX_WAITING); i++) {
        double time_s = ga_read_finite(&fields);
        uint32_t kind = ga_read_unsigned(&fields, 1);
        if (ga_require(&fields, kind <= GA_DENIAL))
            state->agenda.events[i] = (ga_event){time_s, (ga_event_kind)kind, ga_read_unsigned(&fields, 4)};
    }
    state->snapshot = ga_read_part(&fields);
    if (ga_read_unsigned(&fields, 1)) {
        state->start_s = ga_read_finite(&fields);
        state->deadline_s = ga_read_finite(&fields);
        state->target_s = ga_read_finite(&fields);
        state->name = ga_read_text(&fields);
        state->enrolment = ga_read_part(&fields);
    }
    return ga_read_whole(&fields) ? GAITAUTH_OK : GAITAUTH_DAMAGED;
}

static void take_up(gaitauth_session *session, const stored_state *state) {
    ga_guard *guard = &session->guard;
    ga_timeline_resume(&session->timeline, state->sampled_s, state->offsets_s);
    guard->counters = state->counters, guard->missed_rejection = state->missed_rejection;
    for (size_t i = 0; i < state->agenda.count; i++) {
        ga_event event = state->agenda.events[i];
        if (!event.person || event.person < ga_people(guard))
            guard->agenda.events[guard->agenda.count++] = event;
    }
    if (state->is_rejected)
        guard->rejection = GAITAUTH_REASON_REJECTED_EARLIER, guard->rejected_s = state->rejected_s;

    bool is_lesson = state->snapshot.size;
    if (!ga_is_name(state->name) || is_lesson != (guard->auth != NULL)) return;
    char name[GAITAUTH_MAX_NAME_BYTES + 1];
    ga_copy_text(name, state->name);
    if (ga_open_enroller(session, name, state->target_s) ||
        gaitauth_enroller_restore(session->enroller, state->enrolment))
        session->enroller = NULL;
    session->start_s = state->start_s, session->deadline_s = state->deadline_s;
}

void ga_load(gaitauth_session *session, const gaitauth_stored *stored) {
    ga_guard *guard = &session->guard;
    bool has_profiles = stored->profile_count > 1 || (stored->profile_count && stored->profiles[0].size);
    if (has_profiles) ga_open_authenticator(session, stored->profiles, stored->profile_count);
    stored_state state = {0};
    bool is_whole = parse(stored->state, &state) == GAITAUTH_OK;
    if (is_whole) take_up(session, &state);
    gaitauth_bytes snapshot = is_whole ? state.snapshot : stored->state;
    if (!guard->auth) {
        if (has_profiles || snapshot.size) ga_lock_out(session, GAITAUTH_PROBLEM_PROFILE_LOST);
    } else if (gaitauth_restore(guard->auth, snapshot)) {
        ga_lock_out(session, GAITAUTH_PROBLEM_STATE_LOST);
    } else {
        if (gaitauth_latest(guard->auth).state == GAITAUTH_REJECTED)
            guard->rejection = GAITAUTH_REASON_REJECTED_EARLIER;
        ga_guard_pass_on(guard);
    }
    session->saved = ga_measures_of(session);
    if (is_whole) ga_follow_clock(session, state.now, true);
    /* Store this boot's clock. But a profile that could not be read may open next time, so keep its state. */
    guard->has_changed = ga_is_active(session);
}
