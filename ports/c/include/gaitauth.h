/* gaitauth: tell who carries a phone from how they walk.
 *
 * Units are seconds, m/s² with gravity and rad/s, on Android's axes.
 *
 * The library never allocates, and reads no clock or file. Each handle lives in memory that you give it: ask
 * for the size, pass that many bytes at any alignment, and neither move nor copy them while the handle is in
 * use. There is nothing to close, but the memory holds biometric data, so call gaitauth_wipe before reusing
 * it.
 *
 * A model is read-only and may be shared between threads. Use any other handle from one thread at a time.
 * A call that fails changes nothing, unless its comment says so. One that returns no status must be given a
 * handle that is open. Names are UTF-8. The numbers of enum values may change between releases, so store
 * their names.
 */
#ifndef GAITAUTH_H
#define GAITAUTH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Status ---- */

typedef enum gaitauth_status {
    GAITAUTH_OK,
    GAITAUTH_BAD_ARGUMENT,
    GAITAUTH_TOO_SMALL, /* the memory for a handle, or an output buffer */
    GAITAUTH_BAD_SAMPLES,
    GAITAUTH_CLOCK_ERROR,
    GAITAUTH_NOT_ENOUGH_WALKING,
    GAITAUTH_IMPLAUSIBLE_WALK,
    GAITAUTH_BAD_NAME,
    GAITAUTH_UNKNOWN_NAME,
    GAITAUTH_DUPLICATE_NAME,
    GAITAUTH_BAD_PRESET,
    GAITAUTH_NOT_A_PACK,
    GAITAUTH_UNSUPPORTED_MODEL,
    GAITAUTH_UNSUPPORTED_KERNELS,
    GAITAUTH_WRONG_KIND, /* not a profile, or not a snapshot */
    GAITAUTH_DAMAGED,
    GAITAUTH_TOO_NEW,
    GAITAUTH_OLD_MODEL, /* the profile needs gaitauth_model_use_predecessor */
    GAITAUTH_OTHER_MODEL,
    GAITAUTH_SEALED,
    GAITAUTH_NOTHING_TO_UNDO,
    GAITAUTH_NOT_ENROLLED,
    GAITAUTH_ALREADY_ENROLLED,
    GAITAUTH_NEEDS_PROOF,
    GAITAUTH_NO_NETWORK,    /* the model needs gaitauth_model_use_encoder */
    GAITAUTH_NETWORK_FAILED /* the host's encoder returned false, or a NaN */
} gaitauth_status;

/* The cause and, where there is one, the cure. Never NULL. */
const char *gaitauth_status_message(gaitauth_status status);

/* ---- Values ---- */

typedef enum gaitauth_state { GAITAUTH_UNKNOWN, GAITAUTH_ACCEPTED, GAITAUTH_REJECTED } gaitauth_state;

typedef enum gaitauth_activity {
    GAITAUTH_ACTIVITY_REST,
    GAITAUTH_ACTIVITY_WALKING,
    GAITAUTH_ACTIVITY_RUNNING,
    GAITAUTH_ACTIVITY_OTHER
} gaitauth_activity;

typedef enum gaitauth_carry {
    GAITAUTH_CARRY_NONE = -1,
    GAITAUTH_CARRY_LEG,
    GAITAUTH_CARRY_TRUNK,
    GAITAUTH_CARRY_ARM
} gaitauth_carry;

