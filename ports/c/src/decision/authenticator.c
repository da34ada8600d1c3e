#include "authenticator.h"

#define DEFAULT_LAPSE_S 60.0

enum { MAX_PEOPLE = 10000 };

static const gaitauth_options DEFAULTS = {0};

static gaitauth_authenticator *lay_out(ga_arena *arena, const gaitauth_model *model, size_t people,
                                       size_t backlog) {
    gaitauth_authenticator *placed = GA_TAKE(arena, gaitauth_authenticator, 1), auth = {.model = model};
    auth.profiles = GA_TAKE(arena, ga_profile, people);
    for (size_t person = 0; person < people; person++)
        ga_profile_in(arena, model, placed ? &auth.profiles[person] : NULL);
    auth.lapses = GA_TAKE(arena, ga_lapse, people);
    auth.scores = GA_TAKE(arena, double, people);
    auth.evidence = GA_TAKE(arena, double, people);
    auth.trust.levels = GA_TAKE(arena, double, people);
    auth.stream = ga_stream_in(arena, backlog);
    auth.observer = ga_observer_in(arena, model, ga_summary_room(model));
    auth.lesson = ga_lesson_in(arena, model);
    if (placed) *placed = auth;
    return placed;
}

size_t gaitauth_authenticator_size(const gaitauth_model *model, size_t profile_count,
                                   const gaitauth_options *options) {
    if (!options) options = &DEFAULTS;
    if (!model || !profile_count || profile_count > MAX_PEOPLE || options->backlog > GA_MAX_BACKLOG) return 0;
    ga_arena arena = ga_arena_in(NULL);
    lay_out(&arena, model, profile_count, options->backlog);
    return ga_arena_size(&arena);
}

static gaitauth_status choose_preset(const gaitauth_model *model, const gaitauth_options *options,
                                     gaitauth_preset *preset) {
    const gaitauth_preset *chosen = options->own_preset;
    if (!chosen) chosen = ga_find_preset(model, options->preset ? options->preset : "balanced");
    if (!chosen || !ga_preset_is_sound(chosen)) return GAITAUTH_BAD_PRESET;
    *preset = *chosen;
    return GAITAUTH_OK;
}

static bool are_sound(const gaitauth_options *options) {
    return (unsigned)options->unfamiliar <= GAITAUTH_UNFAMILIAR_REJECT &&
           (unsigned)options->running <= GAITAUTH_RUNNING_REJECT &&
           (options->lapse_s == 0 || (ga_finite(options->lapse_s) && options->lapse_s > GA_HOP_S));
}

gaitauth_status gaitauth_authenticator_open(void *memory, size_t size, const gaitauth_model *model,
                                            const gaitauth_bytes *profiles, size_t profile_count,
                                            const gaitauth_options *options, gaitauth_authenticator **auth) {
    if (!options) options = &DEFAULTS;
    size_t needed = gaitauth_authenticator_size(model, profile_count, options);
    if (!memory || !profiles || !auth || !needed || !are_sound(options)) return GAITAUTH_BAD_ARGUMENT;
    GA_TRY(ga_require_network(model));
    if (size < needed) return GAITAUTH_TOO_SMALL;
    gaitauth_preset preset;
    GA_TRY(choose_preset(model, options, &preset));

    ga_arena arena = ga_arena_in(memset(memory, 0, needed));
    gaitauth_authenticator *opened = lay_out(&arena, model, profile_count, options->backlog);
    opened->trust = ga_trust_of(opened->trust.levels, profile_count, &preset);
    for (size_t person = 0; person < profile_count; person++) {
        GA_TRY(ga_profile_read(model, profiles[person], &opened->profiles[person]));
        if (ga_find_person(opened, ga_bytes_of(opened->profiles[person].name)) != person)
            return GAITAUTH_DUPLICATE_NAME;
    }
    opened->options = (gaitauth_options){
        .unfamiliar = options->unfamiliar,
        .running = options->running,
        .power_saving = options->power_saving,
        .lapse_s = options->lapse_s == 0 ? DEFAULT_LAPSE_S : options->lapse_s,
    };
    opened->bias = preset.bias;
    opened->saver = ga_saver_new();
    opened->rejected_for = GAITAUTH_REASON_REJECTED_EARLIER;
    ga_restart(opened, -GA_INFINITY);
    *auth = opened;
    return GAITAUTH_OK;
}

size_t ga_find_person(const gaitauth_authenticator *auth, gaitauth_bytes name) {
    for (size_t person = 0; person < auth->trust.people; person++)
        if (ga_text_is(name, auth->profiles[person].name)) return person;
    return GA_NOBODY;
}

static gaitauth_status named(const gaitauth_authenticator *auth, const char *name, size_t *person) {
    if (!auth || !name) return GAITAUTH_BAD_ARGUMENT;
    *person = ga_find_person(auth, ga_bytes_of(name));
    return *person == GA_NOBODY ? GAITAUTH_UNKNOWN_NAME : GAITAUTH_OK;
}

