package org.gaitauth.platform

import android.app.AlarmManager
import android.content.Context
import android.hardware.Sensor
import android.hardware.SensorEvent
import android.hardware.SensorEventListener2
import android.hardware.SensorManager
import android.hardware.TriggerEvent
import android.hardware.TriggerEventListener
import android.os.Handler
import android.os.PowerManager
import android.os.SystemClock
import org.gaitauth.Samples
import org.gaitauth.SensorKind

/** The clock of sensor events. It runs through sleep, and the phone's holder cannot set it. */
internal fun nowS() = SystemClock.elapsedRealtimeNanos() / 1e9

/**
 * What the sensors do until the next drain.
 *
 * @property awaitsMotion They may all stop, until the motion trigger fires.
 * @property letsSleep The processor may sleep while the screen is off.
 */
internal class Plan(val gyroscope: Boolean, val awaitsMotion: Boolean, val letsSleep: Boolean)

/**
 * What a drain found.
 *
 * @property slices A few seconds of one sensor each, oldest first, with the sensors' own stamps.
 * @property untilS When the drain began. If [isWhole], no earlier sample is still to come.
 */
internal class Drained(val slices: List<Samples>, val hasGyroscope: Boolean, val untilS: Double, val isWhole: Boolean)

/**
 * Lets samples gather in the sensor hub's FIFO, and drains it: by a timer while the screen is on, and otherwise by
 * waking the processor before the FIFO is full. The plan changes only just after a drain, so no sample is lost.
 * All its state belongs to [worker]'s thread.
 */
