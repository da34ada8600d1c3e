"""A stream that can never decide says why, and nothing is learned from a faulty one."""

import numpy as np
import pytest

from firmware_sim.scenario.walkers import handling, rest
from gaitauth import (
    Authenticator,
    Enroller,
    ImplausibleWalkError,
    NotEnoughWalkingError,
    Recording,
    TwoWalkersWarning,
    enroll,
    learn,
)
from gaitauth.runtime.signal.stream import SampleStream
from gaitauth.runtime.signal.windows import windows_of
from tests.streams import OWNER, THIEF

WALK = OWNER.walk(24, seed=1, rate_hz=50.0)
TIME_S, ACC, GYRO = WALK.time_s, WALK.acc, WALK.gyro
NOISE = np.random.default_rng(0).normal(0, 0.02, ACC.shape)


def every(step):
    return TIME_S[::step], ACC[::step], GYRO[::step]


def noisy_axis(axis):
    return TIME_S, np.where(np.arange(3) == axis, NOISE, ACC), GYRO


def held(values, step):
    return values[::step].repeat(step, axis=0)


def interpolated(values, step):
    return np.column_stack([np.interp(TIME_S, TIME_S[::step], axis[::step]) for axis in values.T])


def stamped_on_arrival(batch):
    return held(TIME_S, batch) + 0.001 * (np.arange(len(TIME_S)) % batch), ACC, GYRO


FAULTS = {
    "in g": ((TIME_S, ACC / 9.81, GYRO), "wrong unit"),
    "in milli-g": ((TIME_S, ACC * 102, GYRO), "wrong unit"),
    "in milliseconds": ((TIME_S * 1e3, ACC, GYRO), "wrong time scale"),
    "in microseconds": ((TIME_S * 1e6, ACC, GYRO), "wrong time scale"),
    "at 17 Hz": (every(3), "rate too slow"),
    "held at 10 Hz": ((TIME_S, held(ACC, 5), held(GYRO, 5)), "rate too slow"),
    "interpolated from 10 Hz": ((TIME_S, interpolated(ACC, 5), GYRO), "rate too slow"),
    "stamped every 0.1 s": (stamped_on_arrival(5), "bunched stamps"),
    "stamped every 0.2 s": (stamped_on_arrival(10), "bunched stamps"),
    "stamped every 0.5 s": (stamped_on_arrival(25), "gaps"),
    "at 12 Hz": (every(4), "rate too slow"),
    "at 5 Hz": (every(10), "rate too slow"),
    "at 1 Hz": (every(50), "rate too slow"),
    "in bursts": (tuple(each[TIME_S % 1.5 < 1] for each in every(1)), "gaps"),
    "without gravity": ((TIME_S, ACC - ACC.mean(axis=0), GYRO), "no gravity"),
    "zeros": ((TIME_S, 0 * ACC, GYRO), "dead sensor"),
    "frozen": ((TIME_S, 0 * ACC + [3.0, 4.0, 8.4], GYRO), "dead sensor"),
    "frozen, with no gyroscope": ((TIME_S, 0 * ACC + [3.02, 4.05, 8.37], 0 * GYRO), "dead sensor"),
    "a stuck axis": ((TIME_S, ACC * [1, 1, 0], GYRO), "dead sensor"),
    **{f"noise on axis {axis}": (noisy_axis(axis), "dead sensor") for axis in range(3)},
}


