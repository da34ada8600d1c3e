"""Profiles and thresholds per carry."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitauth import Profile, ProfileError, embed, identify
from gaitauth.runtime.envelope import Envelope
from gaitauth.runtime.model.calibration import CarryLines, ScoreCalibration
from gaitauth.runtime.profile.prototypes import Prototypes, unit
from tests.runtime.scripted import direction, profile, prototypes, scripted_model
from tests.streams import OWNER

WALK = OWNER.walk(12)
TAUGHT = profile().taught(prototypes(direction(person=1), ["arm"] * 16))


def score(model, known, **shown):
    model.encoder.show(**shown)
    return identify(model, known, WALK).scores["owner"]


def test_a_lesson_in_the_hand_does_not_weaken_the_pocket():
    model = scripted_model()
    assert score(model, TAUGHT, person=1, carry="arm") == pytest.approx(10)
    assert (
        score(model, TAUGHT, person=1, carry="leg")
        == score(model, profile(), person=1, carry="leg")
        == pytest.approx(-10)
    )


def test_each_carry_has_its_own_threshold():
    model, harder = scripted_model(), ScoreCalibration(20.0, 0.9)
    model = model.recalibrated(replace(model.calibration, carries={"arm": CarryLines(harder, harder)}))
    assert score(model, TAUGHT, person=1, carry="arm") == pytest.approx(2, abs=1e-4)
    assert score(model, TAUGHT, person=0, carry="leg") == pytest.approx(10)


def test_identify_takes_a_threshold():
    model = scripted_model()
    model.encoder.show(llr=3.0)
    assert [identify(model, profile(), WALK, threshold=each).name for each in (None, 2.9, 3.1)] == [
        "owner",
        "owner",
        None,
    ]


def test_a_rare_carry_in_a_walk_is_taken_for_a_slip():
    carries = [
        prototypes(direction(), ["leg"] * (80 - count) + ["trunk"] * count).carries for count in (16, 24)
    ]
    assert [set(each) for each in carries] == [{0}, {0, 1}]


def test_embed_gives_a_row_for_each_walking_window():
    model = scripted_model()
    model.encoder.show(carry="trunk")
    found = embed(model, WALK)
    assert found.time_s == pytest.approx(1.28 * np.arange(2, 10))
    assert found.vectors.shape == (8, 16)
    assert list(found.carry) == ["trunk"] * 8


def test_a_full_profile_merges_within_a_carry_and_stays_small():
    rng = np.random.default_rng(0)
    centre = unit(rng.standard_normal(256))

    def lesson(carry, windows):
        embeddings = centre + 0.02 * rng.standard_normal((2, windows, 256))
        return Prototypes.from_windows(
            embeddings, np.ones(windows, bool), np.full(windows, carry), 1.28 * windows
        )

    grown = Profile("x" * 200, "space", lesson(2, 8))
    for _ in range(6):
        grown = grown.taught(lesson(0, 200))
    assert (grown.carries, len(grown.prototypes), round(grown.walking_s)) == (("leg", "arm"), 48, 1546)
    assert len(grown.to_bytes(b"k" * 32)) <= 64_000


@given(st.text(st.characters(), min_size=1, max_size=200).filter(str.strip))
def test_a_profile_with_carries_survives_saving(name):
    named = replace(TAUGHT, name=name)
    assert Profile.from_bytes(named.to_bytes()) == named
    assert Profile.from_bytes(named.to_bytes()).undo() == replace(profile(), name=name)


def test_a_well_wrapped_but_changed_body_is_read_or_refused_clearly():
    envelope = Envelope("profile", b"GAITPROF", 3)
    body, refused = envelope.unwrap(TAUGHT.to_bytes(), None), 0
    for index in range(len(body)):
        with pytest.raises(ProfileError, match="malformed"):
            Profile.from_bytes(envelope.wrap(body[:index], None))
        for byte in (0, 3, 255):
            try:
                Profile.from_bytes(
                    envelope.wrap(body[:index] + bytes([byte]) + body[index + 1 :], None)
                ).to_bytes()
            except ProfileError:
                refused += 1
    assert refused > 20
