"""Enrolling and teaching from the stream."""

import warnings

import numpy as np
import pytest

from gaitauth import (
    CarryWarning,
    Enroller,
    GyroscopeWarning,
    InputError,
    ProfileError,
    Session,
    enroll,
    identify,
    learn,
    load_model,
)
from gaitauth.datasets import load_dataset
from tests.runtime.scripted import profile
from tests.session.app import App
from tests.streams import OWNER, THIEF


def enrolling(**options):
    app = App(enrolled=False, **options)
    app.call("enroll")
    return app


def test_it_enrols_on_a_minute_and_then_follows():
    app = enrolling()
    assert not app.owner(44).enrolled
    status = app.owner(14)
    assert (status.state, status.name, status.progress.done) == ("accepted", "owner", True)
    assert app.reboot().enrolled
    assert app.thief().state == "rejected"


def test_one_batch_of_history_enrols_only_on_what_follows_the_call_and_judges_the_rest():
    app = App(enrolled=False, max_delay_s=3600, wall_stamps=True)
    before = [app.record() for _ in range(40)]
    assert app.call("enroll").sampled_s == app.now_s
    batches = before + [app.record() for _ in range(60)]
    decisions = app.session.push(*map(np.concatenate, zip(*batches, strict=True)))
    assert app.session.profiles[0].walking_s == pytest.approx(62, abs=3)
    assert 6 <= len(decisions) <= 12


@pytest.mark.parametrize("pause", [lambda app: app.wait(4000), App.relaunch, App.reboot])
def test_a_later_walk_counts_if_it_fits_the_first(pause):
    app = enrolling()
    first_s = app.owner(20).progress.walking_s
    pause(app)
    assert app.settle().progress.walking_s > first_s - 5
    progress = app.thief(40).progress
    assert progress.walking_s <= first_s
    assert progress.unvouched_s > 40
    assert app.call("confirm").enrolling
    app.wait(100)
    assert app.owner(40).enrolled
    assert app.thief().state == "rejected"


@pytest.mark.parametrize(("after_s", "counts"), [(30, True), (90, False)])
def test_a_later_walk_that_is_vouched_for_in_time_counts(after_s, counts):
    app = enrolling()
    app.owner(20)
    app.wait(4000).play(36, person=2, carry="trunk")
    assert app.wait(after_s).call("confirm", learn=True).enrolled == counts


@pytest.mark.parametrize("pause", [App.settle, App.relaunch, App.reboot])
def test_a_forgotten_enrolment_takes_nobody(pause):
    app = enrolling()
    app.owner(6)
    pause(app.wait(400))
    status = app.thief(60)
    assert (status.enrolled, status.enrolling, status.problem) == (False, False, "timed out")


@pytest.mark.parametrize("carry", ["arm", "trunk"])
def test_it_says_when_the_phone_was_in_the_hand_even_after_a_restart(carry):
    app = enrolling()
    assert app.owner(8).progress.warning is None
    app.owner(16, carry=carry)
    assert "hand" in app.relaunch().progress.warning


def test_an_enrollers_snapshot_is_small_and_fits_only_its_model(model):
    app = App()
    enroller = Enroller(app.model)
    for _ in range(30):
        enroller.push(*app.record())
    assert len(enroller.snapshot()) < 500
    with pytest.raises(ProfileError, match="another model"):
        Enroller(model).restore(enroller.snapshot())


def test_a_gyroscope_found_faulty_is_left_out_of_the_earlier_walking_too(model):
    sound, faulty, enroller = OWNER.walk(12), OWNER.walk(50, start_s=12), Enroller(model)
    assert enroller.push(sound.time_s, sound.acc, sound.gyro).warning is None
    assert "gyroscope" in enroller.push(faulty.time_s, faulty.acc, 3 * faulty.gyro).warning
    resumed = Enroller(model)
    resumed.restore(enroller.snapshot())
    with pytest.warns(GyroscopeWarning):
        assert not any(resumed.finish().prototypes.with_gyro)


