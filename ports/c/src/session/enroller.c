/* Makes a profile from a stream. Each stretch of 10 s is left out if a faulty sensor or a machine made it.
 * The first walk lasts until a pause after 15 s of walking. A later stretch counts if it fits the walking
 * before it, or is vouched for. */
#include "enroller.h"

#include "../base/envelope.h"
#include "../decision/recent_walk.h"
#include "../decision/scoring.h"

#define TARGET_S 60.0
#define WALK_GAP_S 20.0 /* a longer pause ends a walk */
#define MAX_PROBATION 4 /* stretches */

#define GYROSCOPE_LEFT_OUT "a faulty gyroscope was left out, so the accelerometer is used alone"

enum { FORMAT = 1 };

static const gaitauth_enroller_options DEFAULTS = {0};

static ga_prototypes whole_set_in(ga_arena *arena, const gaitauth_model *model) {
    return ga_prototypes_in(arena, model->size, ga_most_enrolled(model->size));
}

/* A file of one set: its rows, and generous room for the name and every other field. */
static size_t file_room(const gaitauth_model *model) {
    return ga_most_enrolled(model->size) * (GA_MODES * model->size + 16) + 2 * GAITAUTH_MAX_NAME_BYTES;
}

static gaitauth_enroller *lay_out(ga_arena *arena, const gaitauth_model *model, size_t backlog) {
    gaitauth_enroller *placed = GA_TAKE(arena, gaitauth_enroller, 1), counted,
                      *self = placed ? placed : &counted;
    ga_arena borrowed = ga_arena_in(NULL);
    whole_set_in(&borrowed, model);
    size_t spare = ga_summary_room(model);
    ga_reserve(&spare, file_room(model));
    self->stream = ga_stream_in(arena, backlog);
    self->observer = ga_observer_in(arena, model, borrowed.used + spare);
    self->earlier = whole_set_in(arena, model);
    self->part = ga_summary_in(arena, model, GA_MAX_WALK_WINDOWS);
    self->walkers = ga_parts_in(arena, model->size, GA_MAX_WALK_WINDOWS);
    self->embeddings = GA_TAKE(arena, float, GA_STRETCH *GA_MODES * model->size);
    return placed;
}

static void begin_part(gaitauth_enroller *self, bool counts) {
    ga_summary_reset(&self->part);
    ga_parts_reset(&self->walkers);
    self->part_counts = counts, self->part_has_two_walkers = false;
}

static void drop_unchecked(gaitauth_enroller *self) {
    self->unchecked_count = 0;
    self->unchecked_traits = (ga_traits){0};
}

static void resume(gaitauth_enroller *self, double earlier_s) {
    self->earlier_s = earlier_s;
    self->is_first_walk = earlier_s < GA_MIN_ENROLMENT_S;
    self->implausible = GAITAUTH_REASON_NONE, self->probation = 0;
    begin_part(self, self->is_first_walk);
    drop_unchecked(self);
    gaitauth_enroller_reset_clock(self);
}

size_t gaitauth_enroller_size(const gaitauth_model *model, const gaitauth_enroller_options *options) {
    if (!options) options = &DEFAULTS;
    if (!model || options->backlog > GA_MAX_BACKLOG) return 0;
    ga_arena arena = ga_arena_in(NULL);
    lay_out(&arena, model, options->backlog);
    return ga_arena_size(&arena);
}

gaitauth_status gaitauth_enroller_open(void *memory, size_t size, const gaitauth_model *model,
                                       const gaitauth_enroller_options *options,
                                       gaitauth_enroller **enroller) {
    if (!options) options = &DEFAULTS;
    size_t needed = gaitauth_enroller_size(model, options);
    if (!memory || !enroller || !needed || !(options->target_s > -GA_INFINITY)) return GAITAUTH_BAD_ARGUMENT;
    gaitauth_bytes name = ga_bytes_of(options->name ? options->name : "owner");
    if (!ga_is_name(name)) return GAITAUTH_BAD_NAME;
    GA_TRY(ga_require_network(model));
    if (size < needed) return GAITAUTH_TOO_SMALL;
    ga_arena arena = ga_arena_in(memset(memory, 0, needed));
    gaitauth_enroller *self = *enroller = lay_out(&arena, model, options->backlog);
    ga_copy_text(self->name, name);
    self->target_s =
        ga_clamp(options->target_s == 0 ? TARGET_S : options->target_s, GA_MIN_ENROLMENT_S, GA_MAX_WALK_S);
    resume(self, 0);
    return GAITAUTH_OK;
}