/* Why a state is what it is, why a window gave no evidence, or how an enrolment stands. */
typedef enum gaitauth_reason {
    GAITAUTH_REASON_NONE,
    GAITAUTH_REASON_MATCH,
    GAITAUTH_REASON_MISMATCH,
    GAITAUTH_REASON_UNCLEAR,
    GAITAUTH_REASON_OTHER_SIGNAL,
    GAITAUTH_REASON_SNATCHED,
    GAITAUTH_REASON_DENIED,
    GAITAUTH_REASON_REJECTED_EARLIER,
    GAITAUTH_REASON_LAPSED,
    GAITAUTH_REASON_REST,
    GAITAUTH_REASON_NOT_WALKING,
    GAITAUTH_REASON_RUNNING,
    GAITAUTH_REASON_UNFAMILIAR_CARRY,
    GAITAUTH_REASON_UNFAMILIAR_STAIRS,
    GAITAUTH_REASON_SAVING_POWER,
    GAITAUTH_REASON_WRONG_UNIT,
    GAITAUTH_REASON_WRONG_TIME_SCALE,
    GAITAUTH_REASON_RATE_TOO_SLOW,
    GAITAUTH_REASON_GAPS,
    GAITAUTH_REASON_NO_GRAVITY,
    GAITAUTH_REASON_DEAD_SENSOR,
    GAITAUTH_REASON_WRONG_GYROSCOPE_SCALE,
    GAITAUTH_REASON_NOT_HUMAN,
    GAITAUTH_REASON_BUNCHED_STAMPS,
    GAITAUTH_REASON_SLOW_GYROSCOPE,
    GAITAUTH_REASON_GYROSCOPE_DISAGREES,
    GAITAUTH_REASON_NEGATED_MOTION,
    GAITAUTH_REASON_TOO_SHORT,
    GAITAUTH_REASON_READY
} gaitauth_reason;

/* Each value as the Python runtime spells it; NULL for NONE and for a value that is not in the list. */
const char *gaitauth_state_name(gaitauth_state state);
const char *gaitauth_activity_name(gaitauth_activity activity);
const char *gaitauth_carry_name(gaitauth_carry carry);
const char *gaitauth_reason_name(gaitauth_reason reason);

/* A fault's cause and cure. NULL for a reason that does not blame the samples. */
const char *gaitauth_reason_advice(gaitauth_reason reason);

typedef struct gaitauth_bytes {
    const uint8_t *data;
    size_t size;
} gaitauth_bytes;

/* Where a call writes its bytes. It sets `size` to what they need, and returns GAITAUTH_TOO_SMALL if that is
 * over `capacity`. */
typedef struct gaitauth_buffer {
    uint8_t *data;
    size_t capacity;
    size_t size;
} gaitauth_buffer;

/* `count` samples in time order. `acc` and `gyro` hold x, y and z for each.
 *
 * Give both; or `acc` alone, on a phone without a gyroscope or while it is off. Where the sensors report
 * apart, set `apart` and give either one: accelerometer samples then wait up to 2 s, and until the next call,
 * for the gyroscope's. */
typedef struct gaitauth_samples {
    size_t count;
    const double *time_s;
    const float *acc;
    const float *gyro;
    bool apart;
} gaitauth_samples;

/* Zeroes memory in a way that the compiler cannot drop. */
void gaitauth_wipe(void *memory, size_t size);

/* ---- Model ---- */

typedef struct gaitauth_model gaitauth_model;

/* All give the same bits. */
typedef enum gaitauth_kernels {
    GAITAUTH_KERNELS_BEST,
    GAITAUTH_KERNELS_PLAIN,
    GAITAUTH_KERNELS_AVX2,
    GAITAUTH_KERNELS_NEON,
    GAITAUTH_KERNELS_DOT_PRODUCT
} gaitauth_kernels;

typedef struct gaitauth_model_info {
    const char *space_id; /* profiles fit only the models of their space */
    const char *kernels;  /* "plain", "avx2", "neon" or "dot-product" */
    size_t embedding_size;
    size_t window; /* in samples at `rate_hz` */
    size_t hop;
    double rate_hz;
    size_t max_profile_size; /* in bytes, not sealed */
    bool has_weights;        /* if not, the host must run the network */
    bool tells_running;      /* which outputs the network has, beside the embedding and `walking` */
    bool tells_stairs;
    bool tells_carry;
} gaitauth_model_info;

size_t gaitauth_model_size(void);

/* `pack` is a bundle's model.pack. It is read in place, so it must start at a multiple of 4 and outlive the
 * model. A pack has weights only if this library can run its network. */
gaitauth_status gaitauth_model_open(void *memory, size_t size, gaitauth_bytes pack, gaitauth_kernels kernels,
                                    gaitauth_model **model);

