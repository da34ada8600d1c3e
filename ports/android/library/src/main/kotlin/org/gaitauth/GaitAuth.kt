package org.gaitauth

import android.app.Notification
import android.content.Context
import android.os.Handler
import android.os.Looper
import org.gaitauth.core.Session
import org.gaitauth.core.keyOf
import org.gaitauth.core.seal
import org.gaitauth.core.unseal
import org.gaitauth.platform.Host
import java.util.concurrent.CopyOnWriteArraySet

/**
 * Tells whether someone other than the owner has been walking with the phone.
 *
 * Make one in `Application.onCreate`. Android runs that before it restarts the service, so the options and
 * listeners are in place after a reboot too. In any but the app's main process it stays idle.
 *
 * Any thread may call it, and no call waits for the disk or the Keystore. Calls made before [Status.isReady] take
 * effect in order once it is, and any failure then appears as [Status.problem].
 *
 * @param notification Shown while the sensors are in use, in place of a plain English one.
 * @param network Runs the model's graph, if the C core cannot.
 */
class GaitAuth
@JvmOverloads
constructor(
    context: Context,
    options: Options = Options(),
    notification: Notification? = null,
    network: Network? = null,
) {
    private val main = Handler(Looper.getMainLooper())
    private val listeners = CopyOnWriteArraySet<StatusListener>()
    private val host: Host

    init {
        check(Host.current == null) { "this process has a GaitAuth already: share that one" }
        host = Host(context.applicationContext ?: context, options, notification, network) { status ->
            main.post { listeners.forEach { it.onStatus(status) } }
        }
        Host.current = host
        host.begin()
    }

    val isEnrolled: Boolean get() = statusNow().isEnrolled

    /** An acceptance lapses even if samples have stopped. */
    fun stateNow(): State = statusNow().state

    fun statusNow(): Status = host.status()

    /** [listener] gets the status once the files have been read, and then each change, on the main thread. */
    fun addListener(listener: StatusListener) {
        listeners.add(listener)
        main.post { if (listener in listeners) host.settledStatus()?.let(listener::onStatus) }
    }

    fun removeListener(listener: StatusListener) {
        listeners.remove(listener)
    }

    /**
     * Makes a profile from the next [targetS] seconds of walking, 15 to 600, and then follows it. The first walk must
     * come within five minutes. The rest may follow later, and a second call goes on with what the first began.
     *
     * Call it while the app is visible, and only for someone who has just proved who they are.
     */
    @JvmOverloads
    fun enroll(targetS: Double = 60.0) {
        requireTarget(targetS)
        host.call {
            check(!it.status.isEnrolled) { ENROLLED_ALREADY }
            if (!it.status.isEnrolling) {
                it.enroll(targetS)
                host.trustBiometrics()
            }
            host.follow(true)
        }
    }

    /** Follows the walk until [stop], also after a restart or a reboot. Call it while the app is visible. */
    fun start() = host.call {
        check(it.status.isEnrolled || it.status.isEnrolling) { NOT_ENROLLED }
        host.follow(true)
    }

    /** Stops following the walk, and abandons an enrolment or a lesson. A rejection stays. */
    fun stop() = host.call {
        it.cancel()
        host.follow(false)
    }

    /**
     * The owner proved who they are. Only this or a strong biometric unlock clears a rejection, short of [erase].
     *
     * Plain, it means a PIN, and teaches nothing. Pass [learn] after a proof that a thief who saw the PIN lacks, such
     * as a strong biometric: it also vouches for the walk that has just ended. That takes effect a moment later,
     * once the Keystore has shown that no finger or face was added since enrolment.
     */
    @JvmOverloads
    fun confirm(learn: Boolean = false) = host.confirm(learn)

    /** The owner says "that was not me". It rejects, and removes what the profile holds provisionally. */
    fun deny() = host.call(Session::deny)

    /**
     * Teaches the profile the next [targetS] seconds of walking, such as in a new bag. That walk is not judged,
     * so it needs `confirm(learn = true)` or a strong biometric unlock in the minute before.
     */
    @JvmOverloads
    fun teach(targetS: Double = 20.0) {
        requireTarget(targetS)
        host.call {
            it.requireEnrolled().teach(targetS)
            host.follow(true)
        }
    }

    /** Takes back the profile's last lesson. */
    fun undo() = host.call { it.requireEnrolled().undo() }

    /**
     * Takes the fingers and faces that the phone has now for the owner's, after [Learning.BIOMETRICS_CHANGED].
     * A thief who saw the PIN can add one, so first ask for a proof from off the phone, such as your full login.
     */
    fun trustBiometrics() = host.call { host.trustBiometrics() }

    /** Deletes the profile, the state and their keys. It clears a rejection, so ask for a strong proof first. */
    fun erase() = host.erase()

    fun counters(): Counters = host.read(Session::counters)

    /** The profile, sealed under 32 bytes of your own, for Python's `Profile.from_bytes(data, key)`. */
    fun exportProfile(key: ByteArray): ByteArray = seal(host.read { it.requireEnrolled().profile() }, keyOf(key))

    /** Takes Python's `profile.to_bytes(key)` in place of an enrolment. Call [start] next. */
    fun importProfile(sealed: ByteArray, key: ByteArray) {
        val (data, secret) = sealed.copyOf() to keyOf(key)
        host.call {
            check(!it.status.isEnrolled) { ENROLLED_ALREADY }
            it.importProfile(unseal(data, secret))
            host.trustBiometrics()
        }
    }

    /** Judges a whole recording against the profile, and changes nothing. The network runs on the calling thread. */
    fun identify(walk: Recording): Match {
        val (model, profile) = host.read { it.model to it.requireEnrolled().profile() }
        return model.identify(profile, walk)
    }

    /** One for each window of walking. The network runs on the calling thread. */
    fun embed(walk: Recording): List<Embedding> = host.read { it.model }.embed(walk)

    /**
     * For field trials: keeps both sensors on and hands [listener] every sample, until it is set to null.
     * It is called on the library's thread, and must return quickly.
     */
    fun record(listener: SampleListener?) = host.record(listener)

    private fun Session.requireEnrolled() = apply { check(status.isEnrolled) { NOT_ENROLLED } }

    private fun requireTarget(targetS: Double) =
        require(targetS in 15.0..600.0) { "targetS must be from 15 to 600, not $targetS" }
}

private const val NOT_ENROLLED = "nobody is enrolled: enroll() first"
private const val ENROLLED_ALREADY = "someone is enrolled already: erase() first"
