/* Who walked in a whole recording. Profiles are scored one at a time, where they lie. */
#include "../base/sha256.h"
#include "../model/walking.h"
#include "steps.h"

#define NO_WALKING "the motion does not look like walking; walk steadily for 30 s with the phone in a pocket"

static const char *what_would_help(gaitauth_reason reason) {
    switch (reason) {
    case GAITAUTH_REASON_TOO_SHORT:
        return "the walk is too short to tell; record 30 s or more without a stop";
    case GAITAUTH_REASON_UNFAMILIAR_CARRY:
        return "no profile knows this carry; carry the phone as at enrolment, or teach this walk";
    case GAITAUTH_REASON_UNFAMILIAR_STAIRS:
        return "no profile knows stairs; walk on level ground, or teach a profile this walk";
    default:
        return "the walk fits too little to name anyone; walk for longer with the phone in a front pocket, "
               "or "
               "teach the profile these clothes and this carry";
    }
}

typedef struct {
    const gaitauth_model *model; /* that scores it; NULL once it has been */
    bool has_gyro;
    uint8_t name_digest[GA_DIGEST_BYTES];
    double score, margin; /* over the threshold */
    bool is_excluded;     /* whether the walk is clearly not theirs */
} candidate;

typedef struct {
    ga_walker walker;
    ga_steps walk;
    size_t capacity, people, most_windows;
    candidate *candidates;
    ga_profile profile;
    gaitauth_reason obstacle; /* what, other than its scores, may keep the walk from a verdict */
    gaitauth_match match;
} identifier;

/* How a walk stands with one profile. */
typedef struct {
    size_t in_known_carry, familiar, on_stairs; /* counts of windows */
} coverage;

static identifier *lay_out(ga_arena *arena, const gaitauth_model *model, size_t people, size_t windows) {
    identifier *placed = GA_TAKE(arena, identifier, 1);
    ga_walker walker = ga_walker_in(arena, model, 0);
    candidate *candidates = GA_TAKE(arena, candidate, people);
    ga_step *steps = ga_steps_in(arena, windows, 2, ga_largest_size(model));
    if (!placed) return NULL;
    placed->walker = walker, placed->walk.first = steps, placed->candidates = candidates;
    placed->capacity = windows, placed->people = people;
    return placed;
}

size_t gaitauth_identify_size(const gaitauth_model *model, size_t profile_count,
                              const gaitauth_samples *recording) {
    enum { MAX_PEOPLE = 100000, MAX_WINDOWS = 1 << 20 }; /* so that the size fits in 32 bits */
    size_t windows = gaitauth_most_windows(model, recording);
    if (!model || !recording || profile_count > MAX_PEOPLE || windows > MAX_WINDOWS) return 0;
    ga_arena arena = ga_arena_in(NULL);
    lay_out(&arena, model, profile_count, windows);
    return ga_arena_size(&arena);
}

static gaitauth_status list_candidates(identifier *self, const gaitauth_model *model,
                                       const gaitauth_bytes *profiles) {
    for (candidate *each = self->candidates; each < self->candidates + self->people; each++) {
        GA_TRY(ga_profile_parse(*profiles++, &self->profile));
        GA_TRY(ga_model_of(model, &self->profile.current, &each->model));
        each->has_gyro = ga_has_gyro(&self->profile.current);
        each->score = GA_NAN, each->margin = -GA_INFINITY;
        gaitauth_bytes name = ga_bytes_of(self->profile.name);
        ga_sha256(name.data, name.size, each->name_digest);
        for (const candidate *other = self->candidates; other < each; other++)
            if (!memcmp(other->name_digest, each->name_digest, GA_DIGEST_BYTES))
                return GAITAUTH_DUPLICATE_NAME;
    }
    return GAITAUTH_OK;
}

static void keep(void *context, const ga_window *window, const ga_walk *walk, double added_s) {
    (void)added_s;
    identifier *self = context;
    ga_observer *observer = &self->walker.observer;
    if (self->walk.count == self->capacity) return;
    ga_step *step = self->walk.first + self->walk.count++;
    ga_keep_step(step, false, window->end_s, walk, observer->model->size);
    if (observer->model->scoring.mirrors && ga_observer_look_in_mirror(observer, window, walk))
        ga_keep_step(step, true, window->end_s, walk, observer->model->size);
}

/* The match describes the walk as the model that finds most of it sees it. */
static gaitauth_status embed(identifier *self, const gaitauth_model *model, gaitauth_samples recording) {
    bool any_gyro = !self->people, all_gyro = true;
    for (const candidate *each = self->candidates; each < self->candidates + self->people; each++)
        if (each->model == model) any_gyro |= each->has_gyro, all_gyro &= each->has_gyro;
    if (!any_gyro) recording.gyro = NULL;
    self->walk.count = 0;
    self->walker.both_modes = !all_gyro, self->walker.sink = keep, self->walker.context = self;
    GA_TRY(ga_walk_through(&self->walker, model, &recording));
    if (self->walk.count > self->most_windows) {
        self->most_windows = self->walk.count;
        self->match.walking_s = self->walker.walking_s, self->match.gyro_fault = self->walker.gyro_fault;
    }
    return GAITAUTH_OK;
}

static coverage coverage_of(const ga_scorer *scorer, ga_steps walk) {
    coverage counts = {0};
    for (const ga_step *step = walk.first; step < walk.first + walk.count; step++) {
        bool known = !scorer->model->tells_carry || scorer->knows_carry[step->context.carry];
        counts.in_known_carry += known;
        counts.familiar += known && (scorer->knows_stairs || !step->context.on_stairs);
        counts.on_stairs += step->context.on_stairs;
    }
    return counts;
}

