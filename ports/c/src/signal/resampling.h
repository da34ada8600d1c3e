/* Uneven samples to filtered blocks at 50 Hz. A block depends on the samples around it alone. */
#ifndef GA_RESAMPLING_H
#define GA_RESAMPLING_H

#include "sample.h"

enum {
    GA_MARGIN = 6, /* the filter's half-width, in output samples */
    GA_MIN_OVERSAMPLING = 4,
    GA_MAX_OVERSAMPLING = 10,
    /* Past this rate, beyond one burst, neighbouring samples are averaged so that a block's all fit. */
    GA_KEPT_RATE_HZ = 420,
    GA_KEPT_BURST = 40,
    GA_KEPT_SAMPLES = GA_KEPT_RATE_HZ * (GA_HOP + 2 * GA_MARGIN) / GA_RATE_HZ + GA_KEPT_BURST + 2
};

typedef struct {
    double start_s;
    float samples[GA_HOP * GA_CHANNELS];
    bool acc_too_slow, gyro_too_slow; /* whether the readings came too seldom, whatever their stamps said */
} ga_block;

typedef struct {
    double time_s;
    gaitauth_reason reason;
} ga_stall;

typedef struct {
    ga_sample kept[GA_KEPT_SAMPLES];
    size_t count;
    double last_s, origin_s, blocks_done, barren_since_s;
    int barren;       /* stretches in a row that were too short for a window */
    double allowance; /* how many more samples may be kept apart just now */
    double averaged;  /* how many the newest kept one stands for */
    int oversampling; /* that `taps` were made for */
    float taps[GA_MARGIN * GA_MAX_OVERSAMPLING];
} ga_resampler;

void ga_resampler_reset(ga_resampler *resampler);

/* Takes a sample later than the last. Returns whether it completed `block`. If samples keep coming that can
 * make none, it sets `stall`. */
bool ga_resampler_add(ga_resampler *resampler, const ga_sample *sample, ga_block *block, ga_stall *stall);

#endif
