/* The Transformer's two streams. Each leaves its features, as uint8, in scratch->tokens. */
#ifndef GA_STREAMS_H
#define GA_STREAMS_H

#include "front_end.h"

enum { GA_STEM_LAYERS = 3, GA_MAX_LAYERS = 9 };

/* Reads the waveform, with a token every 0.16 s. */
typedef struct {
    const float *rest, *scales; /* for each channel */
    ga_grid input;
    ga_convolution stem[GA_STEM_LAYERS];
    ga_positions positions;
    ga_layer layers[GA_MAX_LAYERS]; /* of Auto-Correlation, and then one that carries a state */
    size_t layer_count;
    ga_convolution widen;
    ga_grid pooled; /* from the mean over the tokens */
    size_t features;
} ga_temporal_stream;

/* Reads one token for each channel: its log spectrum. */
typedef struct {
    float power_floor;
    ga_grid input;
    ga_convolution embed;
    ga_positions positions;
    ga_layer layer;
    size_t features;
} ga_channel_stream;

void ga_unpack_temporal(ga_temporal_stream *stream, ga_unpacker *pack);
ga_channel_stream ga_unpack_channel(ga_unpacker *pack, size_t bins);

void ga_run_temporal(const ga_temporal_stream *stream, const ga_scratch *scratch, const float *signals);
void ga_run_channel(const ga_channel_stream *stream, const ga_scratch *scratch, const float *power);

#endif