/* The files of a bundle, of any release. The manifest and the cohort must outlive the model. */
typedef struct gaitauth_bundle {
    gaitauth_bytes manifest; /* bundle.json */
    gaitauth_bytes cohort;   /* cohort.int8, if the manifest lists it under "files" */
    gaitauth_bytes graph; /* model.onnx, which is only checked against the manifest. It may be left empty */
} gaitauth_bundle;

/* Opens a bundle without its pack. The host runs the network. */
gaitauth_status gaitauth_model_open_bundle(void *memory, size_t size, const gaitauth_bundle *bundle,
                                           gaitauth_model **model);

gaitauth_model_info gaitauth_model_describe(const gaitauth_model *model);

/* Probabilities. Those that the model does not tell are ignored. */
typedef struct gaitauth_outputs {
    float walking;
    float running;
    float stairs;
    float carry[3];
} gaitauth_outputs;

/* Runs the bundle's model.onnx on one `window` of (window, 6) readings, and writes embedding_size numbers and
 * the outputs. It must not call this library.
 *
 * If it returns false, a number that is not finite or an embedding longer than 1, the call returns
 * GAITAUTH_NETWORK_FAILED. A stream still takes all its samples, but that window gives no decision, and an
 * acceptance ends.
 *
 * An engine that is asynchronous can be used by repeating the call, since a handle's whole state is in its
 * memory: copy that memory, note the windows that are asked for, copy it back, and answer them the next time.
 */
typedef bool (*gaitauth_encoder)(void *context, const float *window, float *embedding,
                                 gaitauth_outputs *outputs);

/* These two complete a model. Call them before you share it, or ask for any size that depends on it. */

/* Has the host run the network, in place of any weights. */
void gaitauth_model_use_encoder(gaitauth_model *model, gaitauth_encoder encoder, void *context);

#define GAITAUTH_MAX_PREDECESSORS 3

/* Has `model` take the profiles of an earlier model too, such as mobile-1. `earlier` scores them until their
 * lessons have moved them to `model`. It must have its network already, and outlive `model`. */
gaitauth_status gaitauth_model_use_predecessor(gaitauth_model *model, const gaitauth_model *earlier);

/* The network alone, for benchmarks and comparisons. The arguments are those of a gaitauth_encoder. */
size_t gaitauth_encode_size(const gaitauth_model *model);
gaitauth_status gaitauth_encode(void *memory, size_t size, const gaitauth_model *model, const float *window,
                                float *embedding, gaitauth_outputs *outputs);

/* ---- Profiles: bytes, the same as Python's Profile.to_bytes() ---- */

#define GAITAUTH_MAX_NAME_BYTES 800 /* 200 characters */
#define GAITAUTH_MAX_SPACE_ID_BYTES 64

typedef struct gaitauth_profile_info {
    char name[GAITAUTH_MAX_NAME_BYTES + 1];
    char space_id[GAITAUTH_MAX_SPACE_ID_BYTES + 1]; /* of the model that scores it */
    uint32_t lessons;
    double walking_s;
    double provisional_s; /* walking that stops rejections, but accepts nobody until another walk fits it */
    bool carries[3];      /* by gaitauth_carry */
    bool has_gyro;
    bool can_undo;
} gaitauth_profile_info;

/* Also checks that the profile is whole, and that `model` takes it unless that is NULL. */
gaitauth_status gaitauth_profile_describe(const gaitauth_model *model, gaitauth_bytes profile,
                                          gaitauth_profile_info *info);

/* Writes the profile as it was before its last lesson, which never takes more bytes. */
gaitauth_status gaitauth_profile_undo(gaitauth_bytes profile, gaitauth_buffer *earlier);

/* ---- Sealing: the platform's AES-256-GCM does the work ----
 *
 * To seal, unwrap the plain file and encrypt its body with `associated` as associated data. Then set
 * `sealed`, point `body` at the 12-byte nonce, the ciphertext and the 16-byte tag in one run, and wrap. To
 * open, do the reverse. If you hold a key, refuse a file that is not sealed: anyone could have written it. */

typedef struct gaitauth_envelope {
    uint8_t associated[12]; /* the header of the sealed file */
    bool sealed;
    gaitauth_bytes body;
} gaitauth_envelope;

#define GAITAUTH_ENVELOPE_BYTES 44 /* what wrapping adds to a body */

