/* A session's state. session.c takes the host's calls, following.c the time and the samples, and stored.c
 * opens and saves it. */
#ifndef GA_SESSION_H
#define GA_SESSION_H

#include "enroller.h"
#include "guard.h"
#include "timeline.h"

/* Samples passed on at once, so that a long batch can finish an enrolment and go on to be judged. */
enum { GA_PIECE = 256 };

/* What changes too often to save each step. */
typedef struct {
    double doubt, walking_s, enrolled_s;
} ga_measures;

struct gaitauth_session {
    const gaitauth_model *model;
    gaitauth_options options; /* whose pointers are to the next two */
    gaitauth_preset own_preset;
    char preset[GA_MAX_PRESET_NAME + 1];
    gaitauth_buffer auth_memory, enroller_memory;

    ga_timeline timeline;
    ga_guard guard;
    gaitauth_enroller *enroller; /* NULL unless enrolling. It is a lesson if somebody is enrolled */
    double start_s, deadline_s;  /* it takes the samples from the first on */
    gaitauth_progress finished;
    gaitauth_problem problem;
    double woke_s; /* the first sample since gaitauth_session_wake, or infinite */
    ga_measures saved;

    struct {
        size_t count;
        double time_s[GA_PIECE];
        float acc[3 * GA_PIECE], gyro[3 * GA_PIECE];
    } piece;
};

static inline bool ga_is_active(const gaitauth_session *session) {
    return session->guard.auth || session->enroller;
}

static inline double ga_enrolled_s(const gaitauth_session *session) {
    return session->enroller ? gaitauth_enroller_progress(session->enroller).walking_s : 0;
}

/* session.c */
gaitauth_status ga_open_authenticator(gaitauth_session *session, const gaitauth_bytes *profiles,
                                      size_t count);
gaitauth_status ga_open_enroller(gaitauth_session *session, const char *name, double target_s);

/* A vouched walk or an undo can move a profile to another model, where a lesson's embeddings are useless. */
void ga_restart_lesson_if_moved(gaitauth_session *session);

void ga_lock_out(gaitauth_session *session, gaitauth_problem problem);

/* following.c */
void ga_follow_clock(gaitauth_session *session, gaitauth_now before, bool may_have_rebooted);
gaitauth_status ga_tick(gaitauth_session *session, gaitauth_now now);
void ga_release(gaitauth_session *session, double time_s);

/* Applies what is due by `time_s`, given that all samples before it have been taken. */
void ga_advance(gaitauth_session *session, double time_s);

/* stored.c */
ga_measures ga_measures_of(const gaitauth_session *session);
bool ga_is_state_due(const gaitauth_session *session);
void ga_load(gaitauth_session *session, const gaitauth_stored *stored);

#endif
