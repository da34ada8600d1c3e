package org.gaitauth

import org.junit.Assume.assumeTrue
import java.io.File
import java.nio.ByteBuffer
import java.util.Random

/** How the phone really moves: both sensors' x, y and z, at 50 Hz. */
internal class Motion(val readings: List<FloatArray>) {
    fun part(fromS: Int, toS: Int) = Motion(readings.subList(50 * fromS, minOf(50 * toS, readings.size)))

    fun withGyroscopeTimes(factor: Float) = Motion(
        readings.map { row ->
            FloatArray(6) {
                row[it] *
                    if (it < 3) 1f else factor
            }
        },
    )

    fun recording(): Recording {
        val (acc, gyro) = listOf(0, 3).map { from -> FloatArray(3 * readings.size) { readings[it / 3][from + it % 3] } }
        return Recording(DoubleArray(readings.size) { it / 50.0 }, acc, gyro)
    }

    companion object {
        private val random = Random(0)
        private val AT_REST = floatArrayOf(0.4f, 0.3f, 9.8f, 0f, 0f, 0f)

        fun rest(seconds: Double) = Motion(
            List((50 * seconds).toInt()) {
                FloatArray(6) { AT_REST[it] + 0.01f * random.nextGaussian().toFloat() }
            },
        )
    }
}

/** Four people, of whom 0 is the owner and 1 the thief. peer.py writes their walks on first use. */
enum class Walkers {
    SYNTHETIC,
    BBMAS,
    ;

    internal val folder by lazy {
        val data = System.getenv("GAITAUTH_TEST_DATA")?.takeIf { File(it).isDirectory }
        assumeTrue("real recordings are absent: set GAITAUTH_TEST_DATA to their folder", this != BBMAS || data != null)
        temporaryFolder().also { python(PEER, name.lowercase(), it, data.orEmpty()) }
    }

    internal operator fun get(name: String) = with(ByteBuffer.wrap(File(folder, name).readBytes()).asFloatBuffer()) {
        Motion(List(remaining() / 6) { FloatArray(6) { get() } })
    }
}
