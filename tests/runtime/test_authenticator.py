from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitauth import Authenticator, GaitAuthError, enroll
from tests.streams import FRIEND, OWNER, THIEF, Phone, states


@pytest.fixture
def phone(model, owner):
    return Phone(Authenticator(model, [owner]))


@pytest.mark.parametrize("preset", ["strict", "balanced", "relaxed"])
def test_the_owner_is_accepted_and_a_thief_rejected_for_good(model, owner, preset):
    phone = Phone(Authenticator(model, [owner], preset))
    mine = phone.walk(OWNER, 20)
    assert states(mine) == ["unknown", "accepted"]
    assert (mine[-1].name, mine[-1].trust) == ("owner", 1.0)
    assert states(phone.walk(THIEF, 30))[-1] == "rejected"
    assert states(phone.rest(100) + phone.walk(OWNER, 30)) == ["rejected"]
    phone.auth.reset_clock()
    assert phone.auth.state == "rejected"
    phone.auth.confirm("owner")
    assert states(phone.walk(OWNER, 30)) == ["accepted"]


def test_acceptance_lapses_at_rest_and_when_samples_stop(phone):
    phone.walk(OWNER, 15)
    assert [phone.auth.state_at(time_s) for time_s in (200, 30)] == ["unknown", "accepted"]
    resting = phone.rest(80)
    assert states(resting) == ["accepted", "unknown"]
    assert (resting[-1].name, resting[-1].trust, resting[-1].walking) == (None, 0.0, False)


def test_resting_does_not_give_a_thief_fresh_tries(phone):
    for _ in range(8):
        phone.walk(THIEF, 3)
        phone.now_s += 100
    assert phone.auth.state == "rejected"


def test_passing_the_phone_to_someone_enrolled_rejects_nobody(model, owner):
    phone = Phone(Authenticator(model, [owner, enroll(model, [FRIEND.walk(40)], name="friend")]))
    parts = [phone.walk(walker, 20) for walker in (OWNER, FRIEND, OWNER)]
    assert [part[-1].name for part in parts] == ["owner", "friend", "owner"]
    assert all("rejected" not in states(part) for part in parts)
    assert phone.walk(THIEF, 20)[-1].state == "rejected"


@given(st.lists(st.integers(0, 2400), max_size=20), st.sampled_from(["always", "saving"]))
def test_decisions_do_not_depend_on_the_chunks(model, owner, cuts, power):
    first, second = OWNER.walk(14, seed=1), THIEF.walk(10, start_s=14.0)
    arrays = [
        np.concatenate([getattr(first, name), getattr(second, name)]) for name in ("time_s", "acc", "gyro")
    ]
    auth = Authenticator(model, [owner], power=power)
    pieces = zip(*(np.split(each, sorted(cuts)) for each in arrays), strict=True)
    chunked = [decision for piece in pieces for decision in auth.push(*piece)]
    assert chunked == Authenticator(model, [owner], power=power).push(*arrays)


@pytest.mark.parametrize("batch", [7, 500])
def test_sensors_pushed_apart_give_the_same_decisions(model, owner, batch):
    walk, auth, decisions = OWNER.walk(15, seed=1), Authenticator(model, [owner]), []
    for rows in (slice(start, start + batch) for start in range(0, len(walk), batch)):
        decisions += auth.push_accelerometer(walk.time_s[rows], walk.acc[rows])
        decisions += auth.push_gyroscope(walk.time_s[rows], walk.gyro[rows])
    assert decisions == Authenticator(model, [owner]).push(walk.time_s, walk.acc, walk.gyro)


def test_a_silent_gyroscope_is_not_waited_for(phone):
    walk = OWNER.walk(20, seed=1)
    for start in range(0, len(walk), 100):
        phone.auth.push_accelerometer(walk.time_s[start : start + 100], walk.acc[start : start + 100])
    assert phone.auth.state == "accepted"


def junk(kind, rng, walk):
    shape, gravity = walk.acc.shape, np.array([0, 0, 9.81])
    return {
        "zeros": np.zeros(shape),
        "still": gravity + 0.02 * rng.standard_normal(shape),
        "noise": gravity + rng.uniform(0.5, 8) * rng.standard_normal(shape),
        "drift": gravity + 0.1 * rng.standard_normal(shape).cumsum(axis=0),
        "shaking": gravity
        + np.outer(np.sin(2 * np.pi * rng.uniform(3, 8) * walk.time_s), rng.normal(0, 4, 3)),
        "stuck axis": np.column_stack([walk.acc[:, :2], np.full(len(walk), 1.3)]),
        "in g": walk.acc / 9.81,
        "no gravity": walk.acc - walk.acc.mean(axis=0),
    }[kind]


@pytest.mark.parametrize(
    "kind", ["zeros", "still", "noise", "drift", "shaking", "stuck axis", "in g", "no gravity"]
)
def test_junk_is_never_accepted(model, owner, kind):
    walk = OWNER.walk(40, seed=1)
    for seed in range(3):
        rng = np.random.default_rng(seed)
        gyro = rng.standard_normal(walk.acc.shape) if seed else None
        assert states(Authenticator(model, [owner]).push(walk.time_s, junk(kind, rng, walk), gyro)) == [
            "unknown"
        ]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda t, a, g: (t, np.where(t[:, None] > 7, np.nan, a), g), r"acc\[201\]"),
        (lambda t, a, g: (t, a, np.where(t[:, None] > 7, np.inf, g)), r"gyro\[201\]"),
        (lambda t, a, g: (np.where(abs(t - 7) < 0.001, np.nan, t), a, g), r"time_s\[200\]"),
        (lambda t, a, g: (t, a * 1e300, g), "finite"),
        (lambda t, a, g: (t, a.T, g), "shape"),
        (lambda t, a, g: (t, a, g[1:]), "shape"),
        (lambda t, a, g: (t[:, None], a, g), "shape"),
        (lambda t, a, g: (t, a.astype(str), g), "numbers"),
        (lambda t, a, g: (t, None, g), "acc"),
        (lambda t, a, g: (t[::-1], a, g), "backwards"),
        (lambda t, a, g: (t - 1, a, g), "reset_clock"),
    ],
)
def test_a_bad_chunk_is_named_and_changes_nothing(model, owner, damage, message):
    walk, auth = OWNER.walk(12, seed=1), Authenticator(model, [owner])
    arrays = (walk.time_s, walk.acc, walk.gyro)
    decisions = auth.push(*(each[:500] for each in arrays))
    with pytest.raises(GaitAuthError, match=message):
        auth.push(*damage(*(each[500:] for each in arrays)))
    decisions += auth.push(*(each[500:] for each in arrays))
    assert decisions == Authenticator(model, [owner]).push(*arrays)


