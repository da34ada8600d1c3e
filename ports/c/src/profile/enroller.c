/* Makes a profile from a stream. Each stretch of 10 s is checked when it is whole, and left out if a faulty
 * sensor or a machine made it. */
#include "../signal/stream.h"
#include "plausibility.h"
#include "profile.h"
#include "summary.h"
#include "walkers.h"

struct gaitauth_enroller {
    char name[GAITAUTH_MAX_NAME_BYTES + 1];
    double target_s, last_walking_s;
    ga_stream *stream;
    ga_observer observer;
    gaitauth_reason stream_fault;
    gaitauth_reason implausible; /* of the last stretch that was checked */
    bool two_walkers;

    ga_summary checked;
    ga_parts parts;

    size_t unchecked_count;
    ga_walk unchecked[GA_STRETCH];
    double added_s[GA_STRETCH];
    float *embeddings; /* (GA_STRETCH, GA_MODES, size) */
    ga_traits unchecked_traits;
};

static const gaitauth_enroller_options DEFAULTS = {0};

static gaitauth_enroller *lay_out(ga_arena *arena, const gaitauth_model *model, size_t backlog) {
    gaitauth_enroller *placed = GA_TAKE(arena, gaitauth_enroller, 1),
                      enroller = {.stream = ga_stream_in(arena, backlog)};
    enroller.observer = ga_observer_in(arena, model, ga_summary_room(model));
    enroller.checked = ga_summary_in(arena, model, GA_MAX_WALK_WINDOWS);
    enroller.parts = ga_parts_in(arena, model->size, GA_MAX_WALK_WINDOWS);
    enroller.embeddings = GA_TAKE(arena, float, GA_STRETCH *GA_MODES * model->size);
    if (placed) *placed = enroller;
    return placed;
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
    gaitauth_enroller *opened = *enroller = lay_out(&arena, model, options->backlog);
    ga_copy_text(opened->name, name);
    opened->target_s = ga_clamp(options->target_s, GA_MIN_ENROLMENT_S, GA_MAX_WALK_S);
    gaitauth_enroller_reset_clock(opened);
    return GAITAUTH_OK;
}

void gaitauth_enroller_reset_clock(gaitauth_enroller *enroller) {
    ga_stream_restart(enroller->stream, -GA_INFINITY);
    ga_observer_restart(&enroller->observer);
    enroller->last_walking_s = -GA_INFINITY;
    enroller->stream_fault = GAITAUTH_REASON_NONE;
}

/* After a stretch has failed its check, the next counts only once it has passed. */
static size_t counted(const gaitauth_enroller *enroller) {
    return enroller->implausible ? 0 : enroller->unchecked_count;
}

static double covered_s(const gaitauth_enroller *enroller, size_t unchecked) {
    double walking_s = enroller->checked.walking_s;
    for (size_t i = 0; i < unchecked; i++) walking_s += enroller->added_s[i];
    return walking_s;
}

static void check_stretch(gaitauth_enroller *enroller) {
    enroller->implausible = ga_fault_in(&enroller->unchecked_traits);
    if (!enroller->implausible) {
        for (size_t i = 0; i < GA_STRETCH; i++) {
            const ga_walk *walk = &enroller->unchecked[i];
            ga_summary_add(&enroller->checked, walk, enroller->added_s[i]);
            ga_parts_add(&enroller->parts, walk->plain, walk->carry);
        }
        enroller->two_walkers = ga_holds_two_walkers(&enroller->parts, enroller->observer.model->same_walker);
    }
    enroller->unchecked_count = 0;
    enroller->unchecked_traits = (ga_traits){0};
}

static void take_window(void *context, const ga_window *window) {
    gaitauth_enroller *enroller = context;
    size_t size = enroller->observer.model->size, index = enroller->unchecked_count;
    ga_walk walk;
    enroller->stream_fault = gaitauth_reason_advice(window->reason) ? window->reason : GAITAUTH_REASON_NONE;
    if (covered_s(enroller, index) >= GA_MAX_WALK_S || !window->samples ||
        !ga_observer_look(&enroller->observer, window, true, &walk))
        return;
    float *copies = enroller->embeddings + index * GA_MODES * size;
    walk.plain = memcpy(copies, walk.plain, size * sizeof(float));
    if (walk.gyro) walk.gyro = memcpy(copies + size, walk.gyro, size * sizeof(float));
    enroller->unchecked[index] = walk;
    enroller->added_s[index] = ga_min(window->end_s - enroller->last_walking_s, GA_WINDOW_S);
    enroller->last_walking_s = window->end_s;
    ga_traits traits = ga_traits_of(window);
    ga_add_traits(&enroller->unchecked_traits, &traits);
    if (++enroller->unchecked_count == GA_STRETCH) check_stretch(enroller);
}

gaitauth_status gaitauth_enroller_push(gaitauth_enroller *enroller, const gaitauth_samples *samples) {
    double behind_s;
    if (!enroller) return GAITAUTH_BAD_ARGUMENT;
    GA_TRY(ga_stream_check(enroller->stream, samples, &behind_s));
    ga_stream_push(enroller->stream, samples, take_window, enroller);
    return ga_observer_status(&enroller->observer);
}

gaitauth_progress gaitauth_enroller_progress(const gaitauth_enroller *enroller) {
    gaitauth_progress progress = {.walking_s = covered_s(enroller, counted(enroller))};
    progress.done = progress.walking_s >= enroller->target_s;
    progress.fraction = ga_min(progress.walking_s / enroller->target_s, 1);
    progress.warning = enroller->two_walkers ? GA_TWO_WALKERS : NULL;
    bool walking = enroller->stream->resampled_s < enroller->last_walking_s + GA_WINDOW_S + GA_HOP_S;
    gaitauth_reason fault = enroller->stream_fault ? enroller->stream_fault : enroller->implausible;
    progress.reason = progress.done ? GAITAUTH_REASON_READY
                      : fault       ? fault
                      : walking     ? GAITAUTH_REASON_TOO_SHORT
                                    : GAITAUTH_REASON_NOT_WALKING;
    return progress;
}

gaitauth_status gaitauth_enroller_finish(gaitauth_enroller *enroller, gaitauth_buffer *profile) {
    if (!enroller) return GAITAUTH_BAD_ARGUMENT;
    if (covered_s(enroller, counted(enroller)) < GA_MIN_ENROLMENT_S)
        return enroller->implausible ? GAITAUTH_IMPLAUSIBLE_WALK : GAITAUTH_NOT_ENOUGH_WALKING;
    ga_arena arena = ga_arena_in(enroller->observer.room);
    ga_summary whole = ga_summary_continued(&enroller->checked, &arena);
    for (size_t i = 0; i < counted(enroller); i++)
        ga_summary_add(&whole, &enroller->unchecked[i], enroller->added_s[i]);
    ga_profile made = {.current = ga_summarise(&whole, &arena)};
    memcpy(made.name, enroller->name, sizeof made.name);
    return ga_profile_write(&made, profile);
}
