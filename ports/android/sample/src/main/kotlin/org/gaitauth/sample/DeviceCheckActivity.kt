package org.gaitauth.sample

import android.app.Activity
import android.content.Intent
import android.os.Bundle
import android.os.Handler
import android.widget.Button
import android.widget.TextView
import kotlin.concurrent.thread

/** Runs a [DeviceCheck], and shares its text. */
class DeviceCheckActivity : Activity() {
    private val gait get() = (application as SampleApp).gait
    private val timer by lazy { Handler(mainLooper) }
    private lateinit var result: TextView
    private lateinit var share: Button

    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        showColumn {
            result = add(TextView(context).apply { text = "Measuring the sensors for ${LISTENING_MS / 1000} s" })
            share = add(Button(context).apply { text = "Share" })
        }
        share.isEnabled = false
        share.setOnClickListener {
            val send = Intent(Intent.ACTION_SEND).setType("text/plain").putExtra(Intent.EXTRA_TEXT, "${result.text}")
            startActivity(Intent.createChooser(send, null))
        }
        val check = DeviceCheck(applicationContext, gait).also(gait::record)
        timer.postDelayed({ thread { show(check.report()) } }, LISTENING_MS)
    }

    override fun onDestroy() {
        timer.removeCallbacksAndMessages(null)
        gait.record(null)
        super.onDestroy()
    }

    private fun show(report: String) = runOnUiThread {
        result.text = report
        share.isEnabled = true
        if (!isDestroyed) gait.record(null)
    }

    private companion object {
        const val LISTENING_MS = 6_000L
    }
}
