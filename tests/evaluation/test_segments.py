import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmware_sim.scenario.walkers import SyntheticWalker
from gaitauth import Recording
from gaitauth.evaluation.metrics.rates import Rate, Share
from gaitauth.evaluation.protocols import segments
from tests.evaluation.people import joined, still, tone


def test_probes_are_the_whole_segments_with_movement():
    walk = joined(still(10), tone(0, 20), still(20), tone(0, 17))
    probes = segments.probes_of("a", walk, segments.generator(0))
    assert [probe.recording.time_s[0] for probe in probes] == [10, 20, 50]
    assert all(len(probe.recording) == 500 for probe in probes)


def test_each_probe_has_its_own_seeded_rotation():
    def ups(seed):
        probes = segments.probes_of("a", tone(0, 20), segments.generator(seed, "a"))
        return np.array([probe.recording.acc.mean(axis=0) / 9.8 for probe in probes])

    assert np.array_equal(ups(0), ups(0))
    assert not np.allclose(ups(0), ups(1), atol=0.1)
    assert not np.allclose(*ups(0), atol=0.1)


@given(st.integers(0, 1000))
def test_turning_is_one_proper_rotation_of_both_sensors(seed):
    axes = segments.turned(Recording(np.arange(3), np.eye(3), np.eye(3)), segments.generator(seed))
    assert np.allclose(axes.acc @ axes.acc.T, np.eye(3))
    assert np.linalg.det(axes.acc) == pytest.approx(1)
    assert np.array_equal(axes.acc, axes.gyro)


def test_a_lesson_is_20_s_without_a_stop():
    walk = joined(tone(0, 14), still(4), tone(0, 46))
    assert [(each.time_s[0], len(each)) for each in segments.lessons_of(walk)] == [(18, 1000), (38, 1000)]


def test_a_long_gap_is_neither_walking_nor_slow():
    first, second = tone(0, 12), tone(0, 12, start_s=1e9)
    walk = Recording(np.r_[first.time_s, second.time_s], np.r_[first.acc, second.acc])
    assert segments.lessons_of(walk) == []
    assert len(segments.probes_of("a", walk, segments.generator(0))) == 2


@pytest.mark.parametrize("duration_s", [0, 0.02, 3])
def test_short_recordings_give_nothing(duration_s):
    assert segments.lessons_of(tone(0, duration_s)) == []
    assert segments.probes_of("a", tone(0, duration_s), segments.generator(0)) == []


@given(st.floats(0.01, 20))
def test_chunks_lose_no_sample(length_s):
    walk = SyntheticWalker(0).walk(3, rate_hz=20, start_s=-1)
    time_s, acc, gyro = map(np.concatenate, zip(*segments.chunks(walk, length_s), strict=True))
    assert np.array_equal(np.c_[time_s, acc, gyro], np.c_[walk.time_s, walk.acc, walk.gyro])


def test_no_events_still_leave_doubt():
    assert Share.of([False] * 100, ["a", "b"] * 50).interval == pytest.approx((0, 0.0369), abs=1e-4)
    assert Share.of([True] * 100, ["a", "b"] * 50).interval == pytest.approx((0.9631, 1), abs=1e-4)
    assert str(Rate.of([0], [0.5], ["a"])) == "0.0 (0.0–7.4); 0 in 0.50 h"
    assert str(Share.of([], [])) == str(Rate.of([0], [0.0], ["a"])) == "–"
