#include "steps.h"

ga_step *ga_steps_in(ga_arena *arena, size_t count, size_t sides, size_t size) {
    ga_step *steps = GA_TAKE(arena, ga_step, count);
    int8_t *rows = GA_TAKE(arena, int8_t, count *sides *GA_MODES *size);
    for (size_t i = 0; steps && i < count; i++) steps[i].rows = rows + i * sides * GA_MODES * size;
    return steps;
}

static int8_t *row_of(const ga_step *step, bool mirrored, int mode, size_t size) {
    return step->rows + (size_t)(GA_MODES * mirrored + mode) * size;
}

void ga_keep_step(ga_step *step, bool mirrored, double end_s, const ga_walk *walk, size_t size) {
    *step = (ga_step){end_s, walk->context, walk->gyro != NULL, step->rows};
    ga_to_int8(walk->plain ? walk->plain : walk->gyro, size, row_of(step, mirrored, GA_PLAIN, size));
    if (walk->gyro) ga_to_int8(walk->gyro, size, row_of(step, mirrored, GA_GYRO, size));
}

ga_walk ga_walk_of(const ga_step *step, bool mirrored, size_t size, float room[GA_MODES][GA_MAX_EMBEDDING]) {
    ga_walk walk = {.context = step->context};
    walk.plain = ga_direction(row_of(step, mirrored, GA_PLAIN, size), size, room[GA_PLAIN]);
    if (step->has_gyro) walk.gyro = ga_direction(row_of(step, mirrored, GA_GYRO, size), size, room[GA_GYRO]);
    return walk;
}

size_t ga_stretch_count(ga_steps walk) {
    return walk.count < GA_STRETCH ? 1 : (walk.count + GA_STRETCH / 2) / GA_STRETCH;
}

static size_t stretch_start(ga_steps walk, size_t index) {
    return (size_t)((double)index * (double)walk.count / (double)ga_stretch_count(walk));
}

ga_steps ga_stretch_at(ga_steps walk, size_t index) {
    size_t start = stretch_start(walk, index);
    return (ga_steps){walk.first + start, stretch_start(walk, index + 1) - start};
}

double ga_mean_steadiness(ga_steps steps) {
    double sum = 0, count = 0;
    for (const ga_step *step = steps.first; step < steps.first + steps.count; step++)
        if (ga_finite(step->context.steadiness)) sum += step->context.steadiness, count++;
    return count > 0 ? sum / count : GA_NAN;
}

ga_pooled ga_pool_stretch(ga_scorer *scorer, ga_steps stretch, bool mirrored) {
    const ga_scoring *scoring = &scorer->model->scoring;
    double for_steadiness = ga_steadiness_penalty(scoring, ga_mean_steadiness(stretch));
    double scores[GA_LONGEST_STRETCH], lenient[GA_LONGEST_STRETCH], bare[GA_LONGEST_STRETCH];
    for (size_t i = 0; i < stretch.count; i++) {
        float room[GA_MODES][GA_MAX_EMBEDDING];
        ga_walk walk = ga_walk_of(stretch.first + i, mirrored, scorer->model->size, room);
        ga_fit fit = ga_fit_of(scorer, &walk, for_steadiness + (mirrored ? scoring->mirror_penalty : 0));
        scores[i] = fit.score, lenient[i] = fit.lenient, bare[i] = fit.score + fit.slope * for_steadiness;
    }
    size_t count = stretch.count, half = count - count / 2;
    return (ga_pooled){ga_mean_of_highest(scores, count, half), ga_mean_of_highest(lenient, count, half),
                       ga_mean_of_highest(bare, count, half)};
}
