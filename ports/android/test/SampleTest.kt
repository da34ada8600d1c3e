package org.gaitauth

import android.content.Context
import android.os.Looper
import org.gaitauth.sample.DeviceCheck
import org.gaitauth.sample.LabelledWalk
import org.junit.Assert.assertEquals
import org.junit.Assert.assertNull
import org.junit.Assert.assertThrows
import org.junit.Assert.assertTrue
import org.junit.Test
import java.io.File
import java.util.Date
import java.util.Locale

/** The sample app's saved walks, and its check of the device. */
class SampleTest : OnPhone() {
    private fun record(motion: Motion, person: String, device: Device = Device.MIDRANGE): File? {
        val walk = LabelledWalk(person, "front_pocket", Date(0))
        val phone = fresh(device).apply { gait.record(walk) }
        if (motion.readings.isNotEmpty()) phone.apply { idle(0.1) }.carry(motion)
        phone.app { record(null) }
        assertTrue(phone.hub.on.isEmpty() && phone.service == null)
        return walk.saveIn(File(temporary.root, "walks"))
    }

    /** The report needs a thread of its own, as on a phone. */
    private fun Phone.deviceReport(): String {
        val check = DeviceCheck(Context(), gait).also(gait::record)
        idle(6.0)
        return processor.on(Looper(), check::report)
    }

    @Test
    fun `the device check runs the vectors, and reports the sensors and a restriction`() {
        val report = fresh().apply { isRestricted = true }.deviceReport()
        val accelerometer = "50.0 Hz, FIFO of 3000 (0 reserved), wake-up: no"
        for (line in listOf("Vectors: passed", "Time for a window", accelerometer, "Battery use restricted: yes")) {
            assertTrue(report, line in report)
        }
    }

    @Test
    fun `the device check fails on a network that computes something else`() {
        val wrong = Network {
            val sizes = mapOf("embedding" to 128, "walking" to 1, "running" to 1, "stairs" to 1, "carry" to 3)
            sizes.mapValues { (name, size) -> FloatArray(size).apply { if (name != "running") set(0, 1f) } }
        }
        val report = Phone(temporary.newFolder(), Device.BUDGET, network = wrong).launch().deviceReport()
        assertTrue(report, Regex("Vectors: FAILED, [1-9]") in report && "Gyroscope: none" in report)
    }

    @Test
    fun `gaitauth evaluate reads the saved walks`() {
        val usual = Locale.getDefault()
        Locale.setDefault(Locale.GERMANY) // whose decimal comma must not reach the files
        try {
            for ((person, name) in listOf("p01", "Zoë B", "007", "李").withIndex()) {
                val device = if (person == 3) Device.BUDGET else Device.MIDRANGE
                for (walk in listOf("enrolment", "walk")) record(walks["$person-$walk"], name, device)
            }
        } finally {
            Locale.setDefault(usual)
        }
        val saved = File(temporary.root, "walks")
        val arguments = arrayOf("--folder", "$saved", "--protocol", "same-day", "--out", "$saved-out", "--json")
        val results = python("-m", "gaitauth", "evaluate", *arguments)
        fun figure(key: String) = Regex(""""$key": ([\d.]+)""").find(results)?.run { groupValues[1].toDouble() }
        assertEquals(results, listOf(4.0, 0.0), listOf(figure("people"), figure("unscored")))
        assertTrue(results, checkNotNull(figure("probes")) >= 12 && checkNotNull(figure("eer")) < 0.1)
    }

    @Test
    fun `the gyroscope is interpolated, with zeros in its gaps`() {
        val walk = LabelledWalk("p01", "hand", Date(0))
        walk.onSamples(Samples(SensorKind.ACCELEROMETER, doubleArrayOf(5.0, 5.125, 6.0), FloatArray(9) { 1f }))
        walk.onSamples(Samples(SensorKind.GYROSCOPE, doubleArrayOf(5.0, 5.25, 7.0), FloatArray(9) { it + 1f }))
        val file = checkNotNull(walk.saveIn(temporary.root))
        assertTrue(file.endsWith("p01/19700101-000000_hand.csv"))
        val rows = listOf(
            "time,ax,ay,az,gx,gy,gz",
            "0.000000,1.0,1.0,1.0,1.0,2.0,3.0",
            "0.125000,1.0,1.0,1.0,2.5,3.5,4.5",
            "1.000000,1.0,1.0,1.0,0.0,0.0,0.0",
        )
        assertEquals(rows, file.readLines())
    }

    @Test
    fun `a name stays one folder, and an empty walk is not saved`() {
        for (name in listOf("", "..", "a/b", ".hidden", "a\nb", "x".repeat(41))) {
            assertThrows(name, IllegalArgumentException::class.java) { LabelledWalk(name, "hand") }
        }
        assertNull(record(Motion(emptyList()), "p01"))
    }
}
