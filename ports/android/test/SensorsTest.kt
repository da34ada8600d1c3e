package org.gaitauth

import android.app.ApplicationExitInfo
import org.junit.Assert.assertEquals
import org.junit.Assert.assertNotNull
import org.junit.Assert.assertNull
import org.junit.Assert.assertTrue
import org.junit.Test

/** The battery, the sensors and the service. */
class SensorsTest : OnPhone() {
    /** The seconds awake and the wake-ups of a five-minute walk with the screen off. */
    private fun costOfWalking(device: Device, options: Options = Options()) = with(enrolled(device, options).pocket()) {
        val (awakeS, wakeUps) = processor.awakeS to processor.wakeUps
        repeat(6) { play(walks["0-walk"]) }
        assertEquals(0, hub.lost)
        processor.awakeS - awakeS to processor.wakeUps - wakeUps
    }

    @Test
    fun `with a FIFO the processor sleeps through a walk, and no sample is lost`() {
        for (device in listOf(Device.FLAGSHIP, Device.MIDRANGE)) {
            val (awakeS, wakeUps) = costOfWalking(device)
            assertTrue("$device: $awakeS s, $wakeUps wake-ups", awakeS < 2 && wakeUps in 10..21)
        }
    }

    @Test
    fun `without a FIFO, or without saving power, it is kept awake`() {
        assertEquals(300.0, costOfWalking(Device.BUDGET).first, 1.0)
        assertEquals(300.0, costOfWalking(Device.MIDRANGE, Options(savePower = false)).first, 1.0)
    }

    @Test
    fun `at rest everything sleeps, and motion wakes the sensors`() {
        val phone = enrolled().pocket().apply { idle(120.0) }
        val wakeUps = phone.processor.wakeUps
        phone.idle(600.0)
        assertEquals(emptySet<Int>() to wakeUps, phone.hub.on to phone.processor.wakeUps)
        assertNotNull(phone.play(walks["0-enrolment"]).firstS(State.ACCEPTED))
        assertEquals(setOf(Hub.ACCELEROMETER, Hub.GYROSCOPE), phone.hub.on)
        assertEquals(0, phone.hub.lost)
    }

    @Test
    fun `an acceptance lapses while the phone sleeps, and the listener hears it while it does not`() {
        val asleep = enrolled().unlock(Unlock.BIOMETRIC).pocket().apply { nowS += 61 }
        asleep.assertState(State.UNKNOWN)

        val stopped = enrolled(options = Options(lapseS = 20.0)).apply { app { stop() } }
        stopped.app { confirm() }
        assertEquals(21.5, checkNotNull(stopped.idle(60.0).firstS(State.UNKNOWN)), 1.7)
    }

    @Test
    fun `sensors on another clock, or that never answer a flush, still catch a thief`() {
        for (flaw in listOf<Hub.() -> Unit>({ clockOffsetS = 1.7e9 }, { answersFlush = false })) {
            enrolled().apply { hub.flaw() }.carry(walks["1-enrolment"]).assertState(State.REJECTED)
        }
    }

    @Test
    fun `a gyroscope that is left out shows in the status and in a match`() {
        val flawed = walks["0-walk"].withGyroscopeTimes(57.3f)
        val phone = enrolled().carry(flawed)
        assertNotNull(phone.status.gyroFault)
        assertEquals(phone.status.gyroFault, phone.gait.identify(flawed.recording()).gyroFault)
    }

    @Test
    fun `sensors that would not start are reported, until they do`() {
        val phone = fresh().apply { hub.refusesSensors = true }.apply { app { enroll() } }
        phone.assertProblem("could not be started")
        phone.hub.refusesSensors = false
        phone.idle(3.0)
        assertNull(phone.status.problem)
    }

    @Test
    fun `a restricted app is told, whether its service was demoted or never began`() {
        val phone = enrolled().apply { isRestricted = true }.carry(walks["1-walk"])
        phone.assertProblem("restricted")
        phone.kill()
        phone.launch().assertProblem("restricted")
        phone.isRestricted = false
        phone.wake().assertProblem("refused the foreground service")
        phone.isAppVisible = true
        phone.app { start() }
        assertNull(phone.status.problem)
    }

    @Test
    fun `a service that is demoted, ended or refused is reported`() {
        val phone = enrolled().apply { isServiceForeground = false }
        phone.idle(30.0)
        phone.assertProblem("stopped giving samples")
        phone.endService()
        phone.idle(1.0)
        phone.assertProblem("stopped the foreground service")
        assertEquals(emptySet<Int>(), phone.hub.on)
        phone.launch().assertProblem("not allowed from the background")
    }

    @Test
    fun `a stop under Active apps is reported by the next process`() {
        val phone = enrolled().apply { kill() }
        phone.exits += listOf(ApplicationExitInfo(10, "app"), ApplicationExitInfo(3, "app:push"))
        phone.isAppVisible = true
        phone.launch().assertProblem("stopped by hand")
        phone.app { confirm() }
        assertNull(phone.status.problem)
    }
}
