#include "vouching.h"

#include "../profile/plausibility.h"
#include "../profile/walkers.h"

#define CLEAR 0.3            /* the least clarity at which a window can show a change of walker */
#define VERY_STEADY 0.8      /* or the least steadiness */
#define CONFIRMING_SHARE 0.5 /* of the threshold, for a stretch to fit a provisional prototype */

enum {
    FEWEST_WINDOWS = 5,    /* in one carry, to be learned */
    FEWEST_JOINING = 4,    /* windows of a stretch that must fit by themselves */
    SHORTEST_SIDE = 4,     /* windows on each side of a change of walker */
    PROVISIONAL_LIFE = 12, /* later vouched walks */
    /* Three walks or more, since a move to a newer model replaces the enrolment. */
    VOUCHED_STRETCHES_TO_MOVE = 12,
    MOST_STRETCHES = GA_HELD_WINDOWS / FEWEST_WINDOWS
};
enum { OWN, NEWEST };

/* A vouched walk, sorted by carry and cut into stretches. */
typedef struct {
    ga_voucher *memory;
    const gaitauth_model *models[2];
    size_t windows, stretch_count;
    ga_steps stretches[MOST_STRETCHES];
    bool fits[MOST_STRETCHES];
    bool left_out[GA_HELD_WINDOWS];    /* of a stretch that joins */
    bool confirmed[GA_MAX_PROTOTYPES]; /* for each provisional prototype */
} lesson;

/* What a lesson is made of, in the borrowed room. */
typedef struct {
    ga_prototypes fitting[2], provisional;
    float *sums;
} drafts;

static drafts *drafts_in(ga_arena *arena, const gaitauth_model *model) {
    size_t size = ga_largest_size(model);
    drafts *placed = GA_TAKE(arena, drafts, 1), counted, *made = placed ? placed : &counted;
    for (int view = OWN; view <= NEWEST; view++)
        made->fitting[view] = ga_prototypes_in(arena, size, MOST_STRETCHES);
    made->provisional = ga_prototypes_in(arena, size, GA_MAX_PENDING + MOST_STRETCHES);
    made->sums = GA_TAKE(arena, float, GA_MODES *size);
    return placed;
}

size_t ga_voucher_room(const gaitauth_model *model) {
    ga_arena arena = ga_arena_in(NULL);
    drafts_in(&arena, model);
    return arena.used;
}

ga_voucher ga_voucher_in(ga_arena *arena, const ga_observer *beside) {
    ga_voucher voucher = {.samples = GA_TAKE(arena, float, GA_WINDOW *GA_CHANNELS)};
    for (int view = OWN; view <= (beside->model->predecessor_count ? NEWEST : OWN); view++) {
        voucher.observers[view] = ga_observer_beside(arena, beside);
        voucher.steps[view] = ga_steps_in(arena, GA_HELD_WINDOWS, 1, ga_largest_size(beside->model));
    }
    return voucher;
}

static int last_view(const lesson *self) {
    return self->models[OWN] == self->models[NEWEST] ? OWN : NEWEST;
}

/* Moves the last window in behind the others of its carry. One person looks like another in each. */
static void sort_in(const lesson *self) {
    const ga_step *own = self->memory->steps[OWN];
    for (size_t at = self->windows - 1; at && own[at].context.carry < own[at - 1].context.carry; at--)
        for (int view = OWN; view <= last_view(self); view++) {
            ga_step *steps = self->memory->steps[view], later = steps[at];
            steps[at] = steps[at - 1], steps[at - 1] = later;
        }
}

/* Returns whether the window is walking to that model, and if so keeps it. */
static bool look(lesson *self, int view, const ga_window *window) {
    ga_walk walk;
    if (!ga_observer_look(&self->memory->observers[view], window, true, &walk)) return false;
    ga_keep_step(self->memory->steps[view] + self->windows, false, window->end_s, &walk,
                 self->models[view]->size);
    return view == OWN ||
           walk.context.carry == GAITAUTH_CARRY_LEG; /* a predecessor's threshold holds only there */
}

/* Leaves the lesson without windows if they are unfit to be learned. */
static gaitauth_status embed(lesson *self, const ga_recent_walk *walk, size_t count) {
    int last = last_view(self);
    for (int view = OWN; view <= last; view++) {
        self->memory->observers[view].model = self->models[view];
        ga_observer_restart(&self->memory->observers[view]);
    }
    bool gyro_failed = false; /* then the fault began before it was noticed */
    for (size_t i = 0; i < count; i++) gyro_failed |= walk->windows[i].gyro_fault != GAITAUTH_REASON_NONE;
    ga_traits total = {0};
    for (size_t i = 0; i < count; i++) {
        ga_window window = ga_held_window(walk, i, self->memory->samples);
        if (gyro_failed) ga_drop_gyro(self->memory->samples), window.has_gyro = false;
        if (look(self, last, &window)) {
            ga_traits traits = ga_traits_of(&window);
            ga_add_traits(&total, &traits);
            if (last == OWN || look(self, OWN, &window)) self->windows++, sort_in(self);
        }
        for (int view = OWN; view <= last; view++) GA_TRY(ga_observer_status(&self->memory->observers[view]));
    }
    if (ga_fault_in(&total)) self->windows = 0;
    return GAITAUTH_OK;
}

