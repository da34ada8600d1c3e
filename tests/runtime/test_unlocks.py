"""Learning from unlocks. Walker 2 stands for the owner in other trousers, whom the model takes for a stranger."""

import time
from dataclasses import replace

import numpy as np
import pytest

from gaitauth import Authenticator, Profile, identify
from gaitauth.runtime.decision import vouching
from gaitauth.runtime.decision.scoring import Roster
from gaitauth.runtime.model.calibration import Scoring
from gaitauth.runtime.profile.prototypes import Prototypes, unit
from gaitauth.runtime.signal.windows import Window
from tests.runtime.scripted import HOP_S, ScriptedPhone
from tests.streams import FRIEND as CHANGED
from tests.streams import OWNER, THIEF, Phone, states


@pytest.fixture
def phone(model, owner):
    return Phone(Authenticator(model, [owner]))


def unlock(phone):
    return phone.auth.confirm("owner", learn=True)


def test_a_new_walk_first_stops_rejections_and_is_accepted_after_a_second_unlock(model, phone):
    assert phone.walk(CHANGED, 30)[-1].state == "rejected"
    first = unlock(phone)
    assert (phone.auth.profiles, first.provisional_s > 20) == ([first], True)
    assert identify(model, first, CHANGED.walk(20, seed=9)).state == "unknown"
    assert states(phone.walk(CHANGED, 60)) == ["accepted", "unknown"]
    second = Profile.from_bytes(unlock(phone).to_bytes())
    assert (second.provisional_s, second.lessons) == (0, 2)
    assert states(phone.walk(CHANGED, 60)) == ["accepted"]
    assert phone.walk(THIEF, 30)[-1].state == "rejected"
    assert phone.auth.undo("owner") == replace(first, previous=None)


def test_a_walk_that_fits_joins_at_once_and_only_on_a_proof(phone, owner):
    phone.walk(OWNER, 45)
    assert (phone.auth.confirm("owner"), phone.auth.profiles) == (None, [owner])
    learned = unlock(phone)
    assert (learned.walking_s > owner.walking_s + 35, learned.provisional_s) == (True, 0)


def test_a_thief_with_the_pin_is_rejected_on_every_walk(phone, owner):
    for _ in range(10):
        phone.auth.confirm("owner")
        assert phone.walk(THIEF, 20)[-1].state == "rejected"
    assert phone.auth.profiles == [owner]


def test_unlocking_a_recovered_phone_does_not_make_the_thief_acceptable(model, phone):
    phone.walk(THIEF, 40)
    assert [unlock(phone) is None for _ in range(3)] == [False, True, True]
    phone.walk(THIEF, 3)  # too little for a separate walk
    assert unlock(phone) is None
    fresh = Phone(Authenticator(model, phone.auth.profiles))
    assert states(fresh.walk(THIEF, 60)) == ["unknown"]


def test_late_samples_from_before_a_proof_do_not_confirm_the_same_walk():
    phone = ScriptedPhone()
    phone.thief(16)
    proved_s = phone.now_s + 16 * HOP_S
    assert phone.auth.confirm("owner", proved_s, learn=True).provisional_s > 0
    phone.thief(16)
    assert phone.auth.confirm("owner", proved_s + 5, learn=True) is None


def test_deny_removes_what_is_provisional_for_good(model, phone):
    for walker in (THIEF, OWNER):
        phone.walk(walker, 30)
        unlock(phone)
    [denied] = phone.auth.deny()
    assert (denied.provisional, denied.undo().provisional, phone.auth.deny()) == (None, None, [])
    assert Phone(Authenticator(model, denied)).walk(THIEF, 30)[-1].state == "rejected"


def test_what_is_provisional_expires_if_later_walks_do_not_fit_it():
    phone = ScriptedPhone()
    phone.thief(16)
    waiting = [unlock(phone).provisional_s > 0]
    for _ in range(vouching.PROVISIONAL_LIFE):
        phone.owner(12)
        waiting.append(unlock(phone).provisional_s > 0)
    assert waiting == [True] * vouching.PROVISIONAL_LIFE + [False]
    assert phone.thief(16)[-1].state == "rejected"


def test_a_new_carry_is_learned_the_same_way_and_does_not_weaken_the_pocket():
    phone, carries = ScriptedPhone(), []
    for _ in range(2):
        assert phone.owner(16, person=1, carry="arm")[-1].reason == "unfamiliar carry"
        carries.append(unlock(phone).carries)
    assert carries == [("leg",), ("leg", "arm")]
    assert states(phone.owner(60, person=1, carry="arm")) == ["accepted"]
    assert phone.owner(16, person=1)[-1].state == "rejected"


def test_stairs_are_learned_the_same_way():
    phone, known = ScriptedPhone(), []
    for _ in range(2):
        phone.owner(24, person=1, llr=0.0, stairs=1.0, steadiness=0.4)
        known.append(unlock(phone).knows_stairs)
    assert known == [False, True]


