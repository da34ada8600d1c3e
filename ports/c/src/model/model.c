#include "model.h"

bool ga_preset_is_sound(const gaitauth_preset *preset) {
    return ga_finite(preset->ceiling - preset->reject) && ga_finite(preset->bias) && preset->reject < 0 &&
           0 < preset->accept && preset->accept <= preset->ceiling;
}

const ga_named_preset *ga_find_preset(const gaitauth_model *model, const char *name) {
    for (size_t i = 0; i < model->preset_count; i++)
        if (ga_text_is(ga_bytes_of(name), model->presets[i].name)) return &model->presets[i];
    return NULL;
}

gaitauth_model_info gaitauth_model_describe(const gaitauth_model *model) {
    return (gaitauth_model_info){
        .space_id = model->space_id,
        .kernels = model->kernels->name,
        .embedding_size = model->size,
        .window = GA_WINDOW,
        .hop = GA_HOP,
        .rate_hz = GA_RATE_HZ,
        .max_profile_size = GA_MAX_PROFILE_BYTES,
        .has_weights = model->has_weights,
        .tells_running = model->tells_running,
        .tells_stairs = model->tells_stairs,
        .tells_carry = model->tells_carry,
    };
}

void gaitauth_model_use_encoder(gaitauth_model *model, gaitauth_encoder encoder, void *context) {
    model->encoder = encoder;
    model->encoder_context = context;
}

gaitauth_status ga_require_network(const gaitauth_model *model) {
    if (!model) return GAITAUTH_BAD_ARGUMENT;
    return model->has_weights || model->encoder ? GAITAUTH_OK : GAITAUTH_NO_NETWORK;
}

gaitauth_status gaitauth_model_use_predecessor(gaitauth_model *model, const gaitauth_model *earlier) {
    GA_TRY(ga_require_network(earlier));
    const gaitauth_model *known;
    if (!model || model->predecessor_count == GAITAUTH_MAX_PREDECESSORS ||
        ga_model_for(model, ga_bytes_of(earlier->space_id), &known) == GAITAUTH_OK)
        return GAITAUTH_BAD_ARGUMENT;
    model->predecessors[model->predecessor_count++] = earlier;
    return GAITAUTH_OK;
}

gaitauth_status ga_model_for(const gaitauth_model *model, gaitauth_bytes space_id,
                             const gaitauth_model **scorer) {
    for (size_t i = 0; i <= model->predecessor_count; i++) {
        *scorer = i ? model->predecessors[i - 1] : model;
        if (ga_text_is(space_id, (*scorer)->space_id)) return GAITAUTH_OK;
    }
    for (size_t i = 0; i < model->listed_count; i++)
        if (ga_text_is(space_id, model->listed[i])) return GAITAUTH_OLD_MODEL;
    return GAITAUTH_OTHER_MODEL;
}

size_t ga_largest_size(const gaitauth_model *model) {
    size_t size = model->size;
    for (size_t i = 0; i < model->predecessor_count; i++) ga_reserve(&size, model->predecessors[i]->size);
    return size;
}

size_t ga_encode_room(const gaitauth_model *model) {
    size_t room = 0;
    for (size_t i = 0; i <= model->predecessor_count; i++) {
        const gaitauth_model *each = i ? model->predecessors[i - 1] : model;
        if (each->has_weights) ga_reserve(&room, ga_network_room(&each->network));
    }
    return room;
}

bool ga_encode(const gaitauth_model *model, void *room, const float *window, float *embedding,
               gaitauth_outputs *outputs) {
    gaitauth_outputs given = {0};
    if (model->encoder) {
        if (!model->encoder(model->encoder_context, window, embedding, &given)) return false;
    } else if (model->has_weights) {
        ga_network_run(&model->network, model->kernels, room, window, embedding, &given);
    } else {
        return false;
    }
    *outputs = (gaitauth_outputs){
        .walking = given.walking,
        .running = model->tells_running ? given.running : 0,
        .stairs = model->tells_stairs ? given.stairs : 0,
        .carry[GAITAUTH_CARRY_LEG] = 1,
    };
    if (model->tells_carry) memcpy(outputs->carry, given.carry, sizeof given.carry);
    float sum = outputs->walking + outputs->running + outputs->stairs;
    for (int carry = 0; carry < GA_CARRIES; carry++) sum += outputs->carry[carry];
    float squares = 0; /* an embedding longer than 1 would match anyone */
    for (size_t i = 0; i < model->size; i++) squares += embedding[i] * embedding[i];
    return ga_finite(sum) && squares <= 1.1f;
}

size_t gaitauth_encode_size(const gaitauth_model *model) {
    return model ? ga_encode_room(model) + GA_ALIGNMENT - 1 : 0;
}

gaitauth_status gaitauth_encode(void *memory, size_t size, const gaitauth_model *model, const float *window,
                                float *embedding, gaitauth_outputs *outputs) {
    GA_TRY(ga_require_network(model));
    if (!memory || !window || !embedding || !outputs) return GAITAUTH_BAD_ARGUMENT;
    if (size < gaitauth_encode_size(model)) return GAITAUTH_TOO_SMALL;
    bool ran = ga_encode(model, ga_arena_in(memory).start, window, embedding, outputs);
    return ran ? GAITAUTH_OK : GAITAUTH_NETWORK_FAILED;
}
