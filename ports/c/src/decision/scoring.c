#include "scoring.h"

#define MATURE_STRETCHES 24.0 /* about four minutes of walking in one carry */

/* The prototypes that a window is compared with: its carry's own, or all if there are none. */
typedef struct {
    const ga_prototypes *known, *provisional; /* the second is NULL unless it counts */
    int mode, carry;
} gallery;

static void note_what_is_known(ga_scorer *scorer, const ga_prototypes *set) {
    for (size_t i = 0; i < set->count; i++) {
        scorer->knows_carry[set->each[i].carry] = true;
        scorer->knows_stairs |= set->each[i].on_stairs;
    }
}

ga_scorer ga_scorer_of_set(const gaitauth_model *model, const ga_prototypes *set) {
    ga_scorer scorer = {.model = model, .known = set, .has_gyro = ga_has_gyro(set)};
    note_what_is_known(&scorer, set);
    memset(scorer.commonness, 0xff, sizeof scorer.commonness); /* NaNs */
    return scorer;
}

ga_scorer ga_scorer_of(const gaitauth_model *model, const ga_profile *profile) {
    ga_scorer scorer = ga_scorer_of_set(model, &profile->current);
    note_what_is_known(&scorer, &profile->upgrade);
    scorer.provisional = profile->provisional.count ? &profile->provisional : NULL;
    return scorer;
}

double ga_mean_of_highest(double *values, size_t count, size_t kept) {
    double sum = 0;
    for (size_t taken = 0; taken < kept; taken++) {
        size_t best = taken;
        for (size_t i = taken; i < count; i++) best = values[i] > values[best] ? i : best;
        double highest = values[best];
        values[best] = values[taken], values[taken] = highest;
        sum += highest;
    }
    return sum / (double)kept;
}

/* Sets `count` to the number of prototypes that it was the best of. */
static double nearest(const gallery *among, const float *embedding, size_t *count) {
    const ga_prototypes *known = among->known, *extra = among->provisional;
    size_t in_carry = ga_count_in_carry(known, among->carry);
    double best = -1;
    for (size_t i = 0; i < known->count; i++)
        if (!in_carry || known->each[i].carry == among->carry)
            best = ga_max(best, ga_cosine(embedding, ga_row(known, i, among->mode), known->size));
    for (size_t i = 0; extra && i < extra->count; i++)
        best = ga_max(best, ga_cosine(embedding, ga_row(extra, i, among->mode), extra->size));
    *count = (in_carry ? in_carry : known->count) + (extra ? extra->count : 0);
    return best;
}

/* The mean cosine of the cohort's nearest strangers to `embedding`, or if that is NULL to the gallery. */
static double commonness(const gaitauth_model *model, const gallery *among, const float *embedding) {
    size_t size = model->size, held = 0;
    size_t kept = (size_t)ga_min(model->scoring.cohort_neighbours, (double)model->cohort_count);
    const int8_t *row = model->cohort + (size_t)among->mode * model->cohort_count * size;
    double highest[2 * GA_MAX_NEIGHBOURS];
    for (size_t left = model->cohort_count; left; left--, row += size) {
        if (held == GA_COUNT(highest)) ga_mean_of_highest(highest, held, kept), held = kept;
        if (embedding) {
            highest[held++] = ga_cosine(embedding, row, size);
        } else {
            float stranger[GA_MAX_EMBEDDING];
            highest[held++] = nearest(among, ga_direction(row, size, stranger), &(size_t){0});
        }
    }
    return ga_mean_of_highest(highest, held, kept);
}

/* A profile that grows has more prototypes to choose from, so it raises its own bar. With a cohort, a walk
 * that is common among strangers also counts for less. */
static double similarity(ga_scorer *scorer, const gallery *among, const float *embedding) {
    const gaitauth_model *model = scorer->model;
    size_t count;
    double cosine = nearest(among, embedding, &count);
    cosine -= model->scoring.size_weight * ga_log((double)count);
    if (!model->cohort_count) return cosine;
    float *own = &scorer->commonness[among->provisional != NULL][among->mode][among->carry];
    if (!ga_finite(*own)) *own = (float)commonness(model, among, NULL);
    return cosine - model->scoring.profile_weight * *own -
           model->scoring.probe_weight * commonness(model, among, embedding);
}

static double reject_margin(const ga_scorer *scorer, int carry) {
    const ga_scoring *scoring = &scorer->model->scoring;
    if (!scorer->knows_carry[carry]) return scoring->reject_margin;
    double youth = ga_max(1 - ga_stretches_in_carry(scorer->known, carry) / MATURE_STRETCHES, 0);
    double off_leg =
        scoring->off_leg_margin + scoring->mixed_carry_margin * scorer->knows_carry[GAITAUTH_CARRY_LEG];
    return scoring->reject_margin + scoring->youth_margin * youth +
           (carry == GAITAUTH_CARRY_LEG ? 0 : off_leg);
}

ga_fit ga_fit_of(ga_scorer *scorer, const ga_walk *walk, double penalty) {
    gallery among = {scorer->known, NULL, walk->gyro && scorer->has_gyro ? GA_GYRO : GA_PLAIN,
                     walk->context.carry};
    const float *embedding = among.mode == GA_GYRO ? walk->gyro : walk->plain;
    ga_line line = scorer->model->lines[among.carry][among.mode];
    double known = similarity(scorer, &among, embedding), bar = line.neutral + penalty;
    among.provisional = scorer->provisional;
    double best = among.provisional ? ga_max(known, similarity(scorer, &among, embedding)) : known;
    return (ga_fit){line.slope * (known - bar),
                    line.slope * (best - bar) + reject_margin(scorer, among.carry), line.slope};
}

double ga_steadiness_penalty(const ga_scoring *scoring, double steadiness) {
    if (!ga_finite(steadiness)) return 0;
    double above_zero = ga_max(steadiness, 0), typical = scoring->typical_steadiness;
    return scoring->steadiness_weight * (above_zero * above_zero - typical * typical);
}
