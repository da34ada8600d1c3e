/* The part of player.c that makes calls on a session. */

static gaitauth_session *session;

static gaitauth_now next_now(void) {
    gaitauth_now now = {.steady_s = next_number()};
    now.wall_s = next_number();
    return now;
}

static gaitauth_status do_session_open(void) {
    static uint8_t *memory;
    gaitauth_now now = next_now();
    gaitauth_session_options options = {.max_delay_s = next_number()};
    options.wall_stamps = next_count();
    options.authenticator.power_saving = next_count();
    gaitauth_bytes profiles[MAX_PEOPLE];
    gaitauth_stored stored = {.profiles = profiles, .state = next_bytes()};
    while (request.left && stored.profile_count < MAX_PEOPLE) profiles[stored.profile_count++] = next_bytes();
    size_t size = gaitauth_session_size(model, stored.profile_count, &options);
    return gaitauth_session_open(renewed(&memory, size), size, model, &stored, &options, now, &session);
}

static gaitauth_status do_session_push(void) {
    gaitauth_now now = next_now();
    gaitauth_samples samples = next_samples();
    printf("\"decisions\":[");
    gaitauth_status status = gaitauth_session_push(session, now, &samples, print_decision, NULL);
    printf("null],");
    return status;
}

/* Every call that takes no more than bytes or a name, a number and a flag. */
static gaitauth_status do_session_call(void) {
    gaitauth_now now = next_now();
    gaitauth_bytes call = next_bytes(), given = next_bytes();
    const char *name = (const char *)given.data;
    const double *number = next_blob(NULL);
    bool learn = next_count(), learned = false;
    if (ga_text_is(call, "confirm")) {
        GA_TRY(gaitauth_session_confirm(session, now, name, number, learn, &learned));
        return print_flag("learned", learned), GAITAUTH_OK;
    }
    if (ga_text_is(call, "report_use")) return gaitauth_session_report_use(session, now, number);
    if (ga_text_is(call, "caught_up")) return gaitauth_session_caught_up(session, now, *number);
    if (ga_text_is(call, "deny")) return gaitauth_session_deny(session, now);
    if (ga_text_is(call, "enroll")) return gaitauth_session_enroll(session, now, name, number ? *number : 0);
    if (ga_text_is(call, "teach")) return gaitauth_session_teach(session, now, name, number ? *number : 0);
    if (ga_text_is(call, "finish")) return gaitauth_session_finish(session);
    if (ga_text_is(call, "undo")) return gaitauth_session_undo(session, name);
    if (ga_text_is(call, "import_profile")) return gaitauth_session_import(session, given);
    if (ga_text_is(call, "state")) return print_output(gaitauth_session_state(session, &output));
    if (ga_text_is(call, "profile"))
        return print_output(gaitauth_session_profile(session, (size_t)*number, &output));
    if (ga_text_is(call, "wake")) return gaitauth_session_wake(session), GAITAUTH_OK;
    if (ga_text_is(call, "cancel")) return gaitauth_session_cancel(session), GAITAUTH_OK;
    if (ga_text_is(call, "erase")) return gaitauth_session_erase(session), GAITAUTH_OK;
    CHECK(ga_text_is(call, "saved"));
    return gaitauth_session_saved(session), GAITAUTH_OK;
}

static void print_counters(gaitauth_counters counters) {
    printf("\"counters\":{\"unlocks\":{");
    for (int state = 0; state <= GAITAUTH_REJECTED; state++)
        if (counters.unlocks[state])
            print_number(gaitauth_state_name((gaitauth_state)state), counters.unlocks[state]);
    printf("\"\":0},\"rejections\":{");
    for (int reason = 0; reason < GAITAUTH_REASON_SLOTS; reason++)
        if (counters.rejections[reason])
            print_number(gaitauth_reason_name((gaitauth_reason)reason), counters.rejections[reason]);
    printf("\"\":0},\"lessons\":%u,\"walking_s\":%.17g},", (unsigned)counters.lessons, counters.walking_s);
}

static gaitauth_status do_session_status(void) {
    gaitauth_session_status status = gaitauth_session_status_at(session, next_now());
    print_counters(gaitauth_session_counters(session));
    printf("\"session\":{");
    print_text("state", gaitauth_state_name(status.state));
    print_text("name", status.name);
    print_number("trust", status.trust);
    print_text("reason", gaitauth_reason_name(status.reason));
    print_text("activity", gaitauth_activity_name(status.activity));
    print_text("carry", gaitauth_carry_name(status.carry));
    print_text("gyro_fault", gaitauth_reason_name(status.gyro_fault));
    print_text("missed_rejection", gaitauth_reason_name(status.missed_rejection));
    print_text("problem", gaitauth_problem_name(status.problem));
    print_flag("enrolled", status.enrolled);
    print_flag("enrolling", status.enrolling);
    print_number("time_s", status.sampled_s);
    print_number("waiting", (double)status.waiting);
    print_flag("state_due", status.state_due);
    print_flag("profiles_due", status.profiles_due);
    if (status.progress.reason) {
        printf("\"progress\":{");
        print_text("reason", gaitauth_reason_name(status.progress.reason));
        print_text("warning", status.progress.warning);
        printf("\"walking_s\":[%.17g,%.17g]},", status.progress.walking_s, status.progress.unvouched_s);
    } else {
        print_text("progress", NULL);
    }
    printf("\"needs\":{");
    print_flag("gyroscope", status.needs.gyroscope);
    print_flag("wake_on_motion", status.needs.wake_on_motion);
    printf("\"max_latency_s\":%.17g}},", status.needs.max_latency_s);
    return GAITAUTH_OK;
}
