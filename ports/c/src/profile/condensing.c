/* Keeps a set of prototypes within its limit, by merging. */
#include "prototypes.h"

enum { MAX_WEIGHT = 64 }; /* caps a prototype's inertia, so that it can follow slow change */
enum { MAX_SOURCES = 2 * GA_MAX_PROTOTYPES };

/* A merged prototype is kept as a weighted sum of its sources: that is exact, and needs no room for vectors.
 */
typedef struct {
    const int8_t *rows[GA_MODES];
    float shares[GA_MODES];
    ga_prototype group; /* for all that were merged into this source */
    uint8_t leader;     /* the source that it was merged into, or itself */
} source;

typedef struct {
    source sources[MAX_SOURCES];
    size_t count, size, pinned;
} merger;

static void vector_of(const merger *all, size_t leader, int mode, float *vector) {
    memset(vector, 0, all->size * sizeof(float));
    for (const source *each = all->sources + leader; each < all->sources + all->count; each++)
        if (each->leader == leader) ga_add_direction(vector, each->rows[mode], all->size, each->shares[mode]);
}

/* Each exceeds the range of a cosine and of the lesser costs, so these pairs are a last resort. */
static double cost_of_merging(const merger *all, size_t one, size_t other) {
    ga_prototype first = all->sources[one].group, second = all->sources[other].group;
    return 2 * (first.on_stairs != second.on_stairs) + 4 * (first.carry != second.carry) +
           8 * (one < all->pinned);
}

static void find_most_alike(const merger *all, size_t pair[2]) {
    double best = -GA_INFINITY;
    float vector[GA_MAX_EMBEDDING], likeness[MAX_SOURCES];
    for (size_t one = 0; one < all->count; one++) {
        if (all->sources[one].leader != one) continue;
        vector_of(all, one, GA_PLAIN, vector);
        for (size_t other = one + 1; other < all->count; other++) {
            const source *each = &all->sources[other];
            likeness[other] = 0;
            if (each->leader > one)
                likeness[each->leader] +=
                    each->shares[GA_PLAIN] * ga_cosine(vector, each->rows[GA_PLAIN], all->size);
        }
        for (size_t other = one + 1; other < all->count; other++) {
            double worth = likeness[other] - cost_of_merging(all, one, other);
            if (all->sources[other].leader == other && worth > best)
                best = worth, pair[0] = one, pair[1] = other;
        }
    }
}

static void scale_group(merger *all, size_t leader, int mode, float factor) {
    for (size_t i = leader; i < all->count; i++)
        if (all->sources[i].leader == leader) all->sources[i].shares[mode] *= factor;
}

static void merge(merger *all, const size_t pair[2]) {
    ga_prototype *kept = &all->sources[pair[0]].group, gone = all->sources[pair[1]].group;
    bool with_gyro = kept->with_gyro || gone.with_gyro;
    for (int side = 0; side < 2; side++) {
        ga_prototype group = all->sources[pair[side]].group;
        scale_group(all, pair[side], GA_PLAIN, group.weight);
        scale_group(all, pair[side], GA_GYRO, group.with_gyro == with_gyro ? group.weight : 0.0f);
    }
    for (size_t i = pair[1]; i < all->count; i++)
        if (all->sources[i].leader == pair[1]) all->sources[i].leader = (uint8_t)pair[0];
    for (int mode = 0; mode < GA_MODES; mode++) {
        float vector[GA_MAX_EMBEDDING];
        vector_of(all, pair[0], mode, vector);
        scale_group(all, pair[0], mode, ga_inverse_root(ga_dot(vector, vector, all->size) + 1e-12f));
    }
    kept->weight =
        (uint8_t)(kept->weight + gone.weight < MAX_WEIGHT ? kept->weight + gone.weight : MAX_WEIGHT);
    kept->with_gyro = with_gyro;
}

static void admit(merger *all, const ga_prototypes *set, size_t limit) {
    for (size_t i = 0; i < set->count; i++) {
        all->sources[all->count] = (source){
            {ga_row(set, i, GA_PLAIN), ga_row(set, i, GA_GYRO)}, {1, 1}, set->each[i], (uint8_t)all->count};
        if (++all->count <= limit) continue;
        size_t pair[2] = {0, all->count - 1};
        find_most_alike(all, pair);
        merge(all, pair);
    }
}

void ga_condense(const ga_prototypes *first, const ga_prototypes *second, size_t limit, ga_prototypes *out) {
    if (!first || !first->count) first = second, second = NULL;
    merger all = {.size = first->size, .pinned = first->pinned};
    admit(&all, first, limit);
    if (second) admit(&all, second, limit);
    memcpy(out->space_id, first->space_id, sizeof out->space_id);
    out->count = 0, out->size = all.size, out->pinned = all.pinned;
    out->tells_carry = first->tells_carry || (second && second->count && second->tells_carry);
    for (size_t leader = 0; leader < all.count; leader++) {
        if (all.sources[leader].leader != leader) continue;
        for (int mode = 0; mode < GA_MODES; mode++) {
            float vector[GA_MAX_EMBEDDING];
            vector_of(&all, leader, mode, vector);
            ga_to_int8(vector, all.size, ga_row(out, out->count, mode));
        }
        out->each[out->count++] = all.sources[leader].group;
    }
    out->walking_ms = first->walking_ms;
    if (second && second->count) ga_add_walking_ms(out, second->walking_ms);
}
