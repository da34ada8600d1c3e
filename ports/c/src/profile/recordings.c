/* Makes a profile from whole recordings, or teaches it with them. */
#include "../model/walking.h"
#include "plausibility.h"
#include "profile.h"
#include "summary.h"
#include "walkers.h"

typedef struct {
    ga_walker walker;
    ga_parts parts;
    ga_profile profile;
    ga_prototypes lesson, older_lesson; /* the recordings to the model, and to the profile's predecessor */

    ga_summary summary; /* these two are of one recording */
    ga_traits traits;
} learner;

static learner *lay_out(ga_arena *arena, const gaitauth_model *model) {
    learner *placed = GA_TAKE(arena, learner, 1), counted, *self = placed ? placed : &counted;
    self->walker = ga_walker_in(arena, model, ga_summary_room(model));
    self->parts = ga_parts_in(arena, model->size, GA_MAX_WALK_WINDOWS);
    ga_profile_in(arena, model, &self->profile);
    self->lesson = ga_prototypes_in(arena, 1, self->profile.current.mode_bytes);
    self->older_lesson = ga_prototypes_in(arena, 1, model->predecessor_count ? self->lesson.mode_bytes : 0);
    self->summary = ga_summary_in(arena, model, GA_MAX_WALK_WINDOWS);
    return placed;
}

size_t gaitauth_recordings_size(const gaitauth_model *model) {
    if (!model) return 0;
    ga_arena arena = ga_arena_in(NULL);
    lay_out(&arena, model);
    return ga_arena_size(&arena);
}

static void summarise(void *context, const ga_window *window, const ga_walk *walk, double added_s) {
    (void)window;
    ga_summary_add(&((learner *)context)->summary, walk, added_s);
}

static void summarise_and_check(void *context, const ga_window *window, const ga_walk *walk, double added_s) {
    learner *self = context;
    ga_traits traits = ga_traits_of(window);
    ga_add_traits(&self->traits, &traits);
    ga_parts_add(&self->parts, walk->plain, walk->context.carry);
    ga_summary_add(&self->summary, walk, added_s);
}

static gaitauth_status open_learner(void *memory, size_t size, const gaitauth_model *model,
                                    learner **opened) {
    GA_TRY(ga_require_network(model));
    size_t needed = gaitauth_recordings_size(model);
    if (!memory) return GAITAUTH_BAD_ARGUMENT;
    if (size < needed) return GAITAUTH_TOO_SMALL;
    ga_arena arena = ga_arena_in(memset(memory, 0, needed));
    learner *self = *opened = lay_out(&arena, model);
    self->walker.both_modes = true, self->walker.most_s = GA_MAX_WALK_S;
    self->walker.sink = summarise_and_check, self->walker.context = self;
    return GAITAUTH_OK;
}

/* Each is summarised apart: a short one in the hand must not be taken for a slip in a long one in the pocket.
 */
static gaitauth_status gather(learner *self, const gaitauth_model *model, const gaitauth_samples *recording,
                              ga_prototypes *gathered) {
    ga_summary_start(&self->summary, model);
    self->traits = (ga_traits){0};
    GA_TRY(ga_walk_through(&self->walker, model, recording));
    if (self->walker.windows < GA_SHORTEST_PART) return GAITAUTH_OK;

    ga_arena arena = ga_arena_in(self->walker.observer.room);
    ga_prototypes made = ga_summarise(&self->summary, &arena);
    ga_prototypes *joined = &self->profile.previous; /* which a lesson is about to replace */
    ga_condense(gathered, &made, ga_most_prototypes(made.size), joined);
    ga_copy_prototypes(joined, gathered);
    joined->count = 0;
    return GAITAUTH_OK;
}

static gaitauth_status gather_all(learner *self, const gaitauth_model *model,
                                  const gaitauth_samples *recordings, size_t count, double least_s,
                                  gaitauth_progress *report) {
    if (count && !recordings) return GAITAUTH_BAD_ARGUMENT;
    double walking_s = 0;
    gaitauth_reason fault = GAITAUTH_REASON_NONE, gyro_fault = fault, lack = fault;
    for (size_t i = 0; i < count; i++) {
        GA_TRY(gather(self, model, &recordings[i], &self->lesson));
        walking_s += self->walker.walking_s;
        if (!fault) fault = ga_fault_in(&self->traits);
        if (!lack) lack = self->walker.fault;
        if (!gyro_fault) gyro_fault = self->walker.gyro_fault;
    }
    bool enough = walking_s >= least_s && self->lesson.count;
    if (!lack) lack = walking_s > 0 ? GAITAUTH_REASON_TOO_SHORT : GAITAUTH_REASON_NOT_WALKING;
    if (report)
        *report = (gaitauth_progress){
            .walking_s = walking_s,
            .fraction = ga_min(walking_s / least_s, 1),
            .done = enough && !fault,
            .reason = !enough ? lack
                      : fault ? fault
                              : GAITAUTH_REASON_READY,
            .warning = ga_holds_two_walkers(&self->parts, model->same_walker)
                           ? GA_TWO_WALKERS
                           : gaitauth_reason_advice(gyro_fault),
            .gyro_fault = gyro_fault,
        };
    return !enough ? GAITAUTH_NOT_ENOUGH_WALKING : fault ? GAITAUTH_IMPLAUSIBLE_WALK : GAITAUTH_OK;
}

gaitauth_status gaitauth_enroll(void *memory, size_t size, const gaitauth_model *model, const char *name,
                                const gaitauth_samples *recordings, size_t count, gaitauth_buffer *profile,
                                gaitauth_progress *report) {
    learner *self;
    GA_TRY(open_learner(memory, size, model, &self));
    if (!name || !ga_is_name(ga_bytes_of(name))) return GAITAUTH_BAD_NAME;
    GA_TRY(gather_all(self, model, recordings, count, GA_MIN_ENROLMENT_S, report));
    if (report && !report->warning && !ga_stretches_in_carry(&self->lesson, GAITAUTH_CARRY_LEG))
        report->warning = GA_OFF_LEG;
    ga_copy_text(self->profile.name, ga_bytes_of(name));
    /* An enrolment is never merged later, so it leaves half of the room to lessons. */
    ga_condense(&self->lesson, NULL, ga_most_enrolled(model->size), &self->profile.current);
    return ga_profile_write(&self->profile, profile);
}

gaitauth_status gaitauth_learn(void *memory, size_t size, const gaitauth_model *model, gaitauth_bytes profile,
                               const gaitauth_samples *recordings, size_t count, gaitauth_buffer *taught,
                               gaitauth_progress *report) {
    learner *self;
    const gaitauth_model *scorer;
    GA_TRY(open_learner(memory, size, model, &self));
    GA_TRY(ga_profile_read(model, profile, &self->profile));
    GA_TRY(ga_model_of(model, &self->profile.current, &scorer));
    GA_TRY(gather_all(self, model, recordings, count, GA_MIN_LESSON_S, report));
    if (scorer == model) {
        ga_profile_teach(&self->profile, &self->lesson, NULL, GA_STRETCHES_TO_MOVE);
    } else {
        self->walker.sink = summarise;
        for (size_t i = 0; i < count; i++) GA_TRY(gather(self, scorer, &recordings[i], &self->older_lesson));
        ga_profile_teach(&self->profile, &self->older_lesson, &self->lesson, GA_STRETCHES_TO_MOVE);
    }
    return ga_profile_write(&self->profile, taught);
}
