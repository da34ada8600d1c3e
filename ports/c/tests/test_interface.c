/* test_interface PACK: what the header promises beyond the reference vectors. */
#include <math.h>
#include <string.h>

#include "../src/base/sha256.h"
#include "files.h"

enum { MAX_DECISIONS = 64 };

static fixtures given;
static gaitauth_model *model;
static uint8_t model_memory[1 << 14], memory[1 << 19], first[1 << 17], second[1 << 17];

typedef struct {
    size_t count;
    gaitauth_decision each[MAX_DECISIONS];
} decisions;

static void note(void *context, const gaitauth_decision *decision) {
    decisions *all = context;
    CHECK(all->count < MAX_DECISIONS);
    all->each[all->count++] = *decision;
}

static gaitauth_bytes bytes_in(gaitauth_buffer buffer) {
    return (gaitauth_bytes){buffer.data, buffer.size};
}

static gaitauth_status try_open(const gaitauth_bytes *profiles, size_t count, gaitauth_options options) {
    return gaitauth_authenticator_open(memory, sizeof memory, model, profiles, count, &options,
                                       &(gaitauth_authenticator *){0});
}

static gaitauth_authenticator *fresh(const gaitauth_options *options) {
    gaitauth_authenticator *auth;
    memset(memory, 0xa5, sizeof memory);
    CHECK(!gaitauth_authenticator_open(memory + 3, sizeof memory - 3, model, &given.profile, 1, options,
                                       &auth));
    return auth;
}

static gaitauth_samples part(size_t start, size_t count) {
    count = start + count < given.walk.count ? count : given.walk.count - start;
    return (gaitauth_samples){count, given.walk.time_s + start, given.walk.acc + 3 * start,
                              given.walk.gyro + 3 * start, false};
}

static decisions whole_walk(void) {
    decisions all = {0};
    CHECK(!gaitauth_push(fresh(NULL), &given.walk, note, &all));
    CHECK(all.each[all.count - 1].state == GAITAUTH_ACCEPTED);
    return all;
}

static void check_alike(const decisions *one, const decisions *other, double tolerance) {
    CHECK(one->count == other->count);
    for (size_t i = 0; i < one->count; i++)
        CHECK(one->each[i].time_s == other->each[i].time_s &&
              fabs(one->each[i].score - other->each[i].score) <= tolerance);
}

static void check_too_little_memory(void) {
    gaitauth_authenticator *auth;
    gaitauth_enroller *enroller;
    gaitauth_model *other;
    CHECK(gaitauth_model_open(memory, gaitauth_model_size() - 1, given.pack, GAITAUTH_KERNELS_BEST, &other) ==
          GAITAUTH_TOO_SMALL);
    CHECK(gaitauth_authenticator_open(memory, gaitauth_authenticator_size(model, 1, NULL) - 1, model,
                                      &given.profile, 1, NULL, &auth) == GAITAUTH_TOO_SMALL);
    CHECK(gaitauth_enroller_open(memory, gaitauth_enroller_size(model, NULL) - 1, model, NULL, &enroller) ==
          GAITAUTH_TOO_SMALL);
}

static void check_chunking_changes_nothing(void) {
    decisions whole = whole_walk();
    for (int apart = 0; apart < 2; apart++) {
        decisions cut = {0};
        gaitauth_authenticator *auth = fresh(NULL);
        for (size_t start = 0, count; start < given.walk.count; start += count) {
            gaitauth_samples both = part(start, count = random_below(90)), sensors[2] = {both, both};
            sensors[0].gyro = sensors[1].acc = NULL;
            sensors[0].apart = sensors[1].apart = true;
            uint32_t leader = random_below(2);
            CHECK(!gaitauth_push(auth, apart ? &sensors[leader] : &both, note, &cut));
            if (apart) CHECK(!gaitauth_push(auth, &sensors[1 - leader], note, &cut));
        }
        check_alike(&whole, &cut, 0);
    }
}

/* Far more samples than the resampler keeps apart. */
static void check_a_fast_sensor(void) {
    enum { BETWEEN = 25 };
    decisions whole = whole_walk(), fast = {0};
    gaitauth_authenticator *auth = fresh(NULL);
    for (size_t row = 0; row + 1 < given.walk.count; row++)
        for (int step = 0; step < BETWEEN; step++) {
            gaitauth_samples pair = part(row, 2);
            float share = (float)step / BETWEEN, acc[3], gyro[3];
            double time_s = pair.time_s[0] + share * (pair.time_s[1] - pair.time_s[0]);
            for (int axis = 0; axis < 3; axis++) {
                acc[axis] = pair.acc[axis] + share * (pair.acc[3 + axis] - pair.acc[axis]);
                gyro[axis] = pair.gyro[axis] + share * (pair.gyro[3 + axis] - pair.gyro[axis]);
            }
            CHECK(!gaitauth_push(auth, &(gaitauth_samples){1, &time_s, acc, gyro, false}, note, &fast));
        }
    check_alike(&whole, &fast, 1);
}

