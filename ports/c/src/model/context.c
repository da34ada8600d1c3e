#include "context.h"

#define CARRY_REACH_S ((GA_EARLIER_WINDOWS + 0.5) * GA_HOP_S)
#define STEADINESS_REACH_S 12.0
/* From the end of one window of a pair to the end of the other. Power saving leaves 1.5 windows. */
#define NEAREST_PAIR_S (0.99 * GA_WINDOW_S)
#define FARTHEST_PAIR_S (1.75 * GA_WINDOW_S)
#define STAIRS_PROBABILITY 0.5

ga_tracker ga_tracker_in(ga_arena *arena, size_t size) {
    ga_tracker tracker = {0};
    for (int i = 0; i < GA_EARLIER_WINDOWS; i++) tracker.windows[i].embedding = GA_TAKE(arena, float, size);
    return tracker;
}

void ga_tracker_restart(ga_tracker *tracker) {
    for (int i = 0; i < GA_EARLIER_WINDOWS; i++) tracker->windows[i].end_s = -GA_INFINITY;
    for (int i = 0; i < GA_STEADINESS_PAIRS; i++) tracker->pairs[i].end_s = -GA_INFINITY;
}

int ga_likeliest_carry(const double probabilities[GA_CARRIES]) {
    int best = 0;
    for (int carry = 1; carry < GA_CARRIES; carry++)
        best = probabilities[carry] > probabilities[best] ? carry : best;
    return best;
}

static double steadiness(ga_tracker *tracker, double end_s, int view, const float *embedding, size_t size) {
    for (const ga_earlier_window *each = tracker->windows; each < tracker->windows + GA_EARLIER_WINDOWS;
         each++) {
        double apart_s = end_s - each->end_s;
        if (apart_s <= NEAREST_PAIR_S || apart_s > FARTHEST_PAIR_S || each->view != view) continue;
        memmove(tracker->pairs + 1, tracker->pairs, sizeof tracker->pairs - sizeof *tracker->pairs);
        tracker->pairs[0].end_s = end_s;
        tracker->pairs[0].cosine = ga_dot(embedding, each->embedding, size);
        break;
    }
    double sum = 0, count = 0;
    for (int i = 0; i < GA_STEADINESS_PAIRS; i++)
        if (end_s - tracker->pairs[i].end_s < STEADINESS_REACH_S) sum += tracker->pairs[i].cosine, count++;
    return count > 0 ? sum / count : GA_NAN;
}

static int pooled_carry(const ga_tracker *tracker, double end_s, const float probabilities[GA_CARRIES]) {
    double totals[GA_CARRIES];
    for (int carry = 0; carry < GA_CARRIES; carry++) {
        totals[carry] = probabilities[carry];
        for (int i = 0; i < GA_EARLIER_WINDOWS; i++)
            if (end_s - tracker->windows[i].end_s <= CARRY_REACH_S)
                totals[carry] += tracker->windows[i].carry[carry];
    }
    return ga_likeliest_carry(totals);
}

/* After a pause, or with NaNs, nothing is taken off, so neither can weaken evidence against a thief. */
static double clarity(const ga_earlier_window *previous, const gaitauth_model *model, double end_s, int view,
                      const float *embedding, double stairs) {
    double level = 1 - stairs, erratic = model->scoring.erratic_cosine, steady = model->scoring.steady_cosine;
    if (end_s - previous->end_s < 1.5 * GA_HOP_S && view == previous->view) {
        double share = (ga_dot(embedding, previous->embedding, model->size) - erratic) / (steady - erratic);
        level *= share < 0 ? 0 : share > 1 ? 1 : share; /* ga_clamp would turn a NaN into 0 */
    }
    return level >= 0 && level <= 1 ? level : 1;
}

ga_context ga_tracker_add(ga_tracker *tracker, const gaitauth_model *model, double end_s, int view,
                          const float *embedding, const gaitauth_outputs *outputs) {
    ga_context context = {.carry = pooled_carry(tracker, end_s, outputs->carry), .clarity = 1};
    context.steadiness = steadiness(tracker, end_s, view, embedding, model->size);
    if (model->tells_stairs) {
        context.clarity = clarity(tracker->windows, model, end_s, view, embedding, outputs->stairs);
        /* The network also takes some brisk level walks for stairs, but those are steady. */
        context.on_stairs = context.carry == GAITAUTH_CARRY_LEG && outputs->stairs > STAIRS_PROBABILITY &&
                            context.steadiness < model->scoring.typical_steadiness;
    }
    ga_earlier_window newest = {end_s, view, {0}, tracker->windows[GA_EARLIER_WINDOWS - 1].embedding};
    memcpy(newest.carry, outputs->carry, sizeof newest.carry);
    memcpy(newest.embedding, embedding, model->size * sizeof(float));
    memmove(tracker->windows + 1, tracker->windows, sizeof tracker->windows - sizeof newest);
    tracker->windows[0] = newest;
    return context;
}
