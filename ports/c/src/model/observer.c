#include "observer.h"

ga_observer ga_observer_in(ga_arena *arena, const gaitauth_model *model, size_t borrowed) {
    ga_reserve(&borrowed, ga_encode_room(model));
    ga_observer shared = {.model = model, .room = ga_take(arena, borrowed)};
    shared.variant = GA_TAKE(arena, float, GA_WINDOW *GA_CHANNELS);
    return ga_observer_beside(arena, &shared);
}

ga_observer ga_observer_beside(ga_arena *arena, const ga_observer *first) {
    ga_observer observer = {.model = first->model, .room = first->room, .variant = first->variant};
    size_t size = ga_largest_size(first->model);
    for (int mode = 0; mode < GA_MODES; mode++) observer.embeddings[mode] = GA_TAKE(arena, float, size);
    observer.tracker = ga_tracker_in(arena, size);
    return observer;
}

void ga_observer_restart(ga_observer *observer) {
    ga_tracker_restart(&observer->tracker);
    observer->is_mirrored = false;
}

static bool encode(ga_observer *observer, const ga_window *window, bool mirrored, int mode,
                   gaitauth_outputs *outputs) {
    float *samples = memcpy(observer->variant, window->samples, sizeof(float[GA_WINDOW][GA_CHANNELS]));
    if (mode == GA_PLAIN) ga_drop_gyro(samples);
    for (float *row = samples; mirrored && row < samples + GA_WINDOW * GA_CHANNELS; row += GA_CHANNELS)
        for (int axis = 0; axis < GA_AXES; axis++) row[axis] = -row[axis];
    observer->inferences++;
    bool ran = ga_encode(observer->model, observer->room, samples, observer->embeddings[mode], outputs);
    observer->failed |= !ran;
    return ran;
}

bool ga_observer_look(ga_observer *observer, const ga_window *window, bool both_modes, ga_walk *walk) {
    const gaitauth_model *model = observer->model;
    int mode = window->has_gyro ? GA_GYRO : GA_PLAIN;
    gaitauth_outputs outputs;
    observer->saw_running = false;
    if (!encode(observer, window, observer->is_mirrored, mode, &outputs)) return false;
    observer->saw_running = model->tells_running && outputs.running >= model->running;
    bool is_walking =
        outputs.walking >= model->walking && (!model->tells_running || outputs.running < model->running);
    if (!is_walking) return false;

    int view = mode + GA_MODES * observer->is_mirrored;
    walk->context =
        ga_tracker_add(&observer->tracker, model, window->end_s, view, observer->embeddings[mode], &outputs);
    for (int carry = 0; carry < GA_CARRIES; carry++) walk->probabilities[carry] = outputs.carry[carry];
    walk->gyro = window->has_gyro ? observer->embeddings[GA_GYRO] : NULL;
    walk->plain = !window->has_gyro || both_modes ? observer->embeddings[GA_PLAIN] : NULL;
    return !(walk->gyro && walk->plain) ||
           encode(observer, window, observer->is_mirrored, GA_PLAIN, &outputs);
}

bool ga_observer_look_in_mirror(ga_observer *observer, const ga_window *window, const ga_walk *walk) {
    gaitauth_outputs unused;
    return (!walk->gyro || encode(observer, window, !observer->is_mirrored, GA_GYRO, &unused)) &&
           (!walk->plain || encode(observer, window, !observer->is_mirrored, GA_PLAIN, &unused));
}

gaitauth_status ga_observer_status(ga_observer *observer) {
    bool failed = observer->failed;
    observer->failed = false;
    return failed ? GAITAUTH_NETWORK_FAILED : GAITAUTH_OK;
}
