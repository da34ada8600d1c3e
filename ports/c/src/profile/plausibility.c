#include "plausibility.h"

enum { PREDICTOR_ORDER = 20, PREDICTOR_LAG = 3 }; /* it looks back 1.2 s, which is about one stride */
#define FLOOR 1e-4

/* Each limit lies just beyond real walks. Short walks scatter more, so they get some slack on top. */
#define MIN_STRUCTURE 0.36
#define MIN_QUIET_STRUCTURE 0.50 /* for a variance under 1 */
#define STRUCTURE_SLACK 0.65
#define MAX_REGULARITY 4.1
#define REGULARITY_SLACK 1.2
#define MIN_LIFT (-0.1)
#define LIFT_SLACK 0.25

typedef struct {
    double at[GA_AXES][GA_AXES];
} matrix;

/* The variance that Burg's linear predictor leaves of one channel. Of sines it leaves none. */
static double prediction_error(const float *channel, float mean) {
    double ahead[GA_WINDOW], backward[GA_WINDOW], *forward = ahead, energy = 0;
    for (int i = 0; i < GA_WINDOW; i++) ahead[i] = (double)channel[i * GA_CHANNELS] - mean;
    memcpy(backward, ahead, sizeof ahead);
    int count = GA_WINDOW;
    for (int order = 0; order < PREDICTOR_ORDER; order++) {
        forward += PREDICTOR_LAG, count -= PREDICTOR_LAG;
        double shared = 0, total = FLOOR;
        for (int i = 0; i < count; i++) {
            shared += forward[i] * backward[i];
            total += forward[i] * forward[i] + backward[i] * backward[i];
        }
        double reflection = 2 * shared / total;
        for (int i = 0; i < count; i++) {
            double before = forward[i];
            forward[i] -= reflection * backward[i];
            backward[i] -= reflection * before;
        }
    }
    for (int i = 0; i < count; i++) energy += forward[i] * forward[i] + backward[i] * backward[i];
    return energy / count / 2 + FLOOR;
}

static matrix covariance_of(const float *samples, const float *means) {
    matrix covariance = {{{FLOOR, 0, 0}, {0, FLOOR, 0}, {0, 0, FLOOR}}};
    for (int row = 0; row < GA_WINDOW; row++, samples += GA_CHANNELS)
        for (int one = 0; one < GA_AXES; one++)
            for (int other = 0; other < GA_AXES; other++)
                covariance.at[one][other] +=
                    ((double)samples[one] - means[one]) * ((double)samples[other] - means[other]) / GA_WINDOW;
    return covariance;
}

/* The variance of one axis that the other two do not explain. */
static double unshared(const matrix *covariance, int axis) {
    const double(*c)[GA_AXES] = covariance->at;
    int a = (axis + 1) % GA_AXES, b = (axis + 2) % GA_AXES;
    double explained = c[axis][a] * c[axis][a] * c[b][b] - 2 * c[axis][a] * c[axis][b] * c[a][b] +
                       c[axis][b] * c[axis][b] * c[a][a];
    return ga_max(FLOOR, c[axis][axis] - explained / (c[a][a] * c[b][b] - c[a][b] * c[a][b]));
}

/* The mean upward acceleration during jolts, in its own deviations. A footfall pushes up. */
static double lift_of(const float *samples, const float *gravity) {
    double squares = 0, jolts = 0, weighted = 0;
    for (int row = 0; row < GA_WINDOW; row++, samples += GA_CHANNELS) {
        double upward = 0, jolt = 0;
        for (int axis = 0; axis < GA_AXES; axis++) {
            upward += ((double)samples[axis] - gravity[axis]) * gravity[axis];
            if (row == 0 || row == GA_WINDOW - 1) continue;
            double change = (double)samples[axis + GA_CHANNELS] - samples[axis - GA_CHANNELS];
            jolt += change * change;
        }
        jolt = ga_sqrt(jolt) / (GA_WINDOW - 2);
        squares += upward * upward, jolts += jolt, weighted += upward * jolt;
    }
    return weighted / (ga_sqrt(squares / GA_WINDOW) * jolts + FLOOR);
}

ga_traits ga_traits_of(const ga_window *window) {
    float means[GA_CHANNELS], variances[GA_CHANNELS];
    ga_moments(window->samples, GA_WINDOW, means, variances);
    matrix covariance = covariance_of(window->samples, means);
    ga_traits traits = {.windows = 1, .lift = lift_of(window->samples, means)};
    double motion = 0, unpredicted = 0;
    for (int axis = 0; axis < GA_AXES; axis++) {
        double variance = covariance.at[axis][axis],
               error = prediction_error(window->samples + axis, means[axis]);
        traits.structure[axis] = ga_log(variance / error) + ga_log(variance / unshared(&covariance, axis));
        traits.variance[axis] = ga_log(variance);
        motion += variance;
        unpredicted += error;
    }
    traits.regularity = ga_log(motion / unpredicted);
    return traits;
}

void ga_add_traits(ga_traits *total, const ga_traits *more) {
    total->windows += more->windows;
    total->lift += more->lift;
    total->regularity += more->regularity;
    for (int axis = 0; axis < GA_AXES; axis++) {
        total->structure[axis] += more->structure[axis];
        total->variance[axis] += more->variance[axis];
    }
}

gaitauth_reason ga_fault_in(const ga_traits *total) {
    double count = total->windows;
    if (total->regularity > MAX_REGULARITY * count + REGULARITY_SLACK) return GAITAUTH_REASON_NOT_HUMAN;
    /* Noise follows neither from its own past nor from the other axes. A real axis that rough is a loud one.
     */
    for (int axis = 0; axis < GA_AXES; axis++) {
        double least = total->variance[axis] < 0 ? MIN_QUIET_STRUCTURE : MIN_STRUCTURE;
        if (total->structure[axis] < least * count - STRUCTURE_SLACK) return GAITAUTH_REASON_DEAD_SENSOR;
    }
    return total->lift < MIN_LIFT * count - LIFT_SLACK ? GAITAUTH_REASON_NEGATED_MOTION
                                                       : GAITAUTH_REASON_NONE;
}
