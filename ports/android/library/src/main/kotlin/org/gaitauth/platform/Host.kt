package org.gaitauth.platform

import android.app.Application
import android.app.KeyguardManager
import android.app.Notification
import android.content.BroadcastReceiver
import android.content.Context
import android.content.Intent
import android.content.IntentFilter
import android.os.Build
import android.os.Handler
import android.os.HandlerThread
import android.os.Looper
import android.os.PowerManager
import android.os.UserManager
import org.gaitauth.GaitAuthException
import org.gaitauth.Learning
import org.gaitauth.Network
import org.gaitauth.Options
import org.gaitauth.SampleListener
import org.gaitauth.State
import org.gaitauth.Status
import org.gaitauth.StatusListener
import org.gaitauth.core.Model
import org.gaitauth.core.NativeStatus
import org.gaitauth.core.Session
import org.gaitauth.core.toStatus
import java.io.File
import java.util.concurrent.ConcurrentLinkedQueue

/**
 * Connects the session to the phone.
 *
 * The session is in memory, behind [lock], so any thread may use it. The disk, the Keystore and the sensors belong
 * to the worker thread, which never holds the lock while it waits for them. Its whole cycle is [onDrained].
 */
internal class Host(
    private val context: Context,
    private val options: Options,
    notification: Notification?,
    private val network: Network?,
    private val listener: StatusListener,
) : Sensors.Listener {
    private enum class Trouble { LOADING, SAVING, SERVICE, USER_STOP, CALL }

    private val main = Handler(Looper.getMainLooper())
    private val worker = Handler(HandlerThread("gaitauth").apply { start() }.looper)
    private val sensors: Sensors by lazy { Sensors(context, worker, this) }
    val foreground = Foreground(context, notification) { sensors.drainSoon() }

    /** `Application.onCreate` runs in every process of an app, even an isolated one that has no system services. */
    private val isMainProcess = context.applicationInfo.processName == processName()

    private val lock = Any()
    private var session: Session? = null
    private var isStarted = false
    private var learning = Learning.STOPPED
    private val troubles = sortedMapOf<Trouble, String>()

    /** A stored profile or state that cannot be read may hold a rejection. */
    private var isLockedOut = false

    /** Calls that wait for the files or the Keystore, and those made after them. */
    private val waiting = ConcurrentLinkedQueue<() -> Unit>()

    /** What the worker does to the Keystore and the files before it next saves. */
    private val chores = ConcurrentLinkedQueue<() -> Unit>()

    @Volatile
    private var recorder: SampleListener? = null

    // The rest is the worker's.
    private val vault by lazy { Vault(File(context.noBackupFilesDir, "gaitauth")) }
    private val model by lazy { naming(PACK) { Model(context.assets.open(PACK).use { it.readBytes() }, network) } }
    private val biometrics = Biometrics()
    private val onTick = Runnable { sensors.drainSoon() }
    private var retryS = Double.NEGATIVE_INFINITY
    private var wasInUse = false
    private var published: Status? = null

    private val receiver = object : BroadcastReceiver() {
        override fun onReceive(context: Context, intent: Intent) {
            sensors.drainSoon()
            if (intent.action == Intent.ACTION_USER_PRESENT) onUnlock()
        }
    }

    fun begin() {
        if (!isMainProcess) return note(Trouble.LOADING, "gaitauth runs only in the app's main process")
        worker.post {
            val events = IntentFilter()
            BROADCASTS.forEach(events::addAction)
            context.registerReceiver(receiver, events, null, worker)
        }
        sensors.drainSoon()
    }

    // The app's calls, on any thread

    fun status(): Status = synchronized(lock) {
        val standing = session?.status
        val status = standing?.toStatus()
            ?: Status(if (isLockedOut) State.REJECTED else State.UNKNOWN, isEnrolled = true, isReady = false)
        val problems = troubles.values + listOfNotNull(session?.model?.problem, status.problem)
        status.copy(
            problem = problems.joinToString("; ").ifEmpty { null },
            learning = if (standing?.isFollowed == true) learning else Learning.STOPPED,
        )
    }

    /** Null while the first attempt to read the files is under way. */
    fun settledStatus() = status().takeIf { it.isReady || it.problem != null }

    fun <T> read(question: (Session) -> T): T = synchronized(lock) {
        question(checkNotNull(session) { "the files have not been read yet: wait until status.isReady" })
    }

    /** Runs [change] at once, unless the files are unread or an earlier call waits. Then it fails into the status. */
    fun call(change: (Session) -> Unit) {
        synchronized(lock) {
            if (session != null && waiting.isEmpty()) read(change) else waiting.add { read(change) }
        }
        resume()
    }

    /** Call it within [call]. */
    fun trustBiometrics() {
        troubles.remove(Trouble.CALL)
        chores.add {
            naming("the biometric keys") { biometrics.trust() }
            checkBiometrics()
        }
    }

    /** Call it within [call]. */
    fun follow(started: Boolean) {
        if (started != isStarted) chores.add { vault.isStarted = started }
        isStarted = started
    }

    fun confirm(learn: Boolean) {
        val timeS = nowS()
        if (!learn) return call { confirm(it, timeS, learn = false) }
        waiting.add {
            // With nobody enrolled or rejected, there are no biometrics to compare and nothing to protect.
            val isBlank = status().run { !isEnrolled && enrolment == null && state != State.REJECTED }
            val found = if (isBlank) null else checkBiometrics()
            check(found != Learning.BIOMETRICS_CHANGED) { "a finger or face is new, so confirm(learn) was ignored" }
            check(found != Learning.KEYSTORE_FAILED) { "the Keystore failed, so confirm(learn) was ignored" }
            read { confirm(it, timeS, learn = true) }
        }
        resume()
    }

    /** It needs no session, so it is also the way out of files that can never be read. */
    fun erase() {
        synchronized(lock) {
            waiting.clear()
            session?.erase()
            isStarted = false
            troubles.keys.retainAll(setOf(Trouble.LOADING))
            chores.add {
                vault.erase()
                biometrics.forget()
            }
        }
        resume()
    }

    fun record(listener: SampleListener?) {
        recorder = listener
        resume()
    }

    /** Tries the files and the service again, and then calls [done]. */
    fun resume(done: () -> Unit = {}) {
        if (!isMainProcess) return done()
        worker.post { retryS = Double.NEGATIVE_INFINITY }
        sensors.drainSoon()
        foreground.resume()
        worker.post { main.post(done) }
    }

    private fun confirm(session: Session, timeS: Double, learn: Boolean) {
        session.confirm(timeS, learn)
        troubles.remove(Trouble.CALL)
        troubles.remove(Trouble.USER_STOP)
    }

    private val NativeStatus.isFollowed get() = isStarted && (isEnrolled || isEnrolling)

    // The worker

    override fun onMotion() = read { it.wake() }

    override fun onDrained(drained: Drained): Plan? {
        var plan: Plan? = null
        if (synchronized(lock) { session != null } || load()) {
            // Confirmations go first, so that the session reports a rejection that the samples before them show.
            runWaiting()
            push(drained)
            save()
            plan = plan()
            foreground.want(plan != null)
            note(Trouble.SERVICE, foreground.problem() ?: sensors.problem.takeIf { plan != null })
        }
        publish()
        return plan?.takeIf { foreground.isRunning }
    }

    private fun load(): Boolean {
        // Until the first unlock after a reboot the files seem absent, which would read as nobody enrolled.
        if (!context.getSystemService(UserManager::class.java).isUserUnlocked) {
            note(Trouble.LOADING, "the phone has not been unlocked since it started")
            return false
        }
        if (nowS() < retryS) return false
        runChores()
        try {
            val opened = Session(model, vault.read(), options, Sensors.MAX_DELAY_S, ::nowS)
            val isRejected = opened.status.toStatus().state == State.REJECTED
            val wasStarted = vault.isStarted
            attempt { vault.upgrading { if (!isRejected) biometrics.trust() } }
            if (wasStarted && foreground.wasStoppedByUser()) note(Trouble.USER_STOP, USER_STOP)
            return synchronized(lock) {
                // What an erase() has overtaken is read again.
                if (chores.isNotEmpty()) return false
                session = opened
                isStarted = wasStarted
                troubles.remove(Trouble.LOADING)
                true
            }
        } catch (error: GaitAuthException) {
            val isStored = !vault.isEmpty
            synchronized(lock) { isLockedOut = isStored }
            note(Trouble.LOADING, "could not read ${error.message}")
            retryLater()
            return false
        }
    }

    private fun runWaiting() {
        while (true) {
            runChores()
            val next = waiting.peek() ?: return
            attempt(next)
            waiting.remove(next) // only now, so that no later call overtakes it
        }
    }

    private fun runChores() = generateSequence(chores::poll).forEach(::attempt)

    private fun push(drained: Drained) {
        for (samples in drained.slices) {
            recorder?.onSamples(samples)
            try {
                read { if (isStarted) it.push(samples, drained.hasGyroscope) }
            } catch (error: GaitAuthException) {
                if (model.problem == null) note(Trouble.CALL, error.message)
            }
        }
        val isInUse = context.getSystemService(PowerManager::class.java).isInteractive &&
            !context.getSystemService(KeyguardManager::class.java).isKeyguardLocked
        attempt {
            read {
                if (drained.isWhole) it.caughtUp(drained.untilS)
                if (isStarted && (isInUse || wasInUse)) it.reportUse(drained.untilS)
            }
        }
        wasInUse = isInUse
    }

    /** The broadcast comes after any unlock, a swipe too. Only the Keystore knows what kind it was. */
    private fun onUnlock() {
        val timeS = nowS()
        if (synchronized(lock) { session?.status?.isFollowed != true }) return
        val wasStrong = biometrics.wasJustUsed()
        if (checkBiometrics() == Learning.FROM_UNLOCKS && wasStrong) call { it.confirm(timeS, learn = true) }
    }

    private fun checkBiometrics() = biometrics.learning().also { synchronized(lock) { learning = it } }

    private fun save() {
        val (state, profile) = read { session ->
            val status = session.status
            val isRetry = Trouble.SAVING in troubles
            // A pending erase() must not delete what is saved after it.
            if (chores.isNotEmpty() || !(status.isStateDue || status.isProfileDue || (isRetry && nowS() >= retryS))) {
                return@read null
            }
            val isProfileDue = status.isEnrolled && (status.isProfileDue || isRetry)
            (session.state() to if (isProfileDue) session.profile() else null).also { session.saved() }
        } ?: return
        try {
            vault.write(state, profile)
            note(Trouble.SAVING, null)
        } catch (error: GaitAuthException) {
            note(Trouble.SAVING, "could not save ${error.message}")
            retryLater()
        }
    }

    private fun plan(): Plan? {
        val needs = read { session -> session.status.takeIf { it.isFollowed }?.needs }
        if (needs != null && synchronized(lock) { learning == Learning.STOPPED }) checkBiometrics()
        if (recorder != null) return Plan(gyroscope = true, awaitsMotion = false, options.savePower)
        return needs?.run { Plan(gyroscope, wakeOnMotion, options.savePower) }
    }

    private fun publish() {
        val status = settledStatus() ?: return
        if (status != published) listener.onStatus(status)
        published = status
        // An acceptance lapses even while no sensor is on. This timer wakes no sleeping processor.
        worker.removeCallbacks(onTick)
        if (status.state == State.ACCEPTED) worker.postDelayed(onTick, LAPSE_TICK_MS)
    }

    private fun retryLater() {
        retryS = nowS() + RETRY_S
        worker.postDelayed(sensors::drainSoon, (1e3 * RETRY_S).toLong())
    }

    private fun attempt(action: () -> Unit) {
        try {
            action()
        } catch (error: Exception) {
            note(Trouble.CALL, error.message ?: "$error")
        }
    }

    private fun note(trouble: Trouble, message: String?) {
        synchronized(lock) { if (message == null) troubles.remove(trouble) else troubles[trouble] = message }
    }

    companion object {
        /** How the service and the boot receiver, which Android makes, find the app's GaitAuth. */
        @Volatile
        var current: Host? = null

        private const val PACK = "gaitauth/model.pack"
        private const val USER_STOP = "the app was stopped by hand, and no walk was followed until now"
        private const val LAPSE_TICK_MS = 3_000L
        private const val RETRY_S = 20.0
        private val BROADCASTS = listOf(
            Intent.ACTION_SCREEN_ON,
            Intent.ACTION_SCREEN_OFF,
            Intent.ACTION_USER_PRESENT,
            Intent.ACTION_USER_UNLOCKED,
        )
    }
}

private fun processName() = when {
    Build.VERSION.SDK_INT >= 28 -> Application.getProcessName()
    else -> File("/proc/self/cmdline").readText().substringBefore('\u0000')
}
