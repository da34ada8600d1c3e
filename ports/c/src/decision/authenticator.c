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
    auth.trust = (ga_trust){.people = people, .each = GA_TAKE(arena, ga_tests, people)};
    auth.stream = ga_stream_in(arena, backlog);
    ga_observer observer = ga_observer_in(arena, model, ga_voucher_room(model));
    auth.roster = ga_roster_in(arena, &observer, people);
    auth.walk = GA_TAKE(arena, ga_recent_walk, 1);
    auth.voucher = ga_voucher_in(arena, &observer);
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

static bool are_sound(const gaitauth_options *options, const gaitauth_model *model) {
    return (unsigned)options->unfamiliar <= GAITAUTH_UNFAMILIAR_REJECT &&
           (unsigned)options->running <= GAITAUTH_RUNNING_REJECT &&
           (options->running != GAITAUTH_RUNNING_REJECT || model->tells_running) &&
           (options->lapse_s == 0 || (ga_finite(options->lapse_s) && options->lapse_s > GA_HOP_S));
}

static gaitauth_status take_options(gaitauth_authenticator *auth, const gaitauth_options *options) {
    auth->options = *options;
    auth->options.preset = NULL, auth->options.own_preset = NULL;
    if (options->lapse_s == 0) auth->options.lapse_s = DEFAULT_LAPSE_S;
    if (options->own_preset) {
        auth->preset = *options->own_preset;
        return ga_preset_is_sound(&auth->preset) ? GAITAUTH_OK : GAITAUTH_BAD_PRESET;
    }
    const ga_named_preset *named =
        ga_find_preset(auth->model, options->preset ? options->preset : "balanced");
    if (!named) return GAITAUTH_BAD_PRESET;
    auth->options.preset = named->name, auth->preset = named->levels;
    return GAITAUTH_OK;
}

/* The model that scores every profile, or else the newest. */
static const gaitauth_model *common_model(const gaitauth_authenticator *auth) {
    const gaitauth_model *first = auth->roster.members[0].scorer.model;
    for (size_t person = 1; person < auth->roster.people; person++)
        if (auth->roster.members[person].scorer.model != first) return auth->model;
    return first;
}

gaitauth_status gaitauth_authenticator_open(void *memory, size_t size, const gaitauth_model *model,
                                            const gaitauth_bytes *profiles, size_t profile_count,
                                            const gaitauth_options *options, gaitauth_authenticator **auth) {
    if (!options) options = &DEFAULTS;
    size_t needed = gaitauth_authenticator_size(model, profile_count, options);
    if (!memory || !profiles || !auth || !needed || !are_sound(options, model)) return GAITAUTH_BAD_ARGUMENT;
    GA_TRY(ga_require_network(model));
    if (size < needed) return GAITAUTH_TOO_SMALL;

    ga_arena arena = ga_arena_in(memset(memory, 0, needed));
    gaitauth_authenticator *opened = lay_out(&arena, model, profile_count, options->backlog);
    GA_TRY(take_options(opened, options));
    for (size_t person = 0; person < profile_count; person++) {
        GA_TRY(ga_profile_read(model, profiles[person], &opened->profiles[person]));
        if (ga_find_person(opened, ga_bytes_of(opened->profiles[person].name)) != person)
            return GAITAUTH_DUPLICATE_NAME;
    }
    ga_roster_take(&opened->roster, opened->profiles);
    opened->trust =
        ga_trust_of(opened->trust.each, profile_count, ga_preset_for(opened, common_model(opened)));
    opened->saver = ga_saver_new();
    gaitauth_reset_clock(opened);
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
    auth->sound_s = GA_INFINITY;
    auth->reason = GAITAUTH_REASON_NONE;
}

void gaitauth_reset_clock(gaitauth_authenticator *auth) {
    ga_distrust(auth);
    ga_stream_restart(auth->stream, -GA_INFINITY);
    ga_roster_restart(&auth->roster);
    forget_evidence(auth);
    auth->walk->start_s = -GA_INFINITY;
    auth->running = ga_no_running();
    auth->heard_s = GA_AT_FIRST_SAMPLE;
    auth->activity = GAITAUTH_ACTIVITY_OTHER;
    auth->carry = GAITAUTH_CARRY_NONE;
    auth->gyro_fault = GAITAUTH_REASON_NONE;
}