void gaitauth_enroller_reset_clock(gaitauth_enroller *self) {
    ga_stream_restart(self->stream, -GA_INFINITY);
    ga_observer_restart(&self->observer);
    self->last_walking_s = -GA_INFINITY;
    self->stream_fault = GAITAUTH_REASON_NONE;
    self->resting_windows = 0;
}

/* Windows short of a stretch share the verdict of the stretch before them. */
static size_t tail_of(const gaitauth_enroller *self) {
    return self->implausible ? 0 : self->unchecked_count;
}

static double walking_s(const gaitauth_enroller *self, size_t tail) {
    double latest_s = self->part.walking_s;
    for (size_t i = 0; i < tail; i++) latest_s += self->added_s[i];
    return self->earlier_s + (self->part_counts ? latest_s : 0);
}

static bool holds_two_walkers(const gaitauth_enroller *self) {
    return self->earlier_has_two_walkers || (self->part_counts && self->part_has_two_walkers);
}

/* All that counts, in the observer's room. `arena` is set to the rest of that room. */
static ga_prototypes prototypes(const gaitauth_enroller *self, size_t tail, ga_arena *arena) {
    const gaitauth_model *model = self->observer.model;
    *arena = ga_arena_in(self->observer.room);
    ga_prototypes all = whole_set_in(arena, model);
    if (self->part_counts && (tail || self->part.walking_s > 0)) {
        ga_arena rest = *arena;
        ga_summary whole = ga_summary_continued(&self->part, &rest);
        for (size_t i = 0; i < tail; i++) ga_summary_add(&whole, &self->unchecked[i], self->added_s[i]);
        ga_prototypes latest = ga_summarise(&whole, &rest);
        ga_condense(&self->earlier, &latest, ga_most_enrolled(model->size), &all);
    } else {
        ga_copy_prototypes(&self->earlier, &all);
    }
    /* A faulty gyroscope was so for some seconds before that was noticed. */
    for (size_t i = 0; self->gyro_fault && i < all.count; i++) {
        memcpy(ga_row(&all, i, GA_GYRO), ga_row(&all, i, GA_PLAIN), all.size);
        all.each[i].with_gyro = false;
    }
    return all;
}

static void end_part(gaitauth_enroller *self, size_t tail, bool next_counts) {
    ga_prototypes all = prototypes(self, tail, &(ga_arena){0});
    ga_copy_prototypes(&all, &self->earlier);
    self->earlier_s = walking_s(self, tail);
    self->earlier_has_two_walkers = holds_two_walkers(self);
    begin_part(self, next_counts);
}

static void end_walk(gaitauth_enroller *self) {
    end_part(self, tail_of(self), false);
    drop_unchecked(self);
    self->is_first_walk = false;
}

/* Whether it is in a known carry, and scores enough against the earlier walking to name its walker. */
static bool stretch_fits(const gaitauth_enroller *self) {
    const gaitauth_model *model = self->observer.model;
    ga_scorer scorer = ga_scorer_of_set(model, &self->earlier);
    ga_context latest = self->unchecked[GA_STRETCH - 1].context;
    if (!scorer.knows_carry[latest.carry] ||
        (model->scoring.steadiness_weight != 0 && !ga_finite(latest.steadiness)))
        return false;
    double scores[GA_STRETCH], penalty = ga_steadiness_penalty(&model->scoring, latest.steadiness);
    for (size_t i = 0; i < GA_STRETCH; i++)
        scores[i] = ga_fit_of(&scorer, &self->unchecked[i], penalty).score;
    return ga_mean_of_highest(scores, GA_STRETCH, GA_STRETCH / 2) >= model->match_llr;
}

