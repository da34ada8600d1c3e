/* test_session PACK: what the reference vectors cannot say about a session: misuse, buffers and damaged
 * bytes. */
#include <math.h>
#include <string.h>

#include "files.h"

static fixtures given;
static gaitauth_model *model;
static gaitauth_session *session;
static uint8_t model_memory[1 << 14], memory[1 << 19], written[1 << 16], damaged[1 << 16];
static const gaitauth_session_options LATE = {.max_delay_s = 600};

static gaitauth_status open_at(double now_s, const gaitauth_stored *stored,
                               const gaitauth_session_options *options) {
    return gaitauth_session_open(memory, sizeof memory, model, stored, options, (gaitauth_now){now_s, 0},
                                 &session);
}

static gaitauth_session_status status_at(double now_s) {
    return gaitauth_session_status_at(session, (gaitauth_now){now_s, 0});
}

static void test_bad_options_fail_before_anyone_walks(void) {
    CHECK(open_at(NAN, NULL, NULL) == GAITAUTH_BAD_ARGUMENT &&
          open_at(1.8e12, NULL, NULL) == GAITAUTH_BAD_ARGUMENT);
    CHECK(open_at(0, NULL, &(gaitauth_session_options){.max_delay_s = -1}) == GAITAUTH_BAD_ARGUMENT);
    CHECK(open_at(0, NULL, &(gaitauth_session_options){.authenticator.preset = "lax"}) ==
          GAITAUTH_BAD_PRESET);
    CHECK(open_at(0, &(gaitauth_stored){.profile_count = 1}, NULL) == GAITAUTH_BAD_ARGUMENT);
    CHECK(gaitauth_session_open(memory, gaitauth_session_size(model, 0, NULL) - 1, model, NULL, NULL,
                                (gaitauth_now){0}, &session) == GAITAUTH_TOO_SMALL);
}

static void test_it_keeps_no_pointer_to_its_options(void) {
    char preset[] = "strict";
    CHECK(!open_at(0, NULL, &(gaitauth_session_options){.authenticator.preset = preset}));
    preset[0] = 0;
    CHECK(!gaitauth_session_import(session, given.profile));
}

static void test_a_broken_clock_accepts_nobody_and_stops_no_denial(void) {
    CHECK(!open_at(0, NULL, NULL) && !gaitauth_session_import(session, given.profile));
    CHECK(!gaitauth_session_confirm(session, (gaitauth_now){0}, NULL, NULL, false, NULL));
    CHECK(status_at(NAN).state == GAITAUTH_UNKNOWN && status_at(1).state == GAITAUTH_ACCEPTED);
    CHECK(gaitauth_session_import(session, given.pack) == GAITAUTH_WRONG_KIND &&
          status_at(1).state == GAITAUTH_ACCEPTED);
    CHECK(!gaitauth_session_deny(session, (gaitauth_now){NAN, 0}) && status_at(2).state == GAITAUTH_REJECTED);
}

static void test_another_signal_can_reject(void) {
    CHECK(!open_at(0, NULL, NULL));
    CHECK(gaitauth_session_push_evidence(session, (gaitauth_now){0}, -2, false, NULL) ==
          GAITAUTH_NOT_ENROLLED);
    CHECK(!gaitauth_session_import(session, given.profile));
    for (int i = 0; i < 10; i++)
        CHECK(!gaitauth_session_push_evidence(session, (gaitauth_now){i, 0}, -2, false, NULL));
    CHECK(status_at(10).state == GAITAUTH_REJECTED);
    CHECK(gaitauth_session_counters(session).rejections[GAITAUTH_REASON_OTHER_SIGNAL] == 1);
}

/* With a lesson under way and a confirmation waiting, so that it has every part. */
static gaitauth_bytes full_state(void) {
    const gaitauth_now start = {-1, 0}, end = {100, 0};
    CHECK(!open_at(start.steady_s, NULL, &LATE) && !gaitauth_session_import(session, given.profile));
    CHECK(!gaitauth_session_confirm(session, start, NULL, NULL, true, NULL) &&
          !gaitauth_session_teach(session, start, NULL, 600));
    CHECK(!gaitauth_session_push(session, end, &given.walk, NULL, NULL));
    CHECK(!gaitauth_session_confirm(session, end, NULL, NULL, false, NULL));
    gaitauth_buffer state = {0};
    CHECK(gaitauth_session_state(session, &state) == GAITAUTH_TOO_SMALL);
    for (size_t needed = state.size, capacity = 0; capacity <= needed; capacity++) {
        state = (gaitauth_buffer){memset(written, 0xa5, needed + 1), capacity, 0};
        CHECK((gaitauth_session_state(session, &state) == GAITAUTH_OK) == (capacity == needed));
        CHECK(state.size == needed && written[capacity] == 0xa5);
    }
    return (gaitauth_bytes){written, state.size};
}

static void test_a_changed_state_under_a_good_checksum_opens_and_accepts_nobody(void) {
    gaitauth_bytes state = full_state();
    CHECK(!open_at(101, &(gaitauth_stored){&given.profile, 1, state}, &LATE));
    CHECK(status_at(101).waiting == 1 && status_at(101).progress.walking_s > 15);
    gaitauth_envelope envelope;
    CHECK(!gaitauth_unwrap(state, &envelope));
    size_t lost = 0, start = (size_t)(envelope.body.data - written),
           changed = 300; /* the rest is prototypes */
    for (size_t at = start; at < start + changed; at++) {
        gaitauth_buffer file = {damaged, sizeof damaged, 0};
        uint8_t original = written[at];
        written[at] = (uint8_t)random_below(256);
        CHECK(!gaitauth_wrap(&envelope, &file));
        written[at] = original;
        CHECK(!open_at(101, &(gaitauth_stored){&given.profile, 1, {damaged, file.size}}, &LATE));
        gaitauth_session_status status = status_at(101);
        CHECK(status.enrolled && status.state != GAITAUTH_ACCEPTED &&
              !gaitauth_session_state(session, &file));
        lost += status.problem == GAITAUTH_PROBLEM_STATE_LOST;
    }
    CHECK(lost > 0 && lost < changed);
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    given = read_fixtures(arguments[1]);
    CHECK(!gaitauth_model_open(model_memory, sizeof model_memory, given.pack, GAITAUTH_KERNELS_BEST, &model));
    printf("a session takes %zu bytes\n", gaitauth_session_size(model, 1, NULL));
    test_bad_options_fail_before_anyone_walks();
    test_it_keeps_no_pointer_to_its_options();
    test_a_broken_clock_accepts_nobody_and_stops_no_denial();
    test_another_signal_can_reject();
    test_a_changed_state_under_a_good_checksum_opens_and_accepts_nobody();
}
