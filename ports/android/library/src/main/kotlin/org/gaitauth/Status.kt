package org.gaitauth

/**
 * @property trust From 0 to 1, for display. Act on [state].
 * @property reason Why the state is what it is, or why there was no evidence.
 * @property carry Null unless walking.
 * @property isEnrolled Also true until [isReady], so that no app enrols over a profile that has not been read.
 * @property enrolment The enrolment or lesson under way, or the one that has just finished.
 * @property problem What is wrong with the service, the sensors or the files, or with a call that had to wait.
 * @property gyroFault Why the gyroscope was left out of the latest window, if it was.
 * @property missedRejection Why samples that came late had rejected the phone before the last confirmation.
 * @property learning Whether unlocks teach the profile, or why not.
 * @property isReady Whether the files have been read. Until then the state says nothing.
 */
data class Status(
    val state: State = State.UNKNOWN,
    val trust: Double = 0.0,
    val reason: Reason? = null,
    val activity: ActivityKind? = null,
    val carry: Carry? = null,
    val isEnrolled: Boolean = false,
    val enrolment: Progress? = null,
    val problem: String? = null,
    val gyroFault: Reason? = null,
    val missedRejection: Reason? = null,
    val learning: Learning = Learning.STOPPED,
    val isReady: Boolean = true,
) {
    val isLearning get() = learning == Learning.FROM_UNLOCKS
}

fun interface StatusListener {
    fun onStatus(status: Status)
}

/** Answer [REJECTED] by asking for a strong biometric. No state is a reason to ask for less. */
enum class State { UNKNOWN, ACCEPTED, REJECTED }

/** Whether a strong biometric unlock vouches for the walk before it, or why not. */
enum class Learning {
    FROM_UNLOCKS,

    /** No walk is being followed. */
    STOPPED,

    /** Before Android 11, an app cannot tell a biometric unlock from a PIN. */
    OLD_ANDROID,

    /** The phone has no strong biometric. */
    NO_BIOMETRIC,

    /** A finger or face was added since enrolment, perhaps by a thief. See [GaitAuth.trustBiometrics]. */
    BIOMETRICS_CHANGED,

    /** The Keystore could not say whether one was added. */
    KEYSTORE_FAILED,
}

enum class ActivityKind { REST, WALKING, RUNNING, OTHER }

/** [LEG] is a trouser pocket. */
enum class Carry { LEG, TRUNK, ARM }

/**
 * @property reason [Reason.NOT_WALKING], [Reason.TOO_SHORT], [Reason.READY], or the fault that holds it up.
 * @property warning A doubt about the result: a second walker, a phone in the hand, or a gyroscope left out.
 * @property unvouchedS Walking that is unlike the first walk, and counts only if a strong biometric follows.
 */
data class Progress(
    val walkingS: Double,
    val fraction: Double,
    val reason: Reason,
    val warning: String?,
    val unvouchedS: Double = 0.0,
) {
    val isDone get() = reason == Reason.READY
}

/**
 * For a pilot. They hold no personal data, and last until [GaitAuth.erase].
 *
 * @property unlocks Confirmations and strong biometric unlocks, by the state that they met.
 */
data class Counters(
    val unlocks: Map<State, Int>,
    val rejections: Map<Reason, Int>,
    val lessons: Int,
    val walkingS: Double,
)
