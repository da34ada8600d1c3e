/* What the steps from readings to windows share. */
#ifndef GA_SAMPLE_H
#define GA_SAMPLE_H

#include "../base/maths.h"

enum { GA_AXES = 3, GA_CHANNELS = 6, GA_RATE_HZ = 50, GA_HOP = 64, GA_WINDOW = 2 * GA_HOP };

#define GA_HOP_S ((double)GA_HOP / GA_RATE_HZ)
#define GA_WINDOW_S ((double)GA_WINDOW / GA_RATE_HZ)
#define GA_MAX_STEP_S 0.35 /* a longer step is a gap */
#define GA_SLOWEST_HZ 17.0 /* a sensor set to the least rate, 18 Hz, measures a little under it */

/* Both sensors at one time, with zeros for a gyroscope that gave nothing. */
typedef struct {
    double time_s;
    float values[GA_CHANNELS];
} ga_sample;

/* Each channel's mean and variance over `count` samples. */
void ga_moments(const float *samples, size_t count, float means[GA_CHANNELS], float variances[GA_CHANNELS]);

static inline double ga_sum_of_axes(const float values[GA_AXES]) {
    return (double)values[0] + values[1] + values[2];
}

#endif
