package org.gaitauth.sample

import org.gaitauth.GaitAuth
import org.gaitauth.Recording
import org.json.JSONObject
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.util.Base64
import kotlin.math.abs
import kotlin.math.sqrt

/** The reference walks of `vectors.json` that have both sensors on one clock, or no gyroscope. */
private val STREAMS = listOf("owner", "partner", "hand-over", "no-gyroscope", "hand", "bag")

/** A window that one engine calls walking and the other does not is expected, but only now and then. */
private const val LEAST_SHARE = 0.9

internal class VectorCheck(val windows: Int, val leastCosine: Double, val windowS: Double, val hasPassed: Boolean)

/** Takes the reference walks from samples to embeddings on this processor, and compares those with Python's. */
internal fun checkVectors(vectors: JSONObject, gait: GaitAuth): VectorCheck {
    val graph = vectors.getJSONArray("graph")
    val cosines = ArrayList<Double>()
    var expected = 0
    var spentNs = 0L
    for (stream in STREAMS.map(vectors.getJSONObject("streams")::getJSONObject)) {
        val walk = recordingOf(stream)
        val startNs = System.nanoTime()
        val embeddings = gait.embed(walk)
        spentNs += System.nanoTime() - startNs
        val (endS, rows) = listOf("end_s", "row").map(stream.getJSONObject("windows")::getJSONArray)
        for (at in (0..<rows.length()).filterNot(rows::isNull)) {
            val row = graph.getJSONObject(rows.getInt(at))
            if (row.getDouble("walking") > 0.5) expected++
            val found = embeddings.firstOrNull { abs(it.timeS - endS.getDouble(at)) < 1e-3 } ?: continue
            cosines.add(cosine(found.vector, row.bytes("embedding").array()))
        }
    }
    val least = cosines.minOrNull() ?: 0.0
    val hasPassed = least >= vectors.getJSONObject("tolerances").getDouble("cosine") &&
        cosines.size >= LEAST_SHARE * expected
    return VectorCheck(cosines.size, least, spentNs / 1e9 / cosines.size, hasPassed)
}

private fun recordingOf(stream: JSONObject): Recording {
    fun readings(key: String, perUnit: Float) =
        stream.bytes(key).asShortBuffer().run { FloatArray(remaining()) { get() / perUnit } }
    val timeS = stream.bytes("time_us").asIntBuffer().run { DoubleArray(remaining()) { get() / 1e6 } }
    return Recording(timeS, readings("acc", 256f), if (stream.has("gyro")) readings("gyro", 1024f) else null)
}

private fun JSONObject.bytes(key: String) =
    ByteBuffer.wrap(Base64.getDecoder().decode(getString(key))).order(ByteOrder.LITTLE_ENDIAN)

private fun cosine(unit: FloatArray, other: ByteArray) =
    unit.indices.sumOf { unit[it].toDouble() * other[it] } / sqrt(other.sumOf { it * it }.toDouble())