/* The two tests of a stream on a whole walk, each from the side that fits better. */
static ga_pooled compare(ga_scorer *scorer, ga_steps walk) {
    ga_pooled best = {-GA_INFINITY, -GA_INFINITY, 0};
    size_t stretches = ga_stretch_count(walk);
    for (int mirrored = 0; mirrored <= scorer->model->scoring.mirrors; mirrored++) {
        ga_pooled sum = {0};
        for (size_t i = 0; i < stretches; i++) {
            ga_pooled one = ga_pool_stretch(scorer, ga_stretch_at(walk, i), mirrored);
            sum.score += one.score, sum.lenient += one.lenient;
            sum.whatever_steadiness += one.whatever_steadiness;
        }
        /* Steadiness says that a high similarity may be anyone's, not that a low one is lower still. */
        double score = ga_max(sum.score, ga_min(sum.whatever_steadiness, 0));
        best.score = ga_max(best.score, score / (double)stretches);
        best.lenient = ga_max(best.lenient, sum.lenient / (double)stretches);
    }
    return best;
}

static gaitauth_status score_profiles_of(identifier *self, const gaitauth_model *model,
                                         const gaitauth_bytes *profiles, double threshold) {
    ga_steps walk = self->walk;
    bool too_short = model->scoring.steadiness_weight > 0 && !ga_finite(ga_mean_steadiness(walk));
    bool can_tell_any = false, in_known_carry = false, on_stairs = false;
    for (size_t person = 0; person < self->people; person++) {
        candidate *each = &self->candidates[person];
        if (each->model != model) continue;
        each->model = NULL;
        if (!walk.count) continue;
        GA_TRY(ga_profile_parse(profiles[person], &self->profile));
        ga_scorer scorer = ga_scorer_of(model, &self->profile);
        ga_pooled found = compare(&scorer, walk);
        coverage counts = coverage_of(&scorer, walk);
        bool can_tell = 2 * counts.familiar >= walk.count && counts.familiar >= GA_SHORTEST_PART;
        each->score = found.score, each->is_excluded = can_tell && found.lenient < 0;
        if (!too_short) each->margin = found.score - threshold;
        can_tell_any |= can_tell, in_known_carry |= 2 * counts.in_known_carry >= walk.count;
        on_stairs = counts.on_stairs;
    }
    if (walk.count && !self->obstacle)
        self->obstacle = too_short         ? GAITAUTH_REASON_TOO_SHORT
                         : can_tell_any    ? GAITAUTH_REASON_NONE
                         : !in_known_carry ? GAITAUTH_REASON_UNFAMILIAR_CARRY
                         : on_stairs       ? GAITAUTH_REASON_UNFAMILIAR_STAIRS
                                           : GAITAUTH_REASON_NONE;
    return GAITAUTH_OK;
}

static gaitauth_status give_verdict(identifier *self, const gaitauth_bytes *profiles) {
    gaitauth_match *match = &self->match;
    size_t best = 0;
    bool all_excluded = true;
    for (size_t person = 0; person < self->people; person++) {
        if (self->candidates[person].margin > self->candidates[best].margin) best = person;
        all_excluded &= self->candidates[person].is_excluded;
    }
    if (!self->most_windows) {
        match->reason = GAITAUTH_REASON_NOT_WALKING;
        match->advice = self->walker.fault ? gaitauth_reason_advice(self->walker.fault) : NO_WALKING;
    } else if (self->people && self->candidates[best].margin >= ga_log((double)self->people)) {
        /* Each profile is one more chance for a stranger to resemble someone. */
        GA_TRY(ga_profile_parse(profiles[best], &self->profile));
        memcpy(match->name, self->profile.name, sizeof match->name);
        match->state = GAITAUTH_ACCEPTED, match->reason = GAITAUTH_REASON_MATCH;
    } else if (all_excluded) {
        match->state = GAITAUTH_REJECTED, match->reason = GAITAUTH_REASON_MISMATCH;
    } else {
        match->reason = self->obstacle ? self->obstacle : GAITAUTH_REASON_UNCLEAR;
        match->advice = what_would_help(match->reason);
    }
    return GAITAUTH_OK;
}

gaitauth_status gaitauth_identify(void *memory, size_t size, const gaitauth_model *model,
                                  const gaitauth_bytes *profiles, size_t profile_count,
                                  const gaitauth_samples *recording, const double *threshold, double *scores,
                                  gaitauth_match *match) {
    GA_TRY(ga_require_network(model));
    size_t needed = gaitauth_identify_size(model, profile_count, recording);
    if (!memory || !match || !needed || (profile_count && !profiles) || (threshold && !ga_finite(*threshold)))
        return GAITAUTH_BAD_ARGUMENT;
    if (size < needed) return GAITAUTH_TOO_SMALL;
    ga_arena arena = ga_arena_in(memset(memory, 0, needed));
    identifier *self = lay_out(&arena, model, profile_count, gaitauth_most_windows(model, recording));
    GA_TRY(list_candidates(self, model, profiles));
    if (!profile_count) GA_TRY(embed(self, model, *recording));
    for (size_t person = 0; person < profile_count; person++) {
        const gaitauth_model *its = self->candidates[person].model;
        if (!its) continue;
        GA_TRY(embed(self, its, *recording));
        GA_TRY(score_profiles_of(self, its, profiles, threshold ? *threshold : its->match_llr));
    }
    GA_TRY(give_verdict(self, profiles));
    *match = self->match;
    for (size_t person = 0; scores && person < profile_count; person++)
        scores[person] = self->candidates[person].score;
    return GAITAUTH_OK;
}
