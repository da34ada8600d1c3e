/* Whether the gyroscope agrees with the accelerometer. Each span of motion is fitted with the gyroscope as
 * given, and with rivals: the same readings rewired, rescaled or moved in time. It is at fault when a rival
 * keeps fitting much better. */
#ifndef GA_GYROSCOPE_H
#define GA_GYROSCOPE_H

#include "sample.h"

enum { GA_SPAN = 6 * GA_HOP, GA_RIVALS = 13, GA_MAX_LAG = 25, GA_LAGS = 2 * GA_MAX_LAG + 1 };

typedef struct {
    gaitauth_reason fault, first_fault; /* the verdict now, and the earliest of any */
    int count, spans, to_skip;          /* `count` samples are in the span; zero it to start another */
    /* The evidence: sums over the spans, in which the older ones fade. */
    double advantage[GA_RIVALS], turn_shortfall, gravity_shortfall, fit[GA_LAGS];
    float span[GA_SPAN * GA_CHANNELS];
} ga_gyroscope_check;

/* Takes a block of brisk motion. A check starts as zeros. */
void ga_check_gyroscope(ga_gyroscope_check *check, const float *block);

#endif