internal class Sensors(context: Context, private val worker: Handler, private val listener: Listener) :
    SensorEventListener2 {
    interface Listener {
        /** Returns the next plan, or null for all off. The processor stays awake until then. */
        fun onDrained(drained: Drained): Plan?

        fun onMotion()
    }

    private val manager = context.getSystemService(SensorManager::class.java)
    private val alarms = context.getSystemService(AlarmManager::class.java)
    private val power = context.getSystemService(PowerManager::class.java)
    private val samplingLock = wakeLock("gaitauth:sampling")
    private val drainingLock = wakeLock("gaitauth:draining")
    private val accelerometer = Channel(SensorKind.ACCELEROMETER, Sensor.TYPE_ACCELEROMETER)
    private val gyroscope = Channel(SensorKind.GYROSCOPE, Sensor.TYPE_GYROSCOPE)
    private val trigger: Sensor? = manager.getDefaultSensor(Sensor.TYPE_SIGNIFICANT_MOTION)
    private val channels = listOf(gyroscope, accelerometer)

    private var isArmed = false
    private var isDraining = false
    private var isAgainDue = false
    private var drainedS = 0.0

    /** The processor may sleep, so a batch that comes by itself is the cue to drain. */
    private var maySleep = false

    private val onTimer = Runnable { drain() }
    private val onAlarm = AlarmManager.OnAlarmListener { drain() }
    private val onFlushTimeout = Runnable { finishDrain(isWhole = false) }
    private val onTrigger = object : TriggerEventListener() {
        override fun onTrigger(event: TriggerEvent) {
            drainingLock.acquire(DRAINING_MS) // this comes on the main thread
            worker.post {
                isArmed = false
                listener.onMotion()
                drain()
            }
        }
    }

    val problem get() = channels.firstNotNullOfOrNull { it.problem }

    /** Any thread may call. */
    fun drainSoon() {
        drainingLock.acquire(DRAINING_MS)
        worker.post(::drain)
    }

    override fun onSensorChanged(event: SensorEvent) {
        channels.firstOrNull { it.sensor == event.sensor && it.isOn }?.add(event)
        if (maySleep && !isDraining && nowS() > drainedS + 1) drain()
    }

    override fun onFlushCompleted(sensor: Sensor) {
        channels.firstOrNull { it.sensor == sensor }?.isFlushing = false
        if (isDraining && channels.none { it.isFlushing }) finishDrain(isWhole = true)
    }

    override fun onAccuracyChanged(sensor: Sensor, accuracy: Int) = Unit

    private fun drain() {
        drainingLock.acquire(DRAINING_MS)
        isAgainDue = isDraining
        if (isDraining) return
        isDraining = true
        drainedS = nowS()
        channels.forEach { it.isFlushing = it.isOn }
        when {
            channels.none { it.isOn } -> finishDrain(isWhole = true)
            manager.flush(this) -> worker.postDelayed(onFlushTimeout, FLUSH_TIMEOUT_MS)
            else -> finishDrain(isWhole = false)
        }
    }

    private fun finishDrain(isWhole: Boolean) {
        worker.removeCallbacks(onFlushTimeout)
        isDraining = false
        // The sort is stable, so at each age the gyroscope comes first, and the accelerometer need not wait for it.
        val slices = channels.flatMap { it.takeSlices() }.sortedByDescending { it.first }.map { it.second }
        follow(listener.onDrained(Drained(slices, gyroscope.isOn, drainedS, isWhole)))
        if (isAgainDue) drainSoon() else drainingLock.release()
    }

    private fun follow(plan: Plan?) {
        val before = problem
        arm(plan?.awaitsMotion == true)
        accelerometer.switch(plan != null && !isArmed)
        gyroscope.switch(accelerometer.isOn && plan?.gyroscope == true && gyroscope.sensor != null)
        isAgainDue = isAgainDue || problem != before // for the listener to hear of it
        worker.removeCallbacks(onTimer)
        alarms.cancel(onAlarm)

        // Any but a wake-up sensor overwrites its oldest events while the processor sleeps.
        val on = channels.filter { it.isOn }
        val periodS = on.filter { it.sensor?.isWakeUpSensor == false }.minOfOrNull { it.fifoS(on.size) / 2 }
        val isDark = on.isNotEmpty() && !power.isInteractive
        maySleep = isDark && plan?.letsSleep == true && (periodS == null || periodS >= MIN_ALARM_S)
        if (isDark && !maySleep) samplingLock.acquire() else samplingLock.release()
        if (maySleep) {
            // An inexact alarm needs no permission. It may take 75% longer, which half the FIFO allows for.
            val atMs = periodS?.let { (1e3 * (nowS() + minOf(it, BATCH_S))).toLong() } ?: return
            alarms.set(AlarmManager.ELAPSED_REALTIME_WAKEUP, atMs, "gaitauth:fifo", onAlarm, worker)
        } else if (plan != null && !isArmed) {
            worker.postDelayed(onTimer, AWAKE_BATCH_MS)
        }
    }

    private fun arm(isWanted: Boolean) {
        if (trigger == null || isWanted == isArmed) return
        if (isArmed) manager.cancelTriggerSensor(onTrigger, trigger)
        isArmed = isWanted && manager.requestTriggerSensor(onTrigger, trigger)
    }

    private fun wakeLock(tag: String) =
        power.newWakeLock(PowerManager.PARTIAL_WAKE_LOCK, tag).apply { setReferenceCounted(false) }

    private inner class Channel(private val kind: SensorKind, type: Int) {
        val sensor: Sensor? = manager.getDefaultSensor(type, true) ?: manager.getDefaultSensor(type)
        var isOn = false
        var isFlushing = false
        private var isRefused = false
        private var heardS = 0.0
        private val timeS = ArrayList<Double>()
        private val xyz = ArrayList<Float>()

        val problem get() = when {
            isRefused -> "the ${kind.name.lowercase()} could not be started"
            isOn && drainedS > heardS + SILENCE_S -> "the ${kind.name.lowercase()} has stopped giving samples"
            else -> null
        }

        /** How long its FIFO lasts, if [sharers] sensors divide what is not reserved. */
        fun fifoS(sharers: Int) = with(checkNotNull(sensor)) {
            maxOf(fifoReservedEventCount, fifoMaxEventCount / sharers) * PERIOD_US / 1e6
        }

        fun switch(isWanted: Boolean) {
            if (isWanted != isOn) heardS = nowS()
            if (isOn && !isWanted) manager.unregisterListener(this@Sensors, sensor)
            isOn = isWanted && (isOn || register())
            isRefused = isWanted && !isOn
        }

        fun add(event: SensorEvent) {
            timeS.add(event.timestamp / 1e9)
            repeat(3) { xyz.add(event.values[it]) }
        }

        /** Each with its age in slices. Ages count from this sensor's last stamp, whatever its clock. */
        fun takeSlices(): List<Pair<Long, Samples>> {
            if (timeS.isNotEmpty()) heardS = drainedS
            val ages = timeS.map { ((timeS.last() - it) / SLICE_S).toLong() }.runningReduce(::minOf)
            val slices = ages.indices.groupBy(ages::get).map { (age, rows) ->
                val readings = xyz.subList(3 * rows.first(), 3 * rows.last() + 3)
                age to Samples(kind, rows.map(timeS::get).toDoubleArray(), readings.toFloatArray())
            }
            timeS.clear()
            xyz.clear()
            return slices
        }

        private fun register() =
            sensor != null && manager.registerListener(this@Sensors, sensor, PERIOD_US, (1e6 * BATCH_S).toInt(), worker)
    }

    companion object {
        /** How late a sample may be: the longest FIFOs hold some minutes, in case Android delays an alarm. */
        const val MAX_DELAY_S = 240.0

        private const val PERIOD_US = 20_000
        private const val BATCH_S = 15.0
        private const val AWAKE_BATCH_MS = 1_000L // short, since killing the app discards what is undrained
        private const val SLICE_S = 3.0
        private const val SILENCE_S = 20.0
        private const val MIN_ALARM_S = 5.0 // AlarmManager's
        private const val FLUSH_TIMEOUT_MS = 1_000L
        private const val DRAINING_MS = 10_000L
    }
}
