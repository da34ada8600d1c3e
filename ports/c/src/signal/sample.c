#include "sample.h"

void ga_moments(const float *samples, size_t count, float means[GA_CHANNELS], float variances[GA_CHANNELS]) {
    for (size_t channel = 0; channel < GA_CHANNELS; channel++) {
        float sum = 0, squares = 0;
        for (size_t row = 0; row < count; row++) sum += samples[row * GA_CHANNELS + channel];
        means[channel] = sum / (float)count;
        for (size_t row = 0; row < count; row++) {
            float centred = samples[row * GA_CHANNELS + channel] - means[channel];
            squares += centred * centred;
        }
        variances[channel] = squares / (float)count;
    }
}
