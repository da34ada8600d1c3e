#include "recent_walk.h"

#define LONGEST_PAUSE_S 30.0 /* within one walk */
#define TOLERANCE_S 1e-3

enum { BLOCK_NUMBERS = GA_HOP * GA_CHANNELS };

static int sensor_of(int number) {
    return number / GA_AXES % 2;
}

static void hold(ga_held_block *block, const float *samples) {
    double peaks[2] = {1e-9, 1e-9};
    for (int i = 0; i < BLOCK_NUMBERS; i++)
        peaks[sensor_of(i)] = ga_max(peaks[sensor_of(i)], ga_abs(samples[i]));
    for (int sensor = 0; sensor < 2; sensor++) block->steps[sensor] = (float)(peaks[sensor] / INT16_MAX);
    for (int i = 0; i < BLOCK_NUMBERS; i++)
        block->values[i] = (int16_t)ga_round(samples[i] / block->steps[sensor_of(i)]);
}

void ga_recent_walk_add(ga_recent_walk *walk, const ga_window *window) {
    if (window->end_s - GA_WINDOW_S < walk->start_s - TOLERANCE_S) return;
    double since_s = walk->count ? window->end_s - walk->windows[walk->count - 1].end_s : GA_INFINITY;
    if (walk->count && since_s > LONGEST_PAUSE_S) ga_recent_walk_clear(walk);
    bool is_neighbour = since_s < 1.5 * GA_HOP_S;
    unsigned first =
        walk->count ? (walk->windows[walk->count - 1].block + 2u - is_neighbour) % GA_HELD_BLOCKS : 0;
    unsigned second = (first + 1) % GA_HELD_BLOCKS;
    while (walk->count && (walk->windows[0].block == first || walk->windows[0].block == second))
        memmove(walk->windows, walk->windows + 1, --walk->count * sizeof *walk->windows);
    /* A shared block has its gyroscope if either window has. */
    if (!is_neighbour || window->has_gyro) hold(&walk->blocks[first], window->samples);
    hold(&walk->blocks[second], window->samples + BLOCK_NUMBERS);
    walk->windows[walk->count].end_s = window->end_s;
    walk->windows[walk->count].has_gyro = window->has_gyro;
    walk->windows[walk->count].gyro_fault = window->gyro_fault;
    walk->windows[walk->count++].block = (uint8_t)first;
}

void ga_recent_walk_clear(ga_recent_walk *walk) {
    if (walk->count) memset(walk->blocks, 0, sizeof walk->blocks);
    walk->count = 0;
}

size_t ga_vouched_windows(const ga_recent_walk *walk, double time_s) {
    size_t count = walk->count;
    while (count && walk->windows[count - 1].end_s > time_s + TOLERANCE_S) count--;
    return count && time_s - walk->windows[count - 1].end_s <= GA_VOUCH_WITHIN_S ? count : 0;
}

ga_window ga_held_window(const ga_recent_walk *walk, size_t index, float *samples) {
    for (int half = 0; half < 2; half++) {
        const ga_held_block *block = &walk->blocks[(walk->windows[index].block + half) % GA_HELD_BLOCKS];
        for (int i = 0; i < BLOCK_NUMBERS; i++)
            samples[half * BLOCK_NUMBERS + i] = block->values[i] * block->steps[sensor_of(i)];
    }
    if (!walk->windows[index].has_gyro) ga_drop_gyro(samples);
    return (ga_window){.end_s = walk->windows[index].end_s,
                       .samples = samples,
                       .has_gyro = walk->windows[index].has_gyro,
                       .gyro_fault = walk->windows[index].gyro_fault};
}
