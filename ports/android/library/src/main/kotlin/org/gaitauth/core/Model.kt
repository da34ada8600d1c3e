package org.gaitauth.core

import org.gaitauth.Embedding
import org.gaitauth.GaitAuthException
import org.gaitauth.Match
import org.gaitauth.Network
import org.gaitauth.Recording
import org.gaitauth.State

/** Any thread may use it. With a [network], the app runs that in place of the pack's weights. */
internal class Model(pack: ByteArray, network: Network?) {
    val handle = Native.openModel(pack)
    private val info = Native.describe(handle)
    private val encoder = network?.let { Encoder(it, info) }

    /** Why the app's network failed on its latest window, if it did. */
    val problem get() = encoder?.problem

    init {
        if (encoder != null) {
            Native.useEncoder(handle, encoder)
        } else if (!info.hasWeights) {
            throw GaitAuthException("it has no weights that this library can run: give GaitAuth a Network")
        }
    }

    fun identify(profile: ByteArray, walk: Recording): Match =
        with(Native.identify(handle, profile, walk.timeS, walk.acc, walk.gyro)) {
            val known = score.takeUnless { it.isNaN() }
            Match(spelled<State>(state), known, walkingS, reason?.let(::reasonOf), advice, gyroFault?.let(::reasonOf))
        }

    fun embed(walk: Recording): List<Embedding> = with(Native.embed(handle, walk.timeS, walk.acc, walk.gyro)) {
        val size = info.embeddingSize
        timeS.mapIndexed { row, endS -> Embedding(endS, vectors.copyOfRange(row * size, (row + 1) * size)) }
    }
}

/** Lays the outputs of the app's network out as jni.c reads them. */
internal class Encoder(private val network: Network, private val info: ModelInfo) {
    @Volatile
    var problem: String? = null
        private set

    @Synchronized
    fun encode(window: FloatArray): FloatArray? = try {
        val outputs = network.run(window)
        fun output(name: String, size: Int, isTold: Boolean = true): FloatArray {
            val values = if (isTold) outputs[name] else FloatArray(size)
            check(values?.size == size && values.all { it.isFinite() }) { "'$name' must be $size finite numbers" }
            return values
        }
        val all = output("embedding", info.embeddingSize) + output("walking", 1) +
            output("running", 1, info.tellsRunning) + output("stairs", 1, info.tellsStairs) +
            output("carry", 3, info.tellsCarry)
        problem = null
        all
    } catch (error: Exception) {
        problem = "the app's network failed: ${error.message ?: error}"
        null
    }
}
