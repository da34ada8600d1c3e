/* A phone's samples, in any chunks, to windows. */
#ifndef GA_STREAM_H
#define GA_STREAM_H

#include "../base/arena.h"
#include "pairing.h"
#include "windows.h"

#define GA_MAX_READING 1e6f /* beyond any sensor; keeps squares finite */
#define GA_MAX_TIME_S 1e11  /* seconds since 1970 fit; milliseconds since 1970 do not */

typedef void (*ga_window_sink)(void *context, const ga_window *window);

typedef struct {
    double last_s, last_gyro_s; /* of each sensor */
    double resampled_s;
    double tick_s; /* the stamp that is noted every so many samples, to see that the clock moves */
    unsigned since_tick;
    ga_pairer pairer;
    ga_resampler resampler;
    ga_windower windower;
} ga_stream;

enum { GA_DEFAULT_BACKLOG = 1024, GA_MAX_BACKLOG = 1 << 20 };

/* The stream is NULL if the arena only counts. `backlog` is at most GA_MAX_BACKLOG, or 0 for the default. */
ga_stream *ga_stream_in(ga_arena *arena, size_t backlog);

/* Forgets every sample. The next may not come before `last_s`. */
void ga_stream_restart(ga_stream *stream, double last_s);

/* Looks a whole chunk over. With GAITAUTH_CLOCK_ERROR, `behind_s` is how far time ran back. */
gaitauth_status ga_stream_check(const ga_stream *stream, const gaitauth_samples *samples, double *behind_s);

/* The chunk's first stamp of the accelerometer that is no repeat, or NULL. */
const double *ga_stream_first_new(const ga_stream *stream, const gaitauth_samples *samples);

/* Takes a chunk that has been checked. */
void ga_stream_push(ga_stream *stream, const gaitauth_samples *samples, ga_window_sink sink, void *context);

/* Takes a checked recording on a stream that has just restarted. A gyroscope that is found to disagree is
 * left out of all its windows. */
void ga_stream_push_whole(ga_stream *stream, const gaitauth_samples *recording, ga_window_sink sink,
                          void *context);

#endif