def test_reset_clock_takes_a_restarted_clock_and_lapses(phone):
    phone.walk(OWNER, 15)
    phone.auth.reset_clock()
    assert states(Phone(phone.auth).walk(OWNER, 15)) == ["unknown", "accepted"]


def test_a_snapshot_never_brings_back_an_acceptance_or_clears_a_rejection(model, owner, phone):
    phone.walk(OWNER, 15)
    accepted, reborn = phone.auth.snapshot(), Authenticator(model, [owner])
    reborn.restore(accepted)
    assert (reborn.state, reborn.state_at(16)) == ("unknown", "unknown")
    phone.walk(THIEF, 20)
    reborn.restore(phone.auth.snapshot(b"k" * 32), b"k" * 32)
    reborn.restore(accepted)
    assert reborn.state == "rejected"


@pytest.mark.parametrize(("cut", "key"), [(-1, None), (0, None), (None, b"k" * 32), (None, "no key")])
def test_a_failed_restore_leaves_the_phone_rejected(phone, cut, key):
    phone.auth.confirm("owner")
    with pytest.raises(GaitAuthError):
        phone.auth.restore(phone.auth.snapshot()[:cut], key)
    assert (phone.auth.state, phone.walk(OWNER, 15)[-1].reason) == ("rejected", "rejected earlier")


@pytest.mark.parametrize(("walker", "state"), [(THIEF, "rejected"), (OWNER, "unknown")])
def test_restarts_every_5_s_reject_a_thief_and_accept_nobody(model, owner, phone, walker, state):
    phone.auth.confirm("owner")
    for _ in range(12):
        saved, phone.auth = phone.auth.snapshot(), Authenticator(model, [owner])
        phone.auth.restore(saved)
        assert "accepted" not in states(phone.walk(walker, 5))
    assert phone.auth.state == state


@pytest.mark.parametrize(
    "fault", [{"rate_hz": 10.0}, {"rate_hz": 1.0}, {"scale": 1 / 9.81}, {"scale": [1, 1, 0]}], ids=str
)
def test_a_lasting_fault_ends_an_acceptance_within_10_s(phone, fault):
    assert phone.walk(OWNER, 15)[-1].state == "accepted"
    walk = THIEF.walk(10, start_s=15.0, rate_hz=fault.get("rate_hz", 100.0))
    last = phone.auth.push(walk.time_s, walk.acc * fault.get("scale", 1), walk.gyro)[-1]
    assert (last.state, last.reason.is_fault) == ("unknown", True)


def test_a_mirrored_owner_is_accepted_and_a_mirrored_thief_rejected(phone):
    def mirrored(walker):
        return lambda *times, **options: replace(walk := walker.walk(*times, **options), acc=-walk.acc)

    decisions = phone.walk(OWNER, 15) + phone.rest(5) + phone.play(mirrored(OWNER), 40)
    assert states(decisions) == ["unknown", "accepted"]
    assert phone.auth.inferences <= 1.2 * sum(each.walking for each in decisions)
    assert phone.play(mirrored(THIEF), 30)[-1].state == "rejected"


def test_outside_evidence_only_lowers_trust_unless_trusted(model, owner):
    wary, trusting = Authenticator(model, [owner]), Authenticator(model, [owner], trusted_sources=["gaze"])
    assert trusting.push_evidence(0, 1e9, "gaze").state == "unknown"  # one report is bounded
    for time_s in range(1, 6):
        last = [auth.push_evidence(time_s, 5.0, "gaze").state for auth in (wary, trusting)]
    assert last == ["unknown", "accepted"]
    wary.confirm("owner")
    assert states(wary.push_evidence(time_s, -5.0, "gaze") for time_s in range(6, 16)) == [
        "accepted",
        "rejected",
    ]
    with pytest.raises(GaitAuthError, match="finite"):
        trusting.push_evidence(7, float("nan"))


def test_saving_power_looks_less_and_tells_the_host(model, owner):
    phone = Phone(Authenticator(model, [owner], power="saving"))
    phone.rest(60)
    assert (phone.auth.inferences, phone.auth.needs.gyroscope) == (0, False)
    decisions = phone.walk(OWNER, 60)
    assert phone.auth.needs.gyroscope
    assert phone.auth.inferences < len(decisions) / 2
    assert (states(decisions), phone.walk(THIEF, 20)[-1].state) == (["unknown", "accepted"], "rejected")


@pytest.mark.parametrize(
    "options", [{"preset": "lax"}, {"power": "off"}, {"lapse_s": float("nan")}, {"profiles": []}]
)
def test_bad_settings_are_refused(model, owner, options):
    with pytest.raises(GaitAuthError):
        Authenticator(model, **{"profiles": [owner]} | options)
