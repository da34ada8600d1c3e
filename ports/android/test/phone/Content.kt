@file:Suppress("unused")

package android.content

import android.content.pm.ApplicationInfo
import android.content.res.AssetManager
import android.os.Handler
import org.gaitauth.phone
import java.io.File

open class Context {
    val applicationContext get() = this
    val applicationInfo = ApplicationInfo()
    val assets = AssetManager()

    /** Before the first unlock its files seem absent. */
    val noBackupFilesDir: File
        get() {
            phone.processor.block("the disk")
            return if (phone.isUserUnlocked) phone.files else File(phone.files, "encrypted")
        }

    /** An isolated process has none. */
    fun <T> getSystemService(type: Class<T>): T? =
        type.getConstructor().newInstance().takeIf { phone.processName != "app:isolated" }

    fun startForegroundService(intent: Intent): ComponentName? = ComponentName().takeIf { phone.startService() }

    fun registerReceiver(receiver: BroadcastReceiver, filter: IntentFilter, permission: String?, on: Handler): Intent? {
        phone.receivers.add(Triple(receiver, filter, on.looper))
        return null
    }
}

class ComponentName

class Intent(val action: String?) {
    constructor(context: Context, target: Class<*>) : this(null)
}

class IntentFilter {
    val actions = HashSet<String>()

    fun addAction(action: String) = actions.plusAssign(action)
}

abstract class BroadcastReceiver {
    abstract fun onReceive(context: Context, intent: Intent)

    fun goAsync() = PendingResult()

    /** Android lets the app start a foreground service until the broadcast is finished. */
    class PendingResult {
        fun finish() {
            phone.isInBootBroadcast = false
        }
    }
}
