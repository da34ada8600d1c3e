@file:Suppress("unused")

package android.app

import android.content.Context
import android.content.Intent
import android.os.Handler
import android.os.IBinder
import org.gaitauth.phone

class Notification

open class Application : Context() {
    open fun onCreate() = Unit

    companion object {
        @JvmStatic fun getProcessName() = phone.processName
    }
}

abstract class Service : Context() {
    open fun onStartCommand(intent: Intent?, flags: Int, startId: Int) = 0
    open fun onDestroy() = Unit
    abstract fun onBind(intent: Intent?): IBinder?

    /** Android ignores it, without a word, for a restricted app in the background. */
    fun startForeground(id: Int, notification: Notification) {
        phone.isServiceForeground = phone.isAppVisible || !phone.isRestricted
    }

    fun stopSelf(startId: Int) = phone.endService()
}

class ApplicationExitInfo(val reason: Int, val processName: String)

class ActivityManager {
    fun isBackgroundRestricted() = phone.isRestricted
    fun getHistoricalProcessExitReasons(packageName: String?, pid: Int, most: Int) = phone.exits.reversed()
}

class KeyguardManager {
    fun isKeyguardLocked() = phone.isLocked
}

class AlarmManager {
    /** As late as AlarmManagerService allows: at least 5 s ahead, and 75% later again from 10 s. */
    fun set(type: Int, atMs: Long, tag: String, listener: OnAlarmListener, on: Handler) {
        val aheadS = maxOf(atMs / 1e3 - phone.nowS, 5.0)
        phone.alarms[listener] = phone.nowS + (if (aheadS < 10) aheadS else 1.75 * aheadS) to on.looper
    }

    fun cancel(listener: OnAlarmListener) = phone.alarms.minusAssign(listener)

    interface OnAlarmListener {
        fun onAlarm()
    }
}
