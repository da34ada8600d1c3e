package org.gaitauth.platform

import android.content.BroadcastReceiver
import android.content.Context
import android.content.Intent

/** After a reboot or an update, Android lets a background app start its foreground service again. */
class BootReceiver : BroadcastReceiver() {
    override fun onReceive(context: Context, intent: Intent) {
        if (intent.action == Intent.ACTION_BOOT_COMPLETED || intent.action == Intent.ACTION_MY_PACKAGE_REPLACED) {
            // Android may end the process once the broadcast is finished, so that waits for the files to be read.
            Host.current?.resume(goAsync()::finish)
        }
    }
}
