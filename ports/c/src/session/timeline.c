#include "timeline.h"

#define MAX_LEAD_S 0.25
#define BATCHING_S 3.0 /* how late any host's samples may be */
#define BURST_S 0.5
#define STEADY_S 1.0     /* a lag that stays within this */
#define PATIENCE_S 2.0   /* for this long is another clock's */
#define REFUSED_S 5.0    /* of nothing but unusable samples is a fault */
#define CLOCK_STEP_S 2.0 /* between the host's two clocks; more is a sleep, a reboot or a new date */
#define DATE_STEP_S 30.0 /* the same under `wall_stamps`, which must allow for days of drift */

bool ga_check_now(gaitauth_now *now) {
    if (now->wall_s == 0) now->wall_s = now->steady_s;
    return ga_abs(now->steady_s) < GA_MAX_TIME_S && ga_abs(now->wall_s) < GA_MAX_TIME_S;
}

static ga_track track_from(double start_s, double offset_s) {
    return (ga_track){start_s, offset_s, -GA_INFINITY, GA_INFINITY, GA_INFINITY, GA_INFINITY};
}

void ga_timeline_restart(ga_timeline *timeline) {
    timeline->started_s = ga_now_s(timeline);
    for (int sensor = 0; sensor < GA_SENSORS; sensor++)
        timeline->tracks[sensor] = track_from(timeline->started_s, 0);
    timeline->caught_up_s = -GA_INFINITY, timeline->refused_s = GA_INFINITY;
    timeline->fault = GAITAUTH_REASON_NONE;
}

void ga_timeline_resume(ga_timeline *timeline, double sampled_s, const double offsets_s[GA_SENSORS]) {
    if (!timeline->wall_stamps) sampled_s = ga_max(sampled_s, ga_now_s(timeline) - timeline->max_delay_s);
    for (int sensor = 0; sensor < GA_SENSORS; sensor++)
        timeline->tracks[sensor] = track_from(sampled_s, offsets_s[sensor]);
}

bool ga_has_stepped(const ga_timeline *timeline, gaitauth_now before, bool may_have_rebooted) {
    gaitauth_now now = timeline->now;
    double steady_run_s = now.steady_s - before.steady_s, wall_run_s = now.wall_s - before.wall_s;
    double step_s = timeline->wall_stamps ? DATE_STEP_S : CLOCK_STEP_S;
    if (ga_abs(wall_run_s - steady_run_s) <= step_s && steady_run_s >= -step_s) return false;
    /* The date runs on through a reboot. A date set ahead looks the same, but helps a thief only if it puts
     * unread history out of reach. */
    bool is_reboot = may_have_rebooted && now.steady_s <= wall_run_s + step_s;
    return !(timeline->wall_stamps && is_reboot &&
             now.wall_s - ga_sampled_s(timeline) <= timeline->max_delay_s);
}

static bool explains(const ga_timeline *timeline, const ga_track *track, double lag_s) {
    double late_s = lag_s - track->offset_s;
    return late_s >= -MAX_LEAD_S && late_s <= ga_max(timeline->max_delay_s, BATCHING_S);
}

/* A late batch and a jump of the clock look alike at first, but only the jump's lag holds steady. */
static void judge_burst(const ga_timeline *timeline, ga_track *track, const ga_track *other) {
    double lag_s = track->burst_lag_s;
    if (explains(timeline, track, lag_s)) {
        track->odd_lag_s = GA_INFINITY;
    } else if (!(ga_abs(lag_s - track->odd_lag_s) <= STEADY_S)) {
        track->odd_lag_s = lag_s, track->odd_since_s = track->burst_s;
    } else if (ga_now_s(timeline) >= track->odd_since_s + PATIENCE_S) {
        /* Sensors that share a clock must share its offset, or their delays would put them out of step. */
        track->offset_s =
            explains(timeline, other, lag_s) ? other->offset_s : ga_min(lag_s, track->odd_lag_s);
        track->odd_lag_s = GA_INFINITY;
    }
}

/* A FIFO is emptied in a burst of batches, of which only the last is fresh. So each burst is judged by its
 * least lag, when the next begins. */
bool ga_align(ga_timeline *timeline, const gaitauth_samples *samples) {
    int sensor = ga_sensor_of(samples);
    ga_track *track = &timeline->tracks[sensor];
    size_t count = samples->count;
    while (count && !ga_finite(samples->time_s[count - 1])) count--;
    if (timeline->wall_stamps || !count) return false;
    double now_s = ga_now_s(timeline), offset_s = track->offset_s;
    if (now_s >= track->burst_s + BURST_S) {
        judge_burst(timeline, track, &timeline->tracks[1 - sensor]);
        track->burst_s = now_s, track->burst_lag_s = GA_INFINITY;
    }
    track->burst_lag_s = ga_min(track->burst_lag_s, now_s - samples->time_s[count - 1]);
    return track->offset_s != offset_s;
}

static bool is_sound(const gaitauth_samples *samples, size_t index) {
    bool sound = true;
    for (size_t i = 3 * index; i < 3 * index + 3; i++)
        sound &= (!samples->acc || ga_abs(samples->acc[i]) < GA_MAX_READING) &&
                 (!samples->gyro || ga_abs(samples->gyro[i]) < GA_MAX_READING);
    return sound;
}

bool ga_admit(ga_timeline *timeline, const gaitauth_samples *samples, size_t index) {
    ga_track *track = &timeline->tracks[ga_sensor_of(samples)];
    double time_s = samples->time_s[index] + track->offset_s;
    if (!(time_s > track->last_s && time_s <= ga_now_s(timeline) + MAX_LEAD_S && is_sound(samples, index)))
        return false;
    track->last_s = time_s;
    return true;
}

void ga_note_batch(ga_timeline *timeline, const gaitauth_samples *samples, bool any) {
    if (!samples->acc || timeline->wall_stamps) return; /* history may well be fetched twice */
    timeline->refused_s = any ? GA_INFINITY : ga_min(timeline->refused_s, ga_now_s(timeline));
    timeline->fault = GAITAUTH_REASON_NONE;
    if (ga_now_s(timeline) < timeline->refused_s + REFUSED_S) return;
    timeline->fault = GAITAUTH_REASON_DEAD_SENSOR;
    for (size_t i = 0; i < samples->count; i++)
        if (is_sound(samples, i)) timeline->fault = GAITAUTH_REASON_WRONG_TIME_SCALE;
}
