/* The host's calls. */
#include "session.h"

#define LESSON_S 20.0
#define PATIENCE_S 300.0   /* beyond its target, for a lesson or for the first walk of an enrolment */
#define PROOF_LASTS_S 60.0 /* for gaitauth_session_teach */
#define STALE_S 10.0       /* a confirmation that the samples have passed by this much is ignored */

static const gaitauth_session_options DEFAULTS = {0};

static const struct {
    const char *name, *message;
} PROBLEMS[] = {
    [GAITAUTH_PROBLEM_STATE_LOST] =
        {"state lost",
         "the stored state is damaged or missing, so the phone is rejected until a confirmation"},
    [GAITAUTH_PROBLEM_PROFILE_LOST] =
        {"profile lost",
         "the stored profile is damaged, missing or for another model; confirm, and enrol again"},
    [GAITAUTH_PROBLEM_TIMED_OUT] = {"timed out",
                                    "the enrolment or lesson ran out of time before it had enough walking"},
    [GAITAUTH_PROBLEM_DATE_CHANGED] =
        {"date changed", "the date may have been changed, so the phone is rejected until a confirmation"},
};

const char *gaitauth_problem_name(gaitauth_problem problem) {
    return (size_t)problem < GA_COUNT(PROBLEMS) ? PROBLEMS[problem].name : NULL;
}

const char *gaitauth_problem_message(gaitauth_problem problem) {
    return (size_t)problem < GA_COUNT(PROBLEMS) ? PROBLEMS[problem].message : NULL;
}

static gaitauth_buffer memory_in(ga_arena *arena, size_t size) {
    return (gaitauth_buffer){.data = ga_take(arena, size), .capacity = size};
}

/* Returns false if the arguments are out of range. */
static bool lay_out(ga_arena *arena, const gaitauth_model *model, size_t people,
                    const gaitauth_options *options, gaitauth_session **session) {
    *session = GA_TAKE(arena, gaitauth_session, 1);
    gaitauth_buffer auth = memory_in(arena, gaitauth_authenticator_size(model, people ? people : 1, options));
    gaitauth_enroller_options for_enroller = {.backlog = options->backlog};
    size_t most = gaitauth_enroller_size(model, &for_enroller);
    for (size_t i = 0; model && i < model->predecessor_count; i++)
        ga_reserve(&most, gaitauth_enroller_size(model->predecessors[i], &for_enroller));
    gaitauth_buffer enroller = memory_in(arena, most);
    if (*session) (*session)->auth_memory = auth, (*session)->enroller_memory = enroller;
    return auth.capacity && enroller.capacity;
}

size_t gaitauth_session_size(const gaitauth_model *model, size_t profile_count,
                             const gaitauth_session_options *options) {
    ga_arena arena = ga_arena_in(NULL);
    if (!options) options = &DEFAULTS;
    return lay_out(&arena, model, profile_count, &options->authenticator, &(gaitauth_session *){0})
               ? ga_arena_size(&arena)
               : 0;
}

gaitauth_status gaitauth_session_open(void *memory, size_t size, const gaitauth_model *model,
                                      const gaitauth_stored *stored, const gaitauth_session_options *options,
                                      gaitauth_now now, gaitauth_session **session) {
    gaitauth_stored given = stored ? *stored : (gaitauth_stored){0};
    if (!options) options = &DEFAULTS;
    size_t needed = gaitauth_session_size(model, given.profile_count, options);
    if (!memory || !session || !needed || (given.profile_count && !given.profiles) || !ga_check_now(&now) ||
        !(options->max_delay_s >= 0 && ga_finite(options->max_delay_s)))
        return GAITAUTH_BAD_ARGUMENT;
    if (size < needed) return GAITAUTH_TOO_SMALL;
    gaitauth_session *self;
    ga_arena arena = ga_arena_in(memset(memory, 0, needed));
    lay_out(&arena, model, given.profile_count, &options->authenticator, &self);

    /* The authenticator may open much later, so keep its options, and have it check them now. */
    self->model = model, self->options = options->authenticator;
    if (self->options.own_preset) {
        self->own_preset = *self->options.own_preset;
        self->options.own_preset = &self->own_preset, self->options.preset = NULL;
    } else if (self->options.preset) {
        if (ga_bytes_of(self->options.preset).size >= sizeof self->preset) return GAITAUTH_BAD_PRESET;
        ga_copy_text(self->preset, ga_bytes_of(self->options.preset));
        self->options.preset = self->preset;
    }
    gaitauth_status refusal = ga_open_authenticator(self, &(gaitauth_bytes){0}, 1);
    if (refusal != GAITAUTH_WRONG_KIND) return refusal;

    self->timeline =
        (ga_timeline){.now = now, .max_delay_s = options->max_delay_s, .wall_stamps = options->wall_stamps};
    ga_timeline_restart(&self->timeline);
    ga_guard_reset_clock(&self->guard, ga_now_s(&self->timeline));
    gaitauth_session_wake(self);
    ga_load(self, &given);
    *session = self;
    return GAITAUTH_OK;
}