static void check_stretch(gaitauth_enroller *self) {
    /* A faulty sensor's stretches pass now and then, so each that fails also costs one that passes later. */
    gaitauth_reason fault = ga_fault_in(&self->unchecked_traits);
    if (fault)
        self->implausible = fault, self->probation += self->probation < MAX_PROBATION;
    else if (self->probation)
        self->probation--;
    else
        self->implausible = GAITAUTH_REASON_NONE;
    if (!self->implausible) {
        bool counts = self->is_first_walk || stretch_fits(self);
        if (counts != self->part_counts || self->part.walking_s >= GA_MAX_WALK_S) end_part(self, 0, counts);
        for (size_t i = 0; i < GA_STRETCH; i++) {
            const ga_walk *walk = &self->unchecked[i];
            ga_summary_add(&self->part, walk, self->added_s[i]);
            ga_parts_add(&self->walkers, walk->plain, walk->context.carry);
        }
        self->part_has_two_walkers = ga_holds_two_walkers(&self->walkers, self->observer.model->same_walker);
    }
    drop_unchecked(self);
}

static void take_window(void *context, const ga_window *window) {
    gaitauth_enroller *self = context;
    size_t size = self->observer.model->size;
    double so_far_s = walking_s(self, tail_of(self)), since_s = window->end_s - self->last_walking_s;
    ga_walk walk;
    self->stream_fault = gaitauth_reason_advice(window->reason) ? window->reason : GAITAUTH_REASON_NONE;
    self->resting_windows = window->samples ? 0 : self->resting_windows + 1;
    if (!window->samples || so_far_s >= GA_MAX_WALK_S ||
        !ga_observer_look(&self->observer, window, true, &walk))
        return;
    if (since_s > WALK_GAP_S && so_far_s >= GA_MIN_ENROLMENT_S) end_walk(self);
    self->last_walking_s = window->end_s;
    self->windows++;
    self->off_leg_windows += walk.context.carry > GAITAUTH_CARRY_LEG;
    if (window->gyro_fault) self->gyro_fault = window->gyro_fault;

    size_t index = self->unchecked_count++;
    float *copies = self->embeddings + index * GA_MODES * size;
    walk.plain = memcpy(copies, walk.plain, size * sizeof(float));
    if (walk.gyro) walk.gyro = memcpy(copies + size, walk.gyro, size * sizeof(float));
    self->unchecked[index] = walk;
    self->added_s[index] = ga_min(since_s, GA_WINDOW_S);
    ga_traits traits = ga_traits_of(window);
    ga_add_traits(&self->unchecked_traits, &traits);
    if (self->unchecked_count == GA_STRETCH) check_stretch(self);
}

gaitauth_status gaitauth_enroller_push(gaitauth_enroller *self, const gaitauth_samples *samples) {
    double behind_s;
    if (!self) return GAITAUTH_BAD_ARGUMENT;
    GA_TRY(ga_stream_check(self->stream, samples, &behind_s));
    ga_stream_push(self->stream, samples, take_window, self);
    return ga_observer_status(&self->observer);
}

void gaitauth_enroller_vouch(gaitauth_enroller *self, double time_s) {
    double since_s = time_s - self->last_walking_s;
    if (!(since_s >= 0 && since_s <= GA_VOUCH_WITHIN_S && self->part.walking_s > 0)) return;
    if (self->part_counts || self->part_has_two_walkers) return;
    self->part_counts = true;
    end_walk(self);
}

gaitauth_progress gaitauth_enroller_progress(const gaitauth_enroller *self) {
    gaitauth_progress progress = {.walking_s = walking_s(self, tail_of(self)),
                                  .unvouched_s = self->part_counts ? 0 : self->part.walking_s,
                                  .gyro_fault = self->gyro_fault};
    progress.done = progress.walking_s >= self->target_s;
    progress.fraction = ga_min(progress.walking_s / self->target_s, 1);
    bool off_leg = self->off_leg_windows >= ga_max(GA_STRETCH, self->windows / 2.0);
    progress.warning = holds_two_walkers(self) ? GA_TWO_WALKERS
                       : off_leg               ? GA_OFF_LEG
                       : self->gyro_fault      ? GYROSCOPE_LEFT_OUT
                                               : NULL;
    bool walking = self->stream->resampled_s < self->last_walking_s + GA_WINDOW_S + GA_HOP_S;
    gaitauth_reason fault = self->stream_fault ? self->stream_fault : self->implausible;
    progress.reason = progress.done ? GAITAUTH_REASON_READY
                      : fault       ? fault
                      : walking     ? GAITAUTH_REASON_TOO_SHORT
                                    : GAITAUTH_REASON_NOT_WALKING;
    return progress;
}

