package org.gaitauth

import org.junit.Assert.assertEquals
import org.junit.Assert.assertNotNull
import org.junit.Assert.assertNull
import org.junit.Assert.assertThrows
import org.junit.Assert.assertTrue
import org.junit.Test
import java.io.File

/** Options, whole recordings, and misuse. */
class CallsTest : OnPhone() {
    @Test
    fun `a recording gets one of three answers`() {
        val gait = enrolled().gait
        assertEquals(State.ACCEPTED, gait.identify(walks["0-walk"].recording()).state)
        assertEquals(State.REJECTED, gait.identify(walks["1-walk"].recording()).state)
        val still = gait.identify(Motion.rest(20.0).recording())
        assertEquals(State.UNKNOWN to null, still.state to still.score)
        assertNotNull(still.advice)
    }

    @Test
    fun `options reach the core`() {
        fun after(walk: String, options: Options) = enrolled(options = options).carry(walks[walk]).state
        assertEquals(State.UNKNOWN, after("1-walk", Options(preset = Preset.Levels(2.0, 20.0, -1000.0))))
        for (preset in Preset.Named.entries) assertEquals(State.REJECTED, after("1-walk", Options(preset = preset)))
        assertEquals(State.UNKNOWN, after("0-bag", Options()))
        assertEquals(State.REJECTED, after("0-bag", Options(Policy(unfamiliar = Unfamiliar.REJECT))))
        assertEquals(State.REJECTED, after("1-run", Options(Policy(running = Running.REJECT))))
    }

    @Test
    fun `the reasons are Python's`() {
        val ours = Reason.entries.map { "${it.name} ${it.text} ${it.isFault}".lowercase() }
        assertEquals(File(walks.folder, "reasons").readLines().toSet(), ours.toSet())
    }

    @Test
    fun `misuse says what to do`() {
        fun refuses(cure: String, misuse: () -> Unit) {
            val message = assertThrows(RuntimeException::class.java, misuse).message.orEmpty()
            assertTrue("'$message' should say $cure", cure in message)
        }
        refuses("isReady") { unlaunched().launch(settles = false).gait.counters() }
        refuses("enroll() first") { fresh().gait.start() }
        refuses("targetS") { phone.gait.enroll(Double.NaN) }
        refuses("share that one") { GaitAuth(android.content.Context()) }
        refuses("erase() first") { enrolled().gait.enroll() }
        refuses("32 bytes") { phone.gait.exportProfile(ByteArray(16)) }
        refuses("undo") { phone.gait.undo() }
        refuses("wrong key") { phone.gait.exportProfile(KEY).let { fresh().gait.importProfile(it, ByteArray(32)) } }
        refuses("lapseS") { Options(lapseS = 0.0) }
        refuses("reject < 0") { Preset.Levels(accept = 1.0, ceiling = 2.0, reject = 3.0) }
        refuses("readings") { Recording(DoubleArray(2), FloatArray(6), FloatArray(3)) }
        assertNull(phone.status.problem)
    }
}
