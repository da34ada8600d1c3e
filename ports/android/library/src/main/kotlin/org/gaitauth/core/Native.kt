package org.gaitauth.core

import java.nio.ByteBuffer

/** The functions of jni.c. A handle is a direct buffer that holds the C object, so the collector frees it. */
internal object Native {
    init {
        System.loadLibrary("gaitauth")
    }

    external fun openModel(pack: ByteArray): ByteBuffer
    external fun describe(model: ByteBuffer): ModelInfo
    external fun useEncoder(model: ByteBuffer, encoder: Encoder)

    external fun unwrap(file: ByteArray): Envelope
    external fun wrap(associated: ByteArray, isSealed: Boolean, body: ByteArray): ByteArray

    external fun embed(model: ByteBuffer, timeS: DoubleArray, acc: FloatArray, gyro: FloatArray?): NativeEmbeddings
    external fun identify(
        model: ByteBuffer,
        profile: ByteArray,
        timeS: DoubleArray,
        acc: FloatArray,
        gyro: FloatArray?,
    ): NativeMatch

    external fun openSession(
        model: ByteBuffer,
        profile: ByteArray,
        state: ByteArray,
        presetName: String?,
        presetLevels: DoubleArray?,
        rejectsUnfamiliar: Boolean,
        ignoresRunning: Boolean,
        rejectsRunning: Boolean,
        savePower: Boolean,
        lapseS: Double,
        maxDelayS: Double,
        nowS: Double,
    ): ByteBuffer

    external fun push(
        session: ByteBuffer,
        nowS: Double,
        timeS: DoubleArray,
        acc: FloatArray?,
        gyro: FloatArray?,
        apart: Boolean,
    )

    external fun status(session: ByteBuffer, nowS: Double): NativeStatus
    external fun counters(session: ByteBuffer): NativeCounters
    external fun caughtUp(session: ByteBuffer, nowS: Double, timeS: Double)
    external fun wake(session: ByteBuffer)
    external fun confirm(session: ByteBuffer, nowS: Double, timeS: Double, learn: Boolean)
    external fun reportUse(session: ByteBuffer, nowS: Double, timeS: Double)
    external fun deny(session: ByteBuffer, nowS: Double)
    external fun enroll(session: ByteBuffer, nowS: Double, targetS: Double)
    external fun teach(session: ByteBuffer, nowS: Double, targetS: Double)
    external fun cancel(session: ByteBuffer)
    external fun undo(session: ByteBuffer)
    external fun importProfile(session: ByteBuffer, profile: ByteArray)
    external fun erase(session: ByteBuffer)
    external fun profile(session: ByteBuffer): ByteArray
    external fun state(session: ByteBuffer): ByteArray
    external fun saved(session: ByteBuffer)

    external fun stateName(state: Int): String
    external fun reasonName(reason: Int): String
}

// jni.c makes these, from the structs of gaitauth.h. Enum values come as their names.

internal class ModelInfo(
    val embeddingSize: Int,
    val hasWeights: Boolean,
    val tellsRunning: Boolean,
    val tellsStairs: Boolean,
    val tellsCarry: Boolean,
)

internal class Envelope(val associated: ByteArray, val isSealed: Boolean, val body: ByteArray)

internal class NativeEmbeddings(val timeS: DoubleArray, val vectors: FloatArray)

internal class NativeMatch(
    val state: String,
    val score: Double,
    val walkingS: Double,
    val reason: String?,
    val advice: String?,
    val gyroFault: String?,
)

internal class Needs(val gyroscope: Boolean, val wakeOnMotion: Boolean)

internal class NativeProgress(
    val walkingS: Double,
    val fraction: Double,
    val reason: String?,
    val warning: String?,
    val unvouchedS: Double,
)

internal class NativeStatus(
    val state: String,
    val trust: Double,
    val reason: String?,
    val activity: String?,
    val carry: String?,
    val gyroFault: String?,
    val missedRejection: String?,
    val problem: String?,
    val isEnrolled: Boolean,
    val isEnrolling: Boolean,
    val progress: NativeProgress,
    val needs: Needs,
    val isStateDue: Boolean,
    val isProfileDue: Boolean,
)

internal class NativeCounters(val unlocks: IntArray, val rejections: IntArray, val lessons: Int, val walkingS: Double)
