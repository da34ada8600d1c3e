/* test_stored REPOSITORY: what earlier releases wrote opens whole, and a network can be the host's. */
#include <math.h>
#include <string.h>

#include "files.h"

#define RELEASED "tests/compatibility/releases/0.1.0/stored/"
#define RUNTIME "tests/runtime/stored/"

static const char *repository;
static uint8_t memory[1 << 19], written[1 << 16];

static gaitauth_bytes stored(const char *name) {
    static gaitauth_bytes kept[32]; /* so that a sanitizer sees no leak */
    static size_t count;
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/%s", repository, name);
    CHECK(count < sizeof kept / sizeof *kept);
    return kept[count++] = read_file(path);
}

static gaitauth_model *open_pack(uint8_t *room, const char *name) {
    gaitauth_model *model;
    CHECK(!gaitauth_model_open(room, gaitauth_model_size(), stored(name), GAITAUTH_KERNELS_BEST, &model));
    return model;
}

static gaitauth_authenticator *open_authenticator(const gaitauth_model *model, gaitauth_bytes profile) {
    gaitauth_authenticator *auth;
    CHECK(!gaitauth_authenticator_open(memory, sizeof memory, model, &profile, 1, NULL, &auth));
    return auth;
}

static bool failing(void *context, const float *window, float *embedding, gaitauth_outputs *outputs) {
    (void)context, (void)window, (void)embedding, (void)outputs;
    return false;
}

static bool giving_too_much(void *context, const float *window, float *embedding, gaitauth_outputs *outputs) {
    (void)context, (void)window;
    for (int i = 0; i < 128; i++) embedding[i] = 1;
    outputs->walking = 1;
    return true;
}

static bool giving_nan(void *context, const float *window, float *embedding, gaitauth_outputs *outputs) {
    (void)context, (void)window;
    embedding[0] = NAN, outputs->walking = 1;
    return true;
}

static void count_decision(void *count, const gaitauth_decision *decision) {
    (void)decision;
    ++*(int *)count;
}

static void check_a_pack_of_format_1(void) {
    static uint8_t rooms[2][1 << 14];
    gaitauth_model *old = open_pack(rooms[0], "ports/c/tests/stored/format-1.pack");
    gaitauth_model *shipped = open_pack(rooms[1], "models/mobile-2/model.pack");
    gaitauth_model_info info = gaitauth_model_describe(old);
    CHECK(info.has_weights && info.tells_carry);
    CHECK(!strcmp(info.space_id, gaitauth_model_describe(shipped).space_id));

    gaitauth_samples walk = read_walk();
    gaitauth_buffer profile = {written, sizeof written, 0};
    CHECK(!gaitauth_enroll(memory, sizeof memory, shipped, "owner", &walk, 1, &profile, NULL));
    gaitauth_authenticator *auth = open_authenticator(old, (gaitauth_bytes){written, profile.size});
    CHECK(!gaitauth_push(auth, &walk, NULL, NULL) && gaitauth_latest(auth).state == GAITAUTH_ACCEPTED);
}

static void check_a_profile_and_a_snapshot_of_format_1(void) {
    static uint8_t rooms[2][1 << 14];
    gaitauth_model *model = open_pack(rooms[0], "models/mobile-2/model.pack");
    gaitauth_model *older = open_pack(rooms[1], "models/mobile-1/model.pack");
    gaitauth_bytes profile = stored(RELEASED "owner.gait");
    gaitauth_profile_info info;
    CHECK(gaitauth_profile_describe(model, profile, &info) == GAITAUTH_OLD_MODEL);
    CHECK(gaitauth_model_use_predecessor(model, older) == GAITAUTH_NO_NETWORK);
    gaitauth_model_use_encoder(older, failing, NULL);
    CHECK(!gaitauth_model_use_predecessor(model, older));
    CHECK(gaitauth_model_use_predecessor(model, older) == GAITAUTH_BAD_ARGUMENT);
    CHECK(!gaitauth_profile_describe(model, profile, &info) && !strcmp(info.name, "owner"));
    CHECK(info.lessons == 1 && info.can_undo &&
          !strcmp(info.space_id, gaitauth_model_describe(older).space_id));

    gaitauth_buffer earlier = {written, profile.size, 0};
    CHECK(!gaitauth_profile_undo(profile, &earlier));
    CHECK(!gaitauth_profile_describe(NULL, (gaitauth_bytes){written, earlier.size}, &info));
    CHECK(info.lessons == 0 && !info.can_undo);

    gaitauth_authenticator *auth = open_authenticator(model, profile);
    CHECK(!gaitauth_restore(auth, stored(RELEASED "accepted.snapshot")));
    CHECK(gaitauth_latest(auth).state == GAITAUTH_UNKNOWN);
}

static void check_a_profile_and_a_snapshot_of_format_2(void) {
    static uint8_t room[1 << 14];
    gaitauth_model *model = open_pack(room, "models/mobile-2/model.pack");
    gaitauth_authenticator *auth = open_authenticator(model, stored(RUNTIME "profile-2.gait"));
    CHECK(!gaitauth_restore(auth, stored(RUNTIME "snapshot-2.bin")) && gaitauth_doubt(auth) > 3);
    CHECK(!gaitauth_undo(auth, "owner"));
}

