package org.gaitauth

import android.os.Handler
import android.os.Looper

/** Runs every thread's messages in turn, and falls asleep the moment that the screen is off and no lock is held. */
internal class Processor {
    private class Message(val handler: Handler, val task: Runnable, val dueS: Double)

    private val messages = ArrayList<Message>()
    private var uptimeS = 0.0
    private var looper = Looper.mainLooper
    private var wasAwake = true

    /** Each wake lock, and when it times out. */
    val locks = HashMap<Any, Double>()

    /** With the screen off. */
    var awakeS = 0.0
    var wakeUps = 0

    /** What the main thread has waited for. */
    val blocked = HashSet<String>()

    val isAwake get() = phone.isScreenOn || locks.values.any { it > phone.nowS }

    fun post(handler: Handler, task: Runnable, delayS: Double) = messages.add(Message(handler, task, uptimeS + delayS))

    fun remove(handler: Handler, task: Runnable) {
        messages.removeAll { it.handler === handler && it.task === task }
    }

    fun block(what: String) {
        if (looper === Looper.mainLooper) blocked.add(what)
    }

    /** Android keeps the processor awake for a callback, and no longer. */
    fun <T> on(thread: Looper, callback: () -> T): T {
        val before = looper
        looper = thread
        try {
            return callback()
        } finally {
            looper = before
        }
    }

    fun run(seconds: Double) {
        if (isAwake) uptimeS += seconds
        if (isAwake && !phone.isScreenOn) awakeS += seconds
        if (isAwake && !wasAwake && !phone.isScreenOn) wakeUps++
        var count = 0
        while (isAwake) {
            val next = messages.firstOrNull { it.dueS <= uptimeS } ?: break
            check(++count < 1000) { "the library is spinning" }
            messages.remove(next)
            on(next.handler.looper, next.task::run)
        }
        wasAwake = isAwake
    }

    fun kill() {
        messages.clear()
        locks.clear()
    }
}
