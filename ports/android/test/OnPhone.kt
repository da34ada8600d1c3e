package org.gaitauth

import org.junit.After
import org.junit.Assert.assertEquals
import org.junit.Assert.assertTrue
import org.junit.Rule
import org.junit.rules.TemporaryFolder

/** What the tests share. None of them may keep the main thread waiting for the Keystore or the disk. */
abstract class OnPhone(internal val walks: Walkers = Walkers.SYNTHETIC) {
    @get:Rule
    val temporary = TemporaryFolder()

    private val phones = ArrayList<Phone>()

    @After
    fun mainThreadNeverWaited() = assertEquals(emptyList<String>(), phones.flatMap { it.processor.blocked })

    internal fun Phone.watched() = also(phones::add)

    internal fun unlaunched(device: Device = Device.MIDRANGE, options: Options = Options(), api: Int = 35) =
        Phone(temporary.newFolder(), device, options, api).watched()

    internal fun fresh(device: Device = Device.MIDRANGE, options: Options = Options(), api: Int = 35) =
        unlaunched(device, options, api).launch()

    /** It ends on the lock screen. */
    internal fun enrolled(device: Device = Device.MIDRANGE, options: Options = Options(), api: Int = 35) =
        fresh(device, options, api).enrol(walks["0-enrolment"])

    internal fun stolen(api: Int = 35) = enrolled(api = api).carry(walks["1-walk"]).apply {
        assertState(State.REJECTED)
    }

    internal fun Phone.assertState(expected: State, what: String = "") = assertEquals("$what $status", expected, state)

    internal fun Phone.assertProblem(cause: String) {
        assertTrue("${status.problem} should say $cause", cause in status.problem.orEmpty())
        assertEquals(status.problem, heard.last().second.problem)
    }

    internal fun List<Pair<Double, Status>>.firstS(state: State) = firstOrNull { it.second.state == state }?.first
}
