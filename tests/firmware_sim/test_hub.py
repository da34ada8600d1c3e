import numpy as np
import pytest

from firmware_sim.phone.devices import Device, Sensor
from firmware_sim.phone.faults import Fault
from firmware_sim.phone.hub import SensorHub
from firmware_sim.phone.sensing import READING, STAMP, TRUE, Motion, Stillness, Transducer
from firmware_sim.scenario.walkers import handling, rest
from gaitauth import Needs, Recording
from tests.streams import OWNER

WALK = Motion(0.0, 20.0, OWNER.walk(20))
EVERYTHING = Needs(gyroscope=True, wake_on_motion=False, max_latency_s=1.0)


def measure(*faults, motion=WALK, **settings):
    return Transducer("accelerometer", Sensor(**settings), [Fault(**each) for each in faults]).measure(motion)


def between(samples, start_s, end_s):
    return samples[(start_s <= samples[:, TRUE]) & (samples[:, TRUE] < end_s)]


def deliveries(device, *faults, needs=EVERYTHING, motions=(WALK,), screen=False, **options):
    hub = SensorHub(
        iter(motions), Device.model_validate(device), [Fault(**each) for each in faults], **options
    )
    hub.screen_is_on = screen
    hub.request(Needs(False, False, 1.0))
    hub.request(needs)
    batches = []
    while hub.due_s <= motions[-1].end_s:
        hub.advance(hub.due_s)
        batches += hub.deliver()
    hub.advance(motions[-1].end_s)
    return hub, batches


def stamps(batches, sensor="accelerometer"):
    return np.concatenate([samples[:, STAMP] for name, samples in batches if name == sensor])


def test_an_ideal_sensor_changes_nothing():
    samples = measure()
    assert np.array_equal(samples[:, STAMP], WALK.recording.time_s)
    assert np.array_equal(samples[:, READING], WALK.recording.acc)


def test_rate_and_jitter():
    steps_s = np.diff(measure(rate_hz=40, jitter=0.1)[:, STAMP])
    assert steps_s.mean() == pytest.approx(1 / 40, rel=0.01)
    assert steps_s.std() == pytest.approx(0.1 * 2**0.5 / 40, rel=0.15)


def test_a_sensor_has_its_own_clock():
    samples = measure(offset_s=0.01, drift_ppm=1000)
    assert samples[:, STAMP] == pytest.approx(0.01 + 1.001 * samples[:, TRUE])


def test_range_and_bit_depth():
    readings = measure(full_scale=8, bits=4)[:, READING]
    assert np.abs(readings).max() == 8
    assert np.array_equal(readings, readings.round())


def test_bias_is_fixed_and_noise_is_fresh():
    biased, noisy = (measure(**{fault: 0.5})[:, READING] - WALK.recording.acc for fault in ("bias", "noise"))
    assert np.ptp(biased, axis=0).max() < 1e-5 < np.abs(biased).min()
    assert noisy.std(axis=0) == pytest.approx(0.5, rel=0.1)


def test_loss_takes_its_share():
    assert len(measure(loss=0.3)) / len(WALK.recording) == pytest.approx(0.7, abs=0.1)


@pytest.mark.parametrize(
    ("kind", "shows"),
    [
        ("dropout", lambda samples: len(samples) == 0),
        ("stuck", lambda samples: not np.ptp(samples[:, READING], axis=0).any()),
        ("saturated", lambda samples: np.abs(samples[:, READING]).max() < 9.81),
        ("garbage", lambda samples: np.isnan(samples[:, READING]).all()),
        ("duplicates", lambda samples: np.array_equal(samples[::2], samples[1::2])),
    ],
)
def test_a_fault_shows_only_while_it_lasts(kind, shows):
    samples = measure({"kind": kind, "at_s": 4, "for_s": 3, "every_s": 10})
    assert [shows(between(samples, at_s, at_s + 3)) for at_s in (1, 4, 7, 14)] == [False, True, False, True]


def test_a_clock_jump_lasts():
    samples = measure({"kind": "clock_jump", "at_s": 5, "by_s": -100})
    assert samples[:, STAMP] - samples[:, TRUE] == pytest.approx(np.where(samples[:, TRUE] < 5, 0, -100))


def test_batches_carry_every_sample_once():
    hub, batches = deliveries("ideal")
    assert np.array_equal(stamps(batches), WALK.recording.time_s)
    assert (hub.processor.wakeups, hub.accelerometer.on_s, hub.accelerometer.overflowed) == (20, 20, 0)


