package org.gaitauth

import org.junit.Assert.assertEquals
import org.junit.Assert.assertNull
import org.junit.Assert.assertTrue
import org.junit.Test
import org.junit.runner.RunWith
import org.junit.runners.Parameterized

/** Owners and thieves, synthetic and real. */
@RunWith(Parameterized::class)
class WalkTest(walks: Walkers) : OnPhone(walks) {
    @Test
    fun `on every class of phone a hand-over is known by the time the screen comes on`() {
        for (device in Device.entries) {
            val phone = enrolled(device).carry(walks["0-walk"])
            phone.assertState(State.ACCEPTED, "$device")
            assertNull(phone.heard.firstS(State.REJECTED))
            phone.carry(walks["1-walk"].part(0, 30)).assertState(State.REJECTED, "$device")
            assertEquals(State.REJECTED, phone.heard.last().second.state)
            assertEquals("$device", 0, phone.hub.lost)
        }
    }

    @Test
    fun `each person's walk under each profile ends as it does in Python`() {
        val profiles = temporary.newFolder()
        val verdicts = (0..3).flatMap { owner ->
            val profile = fresh().enrol(walks["$owner-enrolment"]).gait.exportProfile(KEY)
            profiles.resolve("$owner.gait").writeBytes(profile)
            (0..3).map { walker ->
                val phone = fresh(options = Options(savePower = false))
                phone.app { importProfile(profile, KEY) }
                phone.app { start() }
                phone.carry(walks["$walker-walk"]).state to phone.gait.identify(walks["$walker-walk"].recording()).state
            }
        }
        val lines = verdicts.map { (stream, recording) -> "$stream $recording".lowercase() }
        assertEquals(python(PEER, "verdicts", profiles, walks.folder).lines(), lines)
        val (owners, thieves) = lines.indices.filter { "accepted" in lines[it] }.partition { it / 4 == it % 4 }
        assertTrue("accepted: $owners, $thieves", owners.size >= 3 && thieves.isEmpty())
    }

    @Test
    fun `a thief who kills the app every 5 s is rejected`() {
        val phone = enrolled().unlock(Unlock.PIN)
        phone.isAppVisible = true
        for (fromS in 0..<50 step 5) {
            phone.play(walks["1-walk"].part(fromS, fromS + 5))
            phone.launch()
        }
        phone.assertState(State.REJECTED)
    }

    companion object {
        @JvmStatic
        @Parameterized.Parameters(name = "{0}")
        fun walkers() = Walkers.entries
    }
}
