"""No time from another clock may prolong an acceptance."""

import time

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from gaitauth import ClockError, Policy
from tests.runtime.scripted import HOP_S, ScriptedPhone
from tests.streams import OWNER

EPOCH_S, DAY_S = 1.8e9, 86_400.0


def accepted(decisions):
    return sum(decision.state == "accepted" for decision in decisions)


def confirmed(ahead_s=0.0, evidence_ahead_s=None):
    phone = ScriptedPhone()
    phone.owner()
    if evidence_ahead_s is None:
        phone.auth.confirm("owner", phone.now_s + ahead_s)
    else:
        phone.auth.push_evidence(phone.now_s + evidence_ahead_s, -1.0)
        phone.auth.confirm("owner")
    return phone


SLIPS = [
    {key: ahead_s} for key in ("ahead_s", "evidence_ahead_s") for ahead_s in (8.0, 300.0, EPOCH_S, -900.0)
]


@pytest.mark.parametrize("slip", SLIPS, ids=str)
@pytest.mark.parametrize("doing", ["walking", "rest"])
def test_a_confirmation_on_a_wrong_clock_buys_a_thief_no_time(slip, doing):
    right, wrong = (phone.thief(80, doing=doing) for phone in (confirmed(), confirmed(**slip)))
    assert 0 < accepted(wrong) <= accepted(right) < 50


@pytest.mark.parametrize("slip", SLIPS, ids=str)
def test_nor_does_it_when_samples_stop(slip):
    phone = confirmed(**slip)
    assert [phone.auth.state_at(phone.now_s + later_s) for later_s in (30, 70, DAY_S)] == [
        "accepted",
        "unknown",
        "unknown",
    ]


def test_a_confirmation_after_samples_have_stopped_counts_from_its_own_time():
    phone = confirmed(ahead_s=600.0)
    assert [phone.auth.state_at(phone.now_s + later_s) for later_s in (650, 670)] == ["accepted", "unknown"]
    phone.now_s += 620
    assert 28 <= accepted(phone.play(60, "rest")) <= 31


def test_trusted_evidence_on_a_wrong_clock_does_not_outlast_the_samples_lapse():
    phone = ScriptedPhone(trusted_sources=["gaze"])
    phone.play(3, "rest")
    assert [phone.auth.push_evidence(EPOCH_S + n, 2.0, "gaze").state for n in range(3)][-1] == "accepted"
    assert accepted(phone.play(80, "rest")) * HOP_S < 62


def test_evidence_on_a_wrong_clock_does_not_make_later_warnings_look_stale():
    phone = ScriptedPhone()
    phone.owner()
    phone.auth.push_evidence(EPOCH_S, -0.1)
    assert [phone.auth.push_evidence(phone.now_s, -3.0).state for _ in range(5)][-1] == "rejected"


@pytest.mark.parametrize("clock", ["monotonic", "time"])
@pytest.mark.parametrize("news", ["samples", "confirmation"])
def test_the_state_lapses_by_either_of_the_hosts_clocks(monkeypatch, clock, news):
    phone, now_s = ScriptedPhone(), {"monotonic": 50.0, "time": EPOCH_S}
    for name in now_s:
        monkeypatch.setattr(time, name, lambda name=name: now_s[name])
    phone.owner() if news == "samples" else phone.auth.confirm("owner", phone.now_s)
    now_s[clock] += 59
    assert phone.auth.state == "accepted"
    now_s[clock] += 2
    now_s["time"] -= DAY_S * (clock == "monotonic")  # a date that is set back changes nothing
    phone.auth.push([], [])
    assert (phone.auth.state, phone.auth.state_at(phone.now_s)) == ("unknown", "accepted")


def test_a_confirmation_after_a_reboot_counts_from_its_own_time():
    phone = ScriptedPhone(start_s=90.0)
    phone.owner()
    phone.auth.restore(phone.auth.snapshot())
    phone.auth.confirm("owner", 30.0)
    assert [phone.auth.state_at(time_s) for time_s in (31, 110)] == ["accepted", "unknown"]


def test_a_question_on_an_earlier_clock_is_not_answered_with_accepted():
    phone = ScriptedPhone(start_s=EPOCH_S)
    last = phone.owner()[-1]
    assert [phone.auth.state_at(time_s) for time_s in (5000.0, last.time_s)] == ["unknown", "accepted"]


@pytest.mark.parametrize(("back_s", "state"), [(0.5, "accepted"), (900.0, "unknown")])
def test_samples_from_another_clock_end_an_acceptance_and_a_late_batch_does_not(back_s, state):
    phone = ScriptedPhone()
    phone.owner()
    phone.now_s -= back_s
    with pytest.raises(ClockError, match="reset_clock"):
        phone.owner()
    assert phone.auth.state == state


