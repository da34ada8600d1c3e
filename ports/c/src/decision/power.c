#include "power.h"

enum {
    GYRO_LINGER_WINDOWS = 8,          /* a stop at a door should not cost a restart of the gyroscope */
    SKIPPED_WHEN_SURE = 2,            /* while trust is full, or the phone is rejected */
    MAX_SKIPPED_WHEN_NOT_WALKING = 2, /* in a vehicle, say */
    RESTING_LATENCY_HOPS = 2
};

static int at_most(int count, int limit) {
    return count < limit ? count : limit;
}

ga_saver ga_saver_new(void) {
    return (ga_saver){.since_walking = GYRO_LINGER_WINDOWS};
}

gaitauth_needs ga_saver_needs(const ga_saver *saver, bool gyro_is_useful) {
    bool active = saver->since_walking < GYRO_LINGER_WINDOWS;
    return (gaitauth_needs){
        .gyroscope = active && gyro_is_useful,
        .wake_on_motion = saver->since_motion >= GA_SLEEP_AFTER_WINDOWS,
        .max_latency_s = GA_HOP_S * (active ? 1 : RESTING_LATENCY_HOPS),
    };
}

void ga_saver_rest(ga_saver *saver) {
    saver->to_skip = saver->misses = 0;
    saver->since_walking = at_most(saver->since_walking + 1, GYRO_LINGER_WINDOWS);
    saver->since_motion = at_most(saver->since_motion + 1, GA_SLEEP_AFTER_WINDOWS);
}

bool ga_saver_skips(ga_saver *saver) {
    saver->since_motion = 0;
    return --saver->to_skip >= 0;
}

void ga_saver_looked(ga_saver *saver, bool walking, bool sure) {
    if (walking) {
        saver->since_walking = saver->misses = 0;
        saver->to_skip = sure ? SKIPPED_WHEN_SURE : 0;
        return;
    }
    saver->to_skip = saver->misses / 2;
    saver->since_walking = at_most(saver->since_walking + 1 + saver->to_skip, GYRO_LINGER_WINDOWS);
    saver->misses = at_most(saver->misses + 1, 2 * MAX_SKIPPED_WHEN_NOT_WALKING);
}

void ga_saver_wake(ga_saver *saver) {
    saver->to_skip = 0;
}