gaitauth_status ga_open_authenticator(gaitauth_session *session, const gaitauth_bytes *profiles,
                                      size_t count) {
    return gaitauth_authenticator_open(session->auth_memory.data, session->auth_memory.capacity,
                                       session->model, profiles, count, &session->options,
                                       &session->guard.auth);
}

/* A lesson is embedded by the model that scores its profile, which may be a predecessor. */
gaitauth_status ga_open_enroller(gaitauth_session *session, const char *name, double target_s) {
    const gaitauth_authenticator *auth = session->guard.auth;
    const gaitauth_model *model = session->model;
    if (auth) {
        size_t person = ga_find_person(auth, ga_bytes_of(name));
        if (person == GA_NOBODY) return GAITAUTH_UNKNOWN_NAME;
        GA_TRY(ga_model_of(session->model, &auth->profiles[person].current, &model));
    }
    gaitauth_enroller_options options = {name, target_s, session->options.backlog};
    return gaitauth_enroller_open(session->enroller_memory.data, session->enroller_memory.capacity, model,
                                  &options, &session->enroller);
}

void ga_restart_lesson_if_moved(gaitauth_session *session) {
    const gaitauth_authenticator *auth = session->guard.auth;
    const gaitauth_enroller *begun = session->enroller;
    if (!auth || !begun) return;
    size_t person = ga_find_person(auth, ga_bytes_of(begun->name));
    if (auth->roster.members[person].scorer.model != begun->observer.model)
        ga_open_enroller(session, auth->profiles[person].name, begun->target_s);
}

void ga_lock_out(gaitauth_session *session, gaitauth_problem problem) {
    ga_guard_note_rejection(&session->guard, GAITAUTH_REASON_REJECTED_EARLIER, ga_now_s(&session->timeline));
    ga_guard_pass_on(&session->guard);
    session->problem = problem;
}

static gaitauth_needs needs_of(const gaitauth_session *session) {
    gaitauth_needs needs = {.max_latency_s = GA_HOP_S};
    if (session->enroller) {
        needs.wake_on_motion =
            session->options.power_saving && session->enroller->resting_windows >= GA_SLEEP_AFTER_WINDOWS;
        needs.gyroscope = !needs.wake_on_motion;
    } else if (session->guard.auth) {
        needs = gaitauth_needs_now(session->guard.auth);
    }
    /* A motion interrupt comes too late to see a snatch begin, so stay on for that long after a use too. */
    double watched_s = ga_max(session->woke_s, session->guard.used_s + GA_SNATCH_S);
    needs.wake_on_motion &= ga_last_s(&session->timeline) >= watched_s + GA_WINDOW_S + GA_HOP_S;
    return needs;
}

gaitauth_session_status gaitauth_session_status_at(gaitauth_session *session, gaitauth_now now) {
    double now_s =
        ga_tick(session, now) ? GA_INFINITY : ga_now_s(&session->timeline); /* which accepts nobody */
    const ga_guard *guard = &session->guard;
    gaitauth_session_status status = {
        .activity = guard->latest.activity,
        .carry = guard->latest.carry,
        .gyro_fault = guard->latest.gyro_fault,
        .missed_rejection = guard->missed_rejection,
        .problem = session->problem,
        .enrolled = guard->auth,
        .enrolling = session->enroller,
        .progress = session->enroller ? gaitauth_enroller_progress(session->enroller) : session->finished,
        .needs = needs_of(session),
        .sampled_s = ga_sampled_s(&session->timeline),
        .waiting = guard->agenda.count,
        .state_due = ga_is_state_due(session),
        .profiles_due = guard->has_learned,
    };
    ga_guard_standing(guard, now_s, &status);
    if (status.state == GAITAUTH_UNKNOWN && session->timeline.fault) status.reason = session->timeline.fault;
    return status;
}

gaitauth_counters gaitauth_session_counters(const gaitauth_session *session) {
    return session->guard.counters;
}

static gaitauth_status time_of(gaitauth_session *session, gaitauth_now now, const double *given_s,
                               double *time_s) {
    if (given_s && !ga_finite(*given_s)) return GAITAUTH_BAD_ARGUMENT;
    GA_TRY(ga_tick(session, now));
    *time_s = ga_min(ga_now_s(&session->timeline), given_s ? *given_s : GA_INFINITY);
    return GAITAUTH_OK;
}

