#include "gyroscope.h"

#define MAX_MOTION 120.0     /* (m/s²)²; running shakes the phone too fast for a slow sensor to follow */
#define MEMORY 0.5           /* the share of the evidence that is carried into the next span */
#define CLEARED 0.6          /* a fault ends when all evidence is under this share of its limit */
#define MIN_DRIFT 0.03       /* (m/s²)² in a bin; fits that leave less count as equally good */
#define MIN_TURN 0.09        /* rad/s for each m/s² */
#define MIN_GRAVITY_KEPT 0.8 /* the share of gravity left in the ground's frame */
#define MAX_SHORTFALL 0.3    /* of those two, as a logarithm */
#define MAX_SHIFTED 2.1      /* of a fit out of step over one in step */
#define GRAVITY_WEIGHT 0.225
#define TINY 1e-12

enum { FIRST_SPANS = 4, SPANS_SKIPPED = 7 }; /* then a cleared gyroscope is checked once a minute */
enum { SAMPLES_PER_STEP = 4, TURNS = GA_SPAN / SAMPLES_PER_STEP - 1 }; /* when following the attitude */
enum { SLOW_BINS = 5 };                                                /* 0.13 to 0.66 Hz: below any stride */
enum { GRAVITY_FROM = 2, GRAVITY_TO = 8, LEVER_FROM = 5, LEVER_TO = 128 }; /* bins: to 1 Hz; to 16.5 Hz */
enum { IN_STEP = 1, OUT_OF_STEP = 3 };                                     /* samples */

enum { X = 1, Y, Z, RESCALED = 2 };
typedef struct {
    signed char axes[GA_AXES]; /* where each reading goes, and with which sign */
    float scale, limit;        /* by how much it may beat the gyroscope as given */
} rival;

static const rival AS_GIVEN = {{X, Y, Z}, 1, 0};
static const rival RIVALS[GA_RIVALS] = {
    {{X, Y, Z}, 1.0f / 3, 1.55f}, {{X, Y, Z}, 3, 0.15f}, {{X, Y, Z}, -1, 0.6f}, {{-X, Y, Z}, 1, 0.7f},
    {{X, -Y, Z}, 1, 0.7f},        {{X, Y, -Z}, 1, 0.7f}, {{Y, X, Z}, 1, 1.1f},  {{X, Z, Y}, 1, 1.1f},
    {{Z, Y, X}, 1, 1.1f},         {{Y, Z, X}, 1, 0.9f},  {{Z, X, Y}, 1, 0.9f},  {{-Y, X, Z}, 1, 0.9f},
    {{Y, -X, Z}, 1, 0.9f}};

/* A complex number of size 1, which is turned again and again by another. */
typedef struct {
    float re, im;
} phasor;

static phasor phasor_of(double turns) {
    double cosine, sine;
    ga_cos_sin(turns, &cosine, &sine);
    return (phasor){(float)cosine, (float)sine};
}

static phasor turned(phasor a, phasor by) {
    return (phasor){a.re * by.re - a.im * by.im, a.re * by.im + a.im * by.re};
}

static double norm(const float *vector) {
    return ga_sqrt(ga_dot(vector, vector, GA_AXES));
}

static void cross(const float *a, const float *b, float *product) {
    for (int axis = 0; axis < GA_AXES; axis++) {
        int next = (axis + 1) % GA_AXES, last = (axis + 2) % GA_AXES;
        product[axis] = a[next] * b[last] - a[last] * b[next];
    }
}

/* Takes the mean under a Hann window out of (count, channels), and puts that window on the rest. */
static void taper(float *series, int count, int channels, float *means) {
    memset(means, 0, (size_t)channels * sizeof(float));
    for (int pass = 0; pass < 2; pass++)
        for (int row = 0; row < count; row++) {
            float hann = (1 - phasor_of((row + 0.5) / count).re) / 2, *values = series + row * channels;
            for (int i = 0; i < channels; i++)
                if (pass == 0)
                    means[i] += values[i] * hann * 2 / (float)count;
                else
                    values[i] = (values[i] - means[i]) * hann;
        }
}

/* One bin of each channel's Fourier transform. */
static void transform(const float *series, int count, int channels, int bin, float *re, float *im) {
    phasor wave = {1, 0}, step = phasor_of(-(double)bin / count);
    for (int i = 0; i < channels; i++) re[i] = im[i] = 0;
    for (int row = 0; row < count; row++, wave = turned(wave, step))
        for (int i = 0; i < channels; i++, series++) re[i] += *series * wave.re, im[i] += *series * wave.im;
}