/* Takes a profile, a snapshot or a session's state, and checks its checksum. The body points into `file`. */
gaitauth_status gaitauth_unwrap(gaitauth_bytes file, gaitauth_envelope *envelope);
gaitauth_status gaitauth_wrap(const gaitauth_envelope *envelope, gaitauth_buffer *file);

/* ---- Enrolling from a stream ---- */

typedef struct gaitauth_enroller gaitauth_enroller;

/* Zero in any field gives its default. */
typedef struct gaitauth_enroller_options {
    const char *name; /* "owner" */
    double target_s;  /* the walking after which it is done: 15 to 600, and 60 by default */
    size_t backlog;   /* as in gaitauth_options */
} gaitauth_enroller_options;

typedef struct gaitauth_progress {
    double walking_s;
    double fraction;
    bool done;
    gaitauth_reason
        reason; /* NOT_WALKING, TOO_SHORT, READY, or the fault that keeps the samples from counting */
    const char *warning; /* two walkers, a phone off the leg, or a gyroscope left out; or NULL */
    double unvouched_s;  /* of the latest walk, which is unlike the first and counts only if vouched for */
    gaitauth_reason gyro_fault; /* why a gyroscope was left out of some of the walking */
} gaitauth_progress;

/* `options` may be NULL. */
size_t gaitauth_enroller_size(const gaitauth_model *model, const gaitauth_enroller_options *options);
gaitauth_status gaitauth_enroller_open(void *memory, size_t size, const gaitauth_model *model,
                                       const gaitauth_enroller_options *options,
                                       gaitauth_enroller **enroller);

gaitauth_status gaitauth_enroller_push(gaitauth_enroller *enroller, const gaitauth_samples *samples);
gaitauth_progress gaitauth_enroller_progress(const gaitauth_enroller *enroller);

/* Accepts samples from a clock that has restarted. The walking so far is kept. */
void gaitauth_enroller_reset_clock(gaitauth_enroller *enroller);

/* Its walker gave a strong proof at `time_s`. Counts the latest walk, if that ended within the minute before.
 */
void gaitauth_enroller_vouch(gaitauth_enroller *enroller, double time_s);

/* The walking so far, without samples, for an enroller to resume after a restart. Seal it like a profile. */
gaitauth_status gaitauth_enroller_snapshot(const gaitauth_enroller *enroller, gaitauth_buffer *snapshot);
gaitauth_status gaitauth_enroller_restore(gaitauth_enroller *enroller, gaitauth_bytes snapshot);

/* Writes a profile of the walking so far, which must be 15 s or more. */
gaitauth_status gaitauth_enroller_finish(gaitauth_enroller *enroller, gaitauth_buffer *profile);

/* ---- Enrolling and learning from recordings ----
 *
 * Each recording is whole, not `apart`, and on its own clock; its first ten minutes of walking are used.
 * `report`, which may be NULL, tells how much walking there was and why it was unfit, even if the call fails.
 */

size_t gaitauth_recordings_size(const gaitauth_model *model);

/* Needs 15 s of one person's walking. A few minutes, on several days, is better. */
gaitauth_status gaitauth_enroll(void *memory, size_t size, const gaitauth_model *model, const char *name,
                                const gaitauth_samples *recordings, size_t count, gaitauth_buffer *profile,
                                gaitauth_progress *report);

/* Writes a profile that also knows these walks, of 8 s or more. You vouch that they are the same person's. */
gaitauth_status gaitauth_learn(void *memory, size_t size, const gaitauth_model *model, gaitauth_bytes profile,
                               const gaitauth_samples *recordings, size_t count, gaitauth_buffer *taught,
                               gaitauth_progress *report);

/* ---- Judging a whole recording ---- */

typedef struct gaitauth_match {
    gaitauth_state state;                   /* UNKNOWN if the recording cannot tell */
    char name[GAITAUTH_MAX_NAME_BYTES + 1]; /* empty unless accepted */
    double walking_s;
    gaitauth_reason reason;
    const char *advice;         /* what would help; NULL unless unknown */
    gaitauth_reason gyro_fault; /* why the gyroscope was left out, or NONE */
} gaitauth_match;

