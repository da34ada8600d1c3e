package org.gaitauth.sample

import android.app.Application
import android.os.Handler
import org.gaitauth.GaitAuth
import java.io.File
import java.io.IOException
import kotlin.concurrent.thread

/** Holds what must outlive the activity, which Android may end while the phone is in a pocket. */
class SampleApp : Application() {
    lateinit var gait: GaitAuth
        private set

    @Volatile
    var walk: LabelledWalk? = null
        private set

    @Volatile
    var lastSaved = ""
        private set

    private val timer by lazy { Handler(mainLooper) }

    override fun onCreate() {
        super.onCreate()
        gait = GaitAuth(this)
    }

    fun startWalk(person: String, placement: String) {
        walk = LabelledWalk(person, placement).also(gait::record)
        timer.postDelayed({ saveWalk {} }, MAX_WALK_MS)
    }

    /** A walk that cannot be written is kept, for another try. */
    fun saveWalk(done: () -> Unit) {
        val recorded = walk ?: return
        timer.removeCallbacksAndMessages(null)
        gait.record(null)
        walk = null
        thread {
            lastSaved = try {
                val file = recorded.saveIn(getExternalFilesDir("walks") ?: File(filesDir, "walks"))
                if (file == null) "No samples came, so nothing was saved" else "Saved $file"
            } catch (error: IOException) {
                walk = recorded
                "Could not save the walk: ${error.message}"
            }
            timer.post(done)
        }
    }

    private companion object {
        const val MAX_WALK_MS = 15 * 60_000L
    }
}