static double power(const float *re, const float *im) {
    return (double)ga_dot(re, re, GA_AXES) + ga_dot(im, im, GA_AXES);
}

static float step_mean(const float *span, int step, int channel) {
    float sum = 0;
    for (int i = 0; i < SAMPLES_PER_STEP; i++)
        sum += span[(step * SAMPLES_PER_STEP + i) * GA_CHANNELS + channel];
    return sum / SAMPLES_PER_STEP;
}

/* Turns the ground's axes, as the phone sees them, against the phone's own turn: Cayley's form. */
static void follow(float ground[GA_AXES][GA_AXES], const float *span, int step, const rival *gyroscope) {
    float half[GA_AXES], once[GA_AXES], twice[GA_AXES];
    for (int axis = 0; axis < GA_AXES; axis++) {
        int to = gyroscope->axes[axis], channel = GA_AXES + axis;
        float rate = (step_mean(span, step - 1, channel) + step_mean(span, step, channel)) / 2;
        half[(to < 0 ? -to : to) - X] =
            (to < 0 ? -rate : rate) * gyroscope->scale * SAMPLES_PER_STEP / GA_RATE_HZ / 2;
    }
    float gain = 2 / (1 + ga_dot(half, half, GA_AXES));
    for (int axis = 0; axis < GA_AXES; axis++) {
        cross(ground[axis], half, once);
        cross(once, half, twice);
        for (int i = 0; i < GA_AXES; i++) ground[axis][i] += gain * (once[i] + twice[i]);
    }
}

/* Turns the acceleration into the ground's frame, where gravity stands still under a true gyroscope. Returns
 * the logarithm of its slow drift, and sets its mean's size as a share of that in the phone's frame. */
static double gravity_drift(const float *span, const rival *gyroscope, double *kept) {
    float ground[GA_AXES][GA_AXES] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, changes[TURNS * GA_AXES];
    float acc[GA_AXES], before[GA_AXES] = {0}, own_sum[GA_AXES] = {0}, ground_sum[GA_AXES] = {0};
    for (int step = 0; step <= TURNS; step++) {
        if (step) follow(ground, span, step, gyroscope);
        for (int axis = 0; axis < GA_AXES; axis++) own_sum[axis] += acc[axis] = step_mean(span, step, axis);
        for (int axis = 0; axis < GA_AXES; axis++) {
            float along = ga_dot(ground[axis], acc, GA_AXES);
            if (step) changes[(step - 1) * GA_AXES + axis] = along - before[axis];
            ground_sum[axis] += before[axis] = along;
        }
    }
    *kept = norm(ground_sum) / (norm(own_sum) + TINY);
    float means[GA_AXES], re[GA_AXES], im[GA_AXES];
    double drift = 0;
    taper(changes, TURNS, GA_AXES, means);
    for (int bin = 1; bin <= SLOW_BINS; bin++) {
        transform(changes, TURNS, GA_AXES, bin, re, im);
        drift += ga_log(power(re, im) + MIN_DRIFT) / 2 / SLOW_BINS;
    }
    return drift;
}

/* How well the two sensors move as one rigid body at each lag. An angular acceleration, crossed with the
 * lever to the joint, adds to the acceleration. So the cross product of the two correlates along that lever,
 * and for slow turns along gravity. Whitening sharpens the peak. This spoils the span. */
