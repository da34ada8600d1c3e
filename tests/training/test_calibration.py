import json
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gaitauth import Authenticator, GaitAuthError, State, enroll, identify, load_model
from gaitauth.cli import main
from gaitauth.cli.commands.calibrate import report_fit
from gaitauth.datasets import Dataset, Placement, Take, load_dataset
from gaitauth.runtime.decision.trust import Trust
from gaitauth.runtime.model.calibration import Preset, ScoreCalibration, Scoring
from gaitauth.training.calibration import UNFITTED, Budget, calibrate, groups_of
from gaitauth.training.calibration.lines import fit_line
from gaitauth.training.calibration.margins import least_threshold
from gaitauth.training.calibration.replay import replayed
from gaitauth.training.calibration.trials import embed_group, trials_of
from tests.streams import OWNER
from tests.training.planted import LEG, TRUNK, planted_model, planted_people

PRESET = Preset(accept=4, ceiling=6, reject=-6, bias=0)


def test_the_fitted_line_is_the_true_likelihood_ratio():
    rng = np.random.default_rng(0)
    line = fit_line(rng.normal(0.5, 0.2, 5000), rng.normal(0.1, 0.2, 50_000))
    assert (line.slope, line.neutral) == pytest.approx((0.4 / 0.2**2, 0.3), rel=0.05)


def states_of(evidence, preset, logged_in):
    accepted, rejected = (each[:, 0] for each in replayed(evidence, preset, logged_in=logged_in))
    return np.select([accepted, rejected], ["accepted", "rejected"], "unknown").tolist()


@given(st.integers(0, 10_000), st.booleans())
def test_the_replay_decides_as_the_two_tests_do(seed, logged_in):
    evidence, trust, states = np.random.default_rng(seed).normal(-0.3, 3, (2, 60, 1)), Trust(1, PRESET), []
    for window in range(60):
        if trust.state is State.REJECTED or (logged_in and not window):
            trust.accept(0)
        trust.add(*evidence[:, window])
        states.append(trust.state)
    assert states_of(evidence, PRESET, logged_in) == states


def test_real_walks_replay_as_an_authenticator_follows_them(model, real_data):
    # A stream tries the mirror only when it needs to, and the replay always does.
    model = model.recalibrated(model.calibration, replace(model.scoring, mirror_penalty=None))
    dataset = load_dataset("motionsense", real_data / "data/gait", lambda person: int(person) <= 4)
    people = {who: ([takes[-2].recording], [takes[-1].recording]) for who, takes in dataset.people.items()}
    profiles, preset = (
        [enroll(model, first) for first, _ in people.values()],
        model.calibration.presets["balanced"],
    )
    seen = set()
    for trial, (_, [walk]) in zip(
        [each for each in trials_of(model, embed_group(model, people)) if each.as_recorded],
        people.values(),
        strict=False,
    ):
        for column, profile in enumerate(profiles):
            decisions = Authenticator(model, profile).push(walk.time_s, walk.acc, walk.gyro)
            states = [each.state for each in decisions if each.walking]
            until = states.index("rejected") + 1 if "rejected" in states else None
            evidence = trial.evidence(model, preset)[..., [column]]
            assert states_of(evidence, preset, False)[:until] == states[:until]
            seen.update(states)
    assert seen == set(State)


def test_a_bundle_of_an_earlier_format_gains_the_current_rules():
    model = planted_model()
    old = model.recalibrated(model.calibration, Scoring.from_json({"profile_weight": 0, "probe_weight": 0}))
    fit = calibrate(old, planted_people(6, LEG))
    assert (old.scoring.steadiness_weight, fit.model.scoring) == (0, Scoring())
    assert fit.calibration.presets == load_model().calibration.presets and fit.before


def test_one_person_is_too_few(model):
    with pytest.raises(GaitAuthError, match="2 or more"):
        calibrate(model, {"owner": ([OWNER.walk(20)], [OWNER.walk(20, seed=1)])})


def test_each_carry_gets_its_own_line():
    fit = calibrate(planted_model(), [planted_people(6, LEG), planted_people(6, TRUNK, alike=0.6)])
    leg, trunk = (fit.calibration.line(carry, 0) for carry in (LEG, TRUNK))
    assert trunk.neutral > leg.neutral + 0.15
    assert fit.people_by_carry == {"leg": 6, "trunk": 6, "arm": 0}
    assert (fit.after.strangers_accepted, fit.after.thieves_caught) == (0, 1)


def test_a_carry_with_too_few_people_keeps_its_line():
    model = planted_model()
    fit = calibrate(model, [planted_people(6, LEG), planted_people(3, TRUNK)])
    assert fit.calibration.line(TRUNK, 0) == model.calibration.line(TRUNK, 0)
    assert fit.calibration.line(LEG, 0) != model.calibration.line(LEG, 0)


def test_a_new_model_is_stricter_in_the_carries_that_nobody_tried():
    fit = calibrate(planted_model().recalibrated(UNFITTED), planted_people(4, LEG))
    leg, *others = (fit.calibration.line(carry, 0) for carry in range(3))
    assert all(line.slope == leg.slope and line.neutral > leg.neutral for line in others)
    assert fit.before is None


def test_people_who_cannot_be_told_apart_are_refused():
    with pytest.raises(GaitAuthError, match=r"(cannot|not) tell these (8 )?people apart"):
        calibrate(planted_model(), planted_people(8, LEG, alike=1.0))