def test_a_predecessors_profile_is_taught_in_its_own_space(model):
    now_s, walk = 0.0, THIEF.walk(30, start_s=1)
    session = Session(model, lambda: now_s)
    session.import_profile(enroll(load_model("mobile-1"), OWNER.walk(20)))
    session.confirm(learn=True)
    session.teach()
    now_s = 31.0
    session.push(walk.time_s, walk.acc, walk.gyro)
    assert identify(model, session.profiles, THIEF.walk(15, seed=1)).name == "owner"


def test_a_lesson_follows_its_profile_back_to_a_predecessor(model):
    now_s, walk = 0.0, THIEF.walk(30, start_s=1)
    older = enroll(load_model("mobile-1"), OWNER.walk(20))
    session = Session(model, lambda: now_s)
    session.import_profile(learn(model, older, OWNER.walk(45)))
    session.confirm(learn=True)
    session.teach()
    assert session.profiles[0].space_id == model.space_id
    session.undo()
    now_s = 31.0
    session.push(walk.time_s, walk.acc, walk.gyro)
    assert session.profiles[0].space_id == older.space_id
    assert identify(model, session.profiles, THIEF.walk(15, seed=1)).name == "owner"


def test_a_denied_walk_is_not_enrolled_by_the_proof_that_clears_the_denial():
    app = enrolling()
    app.owner(20)
    app.wait(4000).thief(36)
    app.call("deny")
    status = app.call("confirm", learn=True)
    assert (status.enrolled, status.progress.walking_s < 30) == (False, True)


def test_an_unfinished_enrolment_lets_the_sensors_sleep():
    app = enrolling(power="saving")
    assert app.owner(20).needs.gyroscope
    assert app.play(30, "rest").needs.wake_on_motion


def test_enrolling_and_importing_clear_no_rejection():
    app = App(enrolled=False)
    app.call("deny")
    app.relaunch()
    app.call("enroll")
    assert (app.owner(60).state, app.settle().enrolled) == ("rejected", True)
    app.call("import_profile", profile(1, "thief"))
    assert app.thief().state == app.relaunch().state == "rejected"


@pytest.mark.parametrize("late", [{}, {"holds": True, "max_delay_s": 70}])
def test_a_walk_is_taught_on_purpose_and_can_be_undone(late):
    app = App(**late)
    app.wait(1).call("confirm", learn=True)
    app.call("teach")
    app.relaunch()
    app.play(36, person=2)
    app.flush()
    assert (app.settle().state, app.session.counters.lessons) == ("accepted", 1)
    app.relaunch()
    app.call("undo")
    app.relaunch()
    assert app.session.profiles == [profile()]


@pytest.mark.parametrize(
    "before",
    [
        lambda app: app.call("confirm"),
        lambda app: (app.call("confirm", learn=True), app.wait(61)),
        lambda app: (app.call("confirm", learn=True), app.thief(), app.call("confirm")),
    ],
)
def test_teaching_needs_a_fresh_strong_proof(before):
    app = App()
    before(app)
    with pytest.raises(InputError, match="strong proof"):
        app.session.teach()


def test_a_rejection_found_late_cancels_a_lesson():
    app = App(holds=True, max_delay_s=70)
    app.wait(1).call("confirm", learn=True)
    app.thief()
    app.call("teach")
    app.thief(30)
    app.flush()
    assert (app.settle().state, app.session.profiles) == ("rejected", [profile()])


@pytest.mark.parametrize(("name", "is_told"), [("hand_held", True), ("trousers_front_pocket", False)])
def test_real_hands_are_told_and_real_pockets_are_not(real_data, model, name, is_told):
    takes = load_dataset("brajdic", real_data / "data", ("p10", "p11", "p12").__contains__).takes
    told = []
    for walk in (take.recording for take in takes if take.name == name):
        with warnings.catch_warnings(record=True, action="always") as warned:
            enroll(model, walk)
            enroller = Enroller(model)
            enroller.push(walk.time_s, walk.acc, walk.gyro)
            enroller.finish()
        told.append(sum(each.category is CarryWarning for each in warned))
    assert told == [2 * is_told] * 3
