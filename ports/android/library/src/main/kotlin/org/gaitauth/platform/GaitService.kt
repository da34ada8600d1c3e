package org.gaitauth.platform

import android.app.Service
import android.content.Intent
import android.os.IBinder

/** Keeps the process in the foreground while the sensors are in use. Apps do not call it. */
class GaitService : Service() {
    private var lastStartId = 0
    private var isForeground = false

    override fun onStartCommand(intent: Intent?, flags: Int, startId: Int): Int {
        lastStartId = startId
        val foreground = Host.current?.foreground ?: return giveUp()
        try {
            // Only once: Android judges each call afresh, and may refuse a later one.
            if (!isForeground) startForeground(NOTIFICATION_ID, foreground.notification())
            isForeground = true
        } catch (error: RuntimeException) {
            foreground.onServiceRefused(error)
            return giveUp()
        }
        foreground.onServiceStarted(this)
        return START_STICKY
    }

    override fun onDestroy() {
        Host.current?.foreground?.onServiceEnded(this)
    }

    override fun onBind(intent: Intent?): IBinder? = null

    /** By its id, as stopping with a start still on its way would crash the app. */
    internal fun finish() = stopSelf(lastStartId)

    private fun giveUp(): Int {
        finish()
        return START_NOT_STICKY
    }

    private companion object {
        const val NOTIFICATION_ID = 0x6a17
    }
}