def test_few_people_and_a_worse_result_are_announced():
    fit = calibrate(planted_model(noise=4.0), planted_people(6, LEG), started_from=planted_model())
    assert fit.before.eer == 0 < fit.after.eer
    assert [warning.split()[0] for warning in fit.warnings] == ["Only", "Worse"]
    assert not calibrate(planted_model(), planted_people(10, LEG)).warnings


def test_a_budget_of_strangers_holds_for_identify_and_a_cold_start():
    model, people = planted_model(noise=4.0), planted_people(10, LEG)
    loose, tight = (calibrate(model, people, budget=Budget(strangers_accepted=x)).after for x in (0.2, 0.01))
    assert max(tight.strangers_accepted, tight.cold_start_accepts) <= 0.01
    assert 0.19 < loose.strangers_accepted <= 0.2
    assert loose.walking_accepted >= tight.walking_accepted
    assert loose.owners_unknown + loose.owners_rejected < tight.owners_unknown + tight.owners_rejected


def test_a_budget_of_false_rejections_moves_only_the_test_to_reject():
    model, people = planted_model(), planted_people(10, LEG)
    people["stumbler"] = (people.pop(next(iter(people)))[0], next(iter(people.values()))[1])
    with pytest.raises(GaitAuthError, match=r"would get away.*Allow more false rejections"):
        calibrate(model, people, budget=Budget(0))
    loose, usual = calibrate(model, people, budget=Budget(1000)), calibrate(model, people)
    assert 0 == loose.model.scoring.reject_margin < usual.model.scoring.reject_margin
    assert loose.model.scoring.accept_margin == usual.model.scoring.accept_margin
    assert loose.after.false_rejections > usual.after.false_rejections and usual.after.thieves_caught >= 0.5


def test_a_budget_for_daily_use_takes_the_narrowest_margins_that_meet_it(model, real_data):
    people = {
        who: tuple([take.recording.between(*take.recording.time_s[0] + [120, 360])] for take in takes)
        for who, takes in load_dataset(
            "mcgill", real_data / "data/gait", {"2", "8", "9", "10"}.__contains__
        ).people.items()
    }
    loose, tight = (calibrate(model, people, budget=Budget(rejected_at_unlock=x)) for x in (0.4, 0))
    assert loose.rejected_at_unlock > tight.rejected_at_unlock == 0
    assert loose.model.scoring.reject_margin < tight.model.scoring.reject_margin


@given(st.lists(st.floats(-20, 20), min_size=1), st.floats(0, 0.49))
@example([1.005], 0.0)
def test_the_least_threshold_keeps_to_its_share(scores, share):
    assert np.mean(np.array(scores) >= least_threshold(np.array(scores), share)) <= share


def test_placements_are_tried_apart_only_if_people_repeated_them():
    def groups(repeats):
        places = [Placement.HAND, Placement.HIP] * repeats
        takes = (Take(who, "walk", OWNER.walk(1), placement=place) for who in "ab" for place in places)
        return groups_of(Dataset("mixed", tuple(takes)))

    assert (len(groups(1)), len(groups(2))) == (1, 2)


def test_the_command_needs_no_torch_and_keeps_profiles_valid(model, owner, people, tmp_path):
    arguments = ["calibrate", str(people), "-o", str(tmp_path), "--strangers-accepted", "5%", "--json"]
    script = "import sys; sys.modules.update(torch=None, onnx=None, safetensors=None, sklearn=None); "
    script += f"from gaitauth.cli import main; sys.exit(main({arguments!r}))"
    result = json.loads(
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    )
    assert 0.03 < result["after"]["strangers_accepted"] <= 0.05
    refitted = load_model(tmp_path, profile=owner)
    assert refitted.calibration.gyro not in (model.calibration.gyro, ScoreCalibration(1, 0))
    assert identify(refitted, [owner], OWNER.walk(12, seed=7)).name == "owner"
    assert main(["calibrate", str(people), "--out", str(tmp_path)]) == 2


def test_both_sides_are_shown_beside_the_starting_model(capsys):
    report_fit(calibrate(planted_model(), planted_people(6, LEG)), Path("out"))
    printed = capsys.readouterr().out
    assert all(each in printed for each in ("Starting model", "Thieves caught", "Owners unknown", "Only 6"))


@pytest.mark.parametrize(
    "budget",
    [
        "--strangers-accepted=2",
        "--strangers-accepted=few",
        "--strangers-accepted=nan",
        "--false-rejections-per-hour=-1",
        "--rejected-at-unlock=5",
    ],
)
def test_a_senseless_budget_is_refused(budget, people, tmp_path, capsys):
    assert main(["calibrate", str(people), "--out", str(tmp_path / "out"), budget]) == 2
    assert "not " in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_mixed_placements_are_refused(real_data, tmp_path, capsys):
    with zipfile.ZipFile(real_data / "data/gait/brajdic.zip") as archive:
        archive.extractall(tmp_path / "brajdic", [name for name in archive.namelist() if name < "p17"])
    assert main(["calibrate", str(tmp_path / "brajdic"), "--out", str(tmp_path / "out")]) == 2
    assert "cannot tell these" in capsys.readouterr().err and not (tmp_path / "out").exists()
