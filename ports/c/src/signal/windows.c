#include "windows.h"

#define MIN_MOTION 0.2   /* (m/s²)², summed over the axes */
#define BRISK_MOTION 1.0 /* even a slow walk is brisk */
#define MIN_GRAVITY 5.0  /* outside this range, the unit is wrong or gravity was taken out */
#define MAX_GRAVITY 15.0
#define MIN_GRAVITY_G 0.7 /* what a stream in g looks like */
#define MAX_GRAVITY_G 1.3
#define MAX_MOTION_G 3.0
#define MIN_AXIS_SHARE 0.004 /* of the motion; an axis with less is stuck, or gives only noise */
#define QUIET_BLOCKS 4       /* a phone slid on a desk has a quiet axis too, but not for this long */
#define FROZEN_VARIANCE                                                                                      \
    1e-9                    /* even on a desk, a working sensor's noise is more, unless it is rounded away   \
                             */
#define ROUNDING_MS2 0.1f   /* as Chromium rounds */
#define MAX_STILL_TURN 0.01 /* (rad/s)², summed over the axes */
#define MIN_GYRO_VARIANCE 1e-6 /* (rad/s)²; an axis with less is stuck, with more in deg/s */
#define MAX_GYRO_VARIANCE 100.0

void ga_windower_reset(ga_windower *windower) {
    memset(windower, 0, sizeof *windower);
    windower->previous.start_s = -GA_INFINITY;
}

void ga_drop_gyro(float *samples) {
    for (int row = 0; row < GA_WINDOW; row++)
        memset(samples + row * GA_CHANNELS + GA_AXES, 0, GA_AXES * sizeof(float));
}

/* Whether constant readings are those of a still phone whose noise is rounded away. */
static bool is_rounded_rest(const float *means, const float *variances) {
    for (int axis = 0; axis < GA_AXES; axis++)
        if (ga_abs(means[axis] / ROUNDING_MS2 - ga_round(means[axis] / ROUNDING_MS2)) >= 0.01) return false;
    return ga_sum_of_axes(variances + GA_AXES) < MAX_STILL_TURN;
}

static gaitauth_reason why_shut(const float *means, const float *variances, bool is_too_slow) {
    double gravity = ga_sqrt(ga_dot(means, means, GA_AXES)), motion = ga_sum_of_axes(variances);
    if (gravity > MIN_GRAVITY && gravity < MAX_GRAVITY && motion > MIN_MOTION) {
        if (!is_too_slow) return GAITAUTH_REASON_NONE;
        /* Rounded readings of a gentle motion repeat too. */
        return motion > BRISK_MOTION ? GAITAUTH_REASON_RATE_TOO_SLOW : GAITAUTH_REASON_NOT_WALKING;
    }
    if (gravity >= MAX_GRAVITY ||
        (gravity > MIN_GRAVITY_G && gravity < MAX_GRAVITY_G && motion < MAX_MOTION_G))
        return GAITAUTH_REASON_WRONG_UNIT;
    if (gravity <= MIN_GRAVITY)
        return motion < FROZEN_VARIANCE ? GAITAUTH_REASON_DEAD_SENSOR : GAITAUTH_REASON_NO_GRAVITY;
    bool is_frozen = motion < FROZEN_VARIANCE && !is_rounded_rest(means, variances);
    return is_frozen ? GAITAUTH_REASON_DEAD_SENSOR : GAITAUTH_REASON_REST;
}

/* The axis that varies most, or with a `sign` of -1 least. */
static int extreme_axis(const float *variances, float sign) {
    int axis = 0;
    for (int other = 1; other < GA_AXES; other++)
        if (sign * variances[other] > sign * variances[axis]) axis = other;
    return axis;
}