static void check_a_full_backlog(void) {
    decisions found = {0};
    gaitauth_authenticator *auth = fresh(&(gaitauth_options){.backlog = 7});
    gaitauth_samples alone = given.walk;
    alone.apart = true, alone.acc = NULL;
    CHECK(!gaitauth_push(auth, &alone, note, &found) && !found.count);
    alone.acc = given.walk.acc, alone.gyro = NULL;
    CHECK(!gaitauth_push(auth, &alone, note, &found) && found.count == whole_walk().count);
}

static void check_a_refused_chunk_changes_nothing(void) {
    decisions whole = whole_walk(), found = {0};
    gaitauth_authenticator *auth = fresh(NULL);
    const float sound[6] = {0, 0, 9.8f, 0, 0, 9.8f}, broken[6] = {0, 0, 9.8f, 0, NAN, 0};
    CHECK(gaitauth_push(auth, &(gaitauth_samples){2, (double[]){1, 2}, sound, broken, false}, NULL, NULL) ==
          GAITAUTH_BAD_SAMPLES);
    CHECK(gaitauth_push(auth, &(gaitauth_samples){2, (double[]){1, 2e12}, sound, NULL, false}, NULL, NULL) ==
          GAITAUTH_BAD_SAMPLES);
    CHECK(gaitauth_push(auth, &(gaitauth_samples){2, (double[]){2, 1}, sound, NULL, false}, NULL, NULL) ==
          GAITAUTH_CLOCK_ERROR);
    CHECK(gaitauth_push(auth, &(gaitauth_samples){2, (double[]){1, 2}, sound, sound, true}, NULL, NULL) ==
          GAITAUTH_BAD_ARGUMENT);
    CHECK(gaitauth_push(auth, &(gaitauth_samples){2, (double[]){1, 2}, NULL, sound, false}, NULL, NULL) ==
          GAITAUTH_BAD_ARGUMENT);
    CHECK(gaitauth_push(auth, NULL, NULL, NULL) == GAITAUTH_BAD_ARGUMENT);
    CHECK(gaitauth_confirm(auth, "owner", &(double){NAN}, true, NULL) == GAITAUTH_BAD_ARGUMENT);
    CHECK(gaitauth_confirm(auth, "nobody", NULL, true, NULL) == GAITAUTH_UNKNOWN_NAME);
    CHECK(gaitauth_push_evidence(auth, 1, INFINITY, true, NULL, NULL) == GAITAUTH_BAD_ARGUMENT);
    CHECK(!gaitauth_push(auth, &given.walk, note, &found));
    check_alike(&whole, &found, 0);
    CHECK(gaitauth_state_at(auth, NAN) == GAITAUTH_UNKNOWN && !strcmp(gaitauth_latest(auth).name, "owner"));
}

static void check_options(void) {
    gaitauth_bytes twins[] = {given.profile, given.profile};
    CHECK(try_open(twins, 2, (gaitauth_options){0}) == GAITAUTH_DUPLICATE_NAME);
    CHECK(try_open(twins, 0, (gaitauth_options){0}) == GAITAUTH_BAD_ARGUMENT);
    CHECK(try_open(twins, 1, (gaitauth_options){.preset = "lax"}) == GAITAUTH_BAD_PRESET);
    CHECK(try_open(twins, 1, (gaitauth_options){.own_preset = &(gaitauth_preset){4, 3, -1, 0}}) ==
          GAITAUTH_BAD_PRESET);
    CHECK(try_open(twins, 1, (gaitauth_options){.lapse_s = NAN}) == GAITAUTH_BAD_ARGUMENT);
    CHECK(try_open(twins, 1, (gaitauth_options){.backlog = SIZE_MAX}) == GAITAUTH_BAD_ARGUMENT);
}

static void check_names(void) {
    static char longest[GAITAUTH_MAX_NAME_BYTES + 2];
    for (int i = 0; i < GAITAUTH_MAX_NAME_BYTES; i += 4) memcpy(longest + i, "\xf0\x9f\x9a\xb6", 4);
    gaitauth_buffer profile = {first, sizeof first, 0};
    gaitauth_profile_info info;
    CHECK(!gaitauth_enroll(memory, sizeof memory, model, longest, &given.walk, 1, &profile, NULL));
    CHECK(!gaitauth_profile_describe(model, bytes_in(profile), &info) && !strcmp(info.name, longest));
    CHECK(info.has_gyro && info.carries[GAITAUTH_CARRY_LEG] && !info.carries[GAITAUTH_CARRY_ARM]);

    longest[GAITAUTH_MAX_NAME_BYTES] = 'x';
    const char *refused[] = {longest, "",         " \t",  "\xe3\x80\x80",    "a\xff",
                             "a\xc3", "\xc0\xaf", "\x80", "\xf4\x90\x80\x80"};
    for (size_t i = 0; i < GA_COUNT(refused); i++)
        CHECK(gaitauth_enroller_open(memory, sizeof memory, model,
                                     &(gaitauth_enroller_options){.name = refused[i]},
                                     &(gaitauth_enroller *){0}) == GAITAUTH_BAD_NAME);
}

