#include "prototypes.h"

enum { MAX_WEIGHT = 64 }; /* caps a prototype's inertia, so that it can follow slow change */
enum { MAX_SOURCES = 2 * GA_MAX_PROTOTYPES };

size_t ga_most_prototypes(size_t size) {
    return GA_MAX_NUMBERS / size < GA_MAX_PROTOTYPES ? GA_MAX_NUMBERS / size : GA_MAX_PROTOTYPES;
}

ga_prototypes ga_prototypes_in(ga_arena *arena, size_t size, size_t capacity) {
    size_t mode_bytes = capacity * size;
    return (ga_prototypes){
        .size = size, .rows = ga_take(arena, GA_MODES * mode_bytes), .mode_bytes = mode_bytes};
}

bool ga_copy_prototypes(const ga_prototypes *from, ga_prototypes *to) {
    ga_prototypes copy = *from;
    copy.rows = to->rows, copy.mode_bytes = to->mode_bytes;
    if (copy.count * copy.size > copy.mode_bytes) return false;
    for (int mode = 0; copy.count && mode < GA_MODES; mode++)
        memcpy(ga_row(&copy, 0, mode), ga_row(from, 0, mode), copy.count * copy.size);
    *to = copy;
    return true;
}

bool ga_same_space(const ga_prototypes *one, const ga_prototypes *other) {
    return one->size == other->size && ga_text_is(ga_bytes_of(one->space_id), other->space_id);
}

bool ga_has_gyro(const ga_prototypes *set) {
    size_t with_gyro = 0;
    for (size_t i = 0; i < set->count; i++) with_gyro += set->each[i].with_gyro;
    return 2 * with_gyro > set->count;
}

size_t ga_count_in_carry(const ga_prototypes *set, int carry) {
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++) count += set->each[i].carry == carry;
    return count;
}

void ga_to_int8(const float *vector, size_t size, int8_t *row) {
    double peak = 1e-12;
    for (size_t i = 0; i < size; i++) peak = ga_max(peak, ga_abs(vector[i]));
    for (size_t i = 0; i < size; i++) {
        float scaled = 127 * vector[i] / (float)peak;
        row[i] = (int8_t)(scaled >= -127.5f && scaled < 127.5f ? (int)(scaled + 128.5) - 128 : 0);
    }
}

/* A loop up to this has no remainder, so compilers vectorise it even at -O2. */
static size_t whole_vectors(size_t size) {
    return size / 16 * 16;
}

static float inverse_length(const int8_t *row, size_t size) {
    int32_t squares = 0;
    for (size_t i = 0; i < whole_vectors(size); i++) squares += row[i] * row[i];
    for (size_t i = whole_vectors(size); i < size; i++) squares += row[i] * row[i];
    return squares ? ga_inverse_root((float)squares) : 0;
}

void ga_add_direction(float *restrict sum, const int8_t *restrict row, size_t size, float share) {
    share *= inverse_length(row, size);
    for (size_t i = 0; i < whole_vectors(size); i++) sum[i] += share * row[i];
    for (size_t i = whole_vectors(size); i < size; i++) sum[i] += share * row[i];
}

float ga_cosine(const float *vector, const int8_t *row, size_t size) {
    float direction[GA_MAX_EMBEDDING];
    ga_add_direction(memset(direction, 0, size * sizeof(float)), row, size, 1);
    return ga_dot(vector, direction, size);
}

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
    size_t count, size;
} merger;

static void vector_of(const merger *all, size_t leader, int mode, float *vector) {
    memset(vector, 0, all->size * sizeof(float));
    for (const source *each = all->sources + leader; each < all->sources + all->count; each++)
        if (each->leader == leader) ga_add_direction(vector, each->rows[mode], all->size, each->shares[mode]);
}

static void find_most_alike(const merger *all, size_t pair[2]) {
    float best = (float)-GA_INFINITY, vector[GA_MAX_EMBEDDING], likeness[MAX_SOURCES];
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
            const source *each = &all->sources[other];
            if (each->leader == other && each->group.carry == all->sources[one].group.carry &&
                likeness[other] > best)
                best = likeness[other], pair[0] = one, pair[1] = other;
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
    merger all = {.size = first->size};
    admit(&all, first, limit);
    if (second) admit(&all, second, limit);
    memcpy(out->space_id, first->space_id, sizeof out->space_id);
    out->count = 0, out->size = all.size;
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
    uint64_t walking_ms = (uint64_t)first->walking_ms + (second ? second->walking_ms : 0);
    out->walking_ms = walking_ms < UINT32_MAX ? (uint32_t)walking_ms : UINT32_MAX;
}
