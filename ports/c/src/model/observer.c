#include "observer.h"

ga_observer ga_observer_in(ga_arena *arena, const gaitauth_model *model, size_t borrowed) {
    ga_observer observer = {.model = model};
    size_t size = ga_largest_size(model);
    ga_reserve(&borrowed, ga_encode_room(model));
    observer.room = ga_take(arena, borrowed);
    for (int mode = 0; mode < GA_MODES; mode++) observer.embeddings[mode] = GA_TAKE(arena, float, size);
    observer.last_embedding = GA_TAKE(arena, float, size);
    observer.without_gyro = GA_TAKE(arena, float, GA_WINDOW *GA_CHANNELS);
    return observer;
}

void ga_observer_restart(ga_observer *observer) {
    observer->running_windows = 0;
    for (int i = 0; i < GA_POOLED_WINDOWS; i++) observer->recent[i].end_s = -GA_INFINITY;
}

int ga_likeliest_carry(const double probabilities[GA_CARRIES]) {
    int best = 0;
    for (int carry = 1; carry < GA_CARRIES; carry++)
        best = probabilities[carry] > probabilities[best] ? carry : best;
    return best;
}

static int pool_carry(ga_observer *observer, double end_s, const float probabilities[GA_CARRIES]) {
    memmove(observer->recent, observer->recent + 1, sizeof observer->recent - sizeof observer->recent[0]);
    observer->recent[GA_POOLED_WINDOWS - 1].end_s = end_s;
    memcpy(observer->recent[GA_POOLED_WINDOWS - 1].carry, probabilities, GA_CARRIES * sizeof(float));
    double totals[GA_CARRIES] = {0};
    for (int i = 0; i < GA_POOLED_WINDOWS; i++)
        if (observer->recent[i].end_s >= end_s - (GA_POOLED_WINDOWS - 0.5) * GA_HOP_S)
            for (int carry = 0; carry < GA_CARRIES; carry++)
                totals[carry] += observer->recent[i].carry[carry];
    return ga_likeliest_carry(totals);
}

/* A walk is steady as far as a window's embedding is like the one just before it. Without one, or with broken
 * numbers, a window counts as clear, so that neither a pause nor a faulty sensor can soften the evidence. */
static double track_clarity(ga_observer *observer, const ga_window *window, double stairs) {
    const gaitauth_model *model = observer->model;
    const float *embedding = observer->embeddings[window->has_gyro ? GA_GYRO : GA_PLAIN];
    double clarity = 1 - stairs, apart_s = window->end_s - observer->recent[GA_POOLED_WINDOWS - 1].end_s;
    if (apart_s < 1.5 * GA_HOP_S && window->has_gyro == observer->last_had_gyro) {
        double likeness = ga_dot(embedding, observer->last_embedding, model->size),
               steadiness =
                   (likeness - model->erratic_cosine) / (model->steady_cosine - model->erratic_cosine);
        /* Not ga_clamp, which would turn a NaN into 0, and so excuse the window. */
        clarity *= steadiness < 0 ? 0 : steadiness > 1 ? 1 : steadiness;
    }
    memcpy(observer->last_embedding, embedding, model->size * sizeof(float));
    observer->last_had_gyro = window->has_gyro;
    return clarity >= 0 && clarity <= 1 ? clarity : 1;
}

static bool encode(ga_observer *observer, const float *samples, int mode, gaitauth_outputs *outputs) {
    observer->inferences++;
    bool ran = ga_encode(observer->model, observer->room, samples, observer->embeddings[mode], outputs);
    observer->failed |= !ran;
    return ran;
}

gaitauth_status ga_observer_status(ga_observer *observer) {
    bool failed = observer->failed;
    observer->failed = false;
    return failed ? GAITAUTH_NETWORK_FAILED : GAITAUTH_OK;
}

bool ga_observer_look(ga_observer *observer, const ga_window *window, bool both_modes, ga_walk *walk) {
    gaitauth_outputs outputs;
    if (!encode(observer, window->samples, window->has_gyro ? GA_GYRO : GA_PLAIN, &outputs)) return false;
    bool running = observer->model->tells_running && outputs.running >= observer->model->running;
    observer->running_windows = running ? observer->running_windows + 1 : 0;
    if (running || !(outputs.walking >= observer->model->walking)) return false;

    /* Before `recent` takes this window. */
    walk->clarity = observer->model->tells_stairs ? track_clarity(observer, window, outputs.stairs) : 1;
    walk->carry = pool_carry(observer, window->end_s, outputs.carry);
    for (int carry = 0; carry < GA_CARRIES; carry++) walk->probabilities[carry] = outputs.carry[carry];
    walk->gyro = window->has_gyro ? observer->embeddings[GA_GYRO] : NULL;
    walk->plain = !window->has_gyro || both_modes ? observer->embeddings[GA_PLAIN] : NULL;
    if (walk->gyro && walk->plain) {
        memcpy(observer->without_gyro, window->samples, sizeof(float[GA_WINDOW][GA_CHANNELS]));
        ga_drop_gyro(observer->without_gyro);
        return encode(observer, observer->without_gyro, GA_PLAIN, &outputs);
    }
    return true;
}
