import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitauth.gaze import EventKind, GazeTrial, Screen, segment
from gaitauth.gaze.features import describe, feature_count
from gaitauth.gaze.synthetic import SyntheticViewer
from gaitauth.runtime.errors import InputError

FIXATION, SACCADE = EventKind


def planted(rate_hz=500):
    """Two seconds with 40 ms saccades that start at 0.5 s and 1.5 s."""
    time_s = np.arange(2 * rate_hz) / rate_hz
    x_deg = np.interp(time_s, [0.5, 0.54, 1.5, 1.54], [0, 8, 8, 2])
    return time_s, np.column_stack([x_deg, 0 * x_deg]) + np.random.default_rng(0).normal(
        0, 0.01, (len(x_deg), 2)
    )


@pytest.mark.parametrize("rate_hz", [120, 250, 500, 1000])
def test_planted_saccades_are_found_where_they_are(rate_hz):
    events = segment(GazeTrial(*planted(rate_hz)))
    assert [event.kind for event in events] == [FIXATION, SACCADE, FIXATION, SACCADE, FIXATION]
    starts_s = [event.start / rate_hz for event in events]
    assert starts_s == pytest.approx([0, 0.5, 0.54, 1.5, 1.54], abs=0.006 + 2 / rate_hz)


def test_a_blink_and_the_eyelid_around_it_belong_to_no_event():
    time_s, xy_deg = planted()
    xy_deg[:, 1] += np.interp(time_s, [0.85, 0.95, 1.05, 1.15], [0, 12, 12, 0])
    xy_deg[(time_s > 0.95) & (time_s < 1.05)] = np.nan
    events = segment(GazeTrial(time_s, xy_deg))
    assert [event.kind for event in events].count(SACCADE) == 2
    assert all(event.stop <= 0.86 * 500 or event.start >= 1.14 * 500 for event in events)


def test_the_jump_across_missing_rows_is_no_saccade():
    time_s, xy_deg = planted()
    kept = (time_s < 0.4) | (time_s > 0.7)
    trial = GazeTrial(time_s[kept], xy_deg[kept])
    assert trial.rate_hz == pytest.approx(500)
    assert [event.kind for event in segment(trial)] == [FIXATION, FIXATION, SACCADE, FIXATION]


@pytest.mark.parametrize("value", [np.nan, np.inf, 0.0, 3.0])
@pytest.mark.parametrize("samples", [0, 1, 5, 500])
def test_a_lost_or_frozen_tracker_has_no_events(value, samples):
    assert segment(GazeTrial(np.arange(samples) / 250, np.full((samples, 2), value))) == []


@given(st.integers(0, 99), st.sampled_from([60, 250, 1000]), st.lists(st.floats(0, 0.99), max_size=4))
def test_events_never_overlap_and_their_features_are_finite(seed, rate_hz, losses):
    look = SyntheticViewer(seed, rate_hz).look(1.0)
    xy_deg = look.xy_deg.round(1)
    xy_deg[[int(loss * rate_hz) for loss in losses]] = np.nan
    trial = GazeTrial(look.time_s, xy_deg)
    edges = [edge for event in segment(trial) for edge in (event.start, event.stop)]
    assert edges == sorted(edges)
    rows = np.concatenate(list(describe(trial).values()))
    assert rows.shape == (len(edges) // 2, feature_count(kinematic=True))
    assert np.isfinite(rows).all()


def test_features_ignore_where_on_the_screen_and_when():
    look = SyntheticViewer(1).look()
    here, there = describe(look), describe(GazeTrial(look.time_s + 100, look.xy_deg + 7))
    assert all(here[kind] == pytest.approx(there[kind], abs=1e-5) for kind in EventKind)


def test_pixels_become_angles_from_the_centre():
    degrees = Screen(1000, 500, 1.0, 0.5, 0.5).to_degrees([[500, 250], [1000, 0]])
    assert degrees == pytest.approx(np.array([[0, 0], [45, -26.565]]), abs=1e-3)


def test_pieces_keep_their_clock_and_drop_a_short_tail():
    pieces = SyntheticViewer(1).look(4.5, start_s=10).pieces()
    assert [(piece.time_s[0], len(piece)) for piece in pieces] == [(10, 500), (12, 500)]


@pytest.mark.parametrize(
    ("time_s", "xy_deg", "message"),
    [
        ([0, 1], [[0, 0]], "shape"),
        ([1, 0], np.zeros((2, 2)), "backwards"),
        ([0, np.nan], np.zeros((2, 2)), "finite"),
        ([0, 0.004], [[640, 360]] * 2, "too far for degrees"),
        ([0, 4, 8, 12], np.zeros((4, 2)), "unit of time"),
    ],
)
def test_unusable_trials_are_explained(time_s, xy_deg, message):
    with pytest.raises(InputError, match=message):
        segment(GazeTrial(time_s, xy_deg))
