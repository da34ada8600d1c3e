#include "walkers.h"

enum { PART_WINDOWS = 6 }; /* about 9 s */

float ga_likeness_to_rest(const float *part, const float *whole, size_t size) {
    float rest[GA_MAX_EMBEDDING];
    for (size_t i = 0; i < size; i++) rest[i] = whole[i] - part[i];
    return ga_dot(part, rest, size) *
           ga_inverse_root(ga_dot(part, part, size) * ga_dot(rest, rest, size) + 1e-24f);
}

ga_parts ga_parts_in(ga_arena *arena, size_t size, size_t most_windows) {
    size_t capacity = most_windows / PART_WINDOWS;
    ga_parts parts = {
        .size = size, .capacity = capacity, .directions = GA_TAKE(arena, int8_t, capacity *size)};
    parts.lengths = GA_TAKE(arena, float, capacity);
    parts.carries = GA_TAKE(arena, uint8_t, capacity);
    parts.open = GA_TAKE(arena, float, GA_CARRIES *size);
    parts.totals = GA_TAKE(arena, float, GA_CARRIES *size);
    return parts;
}

void ga_parts_reset(ga_parts *parts) {
    parts->count = 0;
    memset(parts->windows, 0, sizeof parts->windows);
    memset(parts->open, 0, GA_CARRIES * parts->size * sizeof(float));
    memset(parts->totals, 0, GA_CARRIES * parts->size * sizeof(float));
}

void ga_parts_add(ga_parts *parts, const float *embedding, int carry) {
    if (parts->count == parts->capacity) return;
    size_t size = parts->size;
    float *open = parts->open + (size_t)carry * size, *total = parts->totals + (size_t)carry * size;
    for (size_t i = 0; i < size; i++) open[i] += embedding[i], total[i] += embedding[i];
    if (++parts->windows[carry] % PART_WINDOWS) return;
    ga_to_int8(open, size, parts->directions + parts->count * size);
    parts->lengths[parts->count] = (float)ga_sqrt(ga_dot(open, open, size));
    parts->carries[parts->count++] = (uint8_t)carry;
    memset(open, 0, size * sizeof(float));
}

bool ga_holds_two_walkers(const ga_parts *parts, double same_walker) {
    size_t size = parts->size, ends[GA_CARRIES] = {0}; /* a stretch stops short of its carry's last part */
    for (size_t i = 0; i < parts->count; i++) ends[parts->carries[i]] = i;
    for (size_t first = 0; first < parts->count; first++) {
        size_t carry = parts->carries[first], whole = parts->windows[carry] / PART_WINDOWS, length = 0;
        float stretch[GA_MAX_EMBEDDING] = {0};
        for (size_t last = first; last < ends[carry]; last++) {
            if (parts->carries[last] != carry) continue;
            ga_add_direction(stretch, parts->directions + last * size, size, parts->lengths[last]);
            length++;
            /* Each side must hold a third of the walk, since a flight of stairs looks like another person
             * too. */
            if (3 * length >= whole && 3 * (whole - length) >= whole &&
                ga_likeness_to_rest(stretch, parts->totals + carry * size, size) < same_walker)
                return true;
        }
    }
    return false;
}
