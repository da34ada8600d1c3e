#include "resampling.h"

#define CUTOFF_HZ 19.0
#define MARGIN_S ((double)GA_MARGIN / GA_RATE_HZ)
#define REACH_S ((double)(GA_HOP - 1 + GA_MARGIN) / GA_RATE_HZ) /* from a block's start to its last input */
#define BURST_STEP_S 0.045                                      /* a step between bursts is over this, */
#define BURST_STEP_RATIO 1.8                                    /* and over this many mean steps */
#define SAME_SLOPE 0.03f /* slopes that differ by a smaller share lie on one line */
#define MAX_STRAIGHT_SHARE 0.25
#define TOLERANCE_S 1e-5     /* keeps rounding in the stamps from changing which samples a block uses */
#define NOT_SECONDS_STEP 2.0 /* lone samples this far apart have stamps in milliseconds or less */

enum { BARREN_STRETCHES = 2 }; /* so many in a row are a fault, and no mere gap */
enum { LANES = 8 };            /* the channels, padded to a whole number of vectors */
enum { RECENT_POINTS = 128 };  /* of the fine grid, in a ring */
_Static_assert(RECENT_POINTS > 2 * GA_MARGIN * GA_MAX_OVERSAMPLING, "the ring spans the filter");

void ga_resampler_reset(ga_resampler *resampler) {
    resampler->count = 0;
    resampler->oversampling = resampler->barren = 0;
}

/* One side of a sinc under a Hann window, with a gain of 1. */
static void design_filter(ga_resampler *resampler, int oversampling) {
    int half = GA_MARGIN * oversampling;
    double sum = resampler->taps[0] = 2;
    for (int lag = 1; lag < half; lag++) {
        double lag_s = (double)lag / (GA_RATE_HZ * oversampling), window, wave, unused;
        ga_cos_sin(lag_s / MARGIN_S / 2, &window, &unused);
        ga_cos_sin(CUTOFF_HZ * lag_s, &unused, &wave);
        resampler->taps[lag] = (float)(wave / (2 * GA_PI * CUTOFF_HZ * lag_s) * (1 + window));
        sum += 2 * resampler->taps[lag];
    }
    for (int lag = 0; lag < half; lag++) resampler->taps[lag] = (float)(resampler->taps[lag] / sum);
    resampler->oversampling = oversampling;
}

static void interpolate(const ga_sample *before, double into_s, float point[LANES]) {
    float share = (float)ga_clamp(into_s / (before[1].time_s - before->time_s), 0, 1);
    for (int channel = 0; channel < GA_CHANNELS; channel++)
        point[channel] =
            before->values[channel] + share * (before[1].values[channel] - before->values[channel]);
}

/* Interpolates onto a grid at least as fine as the samples' own, filters, and only then thins. */
static void resample(const ga_resampler *resampler, ga_block *block) {
    int oversampling = resampler->oversampling, half = GA_MARGIN * oversampling, known = 0;
    const ga_sample *before = resampler->kept, *last = before + resampler->count - 1;
    double step_s = 1.0 / (GA_RATE_HZ * oversampling);
    float fine[RECENT_POINTS][LANES] = {{0}};
    for (int row = 0; row < GA_HOP; row++) {
        int middle = row * oversampling + half;
        for (; known <= middle + half; known++) {
            double offset_s = known * step_s - MARGIN_S;
            while (before + 1 < last && before[1].time_s - block->start_s < offset_s) before++;
            interpolate(before, offset_s - (before->time_s - block->start_s),
                        fine[known & (RECENT_POINTS - 1)]);
        }
        float sums[LANES];
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] = resampler->taps[0] * fine[middle & (RECENT_POINTS - 1)][lane];
        for (int lag = 1; lag < half; lag++) {
            const float *early = fine[(middle - lag) & (RECENT_POINTS - 1)],
                        *late = fine[(middle + lag) & (RECENT_POINTS - 1)];
            for (int lane = 0; lane < LANES; lane++)
                sums[lane] += resampler->taps[lag] * (early[lane] + late[lane]);
        }
        memcpy(block->samples + row * GA_CHANNELS, sums, GA_CHANNELS * sizeof(float));
    }
}

static double next_start_s(const ga_resampler *resampler) {
    return resampler->origin_s + resampler->blocks_done * GA_HOP_S;
}

/* Keeps one sample from before the next block's margin, and all after it. */
static void drop_used(ga_resampler *resampler) {
    double needed_s = next_start_s(resampler) - MARGIN_S + TOLERANCE_S;
    size_t first = 0;
    while (first + 1 < resampler->count && resampler->kept[first + 1].time_s < needed_s) first++;
    resampler->count -= first;
    memmove(resampler->kept, resampler->kept + first, resampler->count * sizeof(ga_sample));
}

