#include "network.h"

enum { WALKING, RUNNING, STAIRS, CARRY, LOGITS = CARRY + GA_CARRIES };

_Static_assert((int)GA_FEATURES <= GA_SIGNALS, "the signature takes the signals' place");

typedef struct {
    ga_scratch scratch;
    ga_folded *folded;
    float *power, *joined;
} workspace;

static ga_head unpack_head(ga_unpacker *pack, size_t features) {
    ga_head head = {.size = ga_unpack_size(pack, GA_MAX_EMBEDDING)};
    head.weight = ga_unpack_float(pack);
    head.weights = ga_unpack_weights(pack, 1, features);
    ga_require(&pack->bytes, head.weights.outputs >= head.size + LOGITS);
    return head;
}

bool ga_network_unpack(ga_network *network, gaitauth_bytes weights, size_t size) {
    ga_unpacker pack = {.bytes = ga_reader_of(weights), .sizes.narrow = GA_SIGNALS};
    ga_unpack_temporal(&network->temporal, &pack);
    network->spectra = ga_unpack_spectra(&pack);
    network->channel = ga_unpack_channel(&pack, network->spectra.bins);
    network->heads[0] = unpack_head(&pack, network->temporal.features);
    network->heads[1] = unpack_head(&pack, network->channel.features);
    network->signature = ga_unpack_signature(&pack, network->spectra.bins);
    network->back_end = ga_unpack_back_end(&pack, network->heads[0].size + network->heads[1].size, size);
    network->sizes = pack.sizes;
    return ga_read_whole(&pack.bytes) && size <= GA_MAX_EMBEDDING;
}

static workspace lay_out(ga_arena *arena, const ga_network *network) {
    workspace space = {.scratch.wide = GA_TAKE(arena, float, network->sizes.wide)};
    space.scratch.narrow = GA_TAKE(arena, float, network->sizes.narrow);
    space.scratch.tokens = ga_take(arena, network->sizes.bytes);
    space.scratch.branch = ga_take(arena, network->sizes.bytes);
    space.scratch.padded = ga_take(arena, network->sizes.bytes);
    space.folded = GA_TAKE(arena, ga_folded, 1);
    space.power = GA_TAKE(arena, float, GA_CHANNELS *GA_HALF);
    space.joined =
        GA_TAKE(arena, float, network->back_end.learned_size + network->back_end.signature_size + GA_LANES);
    return space;
}

size_t ga_network_room(const ga_network *network) {
    ga_arena arena = ga_arena_in(NULL);
    lay_out(&arena, network);
    return arena.used;
}

static void run_head(const ga_head *head, const ga_scratch *scratch, float *part, float logits[LOGITS]) {
    scratch->kernels->apply(&head->weights, scratch->tokens, 1, 0, scratch->wide);
    ga_normalise(scratch->wide, head->size);
    for (size_t i = 0; i < head->size; i++) part[i] = head->weight * scratch->wide[i];
    for (size_t i = 0; i < LOGITS; i++) logits[i] += scratch->wide[head->size + i];
}

static int mode_of(const float *window) {
    for (int at = GA_AXES; at < GA_WINDOW * GA_CHANNELS; at += GA_CHANNELS)
        if (window[at] != 0 || window[at + 1] != 0 || window[at + 2] != 0) return GA_GYRO;
    return GA_PLAIN;
}

void ga_network_run(const ga_network *network, const ga_kernels *kernels, void *room, const float *window,
                    float *embedding, gaitauth_outputs *outputs) {
    ga_arena arena = ga_arena_in(room);
    workspace space = lay_out(&arena, network);
    space.scratch.kernels = kernels;
    const ga_scratch *scratch = &space.scratch;
    float *signals = scratch->narrow, logits[CARRY + GA_LANES] = {0};

    ga_body_frame(window, signals);
    ga_fold(signals, space.folded);
    ga_run_temporal(&network->temporal, scratch, signals);
    run_head(&network->heads[0], scratch, space.joined, logits);
    ga_power(&network->spectra, scratch, space.folded, space.power);
    ga_run_channel(&network->channel, scratch, space.power);
    run_head(&network->heads[1], scratch, space.joined + network->heads[0].size, logits);

    outputs->walking = 1 / (1 + ga_exp(-logits[WALKING]));
    outputs->running = 1 / (1 + ga_exp(-logits[RUNNING]));
    outputs->stairs = 1 / (1 + ga_exp(-logits[STAIRS]));
    ga_softmax(kernels, logits + CARRY, 1, GA_CARRIES);
    memcpy(outputs->carry, logits + CARRY, sizeof outputs->carry);

    float *features = scratch->narrow;
    ga_run_signature(&network->signature, scratch, space.folded, space.power, features);
    ga_run_back_end(&network->back_end, mode_of(window), scratch, features, outputs->carry, space.joined,
                    embedding);
}