size_t gaitauth_identify_size(const gaitauth_model *model, size_t profile_count,
                              const gaitauth_samples *recording);

/* Names the walker among `profiles`. With one profile, this verifies.
 *
 * `threshold` is the least score that names someone; NULL gives the model's. `scores`, which may be NULL,
 * takes a natural-log likelihood ratio for each profile, or NaN where there was no walking to score. */
gaitauth_status gaitauth_identify(void *memory, size_t size, const gaitauth_model *model,
                                  const gaitauth_bytes *profiles, size_t profile_count,
                                  const gaitauth_samples *recording, const double *threshold, double *scores,
                                  gaitauth_match *match);

/* A row for each walking window, in arrays that you give. A call sets `count`, and returns GAITAUTH_TOO_SMALL
 * if that is over `capacity`. */
typedef struct gaitauth_embeddings {
    size_t capacity; /* gaitauth_most_windows is enough */
    size_t count;
    double *time_s;        /* when each ends */
    float *vectors;        /* embedding_size numbers each, of unit length */
    gaitauth_carry *carry; /* NONE if the model does not tell */
} gaitauth_embeddings;

size_t gaitauth_most_windows(const gaitauth_model *model, const gaitauth_samples *recording);

/* Needs gaitauth_recordings_size bytes. */
gaitauth_status gaitauth_embed(void *memory, size_t size, const gaitauth_model *model,
                               const gaitauth_samples *recording, gaitauth_embeddings *embeddings);

/* ---- Authenticating ---- */

typedef struct gaitauth_authenticator gaitauth_authenticator;

/* What walking does in a carry that no profile knows. */
typedef enum gaitauth_unfamiliar {
    GAITAUTH_UNFAMILIAR_UNKNOWN,
    GAITAUTH_UNFAMILIAR_REJECT
} gaitauth_unfamiliar;

/* What a few seconds of running do. Unless it is ignored, running just after gaitauth_report_use rejects. */
typedef enum gaitauth_running {
    GAITAUTH_RUNNING_UNKNOWN,
    GAITAUTH_RUNNING_IGNORE,
    GAITAUTH_RUNNING_REJECT
} gaitauth_running;

/* Levels of summed evidence, with reject < 0 < accept <= ceiling. `bias` is added to each window's. */
typedef struct gaitauth_preset {
    double accept;
    double ceiling;
    double reject;
    double bias;
} gaitauth_preset;

/* Zero in any field gives its default. */
typedef struct gaitauth_options {
    const char *preset;                /* "strict", "balanced" (the default) or "relaxed" */
    const gaitauth_preset *own_preset; /* used instead, if given */
    gaitauth_unfamiliar unfamiliar;
    gaitauth_running running;
    bool power_saving; /* score fewer windows, and ask for less through gaitauth_needs_now */
    double lapse_s;    /* how long an acceptance outlives its last evidence: 60 */
    size_t backlog;    /* how many samples one sensor may be ahead when they report apart: 1,024 */
} gaitauth_options;

typedef struct gaitauth_decision {
    double time_s; /* the end of the window behind it, on the samples' clock */
    gaitauth_state state;
    const char *name; /* who carries the phone; NULL unless accepted. It lives as long as the authenticator */
    double trust;     /* from 0 to 1, for display. Act on `state` */
    bool walking;
    gaitauth_activity activity;
    gaitauth_carry carry; /* NONE unless walking */
    bool has_score;
    double score; /* this window's log-likelihood ratio, if it gave evidence */
    gaitauth_reason reason;
    gaitauth_reason gyro_fault; /* why the gyroscope was left out of this window, or NONE */
} gaitauth_decision;

/* What the runtime asks of the host until the next decision. */
typedef struct gaitauth_needs {
    bool gyroscope;       /* keep it on */
    bool wake_on_motion;  /* the accelerometer may stop too, until a motion interrupt */
    double max_latency_s; /* the sensor hub may hold samples back this long */
} gaitauth_needs;

/* It must not call a function that changes the authenticator. */
typedef void (*gaitauth_listener)(void *context, const gaitauth_decision *decision);

