/* What an authenticator must remember across a restart. docs/profiles.md gives the layout. */
#include "../base/envelope.h"
#include "authenticator.h"

/* A NaN stands for no time. */
static void write_time(gaitauth_buffer *file, double time_s) {
    const uint64_t not_a_number = 0x7ff8000000000000;
    ga_write(file, ga_finite(time_s) ? (const void *)&time_s : &not_a_number, sizeof time_s);
}

static double read_time(ga_reader *fields) {
    double time_s = ga_read_double(fields);
    ga_require(fields, ga_abs(time_s) != GA_INFINITY);
    return ga_finite(time_s) ? time_s : -GA_INFINITY;
}

gaitauth_status gaitauth_snapshot(const gaitauth_authenticator *auth, gaitauth_buffer *snapshot) {
    if (!auth || !ga_is_buffer(snapshot)) return GAITAUTH_BAD_ARGUMENT;
    const ga_trust *trust = &auth->trust;
    bool held = trust->holder != GA_NOBODY;
    ga_envelope_begin(snapshot, GA_SNAPSHOT_MAGIC, 2);
    ga_write_text(snapshot, auth->model->space_id);
    ga_write_text(snapshot, held ? auth->profiles[trust->holder].name : "");
    ga_write_unsigned(snapshot, trust->state, 1);
    write_time(snapshot, auth->stream->last_s);
    write_time(snapshot, held ? ga_lapse_latest_s(&auth->lapses[trust->holder]) : GA_INFINITY);
    ga_write_unsigned(snapshot, (uint32_t)trust->people, 4);
    for (size_t person = 0; person < trust->people; person++) {
        ga_write_text(snapshot, auth->profiles[person].name);
        ga_write_double(snapshot, trust->levels[person]);
    }
    return ga_envelope_end(snapshot);
}

/* A name that the snapshot lacks gets 0. */
static void read_levels(const gaitauth_authenticator *auth, ga_reader *fields, double *levels) {
    memset(levels, 0, auth->trust.people * sizeof(double));
    for (uint32_t left = ga_read_unsigned(fields, 4); left && !fields->failed; left--) {
        size_t person = ga_find_person(auth, ga_read_text(fields));
        double level = ga_read_finite(fields);
        if (person != GA_NOBODY) levels[person] = level;
    }
}

gaitauth_status gaitauth_restore(gaitauth_authenticator *auth, gaitauth_bytes snapshot) {
    if (!auth) return GAITAUTH_BAD_ARGUMENT;
    ga_reader fields;
    GA_TRY(ga_envelope_open(snapshot, GA_SNAPSHOT_MAGIC, 2, &(unsigned){0}, &fields));
    gaitauth_bytes space_id = ga_read_text(&fields);
    size_t holder = ga_find_person(auth, ga_read_text(&fields));
    uint32_t state = ga_read_unsigned(&fields, 1);
    double clock_s = read_time(&fields);
    double evidence_s = read_time(&fields), *levels = auth->scores; /* which are free between windows */
    read_levels(auth, &fields, levels);
    if (!ga_read_whole(&fields) || state > GAITAUTH_REJECTED) return GAITAUTH_DAMAGED;
    if (ga_model_for(auth->model, space_id, &(const gaitauth_model *){0}) == GAITAUTH_OTHER_MODEL)
        return GAITAUTH_OTHER_MODEL;

    ga_restart(auth, clock_s);
    auth->restored_s = clock_s;
    if (state != GAITAUTH_ACCEPTED || evidence_s == -GA_INFINITY) holder = GA_NOBODY;
    if (holder != GA_NOBODY) {
        auth->restored_s = ga_max(clock_s, evidence_s);
        ga_lapse_vouch(&auth->lapses[holder], evidence_s, clock_s);
    }
    ga_trust_resume(&auth->trust, levels, holder);
    if (state == GAITAUTH_REJECTED) {
        ga_trust_reject(&auth->trust);
        auth->rejected_for = GAITAUTH_REASON_REJECTED_EARLIER;
    }
    return GAITAUTH_OK;
}
