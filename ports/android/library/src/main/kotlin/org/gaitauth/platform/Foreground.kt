package org.gaitauth.platform

import android.app.ActivityManager
import android.app.ApplicationExitInfo
import android.app.Notification
import android.app.NotificationChannel
import android.app.NotificationManager
import android.app.PendingIntent
import android.content.Context
import android.content.Intent
import android.os.Build
import android.os.Handler
import android.os.Looper

/**
 * Runs the foreground service, without which a background app gets no sensor events from Android 9.
 * Its state changes on the main thread alone, and then it calls [onChange].
 */
internal class Foreground(
    private val context: Context,
    private val ownNotification: Notification?,
    private val onChange: () -> Unit,
) {
    private val main = Handler(Looper.getMainLooper())
    private val activities get() = context.getSystemService(ActivityManager::class.java)

    /** Null until the files have been read, which may be after Android has restarted the service. */
    @Volatile
    private var isWanted: Boolean? = null

    @Volatile
    private var service: GaitService? = null

    @Volatile
    private var failure: String? = null

    val isRunning get() = service != null

    /** A restricted app's service is demoted without any callback, so ask each time. */
    fun problem(): String? = when {
        isWanted != true -> null

        Build.VERSION.SDK_INT >= 28 && activities.isBackgroundRestricted ->
            "the app's battery use is restricted, so walks are not followed in the background: change that in Settings"

        else -> failure
    }

    /** "Stop" under "Active apps" kills the process without any callback, and only the next one can tell. */
    fun wasStoppedByUser() = Build.VERSION.SDK_INT >= 30 &&
        activities.getHistoricalProcessExitReasons(null, 0, 0)
            .firstOrNull { it.processName == context.applicationInfo.processName }
            ?.reason == ApplicationExitInfo.REASON_USER_REQUESTED

    fun want(wanted: Boolean) {
        if (wanted == isWanted) return
        isWanted = wanted
        resume()
    }

    /** Tries again to start the service, which Android may have refused while the app was in the background. */
    fun resume() {
        main.post {
            if (isWanted == true && service == null) start()
            if (isWanted == false) {
                service?.finish()
                service = null
                failure = null
            }
        }
    }

    fun onServiceStarted(started: GaitService) {
        service = started
        failure = null
        resume()
        onChange()
    }

    fun onServiceEnded(ended: GaitService) {
        if (service !== ended) return
        service = null
        fail("Android stopped the foreground service")
    }

    fun onServiceRefused(cause: RuntimeException?) =
        fail("Android refused the foreground service" + cause?.let { " ($it)" }.orEmpty())

    fun notification(): Notification {
        if (ownNotification != null) return ownNotification
        val channel = NotificationChannel(CHANNEL, "Walk check", NotificationManager.IMPORTANCE_LOW)
        context.getSystemService(NotificationManager::class.java).createNotificationChannel(channel)
        val launch = context.packageManager.getLaunchIntentForPackage(context.packageName)
        return Notification.Builder(context, CHANNEL)
            .setSmallIcon(android.R.drawable.ic_lock_idle_lock)
            .setContentTitle("Using motion sensors to recognise your walk")
            .setContentIntent(launch?.let { PendingIntent.getActivity(context, 0, it, PendingIntent.FLAG_IMMUTABLE) })
            .setOngoing(true)
            .build()
    }

    private fun start() {
        try {
            // A restricted app gets null, where others get an exception.
            context.startForegroundService(Intent(context, GaitService::class.java)) ?: onServiceRefused(null)
        } catch (error: RuntimeException) {
            onServiceRefused(error)
        }
    }

    private fun fail(what: String) {
        failure = "$what: call start() while the app is visible"
        onChange()
    }

    private companion object {
        const val CHANNEL = "gaitauth"
    }
}
