#include "summary.h"

#define MIN_CARRY_SHARE 0.25 /* of a walk; a rarer carry is taken for a slip of the model's, as on stairs */

ga_summary ga_summary_in(ga_arena *arena, const gaitauth_model *model, size_t most_windows) {
    size_t size = ga_largest_size(model), stretches = (most_windows + GA_STRETCH / 2) / GA_STRETCH;
    ga_summary summary = {.done = ga_prototypes_in(arena, size, stretches)};
    ga_use_space(&summary.done, model);
    summary.open.sums = GA_TAKE(arena, float, GA_MODES *size);
    summary.tail.sums = GA_TAKE(arena, float, GA_MODES *size);
    return summary;
}

ga_stretch ga_empty_stretch(float *sums, size_t size) {
    return (ga_stretch){.sums = memset(sums, 0, GA_MODES * size * sizeof(float))};
}

void ga_stretch_add(ga_stretch *stretch, const ga_walk *walk, size_t size) {
    for (size_t i = 0; i < size; i++) stretch->sums[i] += walk->plain[i];
    for (size_t i = 0; walk->gyro && i < size; i++) stretch->sums[size + i] += walk->gyro[i];
    stretch->windows++;
    stretch->with_gyro += walk->gyro != NULL;
    stretch->on_stairs += walk->context.on_stairs;
    stretch->votes[walk->context.carry]++;
}

void ga_summary_reset(ga_summary *summary) {
    summary->done.count = 0;
    summary->open = ga_empty_stretch(summary->open.sums, summary->done.size);
    summary->tail = ga_empty_stretch(summary->tail.sums, summary->done.size);
    summary->walking_s = 0;
}

void ga_summary_start(ga_summary *summary, const gaitauth_model *model) {
    ga_use_space(&summary->done, model);
    ga_summary_reset(summary);
}

void ga_close_stretch(ga_prototypes *set, const ga_stretch *stretch, const ga_stretch *rest) {
    ga_stretch whole = *stretch;
    if (rest)
        whole.windows += rest->windows, whole.with_gyro += rest->with_gyro,
            whole.on_stairs += rest->on_stairs;
    ga_prototype made = {.weight = 1,
                         .with_gyro = whole.with_gyro >= GA_STRETCH / 2,
                         .on_stairs = 2 * whole.on_stairs > whole.windows};
    for (int carry = 0; carry < GA_CARRIES; carry++) {
        whole.votes[carry] += rest ? rest->votes[carry] : 0;
        if (whole.votes[carry] > whole.votes[made.carry]) made.carry = (uint8_t)carry;
    }
    for (int mode = 0; mode < GA_MODES; mode++) {
        size_t start = mode == GA_GYRO && made.with_gyro ? set->size : 0;
        float sum[GA_MAX_EMBEDDING];
        for (size_t i = 0; i < set->size; i++)
            sum[i] = stretch->sums[start + i] + (rest ? rest->sums[start + i] : 0);
        ga_to_int8(sum, set->size, ga_row(set, set->count, mode));
    }
    set->each[set->count++] = made;
}

void ga_summary_add(ga_summary *summary, const ga_walk *walk, double added_s) {
    size_t size = summary->done.size;
    ga_stretch_add(summary->open.windows < GA_STRETCH ? &summary->open : &summary->tail, walk, size);
    summary->walking_s += added_s;
    if (summary->tail.windows == GA_STRETCH / 2) {
        ga_close_stretch(&summary->done, &summary->open, NULL);
        ga_stretch spare = ga_empty_stretch(summary->open.sums, size);
        summary->open = summary->tail;
        summary->tail = spare;
    }
}

ga_summary ga_summary_continued(const ga_summary *summary, ga_arena *arena) {
    ga_summary copy = *summary;
    size_t bytes = GA_MODES * summary->done.size * sizeof(float);
    copy.open.sums = memcpy(ga_take(arena, bytes), summary->open.sums, bytes);
    copy.tail.sums = memcpy(ga_take(arena, bytes), summary->tail.sums, bytes);
    return copy;
}

size_t ga_summary_room(const gaitauth_model *model) {
    ga_arena arena = ga_arena_in(NULL);
    ga_summary_in(&arena, model, 0);
    ga_prototypes_in(&arena, ga_largest_size(model), GA_MAX_PER_LESSON);
    return arena.used;
}

ga_prototypes ga_summarise(const ga_summary *summary, ga_arena *arena) {
    ga_prototypes all = summary->done; /* the last stretch goes into the free place behind these */
    ga_close_stretch(&all, &summary->open, &summary->tail);
    all.walking_ms = all.tells_carry ? (uint32_t)(1000 * summary->walking_s + 0.5) : 0;

    ga_prototypes made = ga_prototypes_in(arena, all.size, GA_MAX_PER_LESSON);
    ga_condense(&all, NULL, GA_MAX_PER_LESSON, &made);
    int commonest = 0;
    for (int carry = 1; carry < GA_CARRIES; carry++)
        if (ga_count_in_carry(&all, carry) > ga_count_in_carry(&all, commonest)) commonest = carry;
    for (size_t i = 0; i < made.count; i++)
        if ((double)ga_count_in_carry(&all, made.each[i].carry) < MIN_CARRY_SHARE * (double)all.count)
            made.each[i].carry = (uint8_t)commonest;
    return made;
}