static gaitauth_status person_of(const gaitauth_session *session, const char *name, uint32_t *person) {
    size_t found = name && session->guard.auth ? ga_find_person(session->guard.auth, ga_bytes_of(name)) : 0;
    *person = (uint32_t)found;
    return found == GA_NOBODY ? GAITAUTH_UNKNOWN_NAME : GAITAUTH_OK;
}

static void schedule(gaitauth_session *session, ga_event event) {
    ga_guard_expect(&session->guard, event);
    ga_release(session, ga_settled_s(&session->timeline));
    session->guard.has_changed |= session->guard.agenda.count && ga_is_active(session);
}

gaitauth_status gaitauth_session_caught_up(gaitauth_session *session, gaitauth_now now, double time_s) {
    GA_TRY(time_of(session, now, &time_s, &time_s));
    ga_timeline *timeline = &session->timeline;
    timeline->caught_up_s = ga_max(timeline->caught_up_s, time_s);
    session->guard.has_changed |= timeline->wall_stamps && ga_is_active(session);
    ga_advance(session, ga_settled_s(timeline));
    return GAITAUTH_OK;
}

void gaitauth_session_wake(gaitauth_session *session) {
    session->woke_s = GA_INFINITY;
}

gaitauth_status gaitauth_session_push_evidence(gaitauth_session *session, gaitauth_now now, double llr,
                                               bool trusted, const char *name) {
    GA_TRY(ga_tick(session, now));
    if (!session->guard.auth) return GAITAUTH_NOT_ENROLLED;
    gaitauth_decision decision;
    double now_s = ga_now_s(&session->timeline);
    GA_TRY(gaitauth_push_evidence(session->guard.auth, now_s, llr, trusted, name, &decision));
    session->guard.may_accept |= !session->timeline.wall_stamps;
    ga_guard_hear(&session->guard, &decision, now_s);
    ga_advance(session, ga_settled_s(&session->timeline));
    return GAITAUTH_OK;
}

gaitauth_status gaitauth_session_confirm(gaitauth_session *session, gaitauth_now now, const char *name,
                                         const double *time_s, bool learn, bool *learned) {
    ga_event event = {.kind = learn ? GA_PROOF : GA_PIN};
    GA_TRY(time_of(session, now, time_s, &event.time_s));
    GA_TRY(person_of(session, name, &event.person));
    const ga_guard *guard = &session->guard;
    uint32_t lessons = guard->counters.lessons;
    if (event.time_s >= ga_last_s(&session->timeline) - STALE_S &&
        !(guard->rejection && event.time_s < guard->rejected_s)) {
        session->problem = GAITAUTH_PROBLEM_NONE;
        schedule(session, event);
    }
    if (learned) *learned = guard->counters.lessons != lessons;
    return GAITAUTH_OK;
}

gaitauth_status gaitauth_session_report_use(gaitauth_session *session, gaitauth_now now,
                                            const double *time_s) {
    ga_event event = {.kind = GA_USE};
    GA_TRY(time_of(session, now, time_s, &event.time_s));
    if (session->guard.auth) schedule(session, event);
    return GAITAUTH_OK;
}

gaitauth_status gaitauth_session_deny(gaitauth_session *session, gaitauth_now now) {
    if (!session) return GAITAUTH_BAD_ARGUMENT;
    ga_tick(session, now); /* a broken clock must not stop it */
    ga_guard *guard = &session->guard;
    guard->has_learned |= guard->auth && gaitauth_deny(guard->auth);
    ga_guard_note_rejection(guard, GAITAUTH_REASON_DENIED, ga_now_s(&session->timeline));
    ga_agenda_add(&guard->agenda, (ga_event){.time_s = guard->rejected_s, .kind = GA_DENIAL});
    ga_advance(session, ga_settled_s(&session->timeline));
    return GAITAUTH_OK;
}

static gaitauth_status begin(gaitauth_session *session, const char *name, double target_s) {
    GA_TRY(ga_open_enroller(session, name, target_s));
    session->start_s = ga_now_s(&session->timeline);
    session->deadline_s = session->start_s + session->enroller->target_s + PATIENCE_S;
    if (!session->guard.auth)
        session->timeline.caught_up_s = session->start_s; /* earlier history is of no use */
    session->problem = GAITAUTH_PROBLEM_NONE, session->guard.has_changed = true;
    return GAITAUTH_OK;
}

gaitauth_status gaitauth_session_enroll(gaitauth_session *session, gaitauth_now now, const char *name,
                                        double target_s) {
    GA_TRY(ga_tick(session, now));
    return session->guard.auth ? GAITAUTH_ALREADY_ENROLLED : begin(session, name, target_s);
}

