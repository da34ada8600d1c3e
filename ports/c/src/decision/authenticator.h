/* An authenticator's state. authenticator.c takes the host's calls, judge.c the windows and other signals'
 * evidence, and snapshot.c saves and restores it. */
#ifndef GA_AUTHENTICATOR_H
#define GA_AUTHENTICATOR_H

#include "../signal/stream.h"
#include "lapse.h"
#include "power.h"
#include "roster.h"
#include "running.h"
#include "trust.h"
#include "vouching.h"

/* Batching explains a time this far from the samples'. Beyond it, the clock is another. */
#define GA_MAX_SKEW_S 10.0

struct gaitauth_authenticator {
    const gaitauth_model *model;
    gaitauth_options options; /* with the defaults filled in, and pointing only into the model */
    gaitauth_preset preset;

    ga_profile *profiles; /* these two have an entry for each person */
    ga_lapse *lapses;

    ga_stream *stream;
    ga_roster roster;
    ga_trust trust;
    ga_running running;
    ga_recent_walk *walk;
    ga_voucher voucher;
    ga_saver saver;

    double heard_s; /* the time of the last evidence from another signal */
    double sound_s; /* the end of the last sound window, or else of the first faulty one */
    gaitauth_activity activity;
    gaitauth_carry carry;
    gaitauth_reason reason, rejected_for, gyro_fault;
};

/* GA_NOBODY if no profile has that name. */
size_t ga_find_person(const gaitauth_authenticator *auth, gaitauth_bytes name);

/* `lesson` is in the space of that person's profile. */
void ga_teach(gaitauth_authenticator *auth, size_t person, const ga_prototypes *lesson);

/* judge.c */

/* A predecessor's scores were calibrated with its own presets. */
const gaitauth_preset *ga_preset_for(const gaitauth_authenticator *auth, const gaitauth_model *model);

/* A phone that is rejected keeps its reason, unless the new one is a denial. */
void ga_reject(gaitauth_authenticator *auth, gaitauth_reason reason);

/* The clock or a sensor is wrong, so nobody stays accepted and the walk so far is not learned. */
void ga_distrust(gaitauth_authenticator *auth);

/* Another signal's evidence enters both tests, bounded like a window's. */
void ga_add_signal(gaitauth_authenticator *auth, size_t person, double llr, double now_s);

/* There is no decision if the host's encoder fails. */
gaitauth_status ga_decide(gaitauth_authenticator *auth, const ga_window *window, gaitauth_decision *decision);

gaitauth_decision ga_decision(const gaitauth_authenticator *auth, double time_s);

#endif
