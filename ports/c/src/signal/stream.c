#include "stream.h"

#define GYRO_WAIT_S 2.0     /* how far the gyroscope may trail before the accelerometer goes on alone */
#define GYRO_BACKLOG_S 60.0 /* how far it may lead before its oldest readings are dropped */
#define TICK_SAMPLES 256u
#define MIN_TICK_S 0.064 /* no sensor gives 4,000 samples a second, so the clock must be stuck */

typedef struct {
    ga_stream *stream;
    ga_window_sink sink;
    void *context;
} route;

ga_stream *ga_stream_in(ga_arena *arena, size_t backlog) {
    size_t capacity = backlog ? backlog : GA_DEFAULT_BACKLOG;
    ga_stream *stream = GA_TAKE(arena, ga_stream, 1);
    ga_reading *ring = GA_TAKE(arena, ga_reading, capacity);
    if (stream) stream->pairer = (ga_pairer){.ring = ring, .capacity = capacity};
    return stream;
}

void ga_stream_restart(ga_stream *stream, double last_s) {
    stream->last_s = last_s;
    stream->last_gyro_s = stream->resampled_s = stream->tick_s = -GA_INFINITY;
    stream->since_tick = 0;
    ga_pairer_reset(&stream->pairer);
    ga_resampler_reset(&stream->resampler);
    ga_windower_reset(&stream->windower);
}

static bool are_readings(const float *values, size_t count) {
    bool usable = true;
    for (size_t i = 0; values && i < GA_AXES * count; i++)
        usable &= values[i] < GA_MAX_READING && values[i] > -GA_MAX_READING;
    return usable;
}

gaitauth_status ga_stream_check(const ga_stream *stream, const gaitauth_samples *samples, double *behind_s) {
    if (!samples) return GAITAUTH_BAD_ARGUMENT;
    if (!samples->count) return GAITAUTH_OK;
    const double *times = samples->time_s;
    if (!times || (samples->apart ? !samples->acc == !samples->gyro : !samples->acc))
        return GAITAUTH_BAD_ARGUMENT;
    for (size_t i = 0; i < samples->count; i++)
        if (!(ga_abs(times[i]) < GA_MAX_TIME_S)) return GAITAUTH_BAD_SAMPLES;
    for (size_t i = 1; i < samples->count; i++)
        if ((*behind_s = times[i - 1] - times[i]) > 0) return GAITAUTH_CLOCK_ERROR;
    if (!are_readings(samples->acc, samples->count) || !are_readings(samples->gyro, samples->count))
        return GAITAUTH_BAD_SAMPLES;
    *behind_s = (samples->acc ? stream->last_s : stream->last_gyro_s) - times[0];
    return *behind_s > 0 ? GAITAUTH_CLOCK_ERROR : GAITAUTH_OK;
}

static const double *first_after(const gaitauth_samples *samples, double time_s) {
    for (size_t i = 0; i < samples->count; i++)
        if (samples->time_s[i] > time_s) return &samples->time_s[i];
    return NULL;
}

const double *ga_stream_first_new(const ga_stream *stream, const gaitauth_samples *samples) {
    return samples->acc ? first_after(samples, stream->last_s) : NULL;
}

static void send_shut(const route *to, double time_s, gaitauth_reason reason) {
    to->sink(to->context, &(ga_window){.end_s = time_s, .reason = reason});
}

static void resample(void *context, const ga_sample *sample) {
    const route *to = context;
    ga_windower *windower = &to->stream->windower;
    ga_stall stall = {0};
    ga_window window;
    to->stream->resampled_s = sample->time_s;
    if (ga_resampler_add(&to->stream->resampler, sample, &windower->block, &stall) &&
        ga_windower_add(windower, &window))
        to->sink(to->context, &window);
    if (stall.reason) send_shut(to, stall.time_s, stall.reason);
}

/* Repeats count too: a clock that stands still gives nothing else. */
static void tick(const route *to, double time_s) {
    ga_stream *stream = to->stream;
    if (++stream->since_tick % TICK_SAMPLES) return;
    if (time_s - stream->tick_s < MIN_TICK_S) send_shut(to, time_s, GAITAUTH_REASON_WRONG_TIME_SCALE);
    stream->tick_s = time_s;
}

static ga_reading reading_at(const gaitauth_samples *samples, const float *values, size_t row) {
    values += GA_AXES * row;
    return (ga_reading){samples->time_s[row], {values[0], values[1], values[2]}};
}

static void push_gyroscope(route *to, const gaitauth_samples *samples) {
    ga_stream *stream = to->stream;
    const double *first_s = first_after(samples, stream->last_gyro_s);
    if (first_s) ga_pairer_drop_gyro(&stream->pairer, *first_s - GYRO_BACKLOG_S);
    for (size_t row = 0; row < samples->count; row++) {
        if (samples->time_s[row] <= stream->last_gyro_s) continue;
        stream->last_gyro_s = samples->time_s[row];
        ga_pairer_add_gyro(&stream->pairer, reading_at(samples, samples->gyro, row), resample, to);
    }
}

static void take_row(route *to, const gaitauth_samples *samples, size_t row) {
    if (samples->apart) {
        ga_pairer_add_acc(&to->stream->pairer, reading_at(samples, samples->acc, row), resample, to);
        return;
    }
    ga_sample sample = {.time_s = samples->time_s[row]};
    memcpy(sample.values, samples->acc + GA_AXES * row, GA_AXES * sizeof(float));
    if (samples->gyro)
        memcpy(sample.values + GA_AXES, samples->gyro + GA_AXES * row, GA_AXES * sizeof(float));
    resample(to, &sample);
}

void ga_stream_push(ga_stream *stream, const gaitauth_samples *samples, ga_window_sink sink, void *context) {
    route to = {stream, sink, context};
    if (!samples->acc) {
        push_gyroscope(&to, samples);
        return;
    }
    const double *first_s = ga_stream_first_new(stream, samples);
    if (first_s) {
        /* Counted from the chunk's start: the gyroscope's chunk for the same span may be the next call. */
        ga_pairer_give_up(&stream->pairer, samples->apart ? *first_s - GYRO_WAIT_S : GA_INFINITY, resample,
                          &to);
        if (!samples->apart) ga_pairer_reset(&stream->pairer);
    }
    for (size_t row = 0; row < samples->count; row++) {
        if (samples->time_s[row] > stream->last_s) {
            stream->last_s = samples->time_s[row];
            take_row(&to, samples, row);
        }
        tick(&to, samples->time_s[row]);
    }
}

static void ignore(void *context, const ga_window *window) {
    (void)context, (void)window;
}

void ga_stream_push_whole(ga_stream *stream, const gaitauth_samples *recording, ga_window_sink sink,
                          void *context) {
    if (recording->gyro) {
        ga_stream_push(stream, recording, ignore, NULL);
        gaitauth_reason fault = stream->windower.gyroscope.first_fault;
        ga_stream_restart(stream, -GA_INFINITY);
        stream->windower.known_gyro_fault = fault;
    }
    ga_stream_push(stream, recording, sink, context);
}
