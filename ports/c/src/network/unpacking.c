/* Reads layers from a pack, in place. Whatever passes here is safe to run. */
#include "layers.h"

enum { MAX_BIAS = 1 << 30, MAX_KERNEL = 15 }; /* so that no sum overflows 32 bits */

size_t ga_unpack_size(ga_unpacker *pack, size_t limit) {
    size_t size = ga_read_unsigned(&pack->bytes, 4);
    return ga_require(&pack->bytes, size && size <= limit) ? size : 1;
}

const float *ga_unpack_floats(ga_unpacker *pack, size_t count) {
    const float *floats = (const void *)ga_read(&pack->bytes, count * sizeof(float));
    for (size_t i = 0; floats && i < count; i++) ga_require(&pack->bytes, floats[i] - floats[i] == 0);
    return floats;
}

float ga_unpack_float(ga_unpacker *pack) {
    const float *value = ga_unpack_floats(pack, 1);
    return value ? *value : 0;
}

ga_grid ga_unpack_grid(ga_unpacker *pack) {
    const float *values = ga_unpack_floats(pack, 2);
    return values ? (ga_grid){values[0], values[1]} : (ga_grid){0};
}

static ga_blend unpack_blend(ga_unpacker *pack) {
    const float *values = ga_unpack_floats(pack, 3);
    return values ? (ga_blend){values[0], values[1], values[2]} : (ga_blend){0};
}

static bool is_sound(const ga_weights *layer) {
    const int8_t *weights = layer->weights;
    for (size_t first = 0; first < layer->outputs; first += GA_LANES) {
        int32_t totals[GA_LANES * GA_GROUP] = {0};
        uint8_t outside = 0;
        for (size_t at = 0; at < layer->depth; at += GA_GROUP, weights += GA_COUNT(totals))
            for (size_t i = 0; i < GA_COUNT(totals); i++) {
                totals[i] += weights[i];
                outside |= (uint8_t)(weights[i] + GA_WEIGHT_LIMIT) > 2 * GA_WEIGHT_LIMIT;
            }
        for (size_t lane = 0; lane < GA_LANES; lane++) {
            const int32_t *group = totals + GA_GROUP * lane, bias = layer->biases[first + lane];
            if (outside || bias < -MAX_BIAS || bias > MAX_BIAS ||
                group[0] + group[1] + group[2] + group[3] != layer->totals[first + lane])
                return false;
        }
    }
    return true;
}

ga_weights ga_unpack_weights(ga_unpacker *pack, size_t rows, size_t inputs) {
    ga_weights layer = {.depth = ga_padded(inputs, GA_DEPTH_STEP)};
    layer.outputs = ga_unpack_size(pack, GA_MAX_WIDTH);
    if (!ga_require(&pack->bytes, layer.outputs % GA_LANES == 0 && layer.depth <= GA_MAX_DEPTH)) return layer;
    layer.weights = (const void *)ga_read(&pack->bytes, layer.outputs * layer.depth);
    layer.totals = (const void *)ga_read(&pack->bytes, layer.outputs * sizeof(int32_t));
    layer.biases = (const void *)ga_read(&pack->bytes, layer.outputs * sizeof(int32_t));
    layer.scales = ga_unpack_floats(pack, layer.outputs);
    ga_require(&pack->bytes, !pack->bytes.failed && is_sound(&layer));
    ga_reserve(&pack->sizes.wide, rows * layer.outputs);
    ga_reserve(&pack->sizes.bytes, rows * inputs + GA_DEPTH_STEP);
    return layer;
}

ga_convolution ga_unpack_convolution(ga_unpacker *pack, size_t tokens, size_t width) {
    ga_convolution convolution = {.tokens = tokens, .width = width};
    convolution.size = ga_unpack_size(pack, MAX_KERNEL);
    convolution.stride = ga_unpack_size(pack, MAX_KERNEL);
    convolution.input_zero = (uint8_t)ga_read_unsigned(&pack->bytes, 4);
    convolution.output_zero = ga_unpack_float(pack);
    ga_require(&pack->bytes, convolution.size % 2);
    convolution.weights = ga_unpack_weights(pack, 1, convolution.size * width);
    size_t outputs = ga_tokens_after(&convolution) * convolution.weights.outputs;
    ga_reserve(&pack->sizes.wide, outputs);
    ga_reserve(&pack->sizes.bytes, outputs);
    ga_reserve(&pack->sizes.bytes, (tokens + convolution.size) * width + GA_DEPTH_STEP);
    return convolution;
}

ga_positions ga_unpack_positions(ga_unpacker *pack, size_t count) {
    ga_positions positions = {.table = ga_read(&pack->bytes, count)};
    positions.blend = unpack_blend(pack);
    return positions;
}

ga_layer ga_unpack_layer(ga_unpacker *pack, ga_mixer mixer, size_t tokens, size_t width) {
    ga_layer layer = {.mixer = mixer, .tokens = tokens, .width = width};
    layer.key_width = ga_read_unsigned(&pack->bytes, 2);
    layer.repeats = ga_read_unsigned(&pack->bytes, 2);
    ga_require(&pack->bytes, layer.key_width && layer.key_width <= GA_MAX_WIDTH);
    if (!ga_require(&pack->bytes, tokens > 1 && tokens <= GA_MAX_TOKENS && layer.key_width % GA_LANES == 0))
        return layer;
    size_t memory_width = layer.key_width + width;
    if (mixer == GA_AUTOCORRELATION) {
        layer.lags = ga_unpack_size(pack, tokens);
    } else {
        layer.slots = ga_unpack_size(pack, GA_MAX_SLOTS);
        layer.recall = ga_unpack_floats(pack, width * memory_width);
        layer.offsets = ga_unpack_floats(pack, layer.slots * memory_width);
    }
    layer.projection = ga_unpack_weights(pack, tokens + layer.slots, width);
    layer.mixed = ga_unpack_grid(pack);
    layer.after_mixer = unpack_blend(pack);
    layer.convolution = ga_unpack_convolution(pack, tokens, width);
    layer.after_convolution = unpack_blend(pack);
    ga_require(&pack->bytes, layer.projection.outputs >= layer.key_width + layer.slots + memory_width &&
                                 layer.convolution.weights.outputs == width && layer.convolution.stride == 1);
    ga_reserve(&pack->sizes.narrow, (GA_MAX_TOKENS + GA_MAX_SLOTS) * (memory_width + layer.key_width));
    return layer;
}
