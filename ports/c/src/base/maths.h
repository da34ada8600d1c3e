/* The few functions of libm that are needed, from the four basic operations: every processor gives the same
 * bits. */
#ifndef GA_MATHS_H
#define GA_MATHS_H

#include "platform.h"

#define GA_PI 3.14159265358979323846
#define GA_INFINITY (1e308 * 10)
#define GA_NAN (GA_INFINITY - GA_INFINITY)

static inline double ga_min(double a, double b) {
    return b < a ? b : a;
}
static inline double ga_max(double a, double b) {
    return b > a ? b : a;
}
static inline double ga_abs(double x) {
    return x < 0 ? -x : x;
}
static inline bool ga_finite(double x) {
    return x - x == 0;
}

/* A NaN becomes `low`. */
static inline double ga_clamp(double x, double low, double high) {
    return ga_min(high, ga_max(low, x));
}

/* To the nearest whole number, ties to even, for |x| < 2^22. */
static inline float ga_round(float x) {
    const float no_fraction = 12582912.0f;
    float shifted = x + no_fraction;
    return shifted - no_fraction;
}

static inline uint32_t ga_bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline float ga_from_bits(uint32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* 1 / sqrt(x) for a positive, normal x, by Newton's method from a guess made on its exponent. */
static inline float ga_inverse_root(float x) {
    float y = ga_from_bits(0x5f3759dfu - (ga_bits_of(x) >> 1));
    for (int step = 0; step < 3; step++) y *= 1.5f - 0.5f * x * y * y;
    return y;
}

/* Saturates beyond +-60, so that its products stay clear of the slow subnormal numbers. */
static inline float ga_exp(float x) {
    const uint32_t sign = 0x80000000u, bits = ga_bits_of(x), size = bits & ~sign, limit = 0x42700000u;
    x = ga_from_bits((bits & sign) | (size < limit ? size : limit));
    float doublings = ga_round(x * 1.44269504f);
    float r = x - doublings * 0.693359375f + doublings * 2.12194440e-4f; /* ln 2 in two parts */
    float series =
        1 + r * (1 + r * (1.0f / 2 + r * (1.0f / 6 + r * (1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720))))));
    return series * ga_from_bits((uint32_t)((int32_t)doublings + 127) << 23);
}

/* As ga_log, to a float's precision. */
static inline float ga_log_float(float x) {
    const uint32_t one = 0x3f800000u, root_of_half = 0x3f3504f3u;
    uint32_t biased = (ga_bits_of(x) + one - root_of_half) >> 23;
    float m = ga_from_bits(ga_bits_of(x) + one - (biased << 23)), z = (m - 1) / (m + 1), square = z * z;
    return (float)((int32_t)biased - 127) * 0.693147181f +
           2 * z * (1 + square * (1.0f / 3 + square * (1.0f / 5 + square * (1.0f / 7))));
}

double ga_sqrt(double x); /* 0 unless x is positive */
double ga_log(double x);  /* x is positive and finite */

/* Of an angle in whole turns, with |turns| < 2^30. */
void ga_cos_sin(double turns, double *cosine, double *sine);

float ga_dot(const float *a, const float *b, size_t size);

/* Scales to unit length. Zeros stay zeros. */
void ga_normalise(float *vector, size_t size);

#endif