@pytest.mark.parametrize(("stream", "reason"), FAULTS.values(), ids=FAULTS)
def test_a_stream_that_can_never_decide_says_why_within_8_s(model, owner, stream, reason):
    opening = [each[: len(each) // 3] for each in stream]
    last = Authenticator(model, owner).push(*opening)[-1]
    assert (last.state, last.reason, last.score) == ("unknown", reason, None)
    enroller = Enroller(model)
    assert enroller.push(*opening).reason == reason
    with pytest.raises(NotEnoughWalkingError, match=last.reason.advice[:20]):
        enroller.finish()


@pytest.mark.parametrize("stream", [stream for stream, _ in FAULTS.values()], ids=FAULTS)
def test_the_reasons_do_not_depend_on_the_chunks(model, owner, stream):
    auth = Authenticator(model, owner)
    chunks = zip(*(np.array_split(each, 17) for each in stream), strict=True)
    assert [decision for chunk in chunks for decision in auth.push(*chunk)] == Authenticator(
        model, owner
    ).push(*stream)


@pytest.mark.parametrize(("stream", "reason"), FAULTS.values(), ids=FAULTS)
def test_a_lasting_fault_keeps_being_reported_and_a_recording_shows_it_too(stream, reason):
    windows = SampleStream().push(*stream)
    assert list(windows_of(Recording(*stream))) == windows
    assert all(window.samples is None for window in windows)
    reported_s = [window.end_s for window in windows if window.reason == reason]
    assert np.diff([*reported_s, stream[0][-1]]).max() <= max(3.01, np.diff(stream[0]).max() * 1.01)


@pytest.mark.parametrize("stream", [stream for stream, _ in FAULTS.values()], ids=FAULTS)
def test_a_lasting_fault_ends_an_acceptance_within_10_s(model, owner, stream):
    auth = Authenticator(model, owner)
    assert auth.push(TIME_S[:600] - 12, ACC[:600], GYRO[:600])[-1].state == "accepted"
    auth.push(*(each[: len(each) * 10 // 24] for each in stream))
    assert auth.state == "unknown"


@pytest.mark.parametrize("gyro", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_a_still_phone_is_at_rest_though_chromium_rounds_its_noise_away(seed, gyro):
    still = rest(12, seed, rate_hz=60, gyro=gyro)
    acc = (still.acc.mean(axis=0).round(1) + (still.acc - still.acc.mean(axis=0)) * seed / 4).round(1)
    assert {window.reason for window in SampleStream().push(still.time_s, acc, still.gyro)} == {"rest"}


@pytest.mark.parametrize("seed", range(5))
def test_rounded_readings_of_a_gentle_motion_are_no_fault(seed):
    moved = handling(20, seed, rate_hz=60)
    windows = SampleStream().push(moved.time_s, moved.acc.round(1), moved.gyro)
    assert not any(window.gyro_fault or (window.reason and window.reason.is_fault) for window in windows)


@pytest.mark.parametrize("filled", [held, interpolated])
def test_readings_at_25_hz_may_be_filled_in(filled):
    assert all(window.has_gyro for window in SampleStream().push(TIME_S, filled(ACC, 2), filled(GYRO, 2)))


def test_a_sound_stream_with_a_few_gaps_shows_no_fault(model, owner):
    decisions = Authenticator(model, owner).push(*(each[TIME_S % 6 < 5] for each in every(1)))
    assert decisions
    assert not any(decision.reason.is_fault for decision in decisions)


SPECTRUM = np.fft.rfft(ACC, axis=0)
SPECTRUM[np.abs(SPECTRUM).sum(axis=1).argsort()[:-12]] = 0.0
SINES = np.fft.irfft(SPECTRUM, axis=0)
UNFIT = {
    "a noisy axis": (Recording(*noisy_axis(2)), "only noise"),
    "a negated linear part": (Recording(TIME_S, 2 * ACC.mean(axis=0) - ACC), "push down"),
    "a machine": (Recording(TIME_S, SINES), "too regular"),
}


@pytest.mark.parametrize(("walk", "cause"), UNFIT.values(), ids=UNFIT)
def test_nothing_is_learned_from_a_faulty_sensor(model, owner, walk, cause):
    enroller, auth = Enroller(model), Authenticator(model, owner)
    assert not enroller.push(walk.time_s, walk.acc, walk.gyro).done
    for attempt in (lambda: enroll(model, walk), lambda: learn(model, owner, walk), enroller.finish):
        with pytest.raises(NotEnoughWalkingError, match=cause):
            attempt()
    auth.confirm("owner")
    auth.push(walk.time_s, walk.acc, walk.gyro)
    assert auth.confirm("owner") is None


def test_a_faulty_recording_among_good_ones_is_named(model):
    with pytest.raises(ImplausibleWalkError, match="recording 2"):
        enroll(model, [WALK, UNFIT["a machine"][0]])


def test_the_enroller_carries_on_once_as_many_stretches_have_passed_as_failed(model):
    enroller, good = Enroller(model, target_s=15), OWNER.walk(45, start_s=30.0)
    assert enroller.push(TIME_S, SINES).walking_s == 0
    for part, is_done in ((good.between(0, 60), False), (good.between(60, 75), True)):
        assert enroller.push(part.time_s, part.acc, part.gyro).done is is_done


def test_an_enrolment_of_two_walkers_warns(model, recwarn):
    enroll(model, [WALK, OWNER.walk(24, seed=2)])
    assert not recwarn
    other, enroller = THIEF.walk(24, start_s=24.0), Enroller(model, target_s=60)
    with pytest.warns(TwoWalkersWarning, match="two people"):
        enroll(model, [WALK, other])
    warned = [enroller.push(each.time_s, each.acc, each.gyro).warning is not None for each in (WALK, other)]
    assert warned == [False, True]