gaitauth_status gaitauth_session_teach(gaitauth_session *session, gaitauth_now now, const char *name,
                                       double target_s) {
    uint32_t person;
    GA_TRY(ga_tick(session, now));
    GA_TRY(person_of(session, name, &person));
    if (!session->guard.auth) return GAITAUTH_NOT_ENROLLED;
    ga_event proof = session->guard.proof;
    if (proof.kind != GA_PROOF || proof.person != person ||
        ga_now_s(&session->timeline) > proof.time_s + PROOF_LASTS_S)
        return GAITAUTH_NEEDS_PROOF;
    return begin(session, ga_name_of(&session->guard, person), target_s == 0 ? LESSON_S : target_s);
}

gaitauth_status gaitauth_session_finish(gaitauth_session *session) {
    if (!session) return GAITAUTH_BAD_ARGUMENT;
    if (!session->enroller) return GAITAUTH_NOT_ENROLLED;
    ga_guard *guard = &session->guard;
    ga_profile made;
    gaitauth_buffer file;
    GA_TRY(ga_enroller_profile(session->enroller, &made, &file));
    if (guard->auth) {
        ga_teach(guard->auth, ga_find_person(guard->auth, ga_bytes_of(made.name)), &made.current);
        guard->counters.lessons++;
    } else {
        GA_TRY(ga_profile_write(&made, &file));
        GA_TRY(ga_open_authenticator(session, &(gaitauth_bytes){file.data, file.size}, 1));
        ga_guard_pass_on(guard);
    }
    gaitauth_progress progress = gaitauth_enroller_progress(session->enroller);
    progress.fraction = 1, progress.done = true, progress.reason = GAITAUTH_REASON_READY;
    guard->counters.walking_s += progress.walking_s;
    guard->has_learned = true;
    gaitauth_session_cancel(session);
    session->finished = progress;
    return GAITAUTH_OK;
}

void gaitauth_session_cancel(gaitauth_session *session) {
    if (session->enroller) {
        gaitauth_wipe(session->enroller_memory.data, session->enroller_memory.capacity);
        session->guard.has_changed = true;
    }
    session->enroller = NULL, session->finished = (gaitauth_progress){0};
}

gaitauth_status gaitauth_session_undo(gaitauth_session *session, const char *name) {
    uint32_t person;
    if (!session) return GAITAUTH_BAD_ARGUMENT;
    if (!session->guard.auth) return GAITAUTH_NOT_ENROLLED;
    GA_TRY(person_of(session, name, &person));
    GA_TRY(gaitauth_undo(session->guard.auth, ga_name_of(&session->guard, person)));
    session->guard.has_learned = true;
    ga_restart_lesson_if_moved(session);
    return GAITAUTH_OK;
}

gaitauth_status gaitauth_session_import(gaitauth_session *session, gaitauth_bytes profile) {
    if (!session) return GAITAUTH_BAD_ARGUMENT;
    GA_TRY(gaitauth_profile_describe(session->model, profile, &(gaitauth_profile_info){0}));
    ga_guard *guard = &session->guard;
    gaitauth_session_cancel(session);
    ga_release(session, GA_INFINITY);
    /* The new authenticator takes the old one's memory, so its doubt waits in the enroller's. */
    gaitauth_buffer snapshot = session->enroller_memory;
    bool has_snapshot = guard->auth && gaitauth_snapshot(guard->auth, &snapshot) == GAITAUTH_OK;
    guard->auth = NULL;
    ga_guard_reset_clock(guard, ga_now_s(&session->timeline));
    gaitauth_status status = ga_open_authenticator(session, &profile, 1);
    if (status) { /* the profile is whole, but too large for its model: the stored ones still stand */
        ga_lock_out(session, GAITAUTH_PROBLEM_PROFILE_LOST);
        return status;
    }
    if (has_snapshot) gaitauth_restore(guard->auth, (gaitauth_bytes){snapshot.data, snapshot.size});
    ga_guard_pass_on(guard);
    guard->has_learned = true, session->problem = GAITAUTH_PROBLEM_NONE;
    return GAITAUTH_OK;
}

void gaitauth_session_erase(gaitauth_session *session) {
    gaitauth_session_cancel(session);
    gaitauth_wipe(session->auth_memory.data, session->auth_memory.capacity);
    gaitauth_wipe(&session->piece, sizeof session->piece);
    memset(&session->guard, 0, sizeof session->guard);
    ga_guard_reset_clock(&session->guard, ga_now_s(&session->timeline));
    session->problem = GAITAUTH_PROBLEM_NONE, session->saved = (ga_measures){0};
    gaitauth_session_wake(session);
}