/* Past ten minutes it stops, and merges what it has into a lesson's worth of prototypes. */
static void check_a_long_enrolment(void) {
    gaitauth_enroller *enroller;
    gaitauth_buffer profile = {NULL, 0, 0};
    CHECK(!gaitauth_enroller_open(memory, sizeof memory, model,
                                  &(gaitauth_enroller_options){.target_s = INFINITY}, &enroller));
    CHECK(gaitauth_enroller_finish(enroller, &profile) == GAITAUTH_NOT_ENOUGH_WALKING);
    for (double walked_s = 0; walked_s < 800; walked_s += given.walk.time_s[given.walk.count - 1]) {
        gaitauth_enroller_reset_clock(enroller);
        CHECK(!gaitauth_enroller_push(enroller, &given.walk));
    }
    gaitauth_progress progress = gaitauth_enroller_progress(enroller);
    CHECK(progress.done && progress.walking_s < 612 && !progress.warning);
    CHECK(gaitauth_enroller_finish(enroller, &profile) == GAITAUTH_TOO_SMALL);
    profile = (gaitauth_buffer){first, profile.size, 0};
    CHECK(!gaitauth_enroller_finish(enroller, &profile) && profile.size == profile.capacity);
    CHECK(try_open((gaitauth_bytes[]){bytes_in(profile)}, 1, (gaitauth_options){0}) == GAITAUTH_OK);
}

static void check_sealing(void) {
    gaitauth_envelope plain, sealed;
    gaitauth_buffer file = {first, sizeof first, 0}, again = {second, sizeof second, 0};
    CHECK(!gaitauth_unwrap(given.profile, &plain) && !plain.sealed &&
          !memcmp(plain.associated, "GAITPROF\3\0\1", 12));
    sealed = plain, sealed.sealed = true;
    CHECK(!gaitauth_wrap(&sealed, &file) && !memcmp(file.data, plain.associated, sizeof plain.associated));
    CHECK(try_open((gaitauth_bytes[]){bytes_in(file)}, 1, (gaitauth_options){0}) == GAITAUTH_SEALED);
    CHECK(!gaitauth_unwrap(bytes_in(file), &sealed) && sealed.sealed);
    sealed.sealed = false;
    CHECK(!gaitauth_wrap(&sealed, &again) && again.size == given.profile.size &&
          !memcmp(second, given.profile.data, again.size));

    CHECK(gaitauth_restore(fresh(NULL), given.profile) == GAITAUTH_WRONG_KIND);
    second[40] ^= 1;
    CHECK(gaitauth_unwrap(bytes_in(again), &plain) == GAITAUTH_DAMAGED);
}

static gaitauth_status try_changed_pack(size_t at, uint8_t value, bool mended) {
    uint8_t *pack = memcpy(malloc(given.pack.size), given.pack.data, given.pack.size);
    size_t end = given.pack.size - GA_DIGEST_BYTES;
    pack[at] = value;
    if (mended) ga_sha256(pack, end, pack + end);
    gaitauth_status status =
        gaitauth_model_open(memory, sizeof memory, (gaitauth_bytes){pack, given.pack.size},
                            GAITAUTH_KERNELS_BEST, &(gaitauth_model *){0});
    free(pack);
    return status;
}

static size_t find(gaitauth_bytes file, const char *text) {
    size_t at = 0, size = strlen(text);
    while (at + size <= file.size && memcmp(file.data + at, text, size)) at++;
    CHECK(at + size <= file.size);
    return at + size;
}

static void check_other_packs(void) {
    size_t window_at = find(given.pack, "\"window\":");
    CHECK(try_changed_pack(0, '{', true) == GAITAUTH_NOT_A_PACK);
    CHECK(try_changed_pack(8, 3, true) == GAITAUTH_TOO_NEW);
    CHECK(try_changed_pack(window_at, '2', false) == GAITAUTH_DAMAGED);
    CHECK(try_changed_pack(window_at, '2', true) == GAITAUTH_UNSUPPORTED_MODEL);
    CHECK(try_changed_pack(find(given.pack, "\"accept\":"), '-', true) == GAITAUTH_DAMAGED);
}

static void check_words(void) {
    for (int status = 0; status <= GAITAUTH_NETWORK_FAILED; status++)
        CHECK(strcmp(gaitauth_status_message((gaitauth_status)status),
                     gaitauth_status_message((gaitauth_status)-1)));
    for (int reason = 1; reason <= GAITAUTH_REASON_READY; reason++)
        CHECK(gaitauth_reason_name((gaitauth_reason)reason));
    CHECK(!gaitauth_carry_name(GAITAUTH_CARRY_NONE) && !gaitauth_reason_advice(GAITAUTH_REASON_REST));
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    given = read_fixtures(arguments[1]);
    CHECK(!gaitauth_model_open(model_memory, sizeof model_memory, given.pack, GAITAUTH_KERNELS_BEST, &model));
    check_too_little_memory();
    check_chunking_changes_nothing();
    check_a_fast_sensor();
    check_a_full_backlog();
    check_a_refused_chunk_changes_nothing();
    check_options();
    check_names();
    check_a_long_enrolment();
    check_sealing();
    check_other_packs();
    check_words();
}
