/* The host's clock, and each sensor's samples put on it: in order, and never in its future. Some phones stamp
 * samples on another clock than they promise, and hubs repeat and delay batches. */
#ifndef GA_TIMELINE_H
#define GA_TIMELINE_H

#include "../signal/stream.h"

enum { GA_ACCELEROMETER, GA_GYROSCOPE, GA_SENSORS };

typedef struct {
    double last_s;                 /* the latest time that was admitted */
    double offset_s;               /* added to the sensor's stamps */
    double burst_s, burst_lag_s;   /* when the latest burst began, and the least lag in it */
    double odd_lag_s, odd_since_s; /* a lag that the offset does not explain, and when it was first seen */
} ga_track;

typedef struct {
    gaitauth_now now;
    double max_delay_s;
    bool wall_stamps;
    ga_track tracks[GA_SENSORS];
    double started_s;
    double caught_up_s;    /* the host has said that no more samples will come from before this */
    double refused_s;      /* since when the accelerometer's samples have all been refused, */
    gaitauth_reason fault; /* and why, once that has lasted */
} ga_timeline;

/* Fills in a date that is missing. Returns whether both clocks give seconds. */
bool ga_check_now(gaitauth_now *now);

static inline double ga_time_at(const ga_timeline *timeline, gaitauth_now reading) {
    return timeline->wall_stamps ? reading.wall_s : reading.steady_s;
}
static inline double ga_now_s(const ga_timeline *timeline) {
    return ga_time_at(timeline, timeline->now);
}
static inline double ga_last_s(const ga_timeline *timeline) {
    return timeline->tracks[GA_ACCELEROMETER].last_s;
}
static inline double ga_sampled_s(const ga_timeline *timeline) {
    return ga_max(ga_last_s(timeline), timeline->caught_up_s);
}

/* No samples from before this are still expected. */
static inline double ga_settled_s(const ga_timeline *timeline) {
    return ga_max(ga_sampled_s(timeline), ga_now_s(timeline) - timeline->max_delay_s);
}

/* Takes only samples from now on. */
void ga_timeline_restart(ga_timeline *timeline);

/* Goes on from where an earlier process stopped. */
void ga_timeline_resume(ga_timeline *timeline, double sampled_s, const double offsets_s[GA_SENSORS]);

/* Whether times from `before` are no longer on the samples' clock. */
bool ga_has_stepped(const ga_timeline *timeline, gaitauth_now before, bool may_have_rebooted);

static inline int ga_sensor_of(const gaitauth_samples *samples) {
    return samples->acc ? GA_ACCELEROMETER : GA_GYROSCOPE;
}

/* Follows a sensor onto another clock. Returns whether its offset changed. */
bool ga_align(ga_timeline *timeline, const gaitauth_samples *samples);

/* Whether a sample is usable and later than all before it. If so, the track's `last_s` is now its time. */
bool ga_admit(ga_timeline *timeline, const gaitauth_samples *samples, size_t index);

/* Sets `fault` after a batch, of which none was admitted unless `any`. */
void ga_note_batch(ga_timeline *timeline, const gaitauth_samples *samples, bool any);

#endif