static void forget_evidence(gaitauth_authenticator *auth) {
    for (size_t person = 0; person < auth->trust.people; person++) auth->lapses[person] = ga_no_evidence();
    auth->lesson.pending = false;
    auth->reason = GAITAUTH_REASON_NONE;
}

void ga_restart(gaitauth_authenticator *auth, double clock_s) {
    ga_stream_restart(auth->stream, clock_s);
    ga_observer_restart(&auth->observer);
    auth->familiarity = (ga_familiarity){0};
    forget_evidence(auth);
    auth->restored_s = -GA_INFINITY;
    auth->heard_s = GA_AT_FIRST_SAMPLE;
    auth->activity = GAITAUTH_ACTIVITY_OTHER;
    auth->carry = GAITAUTH_CARRY_NONE;
}

void gaitauth_reset_clock(gaitauth_authenticator *auth) {
    ga_trust_lapse_all(&auth->trust);
    ga_restart(auth, -GA_INFINITY);
}

gaitauth_state gaitauth_state_at(const gaitauth_authenticator *auth, double time_s) {
    if (auth->trust.holder == GA_NOBODY) return auth->trust.state;
    double sampled_s = auth->stream->last_s;
    bool other_clock = !ga_finite(time_s) ||
                       time_s < ga_max(sampled_s - GA_MAX_SKEW_S, auth->restored_s - GA_CLAIM_TOLERANCE_S);
    bool overdue =
        ga_lapse_overdue(&auth->lapses[auth->trust.holder], ga_max(time_s, sampled_s), auth->options.lapse_s);
    return other_clock || overdue ? GAITAUTH_UNKNOWN : GAITAUTH_ACCEPTED;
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
    };
}

gaitauth_decision gaitauth_latest(const gaitauth_authenticator *auth) {
    double sampled_s = auth->stream->last_s;
    gaitauth_decision latest = ga_decision(auth, sampled_s);
    if (sampled_s > -GA_INFINITY &&
        gaitauth_state_at(auth, ga_max(sampled_s, auth->restored_s)) != latest.state) {
        latest.state = GAITAUTH_UNKNOWN;
        latest.name = NULL;
        latest.trust = 0;
        latest.reason = GAITAUTH_REASON_LAPSED;
    }
    return latest;
}

gaitauth_needs gaitauth_needs_now(const gaitauth_authenticator *auth) {
    if (!auth->options.power_saving) return (gaitauth_needs){.gyroscope = true, .max_latency_s = GA_HOP_S};
    bool any_gyro = false;
    for (size_t person = 0; person < auth->trust.people; person++)
        any_gyro |= ga_has_gyro(&auth->profiles[person].current);
    return ga_saver_needs(&auth->saver, any_gyro && auth->trust.state != GAITAUTH_REJECTED);
}

uint64_t gaitauth_inferences(const gaitauth_authenticator *auth) {
    return auth->observer.inferences;
}

gaitauth_status gaitauth_confirm(gaitauth_authenticator *auth, const char *name, const double *time_s,
                                 bool learn, bool *learned) {
    size_t person;
    GA_TRY(named(auth, name, &person));
    if (time_s && !ga_finite(*time_s)) return GAITAUTH_BAD_ARGUMENT;
    if (time_s && *time_s < auth->restored_s - GA_CLAIM_TOLERANCE_S)
        ga_restart(auth, -GA_INFINITY); /* the snapshot is from before a reboot */
    double sampled_s = auth->stream->last_s;
    double now_s = time_s ? ga_max(*time_s, sampled_s) : sampled_s > -GA_INFINITY ? sampled_s : auth->heard_s;
    ga_lesson *lesson = &auth->lesson;
    bool taught = learn && lesson->pending && lesson->person == person && !ga_lesson_expired(lesson, now_s) &&
                  ga_lesson_teach(lesson, &auth->observer, &auth->profiles[person]);
    if (learned) *learned = taught;
    if (taught) auth->familiarity = (ga_familiarity){0}; /* a new carry is familiar at once */

    ga_trust_accept(&auth->trust, person);
    forget_evidence(auth);
    ga_lapse_vouch(&auth->lapses[person], now_s, sampled_s);
    auth->restored_s = ga_min(auth->restored_s, sampled_s);
    if (learn) ga_lesson_start(lesson, person, now_s);
    auth->observer.running_windows = 0;
    ga_saver_wake(&auth->saver);
    return GAITAUTH_OK;
}

bool gaitauth_deny(gaitauth_authenticator *auth) {
    ga_trust_reject(&auth->trust);
    auth->lesson.pending = false;
    auth->rejected_for = GAITAUTH_REASON_DENIED;
    return false;
}

gaitauth_status gaitauth_undo(gaitauth_authenticator *auth, const char *name) {
    size_t person;
    GA_TRY(named(auth, name, &person));
    GA_TRY(ga_profile_undo(&auth->profiles[person]));
    auth->familiarity = (ga_familiarity){0};
    return GAITAUTH_OK;
}

gaitauth_status gaitauth_profile(const gaitauth_authenticator *auth, const char *name,
                                 gaitauth_buffer *profile) {
    size_t person;
    GA_TRY(named(auth, name, &person));
    return ga_profile_write(&auth->profiles[person], profile);
}