/* `options` may be NULL. The profiles are copied, and their names must differ. */
size_t gaitauth_authenticator_size(const gaitauth_model *model, size_t profile_count,
                                   const gaitauth_options *options);
gaitauth_status gaitauth_authenticator_open(void *memory, size_t size, const gaitauth_model *model,
                                            const gaitauth_bytes *profiles, size_t profile_count,
                                            const gaitauth_options *options, gaitauth_authenticator **auth);

/* Calls `listener`, which may be NULL, with a decision for every 1.28 s of samples. Samples that are refused
 * for being on another clock also end an acceptance. */
gaitauth_status gaitauth_push(gaitauth_authenticator *auth, const gaitauth_samples *samples,
                              gaitauth_listener listener, void *context);

/* Adds another signal's natural-log likelihood ratio that `name` (NULL: the likeliest) has the phone. Only a
 * `trusted` source may raise trust. `decision` may be NULL. */
gaitauth_status gaitauth_push_evidence(gaitauth_authenticator *auth, double time_s, double llr, bool trusted,
                                       const char *name, gaitauth_decision *decision);

/* The decision as of the last sample. Use gaitauth_state_at when samples may have stopped. */
gaitauth_decision gaitauth_latest(const gaitauth_authenticator *auth);

/* The state at `time_s` if no more evidence comes. A time that is not finite is never accepted. */
gaitauth_state gaitauth_state_at(const gaitauth_authenticator *auth, double time_s);

gaitauth_needs gaitauth_needs_now(const gaitauth_authenticator *auth);

/* How many times the network has run. */
uint64_t gaitauth_inferences(const gaitauth_authenticator *auth);

/* Grows from 0 as the evidence against whoever carries the phone mounts. Save a snapshot when it has grown.
 */
double gaitauth_doubt(const gaitauth_authenticator *auth);

/* `name` proved who they are, and is accepted. After a PIN leave `learn` false, since a thief may have seen
 * it. After a strong biometric set it, to vouch for the walk that ended within the last 60 s.
 *
 * Give `time_s` on the samples' clock whenever samples may have stopped; NULL means the last sample's time.
 * `learned`, which may be NULL, says whether the profile changed and should be saved. With
 * GAITAUTH_NETWORK_FAILED, `name` is accepted all the same. */
gaitauth_status gaitauth_confirm(gaitauth_authenticator *auth, const char *name, const double *time_s,
                                 bool learn, bool *learned);

/* The owner says "that was not me": rejects, and removes what is provisional from every profile. Returns
 * whether any of them changed, so that they should be saved. */
bool gaitauth_deny(gaitauth_authenticator *auth);

/* The unlocked phone was in use at `time_s`. Running that begins within 10 s of it is taken for a snatch. */
gaitauth_status gaitauth_report_use(gaitauth_authenticator *auth, double time_s);

/* Takes back the last lesson of `name`. */
gaitauth_status gaitauth_undo(gaitauth_authenticator *auth, const char *name);

/* Writes the profile of `name`, with everything that it has learned. */
gaitauth_status gaitauth_profile(const gaitauth_authenticator *auth, const char *name,
                                 gaitauth_buffer *profile);

/* Accepts samples from a restarted clock. The time lost is unknown, so an acceptance lapses. */
void gaitauth_reset_clock(gaitauth_authenticator *auth);

/* The state, for after a restart. Profiles are saved apart. */
gaitauth_status gaitauth_snapshot(const gaitauth_authenticator *auth, gaitauth_buffer *snapshot);

/* Brings back a rejection or doubt, and never an acceptance. If it fails, the phone is left rejected. */
gaitauth_status gaitauth_restore(gaitauth_authenticator *auth, gaitauth_bytes snapshot);

/* ---- Session: all that a host does around an enroller and an authenticator ----
 *
 * The host supplies samples, the time and storage. It stores two things, sealed: the profile and the
 * session's state. After every call it reads gaitauth_session_status_at, and saves what that says is due. */

typedef struct gaitauth_session gaitauth_session;

/* The host's clocks. Every `time_s` below is on `steady_s`, or with `wall_stamps` on `wall_s`. */
typedef struct gaitauth_now {
    double steady_s; /* one that the phone's holder cannot set, and that should run through sleep */
    double wall_s;   /* the date, in seconds since any epoch; 0 if the host has none */
} gaitauth_now;