typedef struct {
    gaitauth_authenticator *auth;
    gaitauth_listener listener;
    void *context;
    gaitauth_status status;
} audience;

static void announce(void *context, const ga_window *window) {
    audience *to = context;
    gaitauth_decision decision;
    gaitauth_status status = ga_decide(to->auth, window, &decision);
    if (status)
        to->status = status;
    else if (to->listener)
        to->listener(to->context, &decision);
}

gaitauth_status gaitauth_push(gaitauth_authenticator *auth, const gaitauth_samples *samples,
                              gaitauth_listener listener, void *context) {
    if (!auth) return GAITAUTH_BAD_ARGUMENT;
    double behind_s;
    gaitauth_status status = ga_stream_check(auth->stream, samples, &behind_s);
    if (status == GAITAUTH_CLOCK_ERROR && behind_s > GA_MAX_SKEW_S) ga_distrust(auth);
    GA_TRY(status);
    const double *first_s = ga_stream_first_new(auth->stream, samples);
    for (size_t person = 0; first_s && person < auth->trust.people; person++)
        ga_lapse_settle(&auth->lapses[person], *first_s);
    audience to = {auth, listener, context, GAITAUTH_OK};
    ga_stream_push(auth->stream, samples, announce, &to);
    return to.status;
}

static void hear(gaitauth_authenticator *auth, size_t person, double time_s, double llr, bool trusted) {
    double sampled_s = auth->stream->last_s, lapse_s = auth->options.lapse_s, heard_s = auth->heard_s;
    auth->heard_s = time_s;
    /* With no samples, one out-of-date report is ignored. Two in a row mean that its clock was reset. */
    if (sampled_s == -GA_INFINITY && time_s + lapse_s < heard_s && heard_s < GA_AT_FIRST_SAMPLE) return;
    for (size_t each = 0; each < auth->trust.people; each++)
        if (auth->lapses[each].claim_s == GA_AT_FIRST_SAMPLE) auth->lapses[each].claim_s = time_s;
    bool counts = time_s >= sampled_s - lapse_s && (llr < 0 || trusted);
    if (counts && llr > 0) ga_lapse_claim(&auth->lapses[person], time_s, sampled_s);
    ga_add_signal(auth, person, counts ? llr : 0, ga_max(time_s, sampled_s));
}

gaitauth_status gaitauth_push_evidence(gaitauth_authenticator *auth, double time_s, double llr, bool trusted,
                                       const char *name, gaitauth_decision *decision) {
    if (!auth || !ga_finite(time_s) || !ga_finite(llr)) return GAITAUTH_BAD_ARGUMENT;
    size_t person = ga_trust_likeliest(&auth->trust);
    if (name) GA_TRY(named(auth, name, &person));
    hear(auth, person, time_s, llr, trusted);
    auth->reason = GAITAUTH_REASON_OTHER_SIGNAL;
    if (decision) *decision = ga_decision(auth, time_s);
    return GAITAUTH_OK;
}

gaitauth_state gaitauth_state_at(const gaitauth_authenticator *auth, double time_s) {
    if (auth->trust.holder == GA_NOBODY) return auth->trust.state;
    double sampled_s = auth->stream->last_s;
    bool is_other_clock = !ga_finite(time_s) || time_s < sampled_s - GA_MAX_SKEW_S;
    bool is_overdue =
        ga_lapse_overdue(&auth->lapses[auth->trust.holder], ga_max(time_s, sampled_s), auth->options.lapse_s);
    return is_other_clock || is_overdue ? GAITAUTH_UNKNOWN : GAITAUTH_ACCEPTED;
}

gaitauth_decision gaitauth_latest(const gaitauth_authenticator *auth) {
    double sampled_s = auth->stream->last_s;
    gaitauth_decision latest = ga_decision(auth, sampled_s);
    if (sampled_s > -GA_INFINITY && gaitauth_state_at(auth, sampled_s) != latest.state) {
        latest.state = GAITAUTH_UNKNOWN;
        latest.name = NULL;
        latest.trust = 0;
        latest.reason = GAITAUTH_REASON_LAPSED;
    }
    return latest;
}

