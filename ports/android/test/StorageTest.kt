package org.gaitauth

import org.gaitauth.core.keyOf
import org.gaitauth.core.unseal
import org.junit.Assert.assertEquals
import org.junit.Assert.assertFalse
import org.junit.Assert.assertNotNull
import org.junit.Assert.assertNull
import org.junit.Assert.assertTrue
import org.junit.Test
import java.io.File
import kotlin.random.Random

/** Restarts, reboots, upgrades, and storage that fails. */
class StorageTest : OnPhone() {
    private fun Phone.file(name: String) = File(folder, name)

    private fun Phone.contents() = folder.listFiles().orEmpty().associate { it.name to it.readBytes().toList() }

    /** Release 0.1.0 wrote these for synthetic walker 0, after one lesson, and then after a theft. */
    private fun upgraded(name: String) = unlaunched().apply {
        File(checkout, "ports/android/test/stored-0.1.0/$name").copyRecursively(folder)
        keystore.keys["org.gaitauth.vault"] = keyOf(KEY)
        launch()
    }

    @Test
    fun `what release 0_1_0 stored opens whole, and goes on to learn`() {
        val phone = upgraded("accepted")
        assertEquals(
            Status(isEnrolled = true).copy(learning = Learning.FROM_UNLOCKS),
            phone.status.copy(activity = null, reason = null),
        )
        phone.app { undo() } // its lesson
        phone.carry(walks["0-walk"]).assertState(State.ACCEPTED)
        phone.unlock(Unlock.BIOMETRIC)
        assertEquals(1, phone.launch().gait.counters().lessons)
        phone.keystore.biometricId = 2
        assertEquals(Learning.BIOMETRICS_CHANGED, phone.launch().status.learning)
    }

    @Test
    fun `release 0_1_0's rejection stays, and its thief's finger is not trusted`() {
        val phone = upgraded("rejected")
        assertEquals(true to null, phone.status.isEnrolled to phone.status.problem)
        phone.carry(walks["0-walk"]).unlock(Unlock.BIOMETRIC).assertState(State.REJECTED)
        phone.app { confirm() }
        phone.assertState(State.ACCEPTED)
    }

    @Test
    fun `a rejection outlives a stop, a restart and a reboot, and an acceptance does not`() {
        val phone = stolen().apply { app { stop() } }.launch()
        assertNull(phone.service)
        phone.reboot()
        phone.unlock(Unlock.PIN).assertState(State.REJECTED)
        assertNull(phone.service)
        phone.app { confirm() }
        phone.launch().assertState(State.UNKNOWN)
    }

    @Test
    fun `before the first unlock nobody reads as unenrolled, and nothing is overwritten`() {
        val phone = stolen()
        val profile = phone.contents()["profile.gait"]
        phone.reboot()
        assertEquals(true to false, phone.status.isEnrolled to phone.status.isReady)
        phone.assertProblem("not been unlocked")
        phone.app { enroll() }
        phone.play(walks["1-enrolment"])
        phone.unlock(Unlock.PIN).assertState(State.REJECTED)
        phone.assertProblem("enrolled already")
        assertEquals(profile, phone.contents()["profile.gait"])
        assertTrue(phone.hub.on.isNotEmpty())
    }

    @Test
    fun `calls made before the files are read take effect in order, and the listener hears no guess`() {
        val phone = unlaunched().launch(settles = false)
        assertFalse(phone.status.isReady)
        phone.app { confirm(learn = true) }
        phone.launch(settles = false).gait.confirm()
        phone.app { enroll() }
        assertTrue(phone.heard.all { it.second.run { isReady && !isEnrolled && problem == null } })
        assertTrue(phone.carry(walks["0-enrolment"]).status.isEnrolled)
    }

    @Test
    fun `no call touches the files on its own thread`() {
        val calls = listOf<GaitAuth.() -> Unit>(
            { confirm(learn = true) },
            { undo() },
            { deny() },
            { stop() },
            { start() },
            { confirm() },
            { erase() },
            { enroll() },
        )
        val phone = enrolled().carry(walks["0-bag"])
        for (call in calls) {
            val before = phone.contents()
            phone.gait.call()
            phone.gait.stateNow()
            assertEquals(before, phone.contents())
            phone.idle(2.0)
            assertTrue(before != phone.contents())
        }
    }