/* Whether some run of windows is unlike the others. Stairs and turns look like another person too, so only
 * clear or very steady windows are compared. */
static bool changes_walker(const gaitauth_model *model, ga_steps part) {
    const int8_t *rows[GA_HELD_WINDOWS];
    size_t count = 0, size = model->size;
    for (const ga_step *step = part.first; step < part.first + part.count; step++)
        if (step->context.clarity >= CLEAR || step->context.steadiness >= VERY_STEADY)
            rows[count++] = step->rows;
    float whole[GA_MAX_EMBEDDING] = {0};
    for (size_t i = 0; i < count; i++) ga_add_direction(whole, rows[i], size, 1);
    for (size_t first = 0; first < count; first++) {
        float run[GA_MAX_EMBEDDING] = {0};
        for (size_t length = 1; first + length <= count && length + SHORTEST_SIDE <= count; length++) {
            ga_add_direction(run, rows[first + length - 1], size, 1);
            if (length >= SHORTEST_SIDE && ga_likeness_to_rest(run, whole, size) < model->same_walker)
                return true;
        }
    }
    return false;
}

/* Again, from this carry's windows alone. */
static void measure_steadiness(ga_observer *observer, ga_steps part) {
    ga_tracker_restart(&observer->tracker);
    for (ga_step *step = part.first; step < part.first + part.count; step++) {
        float room[GA_MODES][GA_MAX_EMBEDDING];
        ga_walk walk = ga_walk_of(step, false, observer->model->size, room);
        step->context.steadiness =
            ga_tracker_add(&observer->tracker, observer->model, step->end_s, step->has_gyro,
                           walk.gyro ? walk.gyro : walk.plain, &(gaitauth_outputs){0})
                .steadiness;
    }
}

/* Returns false if the walker changes, or no carry has enough windows. */
static bool cut(lesson *self) {
    ga_step *steps = self->memory->steps[OWN];
    for (size_t start = 0, end = 0; start < self->windows; start = end) {
        while (end < self->windows && steps[end].context.carry == steps[start].context.carry) end++;
        ga_steps part = {steps + start, end - start};
        if (part.count < FEWEST_WINDOWS) continue;
        measure_steadiness(&self->memory->observers[OWN], part);
        if (changes_walker(self->models[OWN], part)) return false;
        for (size_t i = 0; i < ga_stretch_count(part); i++)
            self->stretches[self->stretch_count++] = ga_stretch_at(part, i);
    }
    return self->stretch_count;
}

static double score_of(ga_scorer *scorer, ga_steps stretch) {
    bool knows_carry = scorer->knows_carry[stretch.first->context.carry];
    return knows_carry ? ga_pool_stretch(scorer, stretch, false).score : -GA_INFINITY;
}

/* A stretch fits by its better half, and the rest may be the steps of whoever had the phone before. Returns
 * false, and leaves none out, if too few windows remain. */
static bool leave_out_unfit(lesson *self, ga_scorer *scorer, ga_steps stretch) {
    double penalty = ga_steadiness_penalty(&scorer->model->scoring, ga_mean_steadiness(stretch));
    bool *left_out = self->left_out + (stretch.first - self->memory->steps[OWN]);
    size_t joining = 0;
    for (size_t i = 0; i < stretch.count; i++) {
        float room[GA_MODES][GA_MAX_EMBEDDING];
        ga_walk walk = ga_walk_of(stretch.first + i, false, scorer->model->size, room);
        left_out[i] = !(ga_fit_of(scorer, &walk, penalty).score > 0);
        joining += !left_out[i];
    }
    if (joining < FEWEST_JOINING) memset(left_out, 0, stretch.count * sizeof *left_out);
    return joining >= FEWEST_JOINING;
}

static bool fits(lesson *self, const ga_profile *profile, ga_steps stretch) {
    const gaitauth_model *model = self->models[OWN];
    ga_scorer scorer = ga_scorer_of(model, profile);
    double own = score_of(&scorer, stretch), best = own;
    size_t nearest = 0;
    for (size_t i = 0; i < profile->provisional.count; i++) {
        ga_prototypes single = ga_single_prototype(&profile->provisional, i);
        ga_scorer candidate = ga_scorer_of_set(model, &single);
        double score = score_of(&candidate, stretch);
        if (score > best) best = score, nearest = i;
    }
    bool confirms = best > own && best >= CONFIRMING_SHARE * model->match_llr;
    bool is_measured = model->scoring.steadiness_weight == 0 || ga_finite(ga_mean_steadiness(stretch));
    if (!is_measured || !(confirms || own >= model->match_llr)) return false;
    ga_prototypes single;
    if (best > own) {
        single = ga_single_prototype(&profile->provisional, nearest);
        scorer = ga_scorer_of_set(model, &single);
    }
    if (!leave_out_unfit(self, &scorer, stretch)) return false;
    self->confirmed[nearest] |= confirms;
    return true;
}