gaitauth_needs gaitauth_needs_now(const gaitauth_authenticator *auth) {
    if (!auth->options.power_saving) return (gaitauth_needs){.gyroscope = true, .max_latency_s = GA_HOP_S};
    return ga_saver_needs(&auth->saver, auth->roster.any_gyro);
}

uint64_t gaitauth_inferences(const gaitauth_authenticator *auth) {
    uint64_t inferences = 0;
    for (size_t i = 0; i < auth->roster.viewer_count; i++)
        inferences += auth->roster.viewers[i].observer.inferences;
    return inferences;
}

double gaitauth_doubt(const gaitauth_authenticator *auth) {
    double doubt = 0;
    for (size_t person = 0; person < auth->trust.people; person++)
        doubt -= ga_min(auth->trust.each[person].standing, 0);
    return doubt;
}

static gaitauth_status vouch(gaitauth_authenticator *auth, size_t person, double proved_s, bool *learned) {
    size_t windows = ga_vouched_windows(auth->walk, proved_s);
    gaitauth_status status =
        ga_learn_from(&auth->voucher, auth->model, auth->walk, windows, &auth->profiles[person], learned);
    ga_recent_walk_clear(auth->walk);
    /* Late samples from before this proof are the same walk, so a second proof must not confirm it with them.
     */
    auth->walk->start_s = ga_max(auth->stream->last_s, windows ? proved_s : auth->walk->start_s);
    if (*learned) ga_roster_take(&auth->roster, auth->profiles);
    return status;
}

gaitauth_status gaitauth_confirm(gaitauth_authenticator *auth, const char *name, const double *time_s,
                                 bool learn, bool *learned) {
    size_t person;
    GA_TRY(named(auth, name, &person));
    if (time_s && !ga_finite(*time_s)) return GAITAUTH_BAD_ARGUMENT;
    double sampled_s = auth->stream->last_s;
    double now_s = time_s ? ga_max(*time_s, sampled_s) : sampled_s > -GA_INFINITY ? sampled_s : auth->heard_s;
    bool taught = false;
    gaitauth_status status = learn ? vouch(auth, person, time_s ? *time_s : sampled_s, &taught) : GAITAUTH_OK;
    if (learned) *learned = taught;

    ga_trust_accept(&auth->trust, person);
    forget_evidence(auth);
    ga_lapse_claim(&auth->lapses[person], now_s, sampled_s);
    ga_running_excuse(&auth->running);
    ga_saver_wake(&auth->saver);
    return status;
}

bool gaitauth_deny(gaitauth_authenticator *auth) {
    ga_reject(auth, GAITAUTH_REASON_DENIED);
    ga_recent_walk_clear(auth->walk);
    bool changed = false;
    for (size_t person = 0; person < auth->trust.people; person++)
        changed |= ga_profile_deny(&auth->profiles[person]);
    if (changed) ga_roster_take(&auth->roster, auth->profiles);
    return changed;
}

gaitauth_status gaitauth_report_use(gaitauth_authenticator *auth, double time_s) {
    if (!auth || !ga_finite(time_s)) return GAITAUTH_BAD_ARGUMENT;
    ga_running_report_use(&auth->running, time_s);
    return GAITAUTH_OK;
}

void ga_teach(gaitauth_authenticator *auth, size_t person, const ga_prototypes *lesson) {
    ga_profile_teach(&auth->profiles[person], lesson, NULL, GA_STRETCHES_TO_MOVE);
    ga_roster_take(&auth->roster, auth->profiles);
}

gaitauth_status gaitauth_undo(gaitauth_authenticator *auth, const char *name) {
    size_t person;
    GA_TRY(named(auth, name, &person));
    ga_profile *profile = &auth->profiles[person];
    /* To undo a move needs the earlier model. */
    if (profile->previous.count)
        GA_TRY(ga_model_of(auth->model, &profile->previous, &(const gaitauth_model *){0}));
    GA_TRY(ga_profile_undo(profile));
    ga_roster_take(&auth->roster, auth->profiles);
    return GAITAUTH_OK;
}

gaitauth_status gaitauth_profile(const gaitauth_authenticator *auth, const char *name,
                                 gaitauth_buffer *profile) {
    size_t person;
    GA_TRY(named(auth, name, &person));
    return ga_profile_write(&auth->profiles[person], profile);
}
