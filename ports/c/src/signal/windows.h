/* Blocks to windows, behind a cheap gate that keeps rest and broken sensors away from the network. */
#ifndef GA_WINDOWS_H
#define GA_WINDOWS_H

#include "gyroscope.h"
#include "resampling.h"

typedef struct {
    double end_s;
    const float *samples; /* (GA_WINDOW, GA_CHANNELS); NULL if the gate is shut, and then `reason` says why */
    bool has_gyro;
    gaitauth_reason reason;
    gaitauth_reason gyro_fault; /* why a gyroscope was left out of the samples */
} ga_window;

/* What a block shows. `reason` is why the accelerometer shuts the gate. */
typedef struct {
    gaitauth_reason reason, gyro_fault;
    bool has_gyro;
} ga_inspection;

typedef struct {
    ga_block block; /* the next one, for the resampler to fill */
    float samples[GA_WINDOW * GA_CHANNELS];
    ga_block previous;
    ga_inspection previous_inspection;
    int quiet_axis, quiet_blocks;
    ga_gyroscope_check gyroscope;
    gaitauth_reason known_gyro_fault; /* of a whole recording, from an earlier pass */
} ga_windower;

void ga_windower_reset(ga_windower *windower);

/* Joins `block` to the one before it. Returns false if a gap lies between them. */
bool ga_windower_add(ga_windower *windower, ga_window *window);

/* Leaves a window's samples as a phone with no gyroscope gives them. */
void ga_drop_gyro(float *samples);

#endif