/* Zero in any field gives its default. */
typedef struct gaitauth_session_options {
    gaitauth_options authenticator;
    /* How late samples may come, from a FIFO or recorded history. If it is set, a confirm and a use wait at
     * their own time for the samples before them, and at most this long. */
    double max_delay_s;
    /* Samples are stamped with the date. Changing it then rejects, since it could hide a thief's walk. */
    bool wall_stamps;
} gaitauth_session_options;

/* What the host stored. Pass what cannot be unsealed as it is, and what is absent as empty. While storage
 * cannot be read at all, open no session. */
typedef struct gaitauth_stored {
    const gaitauth_bytes *profiles;
    size_t profile_count;
    gaitauth_bytes state; /* from gaitauth_session_state, or an authenticator's snapshot */
} gaitauth_stored;

/* What last went wrong in the background. Confirming, enrolling, importing and erasing clear it. */
typedef enum gaitauth_problem {
    GAITAUTH_PROBLEM_NONE,
    GAITAUTH_PROBLEM_STATE_LOST,   /* damaged or missing: the phone is rejected, and the profile kept */
    GAITAUTH_PROBLEM_PROFILE_LOST, /* unusable or missing: the phone is rejected, and nobody is enrolled */
    GAITAUTH_PROBLEM_TIMED_OUT,    /* an enrolment or a lesson got too little walking in time */
    GAITAUTH_PROBLEM_DATE_CHANGED  /* under `wall_stamps`: the phone is rejected */
} gaitauth_problem;

/* As the Python runtime spells it, and a sentence about it. NULL for NONE. */
const char *gaitauth_problem_name(gaitauth_problem problem);
const char *gaitauth_problem_message(gaitauth_problem problem);

typedef struct gaitauth_session_status {
    gaitauth_state state;
    const char *name; /* NULL unless accepted. It lives until the next call that changes the session */
    double trust;     /* from 0 to 1, for display. Act on `state` */
    gaitauth_reason reason;
    gaitauth_activity activity; /* these three are the latest decision's */
    gaitauth_carry carry;
    gaitauth_reason gyro_fault;
    gaitauth_reason missed_rejection; /* why late samples from before the last confirm rejected, or NONE */
    gaitauth_problem problem;
    bool enrolled;
    bool enrolling;             /* an enrolment is under way, or if `enrolled`, a lesson */
    gaitauth_progress progress; /* of that, or of the one that has just finished; otherwise zeros */
    gaitauth_needs needs;       /* while enrolled or enrolling */
    double sampled_s;           /* only later samples count, so fetch history from here */
    size_t waiting;             /* confirms, uses and denials that the samples have not reached */
    bool state_due;             /* store gaitauth_session_state, */
    bool profiles_due;          /* then each gaitauth_session_profile, and call gaitauth_session_saved */
} gaitauth_session_status;

#define GAITAUTH_REASON_SLOTS 48 /* more than there are reasons */

/* For a pilot. They hold no personal data, and last until gaitauth_session_erase. */
typedef struct gaitauth_counters {
    uint32_t unlocks[3];                        /* confirms, by the gaitauth_state that they met */
    uint32_t rejections[GAITAUTH_REASON_SLOTS]; /* by gaitauth_reason */
    uint32_t lessons;
    double walking_s;
} gaitauth_counters;

/* `stored` and `options` may be NULL. Nothing that is stored makes it fail: see gaitauth_problem. A
 * rejection, doubt and an enrolment outlive a restart. An acceptance does not. */
size_t gaitauth_session_size(const gaitauth_model *model, size_t profile_count,
                             const gaitauth_session_options *options);
gaitauth_status gaitauth_session_open(void *memory, size_t size, const gaitauth_model *model,
                                      const gaitauth_stored *stored, const gaitauth_session_options *options,
                                      gaitauth_now now, gaitauth_session **session);

/* Ask before each sensitive action, and after each call. An acceptance lapses even if samples have stopped.
 */
