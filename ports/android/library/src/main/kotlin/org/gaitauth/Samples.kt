package org.gaitauth

enum class SensorKind { ACCELEROMETER, GYROSCOPE }

/** One sensor's readings: a time in seconds for each, and its x, y and z in m/s² with gravity, or in rad/s. */
class Samples(val sensor: SensorKind, val timeS: DoubleArray, val xyz: FloatArray) {
    init {
        requireReadings(timeS, xyz)
    }
}

fun interface SampleListener {
    fun onSamples(samples: Samples)
}

internal fun requireReadings(timeS: DoubleArray, xyz: FloatArray) =
    require(xyz.size == 3 * timeS.size) { "${timeS.size} times need ${3 * timeS.size} readings, not ${xyz.size}" }
