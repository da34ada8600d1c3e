package org.gaitauth

import android.app.AlarmManager
import android.app.ApplicationExitInfo
import android.app.Notification
import android.content.BroadcastReceiver
import android.content.Context
import android.content.Intent
import android.content.IntentFilter
import android.os.Build
import android.os.Handler
import android.os.Looper
import org.gaitauth.platform.BootReceiver
import org.gaitauth.platform.GaitService
import org.gaitauth.platform.Host
import java.io.File

/** The one that the `android` classes in this folder answer for. */
internal lateinit var phone: Phone

enum class Unlock { BIOMETRIC, PIN, SWIPE }

/** A made-up phone whose app runs the whole library. It begins unlocked, with the app on the screen. */
internal class Phone(
    val files: File,
    device: Device = Device.MIDRANGE,
    private val options: Options = Options(),
    api: Int = 35,
    val bundle: File = File(checkout, "models/mobile-2"),
    private val network: Network? = null,
) {
    var nowS = 1000.0
    val processor = Processor()
    val hub = Hub(device)
    val keystore = FakeKeystore()
    val alarms = HashMap<AlarmManager.OnAlarmListener, Pair<Double, Looper>>()
    val receivers = ArrayList<Triple<BroadcastReceiver, IntentFilter, Looper>>()
    val exits = ArrayList<ApplicationExitInfo>()
    var processName = "app"

    var isScreenOn = true
    var isLocked = false
    var isUserUnlocked = true
    var isAppVisible = true
    var isRestricted = false
    var isInBootBroadcast = false
    var isServiceForeground = false
    var service: GaitService? = null

    lateinit var gait: GaitAuth

    /** All that the app's listener has been told, and when. */
    val heard = ArrayList<Pair<Double, Status>>()

    val folder = File(files, "gaitauth")
    val status get() = gait.statusNow()
    val state get() = status.state
    val getsSensorEvents get() = isAppVisible || isServiceForeground

    init {
        phone = this
        Build.VERSION.SDK_INT = api
    }

    // The process

    /** `Application.onCreate` in a new process. Android restarts a service that was running. */
    fun launch(settles: Boolean = true) = apply {
        val hadService = service != null
        kill()
        gait = GaitAuth(Context(), options, Notification(), network)
        gait.addListener { heard.add(nowS to it) }
        if (hadService) runService()
        if (settles) idle(SETTLE_S)
    }

    fun kill() {
        processor.kill()
        hub.kill()
        alarms.clear()
        receivers.clear()
        service = null
        isServiceForeground = false
        Host.current = null
    }

    /** A direct-boot component starts the process before the first unlock. */
    fun reboot() {
        kill()
        nowS = 30.0
        keystore.biometricS = Double.NEGATIVE_INFINITY
        isUserUnlocked = false
        isLocked = true
        isAppVisible = false
        launch()
    }

    /** A call from the app's main thread, and the moment that it takes to have its effects. */
    fun <T> app(call: GaitAuth.() -> T): T = gait.call().also { idle(SETTLE_S) }

    fun startService(): Boolean {
        if (!isAppVisible && isRestricted) return false
        check(isAppVisible || isInBootBroadcast || Build.VERSION.SDK_INT < 31) { "not allowed from the background" }
        runService()
        return true
    }

    private fun runService() = Handler(Looper.mainLooper).post {
        (service ?: GaitService().also { service = it }).onStartCommand(null, 0, 1)
    }

    fun endService() {
        val ended = service
        service = null
        isServiceForeground = false
        Handler(Looper.mainLooper).post { ended?.onDestroy() }
    }

    // The user

    fun pocket() = apply {
        isScreenOn = false
        isLocked = true
        isAppVisible = false
        if (isRestricted) isServiceForeground = false
        broadcast("SCREEN_OFF")
    }

    fun wake() = apply {
        isScreenOn = true
        broadcast("SCREEN_ON")
    }

    fun unlock(how: Unlock) = apply {
        wake()
        if (how == Unlock.BIOMETRIC) keystore.biometricS = nowS
        if (how == Unlock.PIN) keystore.pinS = nowS
        isLocked = false
        if (!isUserUnlocked) {
            isUserUnlocked = true
            broadcast("USER_UNLOCKED")
            isInBootBroadcast = true
            BootReceiver().onReceive(Context(), Intent("android.intent.action.BOOT_COMPLETED"))
        }
        broadcast("USER_PRESENT")
    }

    private fun broadcast(name: String) {
        val intent = Intent("android.intent.action.$name")
        for ((receiver, filter, looper) in receivers) {
            if (intent.action in filter.actions) processor.on(looper) { receiver.onReceive(Context(), intent) }
        }
        idle(SETTLE_S)
    }

    // Time

    fun idle(seconds: Double) = play(Motion.rest(seconds))

    /** Returns the statuses that the app heard, by seconds into the motion. */
    fun play(motion: Motion): List<Pair<Double, Status>> {
        val startS = nowS
        val before = heard.size
        for (reading in motion.readings) {
            nowS += STEP_S
            hub.sense(reading)
            for ((listener, due) in alarms.filterValues { it.first <= nowS }) {
                alarms.remove(listener)
                processor.on(due.second, listener::onAlarm)
            }
            processor.run(STEP_S)
        }
        return heard.drop(before).map { (atS, status) -> atS - startS to status }
    }

    /** Into the pocket, along [motion], and out again to the lock screen. */
    fun carry(motion: Motion) = apply {
        pocket().play(motion)
        wake()
    }

    fun enrol(walk: Motion) = apply {
        app { enroll() }
        carry(walk)
        check(status.isEnrolled) { "the enrolment failed: $status" }
    }

    private companion object {
        const val STEP_S = 0.02
        const val SETTLE_S = 0.1
    }
}