@pytest.mark.parametrize("seconds_per_second", [0.0, 1e-3, 1 / 3600])
def test_a_clock_that_all_but_stands_still_ends_an_acceptance(seconds_per_second):
    phone, walk = ScriptedPhone(), OWNER.walk(8)
    phone.owner()
    last = phone.auth.push(phone.now_s + walk.time_s * seconds_per_second, walk.acc, walk.gyro)[-1]
    assert (last.state, last.reason, phone.auth.state) == ("unknown", "wrong time scale", "unknown")


def test_only_evidence_for_the_holder_renews_the_lapse():
    phone, decisions = ScriptedPhone(), []
    left_s = phone.owner()[-1].time_s
    for _ in range(4):
        decisions += phone.thief(3, llr=-0.5) + phone.play(39, "rest")
    assert max(each.time_s for each in decisions if each.state == "accepted") <= left_s + 60


def test_evidence_for_someone_else_does_not_renew_the_holders():
    phone = ScriptedPhone(people=2, trusted_sources=["gaze"])
    phone.owner()
    for _ in range(5):
        phone.play(10, "rest")
        last = phone.auth.push_evidence(phone.now_s, 0.1, "gaze", "friend 1")
    assert last.state == "unknown"


OFFSETS_S = st.sampled_from([0.0, 0.0, 5.0, 45.0, 300.0, EPOCH_S, -5.0, -300.0, -EPOCH_S])
NAMES = st.sampled_from(["owner", "friend 1"])


class WrongClocks(RuleBasedStateMachine):
    """Accepted implies a confirmation, or evidence for that person, within the last `lapse_s` of samples."""

    LAPSE_S = 15.0

    @initialize(
        power=st.sampled_from(["always", "saving"]), unfamiliar=st.sampled_from(["reject", "unknown"])
    )
    def start(self, power, unfamiliar):
        options = {
            "power": power,
            "policy": Policy(unfamiliar),
            "lapse_s": self.LAPSE_S,
            "trusted_sources": ["gaze"],
        }
        self.phone = ScriptedPhone(people=2, **options)
        self.sampled_s, self.vouched_s = 0.0, {}  # counted in samples, whatever their stamps

    def check(self, name):
        # A window is decided up to two hops after its last sample.
        assert self.sampled_s - self.vouched_s.get(name, -np.inf) <= self.LAPSE_S + 3 * HOP_S

    @rule(
        hops=st.sampled_from([1, 3, 8, 20]),
        doing=st.sampled_from(["walking", "walking", "rest", "running"]),
        llr=st.sampled_from([9.0, 9.0, -0.4, -0.9, -8.0]),
        carry=st.sampled_from(["leg", "leg", "arm"]),
        person=st.integers(0, 1),
        heeds_errors=st.booleans(),
    )
    def carry_the_phone(self, hops, doing, llr, carry, person, heeds_errors):
        for _ in range(hops):
            self.sampled_s += HOP_S
            try:
                decisions = self.phone.play(1, doing, llr=llr, carry=carry, person=person)
            except ClockError:
                decisions, self.phone.now_s = [], self.phone.now_s + HOP_S
                self.sampled_s -= HOP_S
                if heeds_errors:
                    self.phone.auth.reset_clock()
            if doing == "walking" and llr > 0:
                self.vouched_s[self.phone.profiles[person].name] = self.sampled_s
            for decision in decisions:
                if decision.state == "accepted":
                    self.check(decision.name)

    @rule(by_s=OFFSETS_S)
    def jump(self, by_s):
        self.phone.now_s += by_s

    @rule(name=NAMES, offset_s=st.none() | OFFSETS_S)
    def confirm(self, name, offset_s):
        self.phone.auth.confirm(name, None if offset_s is None else self.phone.now_s + offset_s)
        self.vouched_s[name] = self.sampled_s

    @rule(
        name=NAMES,
        offset_s=OFFSETS_S,
        llr=st.sampled_from([2.0, -1.0]),
        source=st.sampled_from(["gaze", "other"]),
    )
    def report(self, name, offset_s, llr, source):
        for _ in range(3):
            self.phone.auth.push_evidence(self.phone.now_s + offset_s, llr, source, name)
        if llr > 0 and source == "gaze":
            self.vouched_s[name] = self.sampled_s

    @rule(reboot=st.booleans())
    def relaunch(self, reboot):
        saved = self.phone.auth.snapshot()
        self.phone.relaunch()
        self.phone.auth.restore(saved)
        self.phone.now_s = 30.0 if reboot else self.phone.now_s

    @invariant()
    def accepted_is_vouched_for(self):
        if self.phone.auth.state_at(self.phone.now_s) == "accepted":
            self.check(self.phone.auth._judge.decision(0.0, None).name)


TestWrongClocks = WrongClocks.TestCase
TestWrongClocks.settings = settings(settings.default, max_examples=60, stateful_step_count=25)
