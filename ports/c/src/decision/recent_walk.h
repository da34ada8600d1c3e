/* The samples of the latest walk. They are embedded in full only if a proof vouches for them. */
#ifndef GA_RECENT_WALK_H
#define GA_RECENT_WALK_H

#include "../signal/windows.h"

#define GA_VOUCH_WITHIN_S 60.0 /* from the end of the walk to the proof */

enum { GA_HELD_BLOCKS = 33, GA_HELD_WINDOWS = GA_HELD_BLOCKS - 1 }; /* 42 s */

/* In 16 bits, scaled to each sensor's peak: half the memory, and no coarser than a phone's own readings. */
typedef struct {
    float steps[2];
    int16_t values[GA_HOP * GA_CHANNELS];
} ga_held_block;

typedef struct {
    double start_s; /* no window that began earlier is taken */
    size_t count;
    struct {
        double end_s;
        bool has_gyro;
        gaitauth_reason gyro_fault;
        uint8_t block; /* the first of its two; neighbouring windows share one */
    } windows[GA_HELD_WINDOWS];
    ga_held_block blocks[GA_HELD_BLOCKS]; /* a ring */
} ga_recent_walk;

void ga_recent_walk_add(ga_recent_walk *walk, const ga_window *window);

/* Also wipes the samples. */
void ga_recent_walk_clear(ga_recent_walk *walk);

/* How many windows, from the first, a proof at `time_s` vouches for. */
size_t ga_vouched_windows(const ga_recent_walk *walk, double time_s);

/* Its samples are written to `samples`. */
ga_window ga_held_window(const ga_recent_walk *walk, size_t index, float *samples);

#endif
