@file:Suppress("unused")

package android.hardware

import android.os.Handler
import org.gaitauth.phone

class Sensor(val type: Int, val isWakeUpSensor: Boolean, val fifoMaxEventCount: Int) {
    val name = "sensor $type"
    val fifoReservedEventCount = 0
}

class SensorEvent(@JvmField val sensor: Sensor, @JvmField val timestamp: Long, @JvmField val values: FloatArray)

interface SensorEventListener {
    fun onSensorChanged(event: SensorEvent)
    fun onAccuracyChanged(sensor: Sensor, accuracy: Int)
}

interface SensorEventListener2 : SensorEventListener {
    fun onFlushCompleted(sensor: Sensor)
}

class TriggerEvent

abstract class TriggerEventListener {
    abstract fun onTrigger(event: TriggerEvent)
}

class SensorManager {
    private val hub get() = phone.hub

    fun getDefaultSensor(type: Int) = hub.sensors[type]
    fun getDefaultSensor(type: Int, wakesUp: Boolean) = hub.sensors[type]?.takeIf { it.isWakeUpSensor == wakesUp }
    fun unregisterListener(listener: SensorEventListener, sensor: Sensor) = hub.unregister(sensor)
    fun flush(listener: SensorEventListener) = hub.flush()
    fun requestTriggerSensor(listener: TriggerEventListener, sensor: Sensor) = hub.arm(listener)
    fun cancelTriggerSensor(listener: TriggerEventListener, sensor: Sensor) = hub.arm(null)

    fun registerListener(listener: SensorEventListener, sensor: Sensor, periodUs: Int, latencyUs: Int, on: Handler) =
        hub.register(sensor, listener as SensorEventListener2, latencyUs / 1e6, on.looper)
}
