#include "pairing.h"

static const ga_reading NO_READING = {-GA_INFINITY, {0}};

void ga_pairer_reset(ga_pairer *pairer) {
    pairer->first = pairer->count = 0;
    pairer->passed_gyro = NO_READING;
}

/* The oldest waiting reading of that sensor, or NULL. */
static const ga_reading *waiting(const ga_pairer *pairer, bool gyro) {
    return pairer->count && pairer->gyro_leads == gyro ? &pairer->ring[pairer->first] : NULL;
}

static ga_reading dequeue(ga_pairer *pairer) {
    ga_reading oldest = pairer->ring[pairer->first];
    pairer->first = (pairer->first + 1) % pairer->capacity;
    pairer->count--;
    return oldest;
}

static void enqueue(ga_pairer *pairer, ga_reading reading, bool gyro) {
    pairer->gyro_leads = gyro;
    pairer->ring[(pairer->first + pairer->count++) % pairer->capacity] = reading;
}

/* Interpolates between the gyroscope's readings either side, leaving zeros in a gap or where `after` is NULL.
 * Across a long step the reading is held, so that a slow sensor shows. */
static void release(const ga_pairer *pairer, ga_reading acc, const ga_reading *after, ga_sample_sink sink,
                    void *context) {
    const ga_reading *before = &pairer->passed_gyro;
    ga_sample sample = {acc.time_s, {acc.axes[0], acc.axes[1], acc.axes[2]}};
    if (after && after->time_s == acc.time_s) {
        memcpy(sample.values + GA_AXES, after->axes, sizeof after->axes);
    } else if (after && before->time_s <= acc.time_s && after->time_s - before->time_s <= GA_MAX_STEP_S) {
        double step_s = after->time_s - before->time_s;
        float share = step_s > 1 / GA_SLOWEST_HZ ? 0 : (float)((acc.time_s - before->time_s) / step_s);
        for (int axis = 0; axis < GA_AXES; axis++)
            sample.values[GA_AXES + axis] =
                before->axes[axis] + share * (after->axes[axis] - before->axes[axis]);
    }
    sink(context, &sample);
}

void ga_pairer_add_acc(ga_pairer *pairer, ga_reading acc, ga_sample_sink sink, void *context) {
    const ga_reading *gyro;
    while ((gyro = waiting(pairer, true)) && gyro->time_s < acc.time_s) pairer->passed_gyro = dequeue(pairer);
    if (gyro) {
        release(pairer, acc, gyro, sink, context);
        return;
    }
    if (pairer->count == pairer->capacity) release(pairer, dequeue(pairer), NULL, sink, context);
    enqueue(pairer, acc, false);
}

void ga_pairer_add_gyro(ga_pairer *pairer, ga_reading gyro, ga_sample_sink sink, void *context) {
    const ga_reading *acc;
    while ((acc = waiting(pairer, false)) && acc->time_s <= gyro.time_s)
        release(pairer, dequeue(pairer), &gyro, sink, context);
    if (acc) {
        pairer->passed_gyro = gyro;
        return;
    }
    if (pairer->count == pairer->capacity) pairer->passed_gyro = dequeue(pairer);
    enqueue(pairer, gyro, true);
}

void ga_pairer_give_up(ga_pairer *pairer, double time_s, ga_sample_sink sink, void *context) {
    const ga_reading *acc;
    while ((acc = waiting(pairer, false)) && acc->time_s <= time_s)
        release(pairer, dequeue(pairer), NULL, sink, context);
}

void ga_pairer_drop_gyro(ga_pairer *pairer, double time_s) {
    const ga_reading *gyro;
    while ((gyro = waiting(pairer, true)) && gyro->time_s <= time_s) dequeue(pairer);
    if (pairer->passed_gyro.time_s <= time_s) pairer->passed_gyro = NO_READING;
}
