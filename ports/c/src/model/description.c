#include "description.h"

enum { MANIFEST_FORMAT = 3 };

#define PACK_1_MATCH_LLR 2.5 /* which that format leaves out; it is mobile-2's */

#define WEIGHT(name, in_format_1) {#name, offsetof(ga_scoring, name), in_format_1}

/* A key that a manifest lacks has the value that bundles were calibrated under before it was added. */
static const struct {
    const char *key;
    size_t offset;
    double absent;
} WEIGHTS[] = {
    WEIGHT(cohort_neighbours, 20), WEIGHT(profile_weight, 0.75), WEIGHT(probe_weight, 0.5),
    WEIGHT(size_weight, 0),        WEIGHT(steadiness_weight, 0), WEIGHT(typical_steadiness, 0.5),
    WEIGHT(mirror_penalty, 0),     WEIGHT(window_weight, 0.5),   WEIGHT(crowd_weight, 1.25),
    WEIGHT(accept_margin, 0),      WEIGHT(reject_margin, 0),     WEIGHT(off_leg_margin, 0),
    WEIGHT(mixed_carry_margin, 0), WEIGHT(youth_margin, 0),      WEIGHT(unclear_weight, 1),
};

static double *weight_at(ga_scoring *scoring, size_t index) {
    return (double *)(void *)((char *)scoring + WEIGHTS[index].offset);
}

static bool within(double x, double low, double high) {
    return low <= x && x <= high && ga_finite(x);
}

static bool scoring_is_sound(ga_scoring *scoring) {
    for (size_t i = 0; i < GA_COUNT(WEIGHTS); i++)
        if (!within(*weight_at(scoring, i), 0, GA_INFINITY)) return false;
    return ga_finite(scoring->best_evidence - scoring->worst_evidence + scoring->most_credit_lost) &&
           scoring->worst_evidence < 0 && scoring->best_evidence > 0 && scoring->most_credit_lost > 0 &&
           scoring->window_weight > 0 && scoring->unclear_weight > 0 && scoring->unclear_weight <= 1 &&
           -1 <= scoring->erratic_cosine && scoring->erratic_cosine < scoring->steady_cosine &&
           scoring->steady_cosine <= 1;
}

static bool is_sound(gaitauth_model *model) {
    bool sound = scoring_is_sound(&model->scoring) &&
                 ga_finite(model->match_llr + model->same_walker + model->walking + model->running);
    for (int carry = 0; carry < GA_CARRIES; carry++)
        for (int mode = 0; mode < GA_MODES; mode++) {
            ga_line line = model->lines[carry][mode];
            sound &= line.slope > 0 && ga_finite(line.slope + line.neutral);
        }
    for (size_t i = 0; i < model->preset_count; i++) sound &= ga_preset_is_sound(&model->presets[i].levels);
    return sound;
}

/* `fits` is whether every text and list had room. */
static gaitauth_status check(gaitauth_model *model, double size, bool fits, gaitauth_bytes cohort) {
    if (!is_sound(model)) return GAITAUTH_DAMAGED;
    if (!fits || model->rate_hz != GA_RATE_HZ || model->window != GA_WINDOW || model->hop != GA_HOP ||
        !within(size, 1, GA_MAX_EMBEDDING))
        return GAITAUTH_UNSUPPORTED_MODEL;
    model->size = (size_t)size;
    if (model->scoring.profile_weight == 0 && model->scoring.probe_weight == 0) return GAITAUTH_OK;
    model->cohort = (const int8_t *)cohort.data;
    model->cohort_count = cohort.size / (GA_MODES * model->size);
    if (!model->cohort_count || cohort.size % (GA_MODES * model->size) ||
        model->scoring.cohort_neighbours < 1)
        return GAITAUTH_DAMAGED;
    return model->scoring.cohort_neighbours <= GA_MAX_NEIGHBOURS ? GAITAUTH_OK : GAITAUTH_UNSUPPORTED_MODEL;
}

/* ---- bundle.json ---- */

static double number(ga_json object, const char *key, double absent) {
    return ga_json_number(ga_json_member(object, key), absent);
}

static void read_range(ga_json range, double *low, double *high) {
    *low = ga_json_number(ga_json_item(range, 0), *low);
    *high = ga_json_number(ga_json_item(range, 1), *high);
}

static void read_scoring(ga_scoring *scoring, ga_json values) {
    for (size_t i = 0; i < GA_COUNT(WEIGHTS); i++)
        *weight_at(scoring, i) = number(values, WEIGHTS[i].key, WEIGHTS[i].absent);
    scoring->mirrors = ga_finite(number(values, "mirror_penalty", GA_NAN));
    scoring->worst_evidence = -3, scoring->best_evidence = 2;
    read_range(ga_json_member(values, "evidence_range"), &scoring->worst_evidence, &scoring->best_evidence);
    scoring->most_credit_lost = number(values, "most_credit_lost", -scoring->worst_evidence);
    scoring->erratic_cosine = 0.3, scoring->steady_cosine = 0.7;
    read_range(ga_json_member(values, "steady_range"), &scoring->erratic_cosine, &scoring->steady_cosine);
}

