/* What must outlive a restart: a rejection, and doubt. docs/profiles.md gives the layouts. They also have
 * room for a holder and two times, which are left empty and ignored. */
#include "../base/envelope.h"
#include "../base/json.h"
#include "authenticator.h"

enum { FORMAT = 2 };

gaitauth_status gaitauth_snapshot(const gaitauth_authenticator *auth, gaitauth_buffer *snapshot) {
    if (!auth || !ga_is_buffer(snapshot)) return GAITAUTH_BAD_ARGUMENT;
    const ga_trust *trust = &auth->trust;
    const uint64_t no_times[] = {0x7ff8000000000000, 0x7ff8000000000000}; /* NaNs */
    ga_envelope_begin(snapshot, GA_SNAPSHOT_MAGIC, FORMAT);
    ga_write_text(snapshot, auth->model->space_id);
    ga_write_text(snapshot, "");
    ga_write_unsigned(snapshot, trust->state == GAITAUTH_REJECTED ? GAITAUTH_REJECTED : GAITAUTH_UNKNOWN, 1);
    ga_write(snapshot, no_times, sizeof no_times);
    ga_write_unsigned(snapshot, (uint32_t)trust->people, 4);
    for (size_t person = 0; person < trust->people; person++) {
        ga_write_text(snapshot, auth->profiles[person].name);
        ga_write_double(snapshot, ga_min(trust->each[person].standing, 0));
    }
    return ga_envelope_end(snapshot);
}

/* Keeps a standing in `to_reject`, which is unused between windows, until the whole file has been read. */
static void note_standing(gaitauth_authenticator *auth, ga_reader *fields, gaitauth_bytes name,
                          double standing) {
    size_t person = name.data ? ga_find_person(auth, name) : GA_NOBODY;
    if (ga_require(fields, ga_finite(standing)) && person != GA_NOBODY)
        auth->trust.each[person].to_reject = standing;
}

static gaitauth_status check_space(const gaitauth_authenticator *auth, gaitauth_bytes space_id) {
    gaitauth_status status = ga_model_for(auth->model, space_id, &(const gaitauth_model *){0});
    return status == GAITAUTH_OLD_MODEL ? GAITAUTH_OK : status;
}

static gaitauth_status read_format_1(gaitauth_authenticator *auth, ga_reader *fields, bool *is_rejected) {
    char text[GAITAUTH_MAX_NAME_BYTES + 1];
    ga_json saved = {fields->next, fields->left}, state = ga_json_member(saved, "state"), name, level;
    *is_rejected = ga_json_is(state, "rejected");
    ga_require(fields, *is_rejected || ga_json_is(state, "accepted") || ga_json_is(state, "unknown"));
    ga_reader levels = ga_json_items(ga_json_member(saved, "levels"));
    ga_require(fields, !levels.failed);
    while (ga_json_next(&levels, &name, &level))
        note_standing(auth, fields, ga_json_text(name, text, sizeof text), ga_json_number(level, GA_NAN));
    gaitauth_bytes space_id = ga_json_text(ga_json_member(saved, "space_id"), text, sizeof text);
    return fields->failed || !space_id.data ? GAITAUTH_DAMAGED : check_space(auth, space_id);
}

static gaitauth_status read_format_2(gaitauth_authenticator *auth, ga_reader *fields, bool *is_rejected) {
    gaitauth_bytes space_id = ga_read_text(fields);
    ga_read_text(fields);
    uint32_t state = ga_read_unsigned(fields, 1);
    ga_read(fields, 2 * sizeof(double));
    for (uint32_t left = ga_read_unsigned(fields, 4); left && !fields->failed; left--) {
        gaitauth_bytes name = ga_read_text(fields);
        note_standing(auth, fields, name, ga_read_double(fields));
    }
    *is_rejected = state == GAITAUTH_REJECTED;
    return ga_read_whole(fields) && state <= GAITAUTH_REJECTED ? check_space(auth, space_id)
                                                               : GAITAUTH_DAMAGED;
}

gaitauth_status gaitauth_restore(gaitauth_authenticator *auth, gaitauth_bytes snapshot) {
    if (!auth) return GAITAUTH_BAD_ARGUMENT;
    ga_trust *trust = &auth->trust;
    for (size_t person = 0; person < trust->people; person++) trust->each[person].to_reject = 0;
    ga_reader fields;
    unsigned format;
    bool is_rejected = false;
    gaitauth_status status = ga_envelope_open(snapshot, GA_SNAPSHOT_MAGIC, FORMAT, &format, &fields);
    if (!status) status = (format == 1 ? read_format_1 : read_format_2)(auth, &fields, &is_rejected);
    if (status || is_rejected) ga_reject(auth, GAITAUTH_REASON_REJECTED_EARLIER);
    GA_TRY(status);
    gaitauth_reset_clock(auth);
    for (ga_tests *each = trust->each; each < trust->each + trust->people; each++)
        each->standing = ga_min(each->standing, ga_clamp(each->to_reject, trust->reject, 0));
    return GAITAUTH_OK;
}
