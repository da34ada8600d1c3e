/* A bundle once read: its description, and a way to run its network. */
#ifndef GA_MODEL_H
#define GA_MODEL_H

#include "../network/network.h"

enum { GA_MAX_PRESETS = 8, GA_MAX_NEIGHBOURS = 64, GA_MAX_PRESET_NAME = 31 };

/* 64 kB, and more while a profile moves to a model with long embeddings. */
enum { GA_MAX_PROFILE_BYTES = 72 << 10 };

typedef char ga_space_id[GAITAUTH_MAX_SPACE_ID_BYTES + 1];

/* log-likelihood ratio = slope * (similarity - neutral) */
typedef struct {
    double slope, neutral;
} ga_line;

typedef struct {
    char name[GA_MAX_PRESET_NAME + 1];
    gaitauth_preset levels;
} ga_named_preset;

/* As in gaitauth/runtime/model/calibration.py, which explains each. */
typedef struct {
    double cohort_neighbours, profile_weight, probe_weight, size_weight;
    double steadiness_weight, typical_steadiness, mirror_penalty;
    double window_weight, crowd_weight, accept_margin, reject_margin, off_leg_margin, mixed_carry_margin,
        youth_margin;
    double worst_evidence, best_evidence, most_credit_lost, unclear_weight, erratic_cosine, steady_cosine;
    bool mirrors;
} ga_scoring;

struct gaitauth_model {
    ga_space_id space_id;
    double rate_hz, window, hop;
    size_t size; /* of an embedding */
    bool tells_running, tells_stairs, tells_carry;

    ga_scoring scoring;
    double match_llr, same_walker, walking, running;
    ga_line lines[GA_CARRIES][GA_MODES];
    size_t preset_count;
    ga_named_preset presets[GA_MAX_PRESETS];

    size_t cohort_count;  /* 0 unless the scoring uses one */
    const int8_t *cohort; /* (GA_MODES, cohort_count, size) embeddings of strangers */

    size_t listed_count, predecessor_count;
    ga_space_id listed[GAITAUTH_MAX_PREDECESSORS]; /* the predecessors that the bundle names */
    const gaitauth_model *predecessors[GAITAUTH_MAX_PREDECESSORS]; /* those that the host has given */

    bool has_weights;
    ga_network network;
    const ga_kernels *kernels;
    gaitauth_encoder encoder;
    void *encoder_context;
};

bool ga_preset_is_sound(const gaitauth_preset *preset);
const ga_named_preset *ga_find_preset(const gaitauth_model *model, const char *name);

/* Sets `scorer` to `model`, or to its predecessor of that space. */
gaitauth_status ga_model_for(const gaitauth_model *model, gaitauth_bytes space_id,
                             const gaitauth_model **scorer);

gaitauth_status ga_require_network(const gaitauth_model *model);

/* The longest embedding, and the most working memory, of `model` and its predecessors. */
size_t ga_largest_size(const gaitauth_model *model);
size_t ga_encode_room(const gaitauth_model *model);

/* `room` is ga_encode_room bytes, aligned. Returns false if the host's encoder failed. An output that the
 * model does not tell is as for level walking with the phone on the leg. */
bool ga_encode(const gaitauth_model *model, void *room, const float *window, float *embedding,
               gaitauth_outputs *outputs);

#endif
