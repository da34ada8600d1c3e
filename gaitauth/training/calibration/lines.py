"""The lines that turn similarities into log-likelihood ratios: one for each carry and sensor mode."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.calibration import Calibration, CarryLines, ScoreCalibration
from gaitauth.runtime.profile.prototypes import ACC_ONLY, GYRO
from gaitauth.runtime.terms import CARRIES
from gaitauth.training.calibration.trials import KINDS, Kind, Trial

FEWEST_PER_CARRY = 5  # people; the commonest carry is fitted on however many there are
_SLOPE_PRIOR = 1e-5  # keeps the slope finite when a few people separate perfectly
_OFF_LEG_CAUTION = (
    3.0  # taken off the scores of a carry that nobody was tried in: strangers look more alike there
)


def fit_line(genuine: np.ndarray, impostor: np.ndarray) -> ScoreCalibration:
    """Logistic regression with both classes weighted equally, whose output is then a likelihood ratio."""

    def cost(terms: np.ndarray) -> tuple[float, np.ndarray]:
        same, other = terms[0] * genuine + terms[1], terms[0] * impostor + terms[1]
        value = np.logaddexp(0, -same).mean() + np.logaddexp(0, other).mean() + _SLOPE_PRIOR * terms[0] ** 2
        misses, alarms = expit(-same), expit(other)
        by_slope = (alarms * impostor).mean() - (misses * genuine).mean() + 2 * _SLOPE_PRIOR * terms[0]
        return float(value), np.array([by_slope, alarms.mean() - misses.mean()])

    slope, intercept = minimize(cost, np.array([1.0, 0.0]), jac=True).x
    if slope <= 0:
        raise InputError("the model does not tell these people apart: check the folders, or train for longer")
    return ScoreCalibration(round(float(slope), 4), round(float(-intercept / slope), 5))


def probes_of(trials: Iterable[Trial], kind: Kind) -> tuple[np.ndarray, np.ndarray]:
    """The genuine and the impostors' similarities of one kind."""
    found = [trial.probes_by_kind[kind] for trial in trials if kind in trial.probes_by_kind]
    genuine, impostor = zip((np.empty(0), np.empty(0)), *found, strict=True)
    return np.concatenate(genuine), np.concatenate(impostor)


def people_by_kind(trials: Iterable[Trial]) -> dict[Kind, int]:
    """How many were tried both as themselves and as impostors."""
    people: dict[Kind, set[str]] = {kind: set() for kind in KINDS}
    for trial in trials:
        for kind, (genuine, impostor) in trial.probes_by_kind.items():
            if genuine.size and impostor.size:
                people[kind].add(trial.person)
    return {kind: len(each) for kind, each in people.items()}


def fit_lines(trials: list[Trial]) -> dict[Kind, ScoreCalibration]:
    """The lines that have enough people."""
    people = people_by_kind(trials)
    commonest = max(people, key=people.__getitem__)[0]
    lines = {
        kind: fit_line(*probes_of(trials, kind))
        for kind, count in people.items()
        if count >= (2 if kind[0] == commonest else FEWEST_PER_CARRY)
    }
    if not lines:
        raise InputError(
            "calibration needs 2 or more people who carry the phone alike in all their recordings. If they "
            "do, the model is unsure of the carry: train for longer, or validate on more people"
        )
    return lines


def with_stand_ins(fitted: Mapping[Kind, ScoreCalibration]) -> dict[Kind, ScoreCalibration]:
    """Every line, for a model that has none yet. A missing one is borrowed, with caution if it is off the leg."""
    lines = {}
    for carry, mode in KINDS:
        lender = min(fitted, key=lambda kind: (kind[0] != carry, kind[0], kind[1] != mode))
        line, caution = fitted[lender], _OFF_LEG_CAUTION * (carry != 0 and lender[0] != carry)
        lines[carry, mode] = replace(line, neutral=round(line.neutral + caution / line.slope, 5))
    return lines


def with_lines(
    calibration: Calibration, lines: Mapping[Kind, ScoreCalibration], *, per_carry: bool
) -> Calibration:
    """Lines that are not given stay as they were."""
    leg, *others = (
        CarryLines(*(lines.get((carry, mode), calibration.line(carry, mode)) for mode in (ACC_ONLY, GYRO)))
        for carry in range(len(CARRIES))
    )
    carries = dict(zip(map(str, CARRIES[1:]), others, strict=True)) if per_carry else {}
    return replace(calibration, plain=leg.plain, gyro=leg.gyro, carries=carries)
