@file:Suppress("unused")

package android.os

import org.gaitauth.phone

object Build {
    @JvmField val MANUFACTURER = "Made"

    @JvmField val MODEL = "Up"

    @JvmField val SUPPORTED_ABIS = arrayOf("x86_64")

    object VERSION {
        @Suppress("ktlint:standard:property-naming")
        @JvmField
        var SDK_INT = 0
    }
}

object SystemClock {
    @JvmStatic fun elapsedRealtimeNanos() = (1e9 * phone.nowS).toLong()
}

class Looper {
    companion object {
        @JvmStatic val mainLooper = Looper()
    }
}

class HandlerThread(name: String) : Thread(name) {
    val looper = Looper()

    override fun start() = Unit
}

/** Its delays count only the time that the processor is awake. */
class Handler(val looper: Looper) {
    fun post(task: Runnable) = postDelayed(task, 0)
    fun postDelayed(task: Runnable, delayMs: Long) = phone.processor.post(this, task, delayMs / 1e3)
    fun removeCallbacks(task: Runnable) = phone.processor.remove(this, task)
}

class UserManager {
    fun isUserUnlocked() = phone.isUserUnlocked
}

class PowerManager {
    fun isInteractive() = phone.isScreenOn
    fun isPowerSaveMode() = false
    fun newWakeLock(level: Int, tag: String) = WakeLock()

    class WakeLock {
        fun setReferenceCounted(isCounted: Boolean) = check(!isCounted)
        fun acquire() = phone.processor.locks.set(this, Double.POSITIVE_INFINITY)
        fun acquire(timeoutMs: Long) = phone.processor.locks.set(this, phone.nowS + timeoutMs / 1e3)
        fun release() = phone.processor.locks.minusAssign(this)
    }
}

interface IBinder
