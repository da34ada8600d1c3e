package org.gaitauth

import android.hardware.Sensor
import android.hardware.SensorEvent
import android.hardware.SensorEventListener2
import android.hardware.TriggerEvent
import android.hardware.TriggerEventListener
import android.os.Looper
import kotlin.math.abs
import kotlin.math.sqrt

/** Classes of phone. The sensors share one FIFO of [fifo] events. */
enum class Device(val fifo: Int, val wakesUp: Boolean, val hasGyroscope: Boolean, val hasTrigger: Boolean) {
    FLAGSHIP(10_000, wakesUp = true, hasGyroscope = true, hasTrigger = true),
    MIDRANGE(3_000, wakesUp = false, hasGyroscope = true, hasTrigger = true),
    BUDGET(50, wakesUp = false, hasGyroscope = false, hasTrigger = false),
}

/** A sensor hub that batches as source.android.com's "Batching" and "Suspend mode" describe. */
internal class Hub(private val device: Device) {
    private class Stream(val listener: SensorEventListener2, val latencyS: Double, val looper: Looper) {
        val events = ArrayDeque<SensorEvent>()
        var isFlushing = false
    }

    val sensors = listOfNotNull(
        Sensor(ACCELEROMETER, device.wakesUp, device.fifo),
        Sensor(GYROSCOPE, device.wakesUp, device.fifo).takeIf { device.hasGyroscope },
        Sensor(SIGNIFICANT_MOTION, true, 0).takeIf { device.hasTrigger },
    ).associateBy { it.type }

    private val streams = LinkedHashMap<Sensor, Stream>()
    private var trigger: TriggerEventListener? = null
    private var movingSamples = 0

    var refusesSensors = false
    var answersFlush = true
    var clockOffsetS = 0.0

    /** Events that were overwritten, or dropped when their sensor was switched off. */
    var lost = 0

    val on get() = streams.keys.map { it.type }.toSet()

    fun register(sensor: Sensor, listener: SensorEventListener2, latencyS: Double, looper: Looper): Boolean {
        if (!refusesSensors) streams[sensor] = Stream(listener, latencyS, looper)
        return !refusesSensors
    }

    fun unregister(sensor: Sensor) {
        lost += streams.remove(sensor)?.events?.size ?: 0
    }

    fun flush() = streams.values.onEach { it.isFlushing = answersFlush }.isNotEmpty()

    fun arm(listener: TriggerEventListener?): Boolean {
        trigger = listener
        movingSamples = 0
        return true
    }

    fun kill() {
        streams.clear()
        trigger = null
    }

    /** One step of 20 ms. [reading] has both sensors' x, y and z. */
    fun sense(reading: FloatArray) {
        val stampNs = (1e9 * (phone.nowS + clockOffsetS)).toLong()
        for ((sensor, stream) in streams.takeIf { phone.getsSensorEvents }.orEmpty()) {
            val from = if (sensor.type == GYROSCOPE) 3 else 0
            stream.events.add(SensorEvent(sensor, stampNs, reading.copyOfRange(from, from + 3)))
            if (stream.events.size > device.fifo / streams.size) stream.events.removeFirst().also { lost++ }
        }
        val isDue = streams.values.any {
            it.isFlushing || it.events.size >= minOf(50 * it.latencyS, device.fifo / streams.size - 1.0)
        }
        if (isDue && (device.wakesUp || phone.processor.isAwake)) deliver()

        val size = sqrt((0..2).sumOf { reading[it].toDouble() * reading[it] })
        if (abs(size - 9.81) > 1 && ++movingSamples > 100) {
            val fired = trigger.also { trigger = null }
            phone.processor.on(Looper.mainLooper) { fired?.onTrigger(TriggerEvent()) }
        }
    }

    /** Each sensor's whole burst in turn, and then the ends of the flushes that had been asked for. */
    private fun deliver() {
        val all = streams.toList()
        val flushed = all.filter { it.second.isFlushing }.onEach { it.second.isFlushing = false }
        for ((_, stream) in all) {
            phone.processor.on(stream.looper) {
                generateSequence(stream.events::removeFirstOrNull).forEach(stream.listener::onSensorChanged)
            }
        }
        for ((sensor, stream) in flushed) phone.processor.on(stream.looper) { stream.listener.onFlushCompleted(sensor) }
    }

    companion object {
        const val ACCELEROMETER = 1
        const val GYROSCOPE = 4
        const val SIGNIFICANT_MOTION = 17
    }
}
