package org.gaitauth

/** A whole walk: rising times in seconds, and for each an x, y and z in m/s² with gravity, and in rad/s. */
class Recording
@JvmOverloads
constructor(val timeS: DoubleArray, val acc: FloatArray, val gyro: FloatArray? = null) {
    init {
        for (xyz in listOfNotNull(acc, gyro)) requireReadings(timeS, xyz)
    }
}

/**
 * Whether a recording is the enrolled person's.
 *
 * @property state [State.UNKNOWN] if the recording cannot tell. [advice] then says what would help.
 * @property score The natural-log likelihood ratio, or null if there was no walking to score.
 * @property gyroFault Why the gyroscope was left out, if it was.
 */
data class Match(
    val state: State,
    val score: Double?,
    val walkingS: Double,
    val reason: Reason?,
    val advice: String?,
    val gyroFault: Reason?,
)

/** The unit vector that the network gives the window of walking that ends at [timeS]. */
class Embedding(val timeS: Double, val vector: FloatArray)