static void read_calibration(gaitauth_model *model, ga_json calibration) {
    model->match_llr = number(calibration, "match_llr", GA_NAN);
    model->same_walker = number(calibration, "same_walker", GA_NAN);
    model->walking = number(calibration, "walking", 0.5);
    model->running = number(calibration, "running", 0.5);
    for (int carry = 0; carry < GA_CARRIES; carry++) {
        ga_json own = ga_json_member(ga_json_member(calibration, "carries"),
                                     gaitauth_carry_name((gaitauth_carry)carry));
        for (int mode = 0; mode < GA_MODES; mode++) {
            ga_json line = ga_json_member(own.size ? own : calibration, mode == GA_GYRO ? "gyro" : "plain");
            model->lines[carry][mode] =
                (ga_line){number(line, "slope", GA_NAN), number(line, "neutral", GA_NAN)};
        }
    }
}

static bool read_presets(gaitauth_model *model, ga_json presets) {
    ga_json name, levels;
    for (ga_reader each = ga_json_items(presets); ga_json_next(&each, &name, &levels);) {
        ga_named_preset *preset = model->presets + model->preset_count;
        if (model->preset_count == GA_MAX_PRESETS ||
            !ga_json_text(name, preset->name, sizeof preset->name).data)
            return false;
        preset->levels =
            (gaitauth_preset){number(levels, "accept", GA_NAN), number(levels, "ceiling", GA_NAN),
                              number(levels, "reject", GA_NAN), number(levels, "bias", GA_NAN)};
        model->preset_count++;
    }
    return true;
}

gaitauth_status ga_read_manifest(gaitauth_model *model, ga_json manifest, gaitauth_bytes cohort) {
    if (!ga_json_is(ga_json_member(manifest, "kind"), "embedder")) return GAITAUTH_NOT_A_PACK;
    if (number(manifest, "format", 1) > MANIFEST_FORMAT) return GAITAUTH_TOO_NEW;
    model->rate_hz = number(manifest, "rate_hz", 0);
    model->window = number(manifest, "window", 0);
    model->hop = number(manifest, "hop", 0);
    ga_json calibration = ga_json_member(manifest, "calibration"), item;
    read_scoring(&model->scoring, ga_json_member(manifest, "scoring"));
    read_calibration(model, calibration);
    bool fits = read_presets(model, ga_json_member(calibration, "presets")) &&
                ga_json_text(ga_json_member(manifest, "space_id"), model->space_id, sizeof(ga_space_id)).data;
    ga_reader list = ga_json_items(ga_json_member(manifest, "predecessors"));
    while (fits && ga_json_next(&list, NULL, &item))
        fits = model->listed_count < GAITAUTH_MAX_PREDECESSORS &&
               ga_json_text(item, model->listed[model->listed_count++], sizeof(ga_space_id)).data;
    for (list = ga_json_items(ga_json_member(manifest, "outputs")); ga_json_next(&list, NULL, &item);) {
        model->tells_running |= ga_json_is(item, "running");
        model->tells_stairs |= ga_json_is(item, "stairs");
        model->tells_carry |= ga_json_is(item, "carry");
    }
    return check(model, number(manifest, "embedding_size", 0), fits, cohort);
}

/* ---- A pack of format 1, which has these fields in a row ---- */

static bool read_text(ga_reader *fields, char *to, size_t capacity) {
    gaitauth_bytes text = ga_read_text(fields);
    if (text.size < capacity) ga_copy_text(to, text);
    return text.size < capacity;
}

gaitauth_status ga_read_pack_1_description(gaitauth_model *model, ga_reader fields) {
    bool fits = read_text(&fields, model->space_id, sizeof(ga_space_id));
    model->rate_hz = ga_read_double(&fields);
    model->window = ga_read_unsigned(&fields, 4);
    model->hop = ga_read_unsigned(&fields, 4);
    double size = ga_read_unsigned(&fields, 4);
    fits &= !ga_read_unsigned(&fields, 1); /* whether it needs a cohort, which it cannot hold */
    ga_scoring *scoring = &model->scoring;
    read_scoring(scoring, (ga_json){0});
    double allowance; /* for unclear windows, which is no longer made */
    double *const numbers[] = {&scoring->size_weight,    &scoring->window_weight,  &scoring->worst_evidence,
                               &scoring->best_evidence,  &scoring->crowd_weight,   &allowance,
                               &scoring->unclear_weight, &scoring->erratic_cosine, &scoring->steady_cosine,
                               &model->same_walker,      &model->walking,          &model->running};
    for (size_t i = 0; i < GA_COUNT(numbers); i++) *numbers[i] = ga_read_double(&fields);
    scoring->profile_weight = scoring->probe_weight = 0, scoring->most_credit_lost = -scoring->worst_evidence;
    ga_read_into(&fields, model->lines, sizeof model->lines);
    for (size_t left = ga_read_unsigned(&fields, 2); left && fits; left--) {
        if (!(fits = model->preset_count < GA_MAX_PRESETS)) break;
        ga_named_preset *preset = &model->presets[model->preset_count++];
        fits = read_text(&fields, preset->name, sizeof preset->name);
        ga_read_into(&fields, &preset->levels, sizeof preset->levels);
    }
    for (size_t left = ga_read_unsigned(&fields, 2); left && fits; left--)
        fits = model->listed_count < GAITAUTH_MAX_PREDECESSORS &&
               read_text(&fields, model->listed[model->listed_count++], sizeof(ga_space_id));
    model->tells_running = model->tells_stairs = model->tells_carry = true;
    model->match_llr = PACK_1_MATCH_LLR;
    return fields.failed ? GAITAUTH_DAMAGED : check(model, size, fits, (gaitauth_bytes){0});
}
