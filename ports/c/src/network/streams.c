#include "streams.h"

void ga_unpack_temporal(ga_temporal_stream *stream, ga_unpacker *pack) {
    stream->rest = ga_unpack_floats(pack, GA_CHANNELS);
    stream->scales = ga_unpack_floats(pack, GA_CHANNELS);
    stream->input = ga_unpack_grid(pack);
    size_t tokens = GA_WINDOW, width = GA_CHANNELS;
    ga_reserve(&pack->sizes.wide, tokens * width);
    for (int i = 0; i < GA_STEM_LAYERS; i++) {
        stream->stem[i] = ga_unpack_convolution(pack, tokens, width);
        tokens = ga_tokens_after(&stream->stem[i]);
        width = stream->stem[i].weights.outputs;
    }
    stream->positions = ga_unpack_positions(pack, tokens * width);
    ga_layer *layer = stream->layers;
    do *layer = ga_unpack_layer(pack, GA_AUTOCORRELATION, tokens, width);
    while (layer++->repeats && ga_require(&pack->bytes, layer < stream->layers + GA_MAX_LAYERS - 1));
    *layer++ = ga_unpack_layer(pack, GA_CARRIED_STATE, tokens, width);
    stream->layer_count = (size_t)(layer - stream->layers);
    stream->widen = ga_unpack_convolution(pack, tokens, width);
    stream->pooled = ga_unpack_grid(pack);
    stream->features = stream->widen.weights.outputs;
}

ga_channel_stream ga_unpack_channel(ga_unpacker *pack, size_t bins) {
    ga_channel_stream stream = {.power_floor = ga_unpack_float(pack)};
    stream.input = ga_unpack_grid(pack);
    stream.embed = ga_unpack_convolution(pack, GA_CHANNELS, bins);
    size_t width = stream.embed.weights.outputs;
    stream.features = GA_CHANNELS * width;
    stream.positions = ga_unpack_positions(pack, stream.features);
    stream.layer = ga_unpack_layer(pack, GA_AUTOCORRELATION, GA_CHANNELS, width);
    ga_require(&pack->bytes, stream.embed.stride == 1 && stream.power_floor > 0);
    return stream;
}

static void add_positions(const ga_positions *positions, const ga_layer *next, const ga_scratch *scratch) {
    scratch->kernels->add(scratch->tokens, positions->table, next->tokens * next->width, positions->blend,
                          scratch->tokens);
}

static void pool(const ga_temporal_stream *stream, const ga_scratch *scratch) {
    size_t tokens = ga_tokens_after(&stream->widen);
    for (size_t first = 0; first < stream->features; first += GA_LANES) {
        uint16_t sums[GA_LANES] = {0};
        for (size_t token = 0; token < tokens; token++)
            for (size_t lane = 0; lane < GA_LANES; lane++)
                sums[lane] =
                    (uint16_t)(sums[lane] + scratch->tokens[token * stream->features + first + lane]);
        for (size_t lane = 0; lane < GA_LANES; lane++)
            scratch->wide[first + lane] = sums[lane] / (float)tokens;
    }
    scratch->kernels->quantise(scratch->wide, stream->features, stream->pooled.gain, stream->pooled.zero,
                               scratch->tokens);
}

void ga_run_temporal(const ga_temporal_stream *stream, const ga_scratch *scratch, const float *signals) {
    float rest[GA_CHANNELS], scales[GA_CHANNELS], *restrict scaled = scratch->wide;
    memcpy(rest, stream->rest, sizeof rest);
    memcpy(scales, stream->scales, sizeof scales);
    for (int at = 0; at < GA_WINDOW * GA_CHANNELS; at += GA_CHANNELS)
        for (int channel = 0; channel < GA_CHANNELS; channel++)
            scaled[at + channel] = (signals[at + channel] - rest[channel]) * scales[channel];
    scratch->kernels->quantise(scaled, GA_WINDOW * GA_CHANNELS, stream->input.gain, stream->input.zero,
                               scratch->tokens);
    for (int i = 0; i < GA_STEM_LAYERS; i++) ga_convolve(&stream->stem[i], scratch, scratch->tokens);
    add_positions(&stream->positions, &stream->layers[0], scratch);
    for (size_t i = 0; i < stream->layer_count; i++) ga_run_layer(&stream->layers[i], scratch);
    ga_convolve(&stream->widen, scratch, scratch->tokens);
    pool(stream, scratch);
}

void ga_run_channel(const ga_channel_stream *stream, const ga_scratch *scratch, const float *power) {
    size_t count = GA_CHANNELS * stream->embed.width;
    for (size_t i = 0; i < count; i++) scratch->wide[i] = power[i] + stream->power_floor;
    scratch->kernels->log(scratch->wide, count);
    scratch->kernels->quantise(scratch->wide, count, stream->input.gain, stream->input.zero, scratch->tokens);
    ga_convolve(&stream->embed, scratch, scratch->tokens);
    add_positions(&stream->positions, &stream->layer, scratch);
    ga_run_layer(&stream->layer, scratch);
}
