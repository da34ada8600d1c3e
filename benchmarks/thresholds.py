"""Refits the shipped thresholds with each set left out in turn, and tries them on it. No test person is loaded.

python -m benchmarks.thresholds DATA

`gaitauth calibrate` fits one population, but shipped thresholds must hold for many. So each line gets the lowest
neutral point, and the test to accept the least margin, at which no group exceeds its limit on strangers. The test
to reject gets the widest margins at which thieves in a front pocket are still caught.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import gaitauth
from gaitauth import Model
from gaitauth.datasets import Dataset, Role, load_dataset, role_of
from gaitauth.evaluation.protocols.changes import between_takes
from gaitauth.evaluation.protocols.data import DEVELOPMENT_SETS
from gaitauth.evaluation.protocols.same_carry import by_placement
from gaitauth.evaluation.reporting.page import markdown_table, percent
from gaitauth.runtime.model.calibration import ScoreCalibration
from gaitauth.training.calibration.assessment import assess
from gaitauth.training.calibration.lines import people_by_kind, probes_of, with_lines
from gaitauth.training.calibration.margins import ANY_SCALE, TO_ACCEPT, TO_REJECT, first_within, scaled
from gaitauth.training.calibration.replay import Replay
from gaitauth.training.calibration.trials import KINDS, Kind, Trial, embed_group, trials_of
from gaitauth.training.people import enrol_and_probe

FRONT_POCKETS = ("bbmas", "mcgill", "nps, front pocket", "brajdic, front pocket")
PROBES_IN_FRONT, PROBES_ANYWHERE, STREAMS = 0.02, 0.07, 0.05  # the most strangers accepted
THIEVES_MISSED = 0.08  # in 30 s, in a front pocket
_LINES = (KINDS[:1], KINDS[1:2], KINDS[2:])  # the leg without and with a gyroscope, and all else
_FEWEST_PEOPLE = 7  # for a group to count

Groups = Mapping[str, list[Trial]]  # by "set" or "set, placement"


def _may_tune(dataset: str, person: str) -> bool:
    return dataset != "bbmas" or role_of(dataset, person) is Role.VALIDATION


def _trials(model: Model, dataset: Dataset) -> list[Trial]:
    people = {person: enrol_and_probe(takes) for person, takes in dataset.people.items()}
    return trials_of(model, embed_group(model, people))


def load_groups(model: Model, data: Path) -> Groups:
    groups = {}
    for name in ("bbmas", *DEVELOPMENT_SETS):
        whole = load_dataset(name, data, partial(_may_tune, name))
        if name == "oxford":  # three people, so its placements make one group
            groups[name] = [trial for each in by_placement(whole).values() for trial in _trials(model, each)]
        elif name in ("nps", "brajdic"):
            parts = (each for each in by_placement(whole).values() if len(each.people) >= _FEWEST_PEOPLE)
            groups |= {each.name: _trials(model, each) for each in parts}
        else:
            knee = "knee-right_walk"
            groups[name] = _trials(model, between_takes(whole, knee, knee) if name == "dsads" else whole)
    return groups


def refitted(model: Model, groups: Groups) -> Model:
    """The slopes, presets and other weights stay as they are."""
    calibration = model.calibration
    lines: dict[Kind, ScoreCalibration] = {}
    for kinds in _LINES:
        named_at = max(
            np.quantile(
                probes_of(trials, kind)[1],
                1 - (PROBES_IN_FRONT if name in FRONT_POCKETS else PROBES_ANYWHERE),
            )
            for name, trials in groups.items()
            for kind in kinds
            if people_by_kind(trials)[kind] >= _FEWEST_PEOPLE
        )
        line = calibration.line(*kinds[0])
        lines |= dict.fromkeys(
            kinds, replace(line, neutral=float(named_at - calibration.match_llr / line.slope))
        )
    model = model.recalibrated(with_lines(calibration, lines, per_carry=True))
    recorded = {name: [each for each in trials if each.as_recorded] for name, trials in groups.items()}

    def strangers(model: Model) -> float:
        return max(Replay(trials, model).cold_accepts for trials in recorded.values())

    def missed(model: Model) -> float:
        return 1 - min(
            Replay(recorded[name], model).thieves_caught for name in FRONT_POCKETS if name in groups
        )

    model = first_within(scaled(model, TO_ACCEPT, ANY_SCALE), strangers, STREAMS)
    return first_within(scaled(model, TO_REJECT, ANY_SCALE[::-1]), missed, THIEVES_MISSED)


def _values(model: Model) -> list[str]:
    neutrals = (f"{model.calibration.line(*kinds[0]).neutral:.3f}" for kinds in _LINES)
    return [*neutrals, f"{model.scoring.accept_margin:.1f}", f"{model.scoring.reject_margin:.1f}"]


def _errors(models: list[Model], trials: list[Trial]) -> list[str]:
    results = [assess(model, trials) for model in models]
    shares = ("strangers_accepted", "cold_start_accepts", "thieves_caught", "walking_accepted")
    cells = [", ".join(percent(getattr(each, name)) for each in results) for name in shares]
    counts = ", ".join(str(each.false_rejections) for each in results)
    return [*cells, f"{counts} in {results[0].walking_hours:.1f} h"]


def main(
    data: Annotated[Path, typer.Argument(help="The folder of the public sets.")],
    model: Annotated[Path | None, typer.Option(help="Default: the shipped model.")] = None,
) -> None:
    loaded = gaitauth.load_model(model)
    groups = load_groups(loaded, data)
    sets = {name: name.partition(",")[0] for name in groups}
    without = {
        each: refitted(loaded, {name: trials for name, trials in groups.items() if sets[name] != each})
        for each in dict.fromkeys(sets.values())
    }
    fits = {"As it is": loaded, "On every set": refitted(loaded, groups)}
    fits |= {f"Without {name}": each for name, each in without.items()}
    header = ["", "Leg", "Leg, gyroscope", "Off the leg", "Margin to accept", "Margin to reject"]
    print(markdown_table(header, ([name, *_values(each)] for name, each in fits.items())), end="\n\n")
    header = [
        "As it is, then fitted without the set",
        "Strangers' probes accepted",
        "Strangers ever accepted",
    ]
    header += ["Thieves caught in 30 s", "Owners' walking accepted", "False rejections"]
    rows = ([name, *_errors([loaded, without[sets[name]]], trials)] for name, trials in groups.items())
    print(markdown_table(header, rows))


if __name__ == "__main__":
    typer.run(main)
