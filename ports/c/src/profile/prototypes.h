/* A bounded set of embeddings that stands for every way one person has been seen to walk. */
#ifndef GA_PROTOTYPES_H
#define GA_PROTOTYPES_H

#include "../model/model.h"

enum {
    GA_MAX_PROTOTYPES = 96,
    GA_MAX_PER_LESSON = 32,
    GA_MAX_PENDING = 12,
    GA_MAX_NUMBERS = 96 * 128 /* per mode: longer embeddings get fewer prototypes */
};

typedef struct {
    uint8_t weight; /* how many stretches were merged into it */
    bool with_gyro; /* if not, its GYRO row repeats its PLAIN one */
    uint8_t carry;
    bool on_stairs;
    uint8_t age; /* of a provisional one: how many vouched walks have come since */
} ga_prototype;

/* Its rows lie in an arena or, if they are only read, in a profile's file. */
typedef struct {
    ga_space_id space_id;
    size_t size, count;
    size_t pinned;    /* the first `pinned` are the enrolment, and are never merged */
    bool tells_carry; /* if not, each counts as the leg's */
    uint32_t walking_ms;
    ga_prototype each[GA_MAX_PROTOTYPES];
    int8_t *rows;      /* (GA_MODES, count, size). Only direction matters, so no scale is kept */
    size_t mode_bytes; /* from the first PLAIN row to the first GYRO row */
} ga_prototypes;

static inline int8_t *ga_row(const ga_prototypes *set, size_t index, int mode) {
    return set->rows + (size_t)mode * set->mode_bytes + index * set->size;
}

size_t ga_most_prototypes(size_t size);

/* How many an enrolment may fill. The other half of a profile is for lessons. */
size_t ga_most_enrolled(size_t size);

/* How many may be provisional, and how many may wait in a newer model's space. */
size_t ga_most_pending(size_t size);

ga_prototypes ga_prototypes_in(ga_arena *arena, size_t size, size_t capacity);

/* Has an empty set take the embeddings of `model`. */
void ga_use_space(ga_prototypes *set, const gaitauth_model *model);

/* Sets `found` to the model whose embeddings these are: `model`, or one of its predecessors. */
gaitauth_status ga_model_of(const gaitauth_model *model, const ga_prototypes *set,
                            const gaitauth_model **found);

/* A set of one, whose rows stay where they are. */
ga_prototypes ga_single_prototype(const ga_prototypes *set, size_t index);

/* Leaves those that are marked, with their share of the walking. */
void ga_keep_only(ga_prototypes *set, const bool *kept);
void ga_add_walking_ms(ga_prototypes *set, uint32_t walking_ms);

/* Returns false if `to` has too little room. */
bool ga_copy_prototypes(const ga_prototypes *from, ga_prototypes *to);

bool ga_same_space(const ga_prototypes *one, const ga_prototypes *other);
bool ga_has_gyro(const ga_prototypes *set);
size_t ga_count_in_carry(const ga_prototypes *set, int carry);
unsigned ga_stretches_in_carry(const ga_prototypes *set, int carry);

/* To about 10 s if its model does not tell carries. */
double ga_walking_s(const ga_prototypes *set);

/* Scales a vector to fill the range. */
void ga_to_int8(const float *vector, size_t size, int8_t *row);

/* Adds `share` times the unit vector along `row`. */
void ga_add_direction(float *sum, const int8_t *row, size_t size, float share);

/* Writes that unit vector, and returns it. */
const float *ga_direction(const int8_t *row, size_t size, float *vector);

/* The cosine of a unit vector to `row`. */
float ga_cosine(const float *vector, const int8_t *row, size_t size);

/* Admits the prototypes of `first` and then of `second`, of which one may be empty or NULL. Past `limit`, it
 * merges the two most alike. Likeness ignores age and weight, so a rare walk is kept. */
void ga_condense(const ga_prototypes *first, const ga_prototypes *second, size_t limit, ga_prototypes *out);

#endif
