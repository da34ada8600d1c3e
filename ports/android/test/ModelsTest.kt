package org.gaitauth

import org.junit.Assert.assertEquals
import org.junit.Assert.assertNotEquals
import org.junit.Assert.assertNull
import org.junit.Test
import java.io.File

/** Other models than the shipped one. */
class ModelsTest : OnPhone() {
    /** ONNX Runtime, as an app would run it. Its Java build is not in Debian, so Python's stands in. */
    private class Engine(bundle: File) :
        Network,
        AutoCloseable {
        private val process = startPython(PEER, "engine", bundle)
        private val answers = process.inputStream.bufferedReader()
        var harm: (Map<String, FloatArray>) -> Map<String, FloatArray> = { it }

        override fun run(window: FloatArray): Map<String, FloatArray> {
            process.outputStream.apply { write(window.joinToString(" ", postfix = "\n").toByteArray()) }.flush()
            val outputs = answers.readLine().split(";").map { it.split(" ") }
            return harm(outputs.associate { it.first() to it.drop(1).map(String::toFloat).toFloatArray() })
        }

        override fun close() = process.destroy()
    }

    private fun running(bundle: File, network: Network? = null) =
        Phone(temporary.newFolder(), bundle = bundle, network = network).watched().launch()

    private fun Phone.assertTellsThemApart() = apply {
        enrol(walks["0-enrolment"]).carry(walks["0-walk"]).assertState(State.ACCEPTED)
        assertNotEquals(State.ACCEPTED, carry(walks["1-walk"]).state)
    }

    @Test
    fun `a fine-tune runs as a pack`() {
        val profile = running(File(bundles, "fine-tuned")).assertTellsThemApart().gait.exportProfile(KEY)
        val phone = unlaunched().launch(settles = false).apply { app { importProfile(profile, KEY) } }
        phone.assertProblem("model")
    }

    @Test
    fun `a network of one's own runs on the app's engine, and its failure accepts nobody`() {
        val bundle = File(bundles, "own")
        running(bundle).assertProblem("give GaitAuth a Network")
        Engine(bundle).use { engine ->
            val phone = running(bundle, engine).assertTellsThemApart()
            val harms = mapOf<String, (Map<String, FloatArray>) -> Map<String, FloatArray>>(
                "out of memory" to { error("out of memory") },
                "'embedding' must be" to { it + ("embedding" to FloatArray(3)) },
                "'walking' must be" to { it + ("walking" to floatArrayOf(Float.NaN)) },
            )
            for ((cause, harm) in harms) {
                phone.app { confirm() }
                engine.harm = harm
                phone.carry(walks["0-walk"].part(0, 20)).assertState(State.UNKNOWN, cause)
                phone.assertProblem(cause)
            }
            engine.harm = { it }
            phone.carry(walks["0-walk"]).assertState(State.ACCEPTED)
            assertNull(phone.status.problem)
        }
    }

    @Test
    fun `a damaged pack is reported`() {
        val pack = File(checkout, "models/mobile-2/model.pack").readBytes().also { it[it.size / 2]++ }
        val phone = running(temporary.newFolder().apply { resolve("model.pack").writeBytes(pack) })
        phone.assertProblem("model.pack")
        assertEquals(false, phone.status.isReady)
    }

    private companion object {
        val bundles by lazy { temporaryFolder().also { python("-m", "tests.bundles", it, "--no-vectors") } }
    }
}
