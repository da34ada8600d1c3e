package org.gaitauth.core

import org.gaitauth.ActivityKind
import org.gaitauth.Carry
import org.gaitauth.Counters
import org.gaitauth.Options
import org.gaitauth.Preset
import org.gaitauth.Progress
import org.gaitauth.Reason
import org.gaitauth.Running
import org.gaitauth.Samples
import org.gaitauth.SensorKind
import org.gaitauth.State
import org.gaitauth.Status
import org.gaitauth.Unfamiliar

/** What outlives the process, unsealed. What is absent is empty. */
internal class Stored(val profile: ByteArray, val state: ByteArray)

/** `gaitauth_session`, which has all the rules. Use it from one thread at a time. It points into [model]. */
internal class Session(
    val model: Model,
    stored: Stored,
    options: Options,
    maxDelayS: Double,
    private val nowS: () -> Double,
) {
    private val handle = Native.openSession(
        model.handle,
        stored.profile,
        stored.state,
        (options.preset as? Preset.Named)?.name?.lowercase(),
        (options.preset as? Preset.Levels)?.run { doubleArrayOf(accept, ceiling, reject, bias) },
        options.policy.unfamiliar == Unfamiliar.REJECT,
        options.policy.running == Running.IGNORE,
        options.policy.running == Running.REJECT,
        options.savePower,
        options.lapseS,
        maxDelayS,
        nowS(),
    )

    val status get() = Native.status(handle, nowS())

    fun counters() = with(Native.counters(handle)) {
        Counters(
            unlocks.indices.associate { spelled<State>(Native.stateName(it)) to unlocks[it] },
            rejections.indices.filter { rejections[it] > 0 }
                .associate { reasonOf(Native.reasonName(it)) to rejections[it] },
            lessons,
            walkingS,
        )
    }

    /** With [apart], accelerometer samples wait for the gyroscope's. */
    fun push(samples: Samples, apart: Boolean) = with(samples) {
        val isGyro = sensor == SensorKind.GYROSCOPE
        Native.push(handle, nowS(), timeS, xyz.takeUnless { isGyro }, xyz.takeIf { isGyro }, apart)
    }

    fun caughtUp(timeS: Double) = Native.caughtUp(handle, nowS(), timeS)
    fun wake() = Native.wake(handle)
    fun confirm(timeS: Double, learn: Boolean) = Native.confirm(handle, nowS(), timeS, learn)
    fun reportUse(timeS: Double) = Native.reportUse(handle, nowS(), timeS)
    fun deny() = Native.deny(handle, nowS())
    fun enroll(targetS: Double) = Native.enroll(handle, nowS(), targetS)
    fun teach(targetS: Double) = Native.teach(handle, nowS(), targetS)
    fun cancel() = Native.cancel(handle)
    fun undo() = Native.undo(handle)
    fun importProfile(profile: ByteArray) = Native.importProfile(handle, profile)
    fun erase() = Native.erase(handle)
    fun profile() = Native.profile(handle)
    fun state() = Native.state(handle)
    fun saved() = Native.saved(handle)
}

internal fun NativeStatus.toStatus() = Status(
    state = spelled<State>(state),
    trust = trust,
    reason = reason?.let(::reasonOf),
    activity = activity?.let { spelled<ActivityKind>(it) },
    carry = carry?.let { spelled<Carry>(it) },
    isEnrolled = isEnrolled,
    enrolment = with(progress) { reason?.let { Progress(walkingS, fraction, reasonOf(it), warning, unvouchedS) } },
    problem = problem,
    gyroFault = gyroFault?.let(::reasonOf),
    missedRejection = missedRejection?.let(::reasonOf),
)

internal inline fun <reified T : Enum<T>> spelled(text: String): T = enumValueOf(text.uppercase())

internal fun reasonOf(text: String) = Reason.entries.first { it.text == text }
