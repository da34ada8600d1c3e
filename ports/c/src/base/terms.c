/* The words for statuses and values. */
#include "platform.h"

#define LOOK_UP(table, value) ((size_t)(value) < GA_COUNT(table) ? (table)[value] : NULL)

static const char *const MESSAGES[] = {
    [GAITAUTH_OK] = "no error",
    [GAITAUTH_BAD_ARGUMENT] = "an argument is NULL, misaligned, not finite or out of range; see gaitauth.h",
    [GAITAUTH_TOO_SMALL] = "the memory or buffer is too small; ask for its size first",
    [GAITAUTH_BAD_SAMPLES] = "samples must be finite, and in seconds, m/s² and rad/s",
    [GAITAUTH_CLOCK_ERROR] = "time runs backwards; reset the clock if it restarted",
    [GAITAUTH_NOT_ENOUGH_WALKING] = "enrolment needs 15 s of walking, and a lesson 8 s; keep walking",
    [GAITAUTH_IMPLAUSIBLE_WALK] = "the walk is not fit to be learned; the progress's reason says why",
    [GAITAUTH_BAD_NAME] = "a name is UTF-8 text of 1 to 200 characters, not all blank",
    [GAITAUTH_UNKNOWN_NAME] = "no profile has that name",
    [GAITAUTH_DUPLICATE_NAME] = "two profiles have the same name; names must differ",
    [GAITAUTH_BAD_PRESET] =
        "choose strict, balanced or relaxed, or give a preset with reject < 0 < accept <= ceiling",
    [GAITAUTH_NOT_A_PACK] = "not a model.pack or an embedder's bundle.json; `gaitauth export` writes them",
    [GAITAUTH_UNSUPPORTED_MODEL] = "the model's sizes are beyond this library's limits; see its README",
    [GAITAUTH_UNSUPPORTED_KERNELS] = "this processor cannot run those kernels; ask for the best ones",
    [GAITAUTH_WRONG_KIND] = "not the gaitauth profile or snapshot that was expected, or over 1 MB",
    [GAITAUTH_DAMAGED] =
        "the file is damaged: its checksum differs or it is malformed; copy or make it again",
    [GAITAUTH_TOO_NEW] = "the file's format is newer than this library; upgrade gaitauth",
    [GAITAUTH_OLD_MODEL] =
        "it was made with an earlier model, such as mobile-1; give that model as a predecessor",
    [GAITAUTH_OTHER_MODEL] = "it was made with another model; use that one, or enrol again",
    [GAITAUTH_SEALED] = "the file is sealed; open it with its key first",
    [GAITAUTH_NOTHING_TO_UNDO] = "the profile has no lesson to undo",
    [GAITAUTH_NOT_ENROLLED] = "nobody is enrolled, or no enrolment is under way; enrol first",
    [GAITAUTH_ALREADY_ENROLLED] = "someone is enrolled already; erase first",
    [GAITAUTH_NEEDS_PROOF] = "teaching needs a strong proof; confirm with learn in the minute before",
    [GAITAUTH_NO_NETWORK] = "the model has no weights; give it an encoder that runs the bundle's model.onnx",
    [GAITAUTH_NETWORK_FAILED] = "the host's network failed",
};