static gaitauth_reason why_too_quiet(ga_windower *windower, const float *variances) {
    int axis = extreme_axis(variances, -1);
    double motion = ga_sum_of_axes(variances);
    bool is_quiet = motion > MIN_MOTION && variances[axis] < MIN_AXIS_SHARE * motion;
    if (!is_quiet || axis != windower->quiet_axis) windower->quiet_blocks = 0;
    if (!is_quiet) return GAITAUTH_REASON_NONE;
    windower->quiet_axis = axis;
    windower->quiet_blocks += windower->quiet_blocks < QUIET_BLOCKS;
    return windower->quiet_blocks == QUIET_BLOCKS ? GAITAUTH_REASON_DEAD_SENSOR : GAITAUTH_REASON_NOT_WALKING;
}

static ga_inspection inspect_gyroscope(const ga_block *block, const float *variances) {
    int liveliest = extreme_axis(variances, 1);
    /* After the filter, an exact zero is left only where the gyroscope gave nothing. */
    for (int row = 0; row < GA_HOP; row++)
        if (block->samples[row * GA_CHANNELS + GA_AXES + liveliest] == 0) return (ga_inspection){0};
    ga_inspection found = {.has_gyro = true};
    if (variances[extreme_axis(variances, -1)] <= MIN_GYRO_VARIANCE)
        found.gyro_fault = GAITAUTH_REASON_GYROSCOPE_DISAGREES;
    else if (variances[liveliest] >= MAX_GYRO_VARIANCE)
        found.gyro_fault = GAITAUTH_REASON_WRONG_GYROSCOPE_SCALE;
    else if (block->gyro_too_slow)
        found.gyro_fault = GAITAUTH_REASON_SLOW_GYROSCOPE;
    return found;
}

static ga_inspection inspect(ga_windower *windower) {
    const ga_block *block = &windower->block;
    float means[GA_CHANNELS], variances[GA_CHANNELS];
    ga_moments(block->samples, GA_HOP, means, variances);
    ga_inspection found = {.reason = why_too_quiet(windower, variances)};
    if (!found.reason) found.reason = why_shut(means, variances, block->acc_too_slow);
    if (!found.reason) found = inspect_gyroscope(block, variances + GA_AXES);
    if (found.has_gyro && ga_sum_of_axes(variances) > BRISK_MOTION)
        ga_check_gyroscope(&windower->gyroscope, block->samples);
    else
        windower->gyroscope.count = 0;
    return found;
}

static void open_window(ga_windower *windower, ga_inspection first, ga_inspection second, ga_window *window) {
    memcpy(windower->samples, windower->previous.samples, sizeof windower->block.samples);
    memcpy(windower->samples + GA_HOP * GA_CHANNELS, windower->block.samples, sizeof windower->block.samples);
    window->samples = windower->samples;
    if (first.has_gyro && second.has_gyro) {
        const gaitauth_reason faults[] = {first.gyro_fault, second.gyro_fault, windower->gyroscope.fault,
                                          windower->known_gyro_fault};
        for (size_t i = 0; i < GA_COUNT(faults) && !window->gyro_fault; i++) window->gyro_fault = faults[i];
        window->has_gyro = !window->gyro_fault;
    }
    if (!window->has_gyro) ga_drop_gyro(windower->samples);
}

bool ga_windower_add(ga_windower *windower, ga_window *window) {
    const ga_block *block = &windower->block;
    bool follows = ga_abs(block->start_s - windower->previous.start_s - GA_HOP_S) < 0.5 / GA_RATE_HZ;
    if (!follows) windower->gyroscope.count = 0;
    ga_inspection first = windower->previous_inspection, second = inspect(windower);

    *window = (ga_window){.end_s = block->start_s + GA_HOP_S};
    if (follows && (first.reason || second.reason)) {
        /* One odd block may be a phone that is turned over, so rest or a fault counts only if both show one.
         */
        bool agreed = first.reason == second.reason ||
                      (gaitauth_reason_advice(first.reason) && gaitauth_reason_advice(second.reason));
        window->reason = agreed ? second.reason : GAITAUTH_REASON_NOT_WALKING;
    } else if (follows) {
        open_window(windower, first, second, window);
    }
    windower->previous = *block;
    windower->previous_inspection = second;
    return follows;
}