static void make_profile(const gaitauth_enroller *self, size_t tail, ga_profile *profile, ga_arena *rest) {
    *profile = (ga_profile){.current = prototypes(self, tail, rest)};
    memcpy(profile->name, self->name, sizeof profile->name);
}

gaitauth_status ga_enroller_profile(const gaitauth_enroller *self, ga_profile *profile,
                                    gaitauth_buffer *spare) {
    if (walking_s(self, tail_of(self)) < GA_MIN_ENROLMENT_S)
        return self->implausible ? GAITAUTH_IMPLAUSIBLE_WALK : GAITAUTH_NOT_ENOUGH_WALKING;
    ga_arena rest;
    make_profile(self, tail_of(self), profile, &rest);
    *spare = (gaitauth_buffer){.capacity = file_room(self->observer.model)};
    spare->data = ga_take(&rest, spare->capacity);
    return GAITAUTH_OK;
}

gaitauth_status gaitauth_enroller_finish(gaitauth_enroller *self, gaitauth_buffer *profile) {
    if (!self) return GAITAUTH_BAD_ARGUMENT;
    ga_profile made;
    GA_TRY(ga_enroller_profile(self, &made, &(gaitauth_buffer){0}));
    return ga_profile_write(&made, profile);
}

gaitauth_status gaitauth_enroller_snapshot(const gaitauth_enroller *self, gaitauth_buffer *snapshot) {
    if (!self || !ga_is_buffer(snapshot)) return GAITAUTH_BAD_ARGUMENT;
    size_t tail =
        self->part.walking_s > 0 ? tail_of(self) : 0; /* only behind a stretch that passed its check */
    ga_envelope_begin(snapshot, GA_ENROLMENT_MAGIC, FORMAT);
    ga_write_double(snapshot, walking_s(self, tail));
    ga_write_unsigned(snapshot, self->windows, 4);
    ga_write_unsigned(snapshot, self->off_leg_windows, 4);
    ga_write_unsigned(snapshot, holds_two_walkers(self), 1);
    ga_write_reason(snapshot, self->gyro_fault);
    ga_profile made;
    make_profile(self, tail, &made, &(ga_arena){0});
    gaitauth_buffer part = ga_begin_part(snapshot);
    if (made.current.count) ga_profile_write(&made, &part);
    ga_end_part(snapshot, &part);
    return ga_envelope_end(snapshot);
}

gaitauth_status gaitauth_enroller_restore(gaitauth_enroller *self, gaitauth_bytes snapshot) {
    if (!self) return GAITAUTH_BAD_ARGUMENT;
    const gaitauth_model *model = self->observer.model;
    ga_reader fields;
    GA_TRY(ga_envelope_open(snapshot, GA_ENROLMENT_MAGIC, FORMAT, &(unsigned){0}, &fields));
    double earlier_s = ga_read_finite(&fields);
    uint32_t windows = ga_read_unsigned(&fields, 4);
    uint32_t off_leg_windows = ga_read_unsigned(&fields, 4);
    bool two_walkers = ga_read_unsigned(&fields, 1);
    gaitauth_reason gyro_fault = ga_read_reason(&fields);
    gaitauth_bytes file = ga_read_part(&fields);
    if (!ga_read_whole(&fields) || !(file.size ? earlier_s > 0 : earlier_s == 0)) return GAITAUTH_DAMAGED;
    ga_profile stored = {0};
    if (file.size) {
        GA_TRY(ga_profile_parse(file, &stored));
        bool is_ours = stored.current.size == model->size &&
                       ga_text_is(ga_bytes_of(stored.current.space_id), model->space_id);
        if (!is_ours) return GAITAUTH_OTHER_MODEL;
    }
    if (!ga_copy_prototypes(&stored.current, &self->earlier)) return GAITAUTH_OTHER_MODEL;
    self->windows = windows, self->off_leg_windows = off_leg_windows;
    self->earlier_has_two_walkers = two_walkers, self->gyro_fault = gyro_fault;
    resume(self, earlier_s);
    return GAITAUTH_OK;
}