@pytest.mark.parametrize(
    "walks",
    [
        [(OWNER, 20), (THIEF, 12)],
        [(THIEF, 20), (OWNER, 18)],
        [(CHANGED, 20), (THIEF, 12)],
        [(THIEF, 30), (CHANGED, 10)],
        [(CHANGED, 12), (THIEF, 9), (CHANGED, 12)],
        [(OWNER, 5)],
    ],
)
def test_a_walk_that_is_mixed_or_short_is_not_learned(phone, walks):
    for walker, duration_s in walks:
        phone.walk(walker, duration_s)
    assert unlock(phone) is None


@pytest.mark.parametrize(
    "since", ["rest", "later time", "earlier time", "suspended", "denied", "restarted", "fault"]
)
def test_a_proof_vouches_only_for_a_sound_walk_that_has_just_ended(phone, since, monkeypatch):
    phone.walk(OWNER, 30)
    later, slow = time.time() + 70, OWNER.walk(12, start_s=30.0, rate_hz=10.0)
    {
        "rest": lambda: phone.rest(65),
        "suspended": lambda: monkeypatch.setattr(time, "time", lambda: later),
        "denied": phone.auth.deny,
        "restarted": lambda: phone.auth.restore(phone.auth.snapshot()),
        "fault": lambda: phone.auth.push(slow.time_s, slow.acc, slow.gyro),
    }.get(since, lambda: None)()
    time_s = {"later time": 95.0, "earlier time": -100.0}.get(since)
    assert phone.auth.confirm("owner", time_s, learn=True) is None


class PassThrough:
    """The embedding is the window's first channel."""

    outputs = ("embedding", "walking", "carry")

    def encode(self, windows):
        ones = np.ones(len(windows), np.float32)
        return {"embedding": windows[:, :, 0], "walking": ones, "carry": np.outer(ones, [1, 0, 0])}


def test_a_thousand_unlocks_do_not_let_a_profile_drift_towards_strangers(model, monkeypatch):
    """A walk is what all people share, a person, one of their outfits, and noise. One in 50 is a stranger's."""
    monkeypatch.setattr(vouching, "fault_in", lambda _: None)
    rng, model = (
        np.random.default_rng(0),
        model.with_encoder(PassThrough(), space_id="made up", scoring=Scoring()),
    )

    def directions(count):
        return unit(rng.standard_normal((count, 128)))

    [common, me], outfits = directions(2), directions(8)

    def walk(person, outfit, count):
        parts = 0.4 * common + 0.5 * person + 0.42 * outfit + 0.15 * directions(1) + 0.6 * directions(count)
        return unit(parts).astype(np.float32)

    def scores(profile, walks):
        return Roster(model, (profile,)).llrs(np.concatenate(walks), None)

    first = walk(me, outfits[0], 48)
    profile = enrolled = Profile(
        "owner",
        "made up",
        Prototypes.from_windows(np.stack([first] * 2), np.zeros(48, bool), np.zeros(48, int), 60),
    )
    strangers, sizes = [walk(*directions(2), 4) for _ in range(200)], []
    for number in range(1000):
        if is_stranger := number % 50 == 49:
            strangers.append(walked := walk(*directions(2), 12))
        samples = np.zeros((12, 128, 6), np.float32)
        samples[..., 0] = walked if is_stranger else walk(me, outfits[rng.integers(8)], 12)
        profile = vouching.learned_from(
            model, profile, [Window(HOP_S * n, each, False) for n, each in enumerate(samples)]
        )
        sizes.append(len(profile.to_bytes()))
        if number == 99:
            after_a_hundred = scores(profile, strangers[:200]).mean()

    assert max(sizes) < 64_000
    assert np.array_equal(profile.prototypes.vectors[:, :6], enrolled.prototypes.vectors)
    assert scores(profile, strangers[:200]).mean() < after_a_hundred + 0.25
    assert scores(profile, strangers).max() < model.calibration.match_llr
    assert scores(profile, [walk(me, outfit, 4) for outfit in outfits]).min() > model.calibration.match_llr


def test_a_rejected_phone_that_saves_power_keeps_the_gyroscope_for_the_walk_to_learn():
    phone = ScriptedPhone(power="saving")
    assert (phone.thief(20)[-1].state, phone.auth.needs.gyroscope) == ("rejected", True)


def test_a_thiefs_last_steps_in_a_stretch_that_fits_do_not_join_the_profile(model, phone):
    phone.walk(OWNER, 17)
    phone.walk(THIEF, 4)
    learned = unlock(phone)
    before, after = (
        identify(model, each, THIEF.walk(12, seed=9)).scores["owner"] for each in (learned.undo(), learned)
    )
    assert (len(learned.prototypes), after < before + 1) == (8, True)
