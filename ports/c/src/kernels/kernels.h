/* The arithmetic that takes the time, once for each kind of processor.
 *
 * Every set gives the same bits: integer sums are exact, and float sums run in one order and are never fused.
 */
#ifndef GA_KERNELS_H
#define GA_KERNELS_H

#include "../base/maths.h"

#if defined(__GNUC__) && defined(__x86_64__)
#define GA_HAS_AVX2
#endif
#if defined(__GNUC__) && defined(__aarch64__)
#define GA_HAS_NEON
#if defined(__ARM_FEATURE_DOTPROD) || !defined(__clang__) || __clang_major__ >= 16
#define GA_HAS_DOT_PRODUCT
#endif
#endif
#ifdef __wasm_simd128__
#define GA_HAS_WASM_SIMD
#endif

enum {
    GA_LANES = 8,       /* every count of columns or elements below is a multiple of this */
    GA_GROUP = 4,       /* inputs whose weights lie side by side */
    GA_DEPTH_STEP = 16, /* a layer's inputs are padded with zero weights to a multiple of this */
    GA_MAX_DEPTH = 1024,
    GA_TOTAL_SHARES = 32000,
    GA_WEIGHT_LIMIT = 64 /* x86 adds two products in 16 bits, and 2 * 255 * 64 fits */
};

/* output = scale * (bias + the sum of weight * input), on uint8 inputs. */
typedef struct {
    size_t depth, outputs;
    const int8_t *weights; /* (outputs / GA_LANES, depth / GA_GROUP, GA_LANES, GA_GROUP) */
    const int32_t *totals; /* of each output's weights: ARM multiplies input - 128, and adds these back */
    const int32_t *biases;
    const float *scales;
} ga_weights;

/* Element (row, column) is at[row * row_step + column * column_step], so a transpose costs nothing. */
typedef struct {
    const float *at;
    size_t rows, columns, row_step, column_step;
} ga_matrix;

static inline ga_matrix ga_rows(const float *at, size_t rows, size_t columns, size_t row_step) {
    return (ga_matrix){at, rows, columns, row_step, 1};
}

static inline ga_matrix ga_transposed(ga_matrix matrix) {
    return (ga_matrix){matrix.at, matrix.columns, matrix.rows, matrix.column_step, matrix.row_step};
}

/* A sum of two uint8 tensors, on a third grid: round(first * a + second * b + offset). */
typedef struct {
    float first, second, offset;
} ga_blend;

typedef struct {
    const char *name;

    /* (rows, outputs) from inputs that start `step` apart. Rows that overlap make it a convolution. */
    void (*apply)(const ga_weights *layer, const uint8_t *inputs, size_t rows, size_t step, float *out);

    /* (left.rows, columns) = left times a matrix whose rows start `step` apart. */
    void (*multiply)(ga_matrix left, const float *right, size_t columns, size_t step, float *out);

    /* round(gain * x + zero), within 0 to 255. A NaN gives 0. */
    void (*quantise)(const float *x, size_t count, float gain, float zero, uint8_t *out);

    void (*add)(const uint8_t *a, const uint8_t *b, size_t count, ga_blend blend, uint8_t *out);

    /* In place. */
    void (*log)(float *x, size_t count);
    void (*softmax)(float *x, size_t count);

    /* Rounds `x` to whole shares, whose sizes add up to about GA_TOTAL_SHARES. Returns what one is worth. */
    float (*apportion)(const float *x, size_t count, int16_t *shares);

    /* (depth,) sums of each output's weights, times its share: the transpose of `apply`. */
    void (*combine)(const ga_weights *layer, const int16_t *shares, int32_t *sums);
} ga_kernels;

extern const ga_kernels ga_plain_kernels, ga_avx2_kernels, ga_neon_kernels, ga_dot_product_kernels,
    ga_wasm_kernels;

/* NULL if this processor or build lacks them. */
const ga_kernels *ga_choose_kernels(gaitauth_kernels wanted);

#endif