static void weigh_lags(ga_gyroscope_check *check) {
    float up[GA_CHANNELS], lever[GA_LAGS][GA_AXES] = {{0}}, tilt[GA_LAGS] = {0};
    double spin_sum = 0;
    taper(check->span, GA_SPAN, GA_CHANNELS, up);
    ga_normalise(up, GA_AXES);
    for (int bin = GRAVITY_FROM; bin < LEVER_TO; bin++) {
        float re[GA_CHANNELS], im[GA_CHANNELS], *spin_re = re + GA_AXES, *spin_im = im + GA_AXES,
                                                parts[4][GA_AXES];
        transform(check->span, GA_SPAN, GA_CHANNELS, bin, re, im);
        double spin = ga_sqrt(power(spin_re, spin_im)) + TINY;
        float whitening = (float)(1 / ((ga_sqrt(power(re, im)) + TINY) * spin));
        float weight = bin >= LEVER_FROM ? (float)ga_sqrt(spin) : 0;
        spin_sum += weight * weight;
        cross(im, spin_re, parts[0]), cross(re, spin_im, parts[1]);
        cross(re, spin_re, parts[2]), cross(im, spin_im, parts[3]);
        phasor shift = phasor_of(-(double)bin * GA_MAX_LAG / GA_SPAN),
               step = phasor_of((double)bin / GA_SPAN);
        for (int lag = 0; lag < GA_LAGS; lag++, shift = turned(shift, step))
            for (int axis = 0; axis < GA_AXES; axis++) {
                /* The real part of acc x conj(i spin), shifted. */
                float part = whitening * ((parts[0][axis] - parts[1][axis]) * shift.re +
                                          (parts[2][axis] + parts[3][axis]) * shift.im);
                lever[lag][axis] += weight * part;
                if (bin < GRAVITY_TO) tilt[lag] += up[axis] * part;
            }
    }
    for (int lag = 0; lag < GA_LAGS; lag++)
        check->fit[lag] =
            MEMORY * check->fit[lag] + norm(lever[lag]) / ga_sqrt(spin_sum) + GRAVITY_WEIGHT * tilt[lag];
}

static void weigh(ga_gyroscope_check *check, double turn) {
    double kept, unused, given = gravity_drift(check->span, &AS_GIVEN, &kept);
    for (int i = 0; i < GA_RIVALS; i++)
        check->advantage[i] =
            MEMORY * check->advantage[i] + given - gravity_drift(check->span, &RIVALS[i], &unused);
    check->turn_shortfall = MEMORY * check->turn_shortfall + ga_log(MIN_TURN / (turn + TINY));
    check->gravity_shortfall = MEMORY * check->gravity_shortfall + ga_log(MIN_GRAVITY_KEPT / (kept + TINY));
    weigh_lags(check);
    check->spans += check->spans < FIRST_SPANS;
}

static void judge(ga_gyroscope_check *check) {
    double in_step = -GA_INFINITY, shifted = -GA_INFINITY;
    for (int lag = -GA_MAX_LAG; lag <= GA_MAX_LAG; lag++) {
        if (ga_abs(lag) <= IN_STEP) in_step = ga_max(in_step, check->fit[lag + GA_MAX_LAG]);
        if (ga_abs(lag) >= OUT_OF_STEP) shifted = ga_max(shifted, check->fit[lag + GA_MAX_LAG]);
    }
    /* Each as a share of its limit. */
    double scale = ga_max(check->turn_shortfall, check->gravity_shortfall) / MAX_SHORTFALL;
    double other = (shifted - in_step) / MAX_SHIFTED;
    for (int i = 0; i < GA_RIVALS; i++) {
        double *evidence = i < RESCALED ? &scale : &other;
        *evidence = ga_max(*evidence, check->advantage[i] / RIVALS[i].limit);
    }
    if (ga_max(scale, other) > 1) {
        if (!check->fault)
            check->fault =
                scale > 1 ? GAITAUTH_REASON_WRONG_GYROSCOPE_SCALE : GAITAUTH_REASON_GYROSCOPE_DISAGREES;
        if (!check->first_fault) check->first_fault = check->fault;
    } else if (ga_max(scale, other) < CLEARED) {
        check->fault = GAITAUTH_REASON_NONE;
        check->to_skip = check->spans == FIRST_SPANS ? SPANS_SKIPPED * GA_SPAN : 0;
    }
}

void ga_check_gyroscope(ga_gyroscope_check *check, const float *block) {
    if (check->to_skip) {
        check->to_skip -= GA_HOP;
        return;
    }
    memcpy(check->span + check->count * GA_CHANNELS, block, GA_HOP * GA_CHANNELS * sizeof(float));
    if ((check->count += GA_HOP) < GA_SPAN) return;
    check->count = 0;
    float means[GA_CHANNELS], variances[GA_CHANNELS];
    ga_moments(check->span, GA_SPAN, means, variances);
    double motion = ga_sum_of_axes(variances);
    if (motion >= MAX_MOTION) return;
    weigh(check, ga_sqrt(ga_sum_of_axes(variances + GA_AXES) / motion));
    judge(check);
}