static gaitauth_session *open_session(const gaitauth_model *model, gaitauth_stored kept, gaitauth_now now) {
    gaitauth_session *session;
    gaitauth_session_options options = {.max_delay_s = 60};
    CHECK(!gaitauth_session_open(memory, sizeof memory, model, &kept, &options, now, &session));
    return session;
}

static void check_what_a_session_stored(void) {
    static uint8_t room[1 << 14];
    gaitauth_model *model = open_pack(room, "models/mobile-2/model.pack");
    gaitauth_bytes profile = stored(RUNTIME "profile-3.gait");
    gaitauth_profile_info info;
    CHECK(!gaitauth_profile_describe(model, profile, &info) && info.lessons == 2 && info.provisional_s > 15);

    gaitauth_now now = {200, 1.8e9 + 200};
    gaitauth_session *session = open_session(
        model,
        (gaitauth_stored){.profiles = &profile, .profile_count = 1, .state = stored(RUNTIME "session-1.bin")},
        now);
    gaitauth_session_status status = gaitauth_session_status_at(session, now);
    CHECK(!status.problem && status.state == GAITAUTH_REJECTED && status.waiting == 1);
    CHECK(gaitauth_session_counters(session).lessons == 2);

    session = open_session(model, (gaitauth_stored){.state = stored(RUNTIME "session-1-enrolling.bin")}, now);
    status = gaitauth_session_status_at(session, now);
    CHECK(!status.problem && status.enrolling && status.progress.walking_s > 20);
}

static gaitauth_status open_bundle(gaitauth_bundle bundle, gaitauth_model **model) {
    static uint8_t room[1 << 14];
    return gaitauth_model_open_bundle(room, sizeof room, &bundle, model);
}

static void check_a_bundle_without_a_pack(void) {
    gaitauth_bundle bundle = {stored(RELEASED "bundle/bundle.json"), stored(RELEASED "bundle/cohort.int8"),
                              stored(RELEASED "bundle/model.onnx")};
    gaitauth_bytes profile = stored(RELEASED "own-model.gait"), nothing = {0};
    gaitauth_model *model;
    CHECK(open_bundle((gaitauth_bundle){bundle.manifest, nothing, nothing}, &model) == GAITAUTH_DAMAGED);
    CHECK(open_bundle((gaitauth_bundle){bundle.manifest, bundle.cohort, profile}, &model) ==
          GAITAUTH_DAMAGED);
    CHECK(open_bundle((gaitauth_bundle){stored(RELEASED "classifier-bundle/bundle.json"), nothing, nothing},
                      &model) == GAITAUTH_NOT_A_PACK);
    memcpy(written, bundle.manifest.data, bundle.manifest.size);
    written[bundle.manifest.size - 1] = ' ';
    CHECK(open_bundle((gaitauth_bundle){{written, bundle.manifest.size}, bundle.cohort, nothing}, &model) ==
          GAITAUTH_DAMAGED);

    CHECK(!open_bundle(bundle, &model) &&
          !gaitauth_profile_describe(model, profile, &(gaitauth_profile_info){0}));
    gaitauth_model_info info = gaitauth_model_describe(model);
    CHECK(!info.has_weights && !info.tells_carry && !info.tells_running && info.embedding_size == 128);
    CHECK(gaitauth_authenticator_open(memory, sizeof memory, model, &profile, 1, NULL,
                                      &(gaitauth_authenticator *){0}) == GAITAUTH_NO_NETWORK);
}

static void check_a_failing_network_accepts_nobody(gaitauth_encoder encoder) {
    static uint8_t room[1 << 14];
    gaitauth_model *model = open_pack(room, "models/mobile-1/model.pack");
    gaitauth_model_use_encoder(model, encoder, NULL);
    gaitauth_bytes profile = stored(RELEASED "owner.gait");
    gaitauth_samples walk = read_walk();
    gaitauth_authenticator *auth = open_authenticator(model, profile);
    int decisions = 0;
    CHECK(!gaitauth_confirm(auth, "owner", walk.time_s, false, NULL));
    CHECK(gaitauth_push(auth, &walk, count_decision, &decisions) == GAITAUTH_NETWORK_FAILED);
    CHECK(!decisions && gaitauth_latest(auth).state == GAITAUTH_UNKNOWN);

    CHECK(gaitauth_identify(memory, sizeof memory, model, &profile, 1, &walk, NULL, NULL,
                            &(gaitauth_match){0}) == GAITAUTH_NETWORK_FAILED);
    CHECK(gaitauth_enroll(memory, sizeof memory, model, "owner", &walk, 1, &(gaitauth_buffer){0}, NULL) ==
          GAITAUTH_NETWORK_FAILED);
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    repository = arguments[1];
    check_a_pack_of_format_1();
    check_a_profile_and_a_snapshot_of_format_1();
    check_a_bundle_without_a_pack();
    check_a_profile_and_a_snapshot_of_format_2();
    check_what_a_session_stored();
    check_a_failing_network_accepts_nobody(failing);
    check_a_failing_network_accepts_nobody(giving_nan);
    check_a_failing_network_accepts_nobody(giving_too_much);
}