def test_a_small_fifo_is_delivered_before_it_fills():
    hub, _ = deliveries({"fifo_samples": 50})
    assert hub.processor.wakeups >= 40
    assert hub.accelerometer.overflowed == 0


def test_suspension_overflows_the_fifo_and_keeps_the_newest():
    hub, batches = deliveries({"fifo_samples": 200}, {"kind": "suspend", "at_s": 5.5, "for_s": 5})
    lost_s = np.setdiff1d(WALK.recording.time_s, stamps(batches))
    assert (lost_s.min(), lost_s.max()) == pytest.approx((5, 9), abs=0.02)
    assert hub.accelerometer.overflowed == len(lost_s)


def test_late_batches_come_after_newer_ones():
    delivered_s = stamps(deliveries("ideal", {"kind": "late", "at_s": 5, "for_s": 3})[1])
    assert np.diff(delivered_s).min() < -3
    assert np.array_equal(np.sort(delivered_s), WALK.recording.time_s)


def test_a_gyroscope_that_is_absent_or_not_needed_is_silent():
    assert {sensor for sensor, _ in deliveries("budget")[1]} == {"accelerometer"}
    hub, batches = deliveries("flagship", needs=Needs(False, False, 1.0))
    assert ({sensor for sensor, _ in batches}, hub.gyroscope.on_s) == ({"accelerometer"}, 0)


def test_motion_wakes_a_sleeping_accelerometer():
    walk = Recording(WALK.recording.time_s + 10, WALK.recording.acc, WALK.recording.gyro)
    motions = (Motion(0, 10, rest(10)), Motion(10, 30, walk))
    _, batches = deliveries("flagship", needs=Needs(False, True, 1.0), motions=motions)
    assert 10 <= stamps(batches)[0] < 10.5


def test_significant_motion_needs_unbroken_steps_and_ignores_handling():
    makers = [(0, 20, handling), (20, 26, OWNER.walk), (26, 30, rest), (30, 50, OWNER.walk)]
    motions = [
        Motion(start_s, end_s, make(end_s - start_s, start_s=start_s)) for start_s, end_s, make in makers
    ]
    _, batches = deliveries("flagship", needs=Needs(False, True, 2.56), motions=motions, wake_after_s=10)
    assert 40 <= stamps(batches)[0] < 40.5


@pytest.mark.parametrize(
    ("device", "flush_every_s", "wakeups", "awake_s"),
    [
        ("flagship", 6, 3, 1.5),
        ("midrange", 6, 3, 1.5),  # by an alarm
        ("midrange", 0, 20, 20),  # no alarm comes that often, so a wake lock is held
        ("flagship", 0, 20, 9.5),
        ("budget", 6, 20, 20),  # its FIFO holds a second
        ({"like": "midrange", "fifo_samples": 1308}, 60, 3, 1.5),  # half of it lasts 6 s
    ],
)
def test_the_processor_is_awake_for_each_wake_up_or_throughout(device, flush_every_s, wakeups, awake_s):
    hub, _ = deliveries(device, flush_every_s=flush_every_s, wakeup_s=0.5)
    assert (hub.processor.wakeups, hub.processor.awake_s) == (wakeups, pytest.approx(awake_s))
    assert hub.accelerometer.overflowed == 0


def test_with_the_screen_on_batches_are_prompt_and_cost_nothing():
    hub, batches = deliveries("midrange", screen=True, flush_every_s=15, wakeup_s=1)
    assert (len(batches), hub.processor.wakeups, hub.processor.awake_s) == (2 * 20, 0, 0)


def test_a_history_is_late_and_read_only_with_the_screen_on():
    phone = {"like": "iphone", "history_late_s": 5}
    _, batches = deliveries(phone, screen=True)
    assert {sensor for sensor, _ in batches} == {"accelerometer"}
    assert stamps(batches)[[0, -1]] == pytest.approx([0, 15], abs=0.03)
    assert deliveries(phone)[1] == []


def test_stillness_is_sampled_only_from_when_a_sensor_is_switched_on():
    made = []

    def still(start_s):
        return Stillness(
            start_s,
            start_s + 10,
            lambda: made.append(start_s) or Motion(start_s, start_s + 10, rest(10, start_s=start_s)),
        )

    hub = SensorHub(map(still, (0, 10, 20)), Device())
    hub.advance(15)
    hub.request(EVERYTHING)
    hub.advance(30)
    assert (made, stamps(hub.deliver())[[0, -1]].tolist()) == ([10, 20], pytest.approx([15, 29.99]))
