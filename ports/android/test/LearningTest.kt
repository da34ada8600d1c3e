package org.gaitauth

import org.junit.Assert.assertArrayEquals
import org.junit.Assert.assertEquals
import org.junit.Assert.assertFalse
import org.junit.Assert.assertNull
import org.junit.Assert.assertThrows
import org.junit.Assert.assertTrue
import org.junit.Test
import java.io.File

/** Enrolment, unlocks and lessons. */
class LearningTest : OnPhone() {
    private val Phone.lessons get() = gait.counters().lessons
    private val Phone.storedProfile get() = File(folder, "profile.gait").readBytes()

    @Test
    fun `the demo's profile learns from unlocks, and then catches its thief`() {
        val phone = fresh()
        phone.app { importProfile(File(walks.folder, "demo-profile").readBytes(), KEY) }
        phone.app { start() }
        var isStolen = false
        for ((number, step) in File(walks.folder, "demo-steps").readLines().withIndex()) {
            val isThief = step.startsWith("thief")
            if (isThief && !isStolen) phone.wake().assertState(State.ACCEPTED)
            isStolen = isThief
            when {
                step.endsWith("unlock") -> phone.unlock(if (isThief) Unlock.PIN else Unlock.BIOMETRIC)
                else -> phone.pocket().play(walks["demo-$number"])
            }
        }
        assertTrue(phone.lessons > 0)
        phone.assertState(State.REJECTED)
    }

    @Test
    fun `a strong biometric unlock teaches, with no call from the app, and the lesson can be undone`() {
        val phone = enrolled().unlock(Unlock.BIOMETRIC)
        assertTrue(phone.status.isLearning)
        val (before, lessons) = phone.storedProfile to phone.lessons
        phone.carry(walks["0-bag"]).unlock(Unlock.BIOMETRIC)
        assertEquals(lessons + 1, phone.launch().lessons)
        assertTrue(phone.storedProfile.size > before.size)
        val learned = phone.storedProfile
        phone.app { undo() }
        assertTrue(phone.storedProfile.size < learned.size)
    }

    @Test
    fun `a PIN or a swipe neither teaches nor clears a rejection`() {
        val phone = enrolled().unlock(Unlock.BIOMETRIC)
        val before = phone.storedProfile
        for (how in listOf(
            Unlock.PIN,
            Unlock.SWIPE,
        )) {
            phone.carry(walks["1-walk"]).unlock(how).assertState(State.REJECTED)
        }
        phone.gait.confirm()
        phone.assertState(State.ACCEPTED)
        phone.idle(5.0)
        assertArrayEquals(before, phone.storedProfile)
    }

    @Test
    fun `a strong biometric clears a rejection, at an unlock or in the app`() {
        stolen().unlock(Unlock.BIOMETRIC).assertState(State.ACCEPTED)
        val phone = stolen().apply { app { confirm(learn = true) } }
        phone.assertState(State.ACCEPTED)
        assertEquals(1, phone.gait.counters().unlocks[State.REJECTED])
        assertEquals(mapOf(Reason.MISMATCH to 1), phone.gait.counters().rejections)
    }

    @Test
    fun `a finger added since enrolment neither clears a rejection nor teaches, until the app trusts it`() {
        for ((idAtEnrolment, learning) in mapOf(1 to Learning.FROM_UNLOCKS, null to Learning.NO_BIOMETRIC)) {
            val phone = fresh().apply { keystore.biometricId = idAtEnrolment }.enrol(walks["0-enrolment"])
            assertEquals(learning, phone.status.learning)
            phone.carry(walks["1-walk"]).unlock(Unlock.PIN).keystore.biometricId = 2
            phone.app { confirm(learn = true) }
            phone.assertProblem("finger or face is new")
            phone.launch().carry(walks["1-walk"]).unlock(Unlock.BIOMETRIC).assertState(State.REJECTED)
            assertEquals(Learning.BIOMETRICS_CHANGED to 0, phone.status.learning to phone.lessons)
            phone.app { trustBiometrics() }
            phone.pocket().unlock(Unlock.BIOMETRIC).assertState(State.ACCEPTED)
        }
    }

    @Test
    fun `where unlocks cannot be told apart nothing is vouched for, and the status says so`() {
        val old = stolen(api = 29).unlock(Unlock.BIOMETRIC)
        assertEquals(Learning.OLD_ANDROID to State.REJECTED, old.status.learning to old.state)
        val busy = stolen().apply { keystore.isBusy = true }.unlock(Unlock.BIOMETRIC)
        busy.app { confirm(learn = true) }
        assertEquals(Learning.KEYSTORE_FAILED to State.REJECTED, busy.status.learning to busy.state)
    }

    @Test
    fun `a denial is not overtaken by a confirmation that waits for the Keystore`() {
        enrolled().app {
            confirm(learn = true)
            deny()
        }
        phone.assertState(State.REJECTED)
    }

    @Test
    fun `running rejects just after use, and not otherwise`() {
        val snatched = enrolled().unlock(Unlock.BIOMETRIC).apply { idle(120.0) }
        snatched.pocket().idle(5.0)
        snatched.carry(walks["1-run"])
        assertEquals(mapOf(Reason.SNATCHED to 1), snatched.gait.counters().rejections)

        val jogging = enrolled().unlock(Unlock.BIOMETRIC).pocket().apply { play(walks["0-walk"].part(0, 20)) }
        jogging.carry(walks["1-run"]).assertState(State.UNKNOWN)

        val lenient = enrolled(options = Options(Policy(running = Running.IGNORE))).unlock(Unlock.BIOMETRIC)
        lenient.carry(walks["1-run"]).assertState(State.ACCEPTED)
    }

    @Test
    fun `an enrolment goes on over walks, logins and a reboot`() {
        val phone = fresh().apply { app { enroll() } }.carry(walks["0-enrolment"].part(0, 40))
        val walkedS = checkNotNull(phone.status.enrolment).walkingS
        assertEquals(37.0, walkedS, 4.0)
        phone.pocket().idle(900.0)
        phone.reboot()
        phone.unlock(Unlock.PIN).app { enroll() }
        assertEquals(walkedS, checkNotNull(phone.status.enrolment).walkingS, 5.0)
        assertFalse(phone.status.isEnrolled)
        phone.carry(walks["0-walk"])
        assertEquals(true to true, phone.status.isEnrolled to phone.status.enrolment?.isDone)
    }

    @Test
    fun `a forgotten enrolment ends, and takes no later walker`() {
        val phone = fresh().apply { app { enroll(15.0) } }
        phone.pocket().idle(330.0)
        phone.carry(walks["1-enrolment"])
        assertFalse(phone.status.isEnrolled)
        phone.assertProblem("ran out of time")
        assertNull(phone.service)
    }

    @Test
    fun `a walk is taught on purpose, after a strong proof`() {
        val phone = enrolled().unlock(Unlock.PIN)
        assertThrows(GaitAuthException::class.java) { phone.gait.teach() }
        assertEquals(State.UNKNOWN, phone.gait.identify(walks["0-bag"].recording()).state)
        phone.app {
            confirm(learn = true)
            teach()
        }
        phone.carry(walks["0-bag"].part(0, 30))
        assertEquals(true, phone.status.enrolment?.isDone)
        assertEquals(State.ACCEPTED, phone.launch().gait.identify(walks["0-bag"].part(30, 50).recording()).state)
    }
}
