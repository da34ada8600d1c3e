#include "prototypes.h"

#define STRETCH_S 10.24

size_t ga_most_prototypes(size_t size) {
    return GA_MAX_NUMBERS / size < GA_MAX_PROTOTYPES ? GA_MAX_NUMBERS / size : GA_MAX_PROTOTYPES;
}

size_t ga_most_enrolled(size_t size) {
    return ga_most_prototypes(size) / 2;
}

size_t ga_most_pending(size_t size) {
    return ga_most_prototypes(size) * GA_MAX_PENDING / GA_MAX_PROTOTYPES;
}

ga_prototypes ga_prototypes_in(ga_arena *arena, size_t size, size_t capacity) {
    size_t mode_bytes = capacity * size;
    return (ga_prototypes){
        .size = size, .rows = ga_take(arena, GA_MODES * mode_bytes), .mode_bytes = mode_bytes};
}

void ga_use_space(ga_prototypes *set, const gaitauth_model *model) {
    memcpy(set->space_id, model->space_id, sizeof model->space_id);
    set->size = model->size;
    set->tells_carry = model->tells_carry;
}

gaitauth_status ga_model_of(const gaitauth_model *model, const ga_prototypes *set,
                            const gaitauth_model **found) {
    GA_TRY(ga_model_for(model, ga_bytes_of(set->space_id), found));
    return set->size == (*found)->size ? GAITAUTH_OK : GAITAUTH_OTHER_MODEL;
}

ga_prototypes ga_single_prototype(const ga_prototypes *set, size_t index) {
    ga_prototypes single = *set;
    single.count = 1, single.each[0] = set->each[index], single.rows = ga_row(set, index, GA_PLAIN);
    return single;
}

void ga_keep_only(ga_prototypes *set, const bool *kept) {
    double all = 0, left = 0;
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++) {
        all += set->each[i].weight;
        if (!kept[i]) continue;
        left += set->each[i].weight;
        for (int mode = 0; mode < GA_MODES; mode++)
            memmove(ga_row(set, count, mode), ga_row(set, i, mode), set->size);
        set->each[count++] = set->each[i];
    }
    set->count = count;
    set->walking_ms = count ? (uint32_t)(set->walking_ms * left / all) : 0;
}

void ga_add_walking_ms(ga_prototypes *set, uint32_t walking_ms) {
    set->walking_ms = walking_ms < UINT32_MAX - set->walking_ms ? set->walking_ms + walking_ms : UINT32_MAX;
}

bool ga_copy_prototypes(const ga_prototypes *from, ga_prototypes *to) {
    int8_t *rows = to->rows;
    size_t room = to->mode_bytes, bytes = from->count * from->size;
    if (bytes > room) return false;
    *to = *from;
    to->rows = rows, to->mode_bytes = room;
    for (int mode = 0; bytes && mode < GA_MODES; mode++)
        memcpy(ga_row(to, 0, mode), ga_row(from, 0, mode), bytes);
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

unsigned ga_stretches_in_carry(const ga_prototypes *set, int carry) {
    unsigned stretches = 0;
    for (size_t i = 0; i < set->count; i++)
        stretches += set->each[i].carry == carry ? set->each[i].weight : 0u;
    return stretches;
}

double ga_walking_s(const ga_prototypes *set) {
    unsigned stretches = 0;
    for (size_t i = 0; i < set->count; i++) stretches += set->each[i].weight;
    return stretches && set->walking_ms ? set->walking_ms / 1000.0 : STRETCH_S * stretches;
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

const float *ga_direction(const int8_t *row, size_t size, float *vector) {
    ga_add_direction(memset(vector, 0, size * sizeof(float)), row, size, 1);
    return vector;
}

float ga_cosine(const float *vector, const int8_t *row, size_t size) {
    float direction[GA_MAX_EMBEDDING];
    return ga_dot(vector, ga_direction(row, size, direction), size);
}