static void keep(ga_resampler *resampler, const ga_sample *sample, bool ends_block) {
    double earned = (sample->time_s - resampler->last_s) * GA_KEPT_RATE_HZ;
    resampler->allowance = ga_min(resampler->allowance + earned, GA_KEPT_BURST);
    if ((resampler->allowance >= 1 || ends_block) && resampler->count < GA_KEPT_SAMPLES) {
        resampler->kept[resampler->count++] = *sample;
        resampler->allowance -= 1;
        resampler->averaged = 1;
        return;
    }
    ga_sample *mean = &resampler->kept[resampler->count - 1];
    double share = 1 / ++resampler->averaged;
    mean->time_s += share * (sample->time_s - mean->time_s);
    for (int channel = 0; channel < GA_CHANNELS; channel++)
        mean->values[channel] += (float)share * (sample->values[channel] - mean->values[channel]);
}

/* While the stretches stay barren, says so about once a window. */
static gaitauth_reason note_gap(ga_resampler *resampler, double resumed_s) {
    if (resampler->blocks_done * GA_HOP >= GA_WINDOW)
        resampler->barren = 0;
    else
        resampler->barren += resampler->barren < BARREN_STRETCHES;
    if (resampler->barren == 1) resampler->barren_since_s = resampler->origin_s;
    if (resampler->barren < BARREN_STRETCHES || resumed_s - resampler->barren_since_s < GA_WINDOW_S)
        return GAITAUTH_REASON_NONE;
    resampler->barren_since_s = resumed_s;
    if (resampler->last_s > resampler->origin_s) return GAITAUTH_REASON_GAPS;
    return resumed_s - resampler->origin_s < NOT_SECONDS_STEP ? GAITAUTH_REASON_RATE_TOO_SLOW
                                                              : GAITAUTH_REASON_WRONG_TIME_SCALE;
}

/* Of one sensor's axes, mixed so that rounded steps do not cancel. */
static float slope_at(const ga_sample *sample, int channel) {
    static const float MIX[GA_AXES] = {1, 0.618f, 0.267f};
    float change = 0;
    for (int axis = 0; axis < GA_AXES; axis++)
        change += MIX[axis] * (sample[1].values[channel + axis] - sample->values[channel + axis]);
    return change / (float)(sample[1].time_s - sample->time_s);
}

/* Whether a sensor's readings come at under the least rate, and are held or interpolated in between. */
static bool is_too_slow(const ga_resampler *resampler, int channel, double span_s) {
    int steps = (int)resampler->count - 1, changes = 0, straight = 0;
    /* Slopes this far apart have a new reading between them. */
    int reach = (int)ga_min(steps / span_s / GA_SLOWEST_HZ, steps);
    for (int step = 0; step < steps; step++) {
        float slope = slope_at(resampler->kept + step, channel);
        changes += slope != 0;
        if (step >= reach)
            straight += ga_abs(slope - slope_at(resampler->kept + step - reach, channel)) <
                        ga_abs(SAME_SLOPE * slope);
    }
    return changes < GA_SLOWEST_HZ * span_s || straight > MAX_STRAIGHT_SHARE * steps;
}

/* Fills the block from the kept samples, or says why their stamps cannot make one. */
static gaitauth_reason make_block(ga_resampler *resampler, ga_block *block) {
    const ga_sample *first = resampler->kept, *last = first + resampler->count - 1;
    double span_s = last->time_s - first->time_s, rate_hz = (double)(resampler->count - 1) / span_s;
    if (!(rate_hz >= GA_SLOWEST_HZ)) return GAITAUTH_REASON_RATE_TOO_SLOW;
    double long_s = ga_max(BURST_STEP_S, BURST_STEP_RATIO / rate_hz), between_bursts_s = 0;
    for (const ga_sample *each = first; each < last; each++)
        if (each[1].time_s - each->time_s > long_s) between_bursts_s += each[1].time_s - each->time_s;
    if (between_bursts_s > span_s / 2) return GAITAUTH_REASON_BUNCHED_STAMPS;
    block->acc_too_slow = is_too_slow(resampler, 0, span_s);
    block->gyro_too_slow = is_too_slow(resampler, GA_AXES, span_s);
    int oversampling = (int)ga_clamp(rate_hz / GA_RATE_HZ + 0.75, GA_MIN_OVERSAMPLING, GA_MAX_OVERSAMPLING);
    if (oversampling != resampler->oversampling) design_filter(resampler, oversampling);
    resample(resampler, block);
    return GAITAUTH_REASON_NONE;
}

bool ga_resampler_add(ga_resampler *resampler, const ga_sample *sample, ga_block *block, ga_stall *stall) {
    if (!resampler->count || sample->time_s - resampler->last_s > GA_MAX_STEP_S) {
        if (resampler->count) *stall = (ga_stall){sample->time_s, note_gap(resampler, sample->time_s)};
        resampler->count = 0;
        resampler->origin_s = resampler->last_s = sample->time_s;
        resampler->blocks_done = 0;
        resampler->allowance = GA_KEPT_BURST;
    }
    double start_s = next_start_s(resampler);
    bool complete = start_s + REACH_S <= sample->time_s + TOLERANCE_S;
    keep(resampler, sample, complete);
    resampler->last_s = sample->time_s;
    if (!complete) return false;

    block->start_s = start_s;
    *stall = (ga_stall){start_s + GA_HOP_S, make_block(resampler, block)};
    resampler->blocks_done++;
    drop_used(resampler);
    return !stall->reason;
}
