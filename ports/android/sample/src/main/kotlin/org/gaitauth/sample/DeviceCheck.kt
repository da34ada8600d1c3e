package org.gaitauth.sample

import android.app.ActivityManager
import android.content.Context
import android.hardware.Sensor
import android.hardware.SensorManager
import android.os.Build
import android.os.PowerManager
import org.gaitauth.GaitAuth
import org.gaitauth.SampleListener
import org.gaitauth.Samples
import org.gaitauth.SensorKind
import org.json.JSONObject
import java.util.Locale

/** What the library can count on in this phone. Give it to [GaitAuth.record] for a few seconds, then [report]. */
class DeviceCheck(private val context: Context, private val gait: GaitAuth) : SampleListener {
    private val sensors = context.getSystemService(SensorManager::class.java)
    private val stamps = SensorKind.entries.associateWith { ArrayList<Double>() }

    @Synchronized
    override fun onSamples(samples: Samples) {
        samples.timeS.toCollection(stamps.getValue(samples.sensor))
    }

    /** It runs the network, so keep it off the main thread. The text holds nothing about a person. */
    fun report(): String {
        val isRestricted =
            Build.VERSION.SDK_INT >= 28 && context.getSystemService(ActivityManager::class.java).isBackgroundRestricted
        val status = gait.statusNow()
        return listOf(
            "Phone: ${Build.MANUFACTURER} ${Build.MODEL}, API ${Build.VERSION.SDK_INT}, ${Build.SUPPORTED_ABIS.first()}",
            runCatching(::vectors).getOrElse { "Vectors: FAILED, ${it.message}" },
            "Accelerometer: ${describe(SensorKind.ACCELEROMETER, Sensor.TYPE_ACCELEROMETER)}",
            "Gyroscope: ${describe(SensorKind.GYROSCOPE, Sensor.TYPE_GYROSCOPE)}",
            "Motion trigger: ${yesOrNo(sensors.getDefaultSensor(Sensor.TYPE_SIGNIFICANT_MOTION) != null)}",
            "Battery use restricted: ${yesOrNo(isRestricted)}",
            "Battery saver: ${yesOrNo(context.getSystemService(PowerManager::class.java).isPowerSaveMode)}",
            "Learning: ${status.learning.name.lowercase().replace('_', ' ')}",
            "Problem: ${status.problem ?: "none"}",
        ).joinToString("\n")
    }

    private fun vectors(): String {
        val json = JSONObject(context.assets.open("vectors.json").use { it.readBytes() }.decodeToString())
        return with(checkVectors(json, gait)) {
            val verdict = if (hasPassed) "passed" else "FAILED"
            "Vectors: %s, %d windows, least cosine %.4f\nTime for a window: %.2f ms"
                .format(Locale.ROOT, verdict, windows, leastCosine, 1e3 * windowS)
        }
    }

    @Synchronized
    private fun describe(kind: SensorKind, type: Int): String {
        val sensor = sensors.getDefaultSensor(type, true) ?: sensors.getDefaultSensor(type) ?: return "none"
        val times = stamps.getValue(kind)
        val rateHz = if (times.size < 2) 0.0 else (times.size - 1) / (times.last() - times.first())
        val fifo = "FIFO of ${sensor.fifoMaxEventCount} (${sensor.fifoReservedEventCount} reserved)"
        return "${sensor.name}, ${"%.1f".format(
            Locale.ROOT,
            rateHz,
        )} Hz, $fifo, wake-up: ${yesOrNo(sensor.isWakeUpSensor)}"
    }

    private fun yesOrNo(fact: Boolean) = if (fact) "yes" else "no"
}