static const struct {
    const char *name, *advice;
} REASONS[] = {
    [GAITAUTH_REASON_MATCH] = {"match", NULL},
    [GAITAUTH_REASON_MISMATCH] = {"mismatch", NULL},
    [GAITAUTH_REASON_UNCLEAR] = {"unclear", NULL},
    [GAITAUTH_REASON_OTHER_SIGNAL] = {"other signal", NULL},
    [GAITAUTH_REASON_SNATCHED] = {"snatched", NULL},
    [GAITAUTH_REASON_DENIED] = {"denied", NULL},
    [GAITAUTH_REASON_REJECTED_EARLIER] = {"rejected earlier", NULL},
    [GAITAUTH_REASON_LAPSED] = {"lapsed", NULL},
    [GAITAUTH_REASON_REST] = {"rest", NULL},
    [GAITAUTH_REASON_NOT_WALKING] = {"not walking", NULL},
    [GAITAUTH_REASON_RUNNING] = {"running", NULL},
    [GAITAUTH_REASON_UNFAMILIAR_CARRY] = {"unfamiliar carry", NULL},
    [GAITAUTH_REASON_UNFAMILIAR_STAIRS] = {"unfamiliar stairs", NULL},
    [GAITAUTH_REASON_SAVING_POWER] = {"saving power", NULL},
    [GAITAUTH_REASON_WRONG_UNIT] =
        {"wrong unit", "the acceleration is not about 9.8; give it in m/s² with gravity, not in g"},
    [GAITAUTH_REASON_WRONG_TIME_SCALE] =
        {"wrong time scale", "the time stamps run far too fast or stand still; give time in seconds"},
    [GAITAUTH_REASON_RATE_TOO_SLOW] = {"rate too slow",
                                       "samples come at under 18 Hz; ask the sensor for 50 Hz or more"},
    [GAITAUTH_REASON_GAPS] = {"gaps", "the samples keep breaking off; keep the sensors and the app awake"},
    [GAITAUTH_REASON_NO_GRAVITY] =
        {"no gravity", "gravity is missing; give the total acceleration, not the linear or user one"},
    [GAITAUTH_REASON_DEAD_SENSOR] =
        {"dead sensor",
         "an axis of the accelerometer is stuck or gives only noise; check the sensor and the columns"},
    [GAITAUTH_REASON_WRONG_GYROSCOPE_SCALE] =
        {"wrong gyroscope scale", "the gyroscope turns too much or too little; give it in rad/s"},
    [GAITAUTH_REASON_NOT_HUMAN] =
        {"not a human walk", "the motion is too regular for a person's walk; walk with the phone on you"},
    [GAITAUTH_REASON_BUNCHED_STAMPS] =
        {"bunched stamps", "the time stamps come in bursts; use the sensor's own, not the time of arrival"},
    [GAITAUTH_REASON_SLOW_GYROSCOPE] =
        {"slow gyroscope", "the gyroscope's readings change at under 18 Hz; ask it for 50 Hz or more"},
    [GAITAUTH_REASON_GYROSCOPE_DISAGREES] =
        {"gyroscope disagrees",
         "the gyroscope does not turn with gravity; give both sensors one clock and one frame"},
    [GAITAUTH_REASON_NEGATED_MOTION] =
        {"negated motion",
         "the steps push down, not up; add gravity and linear acceleration with the same sign"},
    [GAITAUTH_REASON_TOO_SHORT] = {"too short", NULL},
    [GAITAUTH_REASON_READY] = {"ready", NULL},
};

const char *gaitauth_status_message(gaitauth_status status) {
    const char *message = LOOK_UP(MESSAGES, status);
    return message ? message : "not a gaitauth status";
}

const char *gaitauth_state_name(gaitauth_state state) {
    static const char *const names[] = {"unknown", "accepted", "rejected"};
    return LOOK_UP(names, state);
}

const char *gaitauth_activity_name(gaitauth_activity activity) {
    static const char *const names[] = {"rest", "walking", "running", "other"};
    return LOOK_UP(names, activity);
}

const char *gaitauth_carry_name(gaitauth_carry carry) {
    static const char *const names[] = {"leg", "trunk", "arm"};
    return LOOK_UP(names, carry);
}

const char *gaitauth_reason_name(gaitauth_reason reason) {
    return (size_t)reason < GA_COUNT(REASONS) ? REASONS[reason].name : NULL;
}

const char *gaitauth_reason_advice(gaitauth_reason reason) {
    return (size_t)reason < GA_COUNT(REASONS) ? REASONS[reason].advice : NULL;
}