    @Test
    fun `in another of the app's processes it stays idle`() {
        val phone = stolen().apply { kill() }
        val before = phone.contents()
        phone.processName = "app:isolated"
        phone.launch().app { erase() }
        phone.assertProblem("main process")
        assertEquals(State.UNKNOWN to before, phone.state to phone.contents())
        assertNull(phone.service)
    }

    @Test
    fun `a damaged, cut, swapped, unsealed or missing file rejects`() {
        val random = Random(1)
        val harms = listOf<(File) -> Unit>(
            { file -> file.writeBytes(file.readBytes().also { it[random.nextInt(it.size)]++ }) },
            { file -> file.writeBytes(file.readBytes().let { it.copyOf(random.nextInt(it.size)) }) },
            { file -> file.writeBytes(ByteArray(0)) },
            { file -> file.writeBytes(ByteArray(2 shl 20)) },
            { file -> file.writeBytes(unseal(file.readBytes(), keyOf(KEY))) },
            { file ->
                file.parentFile.listFiles { it != file && it.extension == "gait" }?.single()?.copyTo(file, true)
            },
            { file -> file.delete() },
        )
        for (name in listOf("snapshot.gait", "profile.gait")) {
            for ((number, harm) in harms.withIndex()) {
                val phone = enrolled()
                harm(phone.file(name))
                phone.launch().assertState(State.REJECTED, "$name, harm $number:")
                assertNotNull(phone.status.problem)
                phone.launch().assertState(State.REJECTED, "$name, harm $number, again:")
            }
        }
    }

    @Test
    fun `a lost key rejects, and enrolling over it does not clear that`() {
        val phone = enrolled().apply { keystore.keys.clear() }.launch()
        assertEquals(State.REJECTED to false, phone.state to phone.status.isEnrolled)
        phone.isAppVisible = true
        phone.enrol(walks["0-enrolment"]).launch().assertState(State.REJECTED)
        phone.app { confirm() }
        phone.launch().carry(walks["0-walk"]).assertState(State.ACCEPTED)
    }

    @Test
    fun `a busy Keystore loses nothing`() {
        val phone = enrolled().apply { keystore.isBusy = true }.launch()
        phone.assertState(State.REJECTED)
        phone.assertProblem("busy")
        phone.keystore.isBusy = false
        phone.idle(25.0)
        phone.carry(walks["0-walk"]).assertState(State.ACCEPTED)
        assertNull(phone.status.problem)
    }

    @Test
    fun `a rejection that cannot be saved still outlives the process, and saving is tried again`() {
        for (isKilled in listOf(true, false)) {
            val phone = enrolled()
            phone.file("snapshot.gait.part/in the way").mkdirs()
            phone.app { deny() }
            phone.assertProblem("could not save snapshot.gait")
            phone.file("snapshot.gait.part").deleteRecursively()
            if (!isKilled) phone.idle(25.0)
            phone.launch().assertState(State.REJECTED)
            assertEquals(isKilled, phone.status.problem != null)
        }
    }

    @Test
    fun `erasing leaves no file, key, sensor or service`() {
        val phone = stolen().apply { app { erase() } }
        phone.pocket().unlock(Unlock.BIOMETRIC).idle(60.0)
        assertFalse(phone.folder.exists())
        assertTrue(phone.keystore.keys.isEmpty() && phone.hub.on.isEmpty() && phone.service == null)
        assertEquals(State.UNKNOWN to false, phone.launch().state to phone.status.isEnrolled)
    }

    @Test
    fun `Python opens the stored files and an exported profile`() {
        val phone = stolen()
        val exported = temporary.newFile().apply { writeBytes(phone.gait.exportProfile(KEY.reversedArray())) }
        assertEquals("rejected None True", python(PEER, "reopen", phone.folder, exported))
        assertFalse(phone.folder.walk().any { it.isFile && "owner" in it.readText(Charsets.ISO_8859_1) })
    }
}
