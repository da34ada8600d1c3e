import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitauth import GaitAuthError, Recording
from gaitauth.runtime.signal.pairing import gyro_at
from gaitauth.runtime.signal.resampling import stretches_of
from gaitauth.runtime.signal.stream import SampleStream
from gaitauth.runtime.signal.windows import windows_of
from tests.streams import OWNER


def tone(time_s, hertz):
    return Recording(time_s, np.sin(2 * np.pi * hertz * time_s)[:, None] * np.ones(3))


@given(st.floats(18, 1000), st.floats(0, 0.3), st.sampled_from([0.0, -5.0, 1.7e9]))
def test_a_slow_wave_survives_any_rate_jitter_and_origin(rate_hz, jitter, origin_s):
    steps = (1 + jitter * np.random.default_rng(0).uniform(-1, 1, int(8 * rate_hz))) / rate_hz
    time_s = np.concatenate([[0], steps.cumsum()])
    [(start_s, samples)] = stretches_of(Recording(time_s + origin_s, tone(time_s, 1.0).acc))
    assert start_s == origin_s
    assert np.abs(samples[:, 0] - np.sin(2 * np.pi * np.arange(len(samples)) / 50))[6:].max() < 0.03


@pytest.mark.parametrize(
    ("rate_hz", "hertz"), [(100, 30), (100, 48), (200, 52), (400, 102), (500, 198), (1000, 402)]
)
def test_what_would_alias_is_filtered_out(rate_hz, hertz):
    [(_, samples)] = stretches_of(tone(np.arange(6 * rate_hz) / rate_hz, hertz))
    assert samples[6:, 0].std() < 0.03


@pytest.mark.parametrize(("step_s", "is_gap"), [(0.34, False), (0.36, True), (1000.0, True)])
def test_no_window_spans_a_gap(step_s, is_gap):
    walk = OWNER.walk(20)
    time_s = walk.time_s + (walk.time_s > 10) * (step_s - 0.01)
    windows = list(windows_of(Recording(time_s, walk.acc, walk.gyro)))
    assert any(window.start_s < 10.1 < window.end_s for window in windows) != is_gap
    assert windows[-1].end_s > 10 + step_s + 5


@given(st.lists(st.integers(0, 1200), max_size=30))
def test_windows_are_identical_however_the_stream_is_cut(cuts):
    walk = OWNER.walk(12)
    time_s = walk.time_s + (walk.time_s > 5) * 0.7
    time_s[100] = time_s[99]
    expected = list(windows_of(Recording(time_s, walk.acc, walk.gyro)))
    stream = SampleStream()
    pieces = zip(*(np.split(each, sorted(cuts)) for each in (time_s, walk.acc, walk.gyro)), strict=True)
    windows = [window for piece in pieces for window in stream.push(*piece)]
    assert [window.end_s for window in windows] == [window.end_s for window in expected]
    assert np.array_equal([window.samples for window in windows], [window.samples for window in expected])


def test_a_gyroscope_is_not_invented_in_its_gaps_or_beyond_its_ends():
    readings = np.outer([1, 3, 5, 7], [1, 1, 1])
    paired = gyro_at(np.array([-0.1, 0.02, 0.1, 0.2, 0.6, 1.1, 1.2]), np.array([0, 0.04, 0.2, 1.1]), readings)
    assert paired[:, 0].tolist() == [0, 2, 3, 5, 0, 7, 0]  # a short step is interpolated, and a long one held


def test_a_recording_drops_repeated_stamps_and_names_a_bad_row():
    assert Recording([0, 0, 1], np.arange(9).reshape(3, 3)).acc[:, 0].tolist() == [0, 6]
    with pytest.raises(GaitAuthError, match=r"acc\[1\]"):
        Recording([0, 1], [[0, 0, 0], [0, np.nan, 0]])


def test_a_few_short_steps_do_not_make_a_slow_recording_fast():
    assert Recording([0, 0.01, 0.5, 1, 1.5, 2], np.ones((6, 3))).rate_hz == pytest.approx(2.5)
