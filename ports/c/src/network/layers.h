/* The layers that both streams are made of. Tokens are (tokens, width) uint8, as in the ONNX graph, whose
 * grids and weights the pack repeats. */
#ifndef GA_LAYERS_H
#define GA_LAYERS_H

#include "../base/bytes.h"
#include "../kernels/kernels.h"

enum { GA_MAX_TOKENS = 16, GA_MAX_SLOTS = 8, GA_MAX_WIDTH = 1024 };

/* Working memory. While a pack is read, each layer raises `sizes` to what it needs. */
typedef struct {
    size_t wide, narrow, bytes;
} ga_scratch_sizes;

typedef struct {
    const ga_kernels *kernels;
    float *wide;     /* a layer's sums */
    float *narrow;   /* what a mixer makes of them */
    uint8_t *tokens; /* the stream so far */
    uint8_t *branch; /* what is added to it */
    uint8_t *padded; /* a convolution's input */
} ga_scratch;

typedef struct {
    ga_reader bytes;
    ga_scratch_sizes sizes;
} ga_unpacker;

/* How floats become uint8: round(gain * x + zero). */
typedef struct {
    float gain, zero;
} ga_grid;

/* A centred convolution. Its sums are already on the output's grid, whose lower end is the ReLU. */
typedef struct {
    size_t tokens, width, size, stride; /* of the input, and of the kernel */
    uint8_t input_zero;
    ga_weights weights;
    float output_zero;
} ga_convolution;

typedef struct {
    const uint8_t *table;
    ga_blend blend;
} ga_positions;

typedef enum { GA_AUTOCORRELATION, GA_CARRIED_STATE } ga_mixer;

/* A mixer and a convolution, each with a residual. */
typedef struct {
    ga_mixer mixer;
    size_t tokens, width, key_width;
    bool repeats;                  /* whether the next layer is of the same kind */
    size_t lags, slots;            /* of the one mixer, and of the other */
    ga_weights projection;         /* to queries, the slots' scores, keys and values */
    const float *recall, *offsets; /* from what the slots read to their keys and values */
    ga_grid mixed;
    ga_blend after_mixer;
    ga_convolution convolution;
    ga_blend after_convolution;
} ga_layer;

static inline size_t ga_padded(size_t count, size_t step) {
    return (count + step - 1) / step * step;
}

static inline void ga_reserve(size_t *size, size_t needed) {
    *size = needed > *size ? needed : *size;
}

/* A count from 1 to `limit`; 1 once the reader has failed. */
size_t ga_unpack_size(ga_unpacker *pack, size_t limit);
const float *ga_unpack_floats(ga_unpacker *pack, size_t count);
float ga_unpack_float(ga_unpacker *pack);
ga_grid ga_unpack_grid(ga_unpacker *pack);
ga_weights ga_unpack_weights(ga_unpacker *pack, size_t rows, size_t inputs);
ga_convolution ga_unpack_convolution(ga_unpacker *pack, size_t tokens, size_t width);
ga_positions ga_unpack_positions(ga_unpacker *pack, size_t count);
ga_layer ga_unpack_layer(ga_unpacker *pack, ga_mixer mixer, size_t tokens, size_t width);

static inline size_t ga_tokens_after(const ga_convolution *convolution) {
    return (convolution->tokens + convolution->stride - 1) / convolution->stride;
}

/* Of `count` scores in each row. Rows are padded to a multiple of GA_LANES, and the padding comes to nothing.
 */
void ga_softmax(const ga_kernels *kernels, float *scores, size_t rows, size_t count);

/* From scratch->tokens to `out`, which may be the same. */
void ga_convolve(const ga_convolution *convolution, const ga_scratch *scratch, uint8_t *out);

/* Changes scratch->tokens in place. */
void ga_run_layer(const ga_layer *layer, const ga_scratch *scratch);

#endif
