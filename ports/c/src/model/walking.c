#include "walking.h"

ga_walker ga_walker_in(ga_arena *arena, const gaitauth_model *model, size_t borrowed) {
    ga_walker walker = {.stream = ga_stream_in(arena, 1), .most_s = GA_INFINITY};
    walker.observer = ga_observer_in(arena, model, borrowed);
    return walker;
}

static void take_window(void *context, const ga_window *window) {
    ga_walker *walker = context;
    ga_walk walk;
    walker->reasons[window->reason]++;
    if (walker->walking_s >= walker->most_s || !window->samples ||
        !ga_observer_look(&walker->observer, window, walker->both_modes, &walk))
        return;
    double added_s = ga_min(window->end_s - walker->last_end_s, GA_WINDOW_S);
    walker->sink(walker->context, window, &walk, added_s);
    if (!walker->gyro_fault) walker->gyro_fault = window->gyro_fault;
    walker->windows++;
    walker->walking_s += added_s;
    walker->last_end_s = window->end_s;
}

gaitauth_status ga_walk_through(ga_walker *walker, const gaitauth_model *model,
                                const gaitauth_samples *recording) {
    if (!recording || recording->apart) return GAITAUTH_BAD_ARGUMENT;
    ga_stream_restart(walker->stream, -GA_INFINITY);
    walker->observer.model = model;
    ga_observer_restart(&walker->observer);
    walker->windows = 0, walker->walking_s = 0, walker->last_end_s = -GA_INFINITY;
    GA_TRY(ga_stream_check(walker->stream, recording, &(double){0}));
    memset(walker->reasons, 0, sizeof walker->reasons);
    walker->gyro_fault = GAITAUTH_REASON_NONE;
    ga_stream_push_whole(walker->stream, recording, take_window, walker);
    gaitauth_reason commonest = GAITAUTH_REASON_NONE;
    for (gaitauth_reason each = commonest; each < GA_COUNT(walker->reasons); each++)
        if (walker->reasons[each] > walker->reasons[commonest]) commonest = each;
    walker->fault = gaitauth_reason_advice(commonest) ? commonest : GAITAUTH_REASON_NONE;
    return ga_observer_status(&walker->observer);
}

size_t gaitauth_most_windows(const gaitauth_model *model, const gaitauth_samples *recording) {
    if (!model || !recording || !recording->time_s) return 0;
    double covered_s = 0;
    for (size_t i = 1; i < recording->count; i++)
        covered_s += ga_clamp(recording->time_s[i] - recording->time_s[i - 1], 0, GA_MAX_STEP_S);
    return (size_t)(covered_s / GA_HOP_S);
}

typedef struct {
    const gaitauth_model *model;
    gaitauth_embeddings *rows;
} embedder;

static void add_row(void *context, const ga_window *window, const ga_walk *walk, double added_s) {
    (void)added_s;
    const embedder *self = context;
    size_t row = self->rows->count++, size = self->model->size;
    if (row >= self->rows->capacity) return;
    self->rows->time_s[row] = window->end_s;
    memcpy(self->rows->vectors + row * size, walk->gyro ? walk->gyro : walk->plain, size * sizeof(float));
    self->rows->carry[row] =
        self->model->tells_carry ? (gaitauth_carry)walk->context.carry : GAITAUTH_CARRY_NONE;
}

gaitauth_status gaitauth_embed(void *memory, size_t size, const gaitauth_model *model,
                               const gaitauth_samples *recording, gaitauth_embeddings *embeddings) {
    GA_TRY(ga_require_network(model));
    if (!memory || !embeddings ||
        (embeddings->capacity && !(embeddings->time_s && embeddings->vectors && embeddings->carry)))
        return GAITAUTH_BAD_ARGUMENT;
    ga_arena arena = ga_arena_in(NULL);
    ga_walker_in(&arena, model, 0);
    if (size < ga_arena_size(&arena)) return GAITAUTH_TOO_SMALL;
    arena = ga_arena_in(memset(memory, 0, ga_arena_size(&arena)));
    ga_walker walker = ga_walker_in(&arena, model, 0);
    embedder self = {model, embeddings};
    walker.sink = add_row, walker.context = &self;
    embeddings->count = 0;
    GA_TRY(ga_walk_through(&walker, model, recording));
    return embeddings->count <= embeddings->capacity ? GAITAUTH_OK : GAITAUTH_TOO_SMALL;
}