gaitauth_session_status gaitauth_session_status_at(gaitauth_session *session, gaitauth_now now);
gaitauth_counters gaitauth_session_counters(const gaitauth_session *session);

/* Takes any batch. It drops samples that are repeated, out of order, not finite or in the future, and follows
 * a sensor that keeps another clock. Where the sensors report apart, interleave their batches, a second or so
 * at a time. `listener` may be NULL, and must not call the session. */
gaitauth_status gaitauth_session_push(gaitauth_session *session, gaitauth_now now,
                                      const gaitauth_samples *samples, gaitauth_listener listener,
                                      void *context);

/* No more samples will come from before `time_s`: the FIFO is flushed, the history read, or the sensors off.
 */
gaitauth_status gaitauth_session_caught_up(gaitauth_session *session, gaitauth_now now, double time_s);

/* Motion woke the sensors. `needs` keeps the accelerometer on until a new window has been seen. */
void gaitauth_session_wake(gaitauth_session *session);

/* As gaitauth_push_evidence, at the present time. */
gaitauth_status gaitauth_session_push_evidence(gaitauth_session *session, gaitauth_now now, double llr,
                                               bool trusted, const char *name);

/* `name` (NULL: the first profile's) proved who they are at `time_s` (NULL: now). Without `learn` it is a
 * PIN, which clears only a rejection that was known by then. With it, it is a stronger proof, which also
 * vouches for the walk that has just ended. `learned`, which may be NULL, says whether the profile changed at
 * once. */
gaitauth_status gaitauth_session_confirm(gaitauth_session *session, gaitauth_now now, const char *name,
                                         const double *time_s, bool learn, bool *learned);

/* The unlocked phone was in use at `time_s` (NULL: now). */
gaitauth_status gaitauth_session_report_use(gaitauth_session *session, gaitauth_now now,
                                            const double *time_s);

/* The owner says "that was not me". It drops waiting confirms and a lesson under way, and no later proof
 * vouches for the walk before it. */
gaitauth_status gaitauth_session_deny(gaitauth_session *session, gaitauth_now now);

/* Makes a profile of `name` (NULL: "owner") from the walking after now, and then follows it. It gives up
 * unless it has 15 s within `target_s` and five minutes. Later walks count if they fit the first, or are
 * vouched for. `target_s` is 15 to 600, or 0 for 60. It starts an enrolment under way afresh, and clears no
 * rejection. */
gaitauth_status gaitauth_session_enroll(gaitauth_session *session, gaitauth_now now, const char *name,
                                        double target_s);

/* Teaches the profile of `name` (NULL: the first) the next `target_s` of walking: 15 to 600, or 0 for 20.
 * That walk is not judged. It needs that person's confirm with `learn` in the last minute, and no rejection
 * since. */
gaitauth_status gaitauth_session_teach(gaitauth_session *session, gaitauth_now now, const char *name,
                                       double target_s);

/* Ends an enrolment or a lesson early. `finish` uses its walking, which must be 15 s or more. */
gaitauth_status gaitauth_session_finish(gaitauth_session *session);
void gaitauth_session_cancel(gaitauth_session *session);

/* Takes back the last lesson of `name` (NULL: the first profile's). */
gaitauth_status gaitauth_session_undo(gaitauth_session *session, const char *name);

/* Follows `profile` in place of an enrolment, or of the profiles so far. It ends an acceptance, and clears no
 * rejection. */
gaitauth_status gaitauth_session_import(gaitauth_session *session, gaitauth_bytes profile);

/* Forgets everything, a rejection too, so ask for a strong proof first. Delete what is stored as well. */
void gaitauth_session_erase(gaitauth_session *session);

/* What to store. gaitauth_unwrap takes both. If storing fails, delete the stored state, which may hide a
 * rejection, and do not call gaitauth_session_saved. Give a buffer of no capacity to learn the size. */
gaitauth_status gaitauth_session_state(const gaitauth_session *session, gaitauth_buffer *state);
gaitauth_status gaitauth_session_profile(const gaitauth_session *session, size_t index,
                                         gaitauth_buffer *profile);
void gaitauth_session_saved(gaitauth_session *session);

#ifdef __cplusplus
}
#endif
#endif
