/* Blocks to windows, behind a cheap gate that keeps rest and broken sensors away from the network. */
#ifndef GA_WINDOWS_H
#define GA_WINDOWS_H

#include "resampling.h"

typedef struct {
    double end_s;
    const float *samples; /* (GA_WINDOW, GA_CHANNELS); NULL if the gate is shut, and then `reason` says why */
    bool has_gyro;
    gaitauth_reason reason;
    gaitauth_reason gyro_fault; /* why a gyroscope was left out of the samples */
} ga_window;

typedef struct {
    ga_block block; /* the next one, for the resampler to fill */
    float samples[GA_WINDOW * GA_CHANNELS];
    ga_block previous;
    gaitauth_reason previous_reason;
    bool previous_has_gyro;
    int quiet_axis, quiet_blocks;
} ga_windower;

void ga_windower_reset(ga_windower *windower);

/* Joins `block` to the one before it. Returns false if a gap lies between them. */
bool ga_windower_add(ga_windower *windower, ga_window *window);

/* Leaves a window's samples as a phone with no gyroscope gives them. */
void ga_drop_gyro(float *samples);

/* Each channel's mean and variance over `count` samples. */
void ga_moments(const float *samples, size_t count, float means[GA_CHANNELS], float variances[GA_CHANNELS]);

#endif