/* Appends one prototype, of the stretches whose bits are set in `chosen`. */
static void summarise(const lesson *self, int view, unsigned chosen, float *sums, ga_prototypes *set) {
    ga_stretch whole = ga_empty_stretch(sums, set->size);
    double walking_s = 0, last_s = -GA_INFINITY;
    for (size_t i = 0; i < self->stretch_count; i++) {
        const ga_step *step =
            self->memory->steps[view] + (self->stretches[i].first - self->memory->steps[OWN]);
        for (size_t left = chosen >> i & 1 ? self->stretches[i].count : 0; left; left--, step++) {
            if (self->left_out[step - self->memory->steps[view]]) continue;
            float room[GA_MODES][GA_MAX_EMBEDDING];
            ga_walk walk = ga_walk_of(step, false, set->size, room);
            ga_stretch_add(&whole, &walk, set->size);
            walking_s += ga_min(step->end_s - last_s, GA_WINDOW_S), last_s = step->end_s;
        }
    }
    ga_close_stretch(set, &whole, NULL);
    if (self->models[view]->tells_carry) ga_add_walking_ms(set, (uint32_t)(1000 * walking_s + 0.5));
}

/* Its carry, and whether most of it is on stairs. */
static int kind_of(ga_steps stretch) {
    size_t on_stairs = 0;
    for (size_t i = 0; i < stretch.count; i++) on_stairs += stretch.first[i].context.on_stairs;
    return 2 * stretch.first->context.carry + (2 * on_stairs > stretch.count);
}

/* Ages the provisional prototypes, drops the expired and confirmed, and adds one per kind of unfit stretch.
 */
static void draft_provisional(const lesson *self, const ga_prototypes *waiting, float *sums,
                              ga_prototypes *draft) {
    bool kept[GA_MAX_PROTOTYPES];
    if (waiting->count) ga_copy_prototypes(waiting, draft);
    for (size_t i = 0; i < draft->count; i++)
        kept[i] = draft->each[i].age++ + 1 < PROVISIONAL_LIFE && !self->confirmed[i];
    ga_keep_only(draft, kept);
    unsigned done = 0;
    for (size_t first = 0; first < self->stretch_count; first++) {
        if (self->fits[first] || done >> first & 1) continue;
        unsigned alike = 0;
        for (size_t i = first; i < self->stretch_count; i++)
            if (!self->fits[i] && kind_of(self->stretches[i]) == kind_of(self->stretches[first]))
                alike |= 1u << i;
        summarise(self, OWN, alike, sums, draft);
        done |= alike;
    }
    for (size_t i = 0; i < draft->count; i++) kept[i] = draft->count - i <= ga_most_pending(draft->size);
    ga_keep_only(draft, kept);
}

gaitauth_status ga_learn_from(ga_voucher *voucher, const gaitauth_model *model, const ga_recent_walk *walk,
                              size_t count, ga_profile *profile, bool *learned) {
    lesson self = {.memory = voucher, .models[NEWEST] = model};
    GA_TRY(ga_model_of(model, &profile->current, &self.models[OWN]));
    GA_TRY(embed(&self, walk, count));
    if (!cut(&self)) return GAITAUTH_OK;

    ga_arena arena = ga_arena_in(voucher->observers[OWN].room);
    drafts *made = drafts_in(&arena, model);
    ga_use_space(&made->provisional, self.models[OWN]);
    for (int view = OWN; view <= NEWEST; view++) ga_use_space(&made->fitting[view], self.models[view]);
    for (size_t i = 0; i < self.stretch_count; i++) {
        self.fits[i] = fits(&self, profile, self.stretches[i]);
        for (int view = OWN; self.fits[i] && view <= last_view(&self); view++)
            summarise(&self, view, 1u << i, made->sums, &made->fitting[view]);
    }
    draft_provisional(&self, &profile->provisional, made->sums, &made->provisional);
    ga_profile_teach(profile, &made->fitting[OWN],
                     made->fitting[NEWEST].count ? &made->fitting[NEWEST] : NULL, VOUCHED_STRETCHES_TO_MOVE);
    if (ga_same_space(&profile->current, &made->provisional))
        ga_copy_prototypes(&made->provisional, &profile->provisional);
    *learned = true;
    return GAITAUTH_OK;
}
