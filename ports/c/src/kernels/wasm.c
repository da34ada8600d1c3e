#include "kernels.h"

#ifdef GA_HAS_WASM_SIMD
#include <wasm_simd128.h>

#define TARGET

typedef float floats __attribute__((vector_size(16)));
enum { WIDTH = 4, TILE_ROWS = 4 };

static inline floats load_bytes(const uint8_t *from) {
    v128_t halves = wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(from));
    return (floats)wasm_f32x4_convert_i32x4(wasm_u32x4_extend_low_u16x8(halves));
}

static inline void store_bytes(uint8_t *to, floats x) {
    /* pmax keeps its first operand against a NaN. Adding 2^23 leaves the rounded number in the lowest byte.
     */
    v128_t within = wasm_f32x4_pmin(wasm_f32x4_splat(255), wasm_f32x4_pmax(wasm_f32x4_splat(0), (v128_t)x));
    v128_t whole = (v128_t)((floats)within + 8388608.0f);
    wasm_v128_store32_lane(
        to, wasm_i8x16_shuffle(whole, whole, 0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), 0);
}

#include "elementwise.h"
#include "vector.h"

/* A vector of weights holds two outputs' groups, so each output's sum is gathered in two lanes. */
INLINE void apply_tile(const ga_weights *layer, size_t first, int16_t inputs[][TILE_ROWS][GA_GROUP],
                       float *out, size_t rows, size_t pairs) {
    const size_t lane = first % GA_LANES, groups = layer->depth / GA_GROUP;
    const int8_t *weights = layer->weights + (first - lane) * layer->depth + lane * GA_GROUP;
    v128_t sums[TILE_ROWS][GA_LANES / 2] = {{{0}}};
    for (size_t group = 0; group < groups; group++, weights += GA_LANES * GA_GROUP)
        UNROLLED for (size_t row = 0; row < rows; row++)
            UNROLLED for (size_t pair = 0; pair < pairs; pair++) {
            v128_t products = wasm_i32x4_dot_i16x8(wasm_v128_load64_splat(inputs[group][row]),
                                                   wasm_i16x8_load8x8(weights + 2 * GA_GROUP * pair));
            sums[row][pair] = wasm_i32x4_add(sums[row][pair], products);
        }
    UNROLLED for (size_t pair = 0; pair < pairs; pair += 2) UNROLLED for (size_t row = 0; row < rows; row++) {
        const size_t column = first + 2 * pair;
        v128_t even = wasm_i32x4_shuffle(sums[row][pair], sums[row][pair + 1], 0, 2, 4, 6),
               odd = wasm_i32x4_shuffle(sums[row][pair], sums[row][pair + 1], 1, 3, 5, 7),
               total = wasm_i32x4_add(wasm_i32x4_add(even, odd), wasm_v128_load(layer->biases + column));
        store(out + row * layer->outputs + column,
              (floats)wasm_f32x4_convert_i32x4(total) * load(layer->scales + column));
    }
}

INLINE void apply_rows(const ga_weights *layer, const uint8_t *inputs, size_t step, float *out, size_t rows,
                       size_t pairs) {
    int16_t widened[GA_MAX_DEPTH / GA_GROUP][TILE_ROWS][GA_GROUP];
    for (size_t at = 0; at < layer->depth; at += 2 * GA_GROUP)
        UNROLLED for (size_t row = 0; row < rows; row++) {
            v128_t two_groups = wasm_u16x8_load8x8(inputs + row * step + at);
            wasm_v128_store64_lane(widened[at / GA_GROUP][row], two_groups, 0);
            wasm_v128_store64_lane(widened[at / GA_GROUP + 1][row], two_groups, 1);
        }
    for (size_t first = 0; first < layer->outputs; first += 2 * pairs)
        apply_tile(layer, first, widened, out, rows, pairs);
}

static void apply(const ga_weights *layer, const uint8_t *inputs, size_t rows, size_t step, float *out) {
    size_t row = 0;
    for (; row + 4 <= rows; row += 4)
        apply_rows(layer, inputs + row * step, step, out + row * layer->outputs, 4, 2);
    for (; row + 2 <= rows; row += 2)
        apply_rows(layer, inputs + row * step, step, out + row * layer->outputs, 2, 4);
    if (row < rows) apply_rows(layer, inputs + row * step, step, out + row * layer->outputs, 1, 4);
}

/* Two outputs' weights for one input are brought side by side, to meet those outputs' shares. */
static void combine(const ga_weights *layer, const int16_t *shares, int32_t *sums) {
    enum { GROUPS = GA_DEPTH_STEP / GA_GROUP };
    for (size_t at = 0; at < layer->depth; at += GA_DEPTH_STEP) {
        v128_t totals[GROUPS] = {{0}};
        for (size_t first = 0; first < layer->outputs; first += 4) {
            const size_t lane = first % GA_LANES;
            const int8_t *weights =
                layer->weights + (first - lane) * layer->depth + lane * GA_GROUP + GA_LANES * at;
            v128_t near = wasm_v128_load32_splat(shares + first),
                   far = wasm_v128_load32_splat(shares + first + 2);
            UNROLLED for (size_t group = 0; group < GROUPS; group++) {
                v128_t four = wasm_v128_load(weights + GA_LANES * GA_GROUP * group);
                four = wasm_i8x16_shuffle(four, four, 0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15);
                v128_t products =
                    wasm_i32x4_add(wasm_i32x4_dot_i16x8(wasm_i16x8_extend_low_i8x16(four), near),
                                   wasm_i32x4_dot_i16x8(wasm_i16x8_extend_high_i8x16(four), far));
                totals[group] = wasm_i32x4_add(totals[group], products);
            }
        }
        memcpy(sums + at, totals, sizeof totals);
    }
}

const ga_kernels ga_wasm_kernels = {"wasm-simd", apply,   multiply,  quantise, add,
                                    logarithms,  softmax, apportion, combine};
#endif
