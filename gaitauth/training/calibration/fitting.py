"""A whole calibration: fit, judge both sides beside the starting model, and refuse what would protect nobody."""

import copy
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from gaitauth.datasets import Dataset, Take
from gaitauth.datasets.catalogue import CATALOGUE
from gaitauth.evaluation import provenance
from gaitauth.evaluation.protocols.daily_use import at_unlocks, lives, routines_of
from gaitauth.evaluation.protocols.experiment import with_cache
from gaitauth.evaluation.protocols.same_carry import by_placement
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.calibration import Calibration, Preset, ScoreCalibration, Scoring
from gaitauth.runtime.model.model import Model, load_model
from gaitauth.runtime.terms import CARRIES
from gaitauth.training.calibration.assessment import (
    Assessment,
    assess,
    probe_scores,
    require_better_than_chance,
    require_protection,
    warnings_about,
)
from gaitauth.training.calibration.lessons import fit_same_walker
from gaitauth.training.calibration.lines import fit_lines, people_by_kind, with_lines, with_stand_ins
from gaitauth.training.calibration.margins import Budget, least_threshold, with_margins
from gaitauth.training.calibration.replay import USUAL, Replay
from gaitauth.training.calibration.trials import Group, Trial, embed_group, trials_of
from gaitauth.training.people import Walks, enrol_and_probe

People = Mapping[str, Walks]  # by name, or by "set/id" for a public set's people

# What a newly exported bundle starts from. SCORING is for one whose embeddings are whitened, and need no cohort.
UNFITTED = Calibration(
    ScoreCalibration(1.0, 0.0), ScoreCalibration(1.0, 0.0), {USUAL: Preset(1.0, 1.0, -1.0, 0.0)}, 1.0, 1.0
)
SCORING = Scoring()
_NO_BUDGET = Budget()


@dataclass(frozen=True)
class Fit:
    """
    Attributes:
        false_rejections: By preset, in `walking_hours` of the owners' replayed walking.
        model: With the new calibration and its record of these people, ready to save.
        before: The starting model on the same people, if there was one and it could try them.
        people_by_carry: For a model that tells the carry; 0 where a carry's lines were not fitted.
        rejected_at_unlock: The share in the daily-use protocol, if the budget limits it.
    """

    calibration: Calibration
    people: int
    walking_hours: float
    false_rejections: dict[str, int]
    model: Model
    after: Assessment
    before: Assessment | None
    people_by_carry: dict[str, int]
    warnings: list[str]
    rejected_at_unlock: float | None


def groups_of(dataset: Dataset, name: str = provenance.OWN) -> list[People]:
    """One group; or one for each placement, if people recorded most of their placements more than once."""
    repeats = Counter((take.person, take.placement) for take in dataset.takes)
    named = all(take.placement for take in dataset.takes)
    apart = by_placement(dataset) if named and 2 * sum(n > 1 for n in repeats.values()) > len(repeats) else {}
    return [
        {f"{name}/{person}": enrol_and_probe(takes) for person, takes in each.people.items()}
        for each in list(apart.values()) or [dataset]
    ]


def calibrate(
    model: Model,
    people: People | Sequence[People],
    *,
    started_from: Model | None = None,
    budget: Budget = _NO_BUDGET,
) -> Fit:
    """Fit the lines, the margins and the one-walker test. Raises InputError if the result would protect nobody.

    `people` may be several groups, whose members are tried only against each other. The result is compared
    with `started_from`, or else with `model` as it was.
    """
    groups = [people] if isinstance(people, Mapping) else people
    is_unfitted = model.calibration.plain == UNFITTED.plain
    is_new = is_unfitted or not model.scoring.steadiness_weight  # or of an earlier format
    fitted = _with_current_rules(model) if is_new else model
    embedded = [embed_group(fitted, group) for group in groups]
    if is_new and fitted.scoring.uses_cohort:
        fitted = _with_typical_steadiness(fitted, embedded)
    grouped = list(filter(None, (trials_of(fitted, group) for group in embedded)))
    trials = [trial for group in grouped for trial in group]
    if not trials:
        raise InputError(
            "calibration needs 2 or more people kept out of training, each with 15 s of walking in their first "
            "recording and 8 s in their others (or 35 s in a single one)"
        )
    recorded = [trial for trial in trials if trial.as_recorded]
    fitted = _with_lines(fitted, trials, is_new=is_new)
    require_better_than_chance(assess(fitted, trials))
    calibration = replace(fitted.calibration, same_walker=fit_same_walker(grouped))
    if (share := budget.strangers_accepted) is not None:
        calibration = replace(
            calibration, match_llr=least_threshold(probe_scores(recorded, fitted)[1], share)
        )
    at_unlock = _at_unlock(fitted, groups)
    result = with_margins(fitted.recalibrated(calibration), recorded, budget, at_unlock)
    after = assess(result, trials)
    require_protection(after, budget)

    if started_from is None and not is_new:
        before: Assessment | None = assess(model, trials)
    else:
        before = None if started_from is None and is_unfitted else _assessed(started_from or model, groups)
    return Fit(
        calibration,
        after.people,
        after.walking_hours,
        {name: Replay(recorded, result, each).false_rejections for name, each in calibration.presets.items()},
        with_record(result, groups),
        after,
        before,
        _people_by_carry(trials) if model.tells_carry else {},
        warnings_about(after, before, budget) + _about_people(model, groups, trials),
        None if budget.rejected_at_unlock is None else at_unlock(result),
    )


def _assessed(model: Model, groups: Sequence[People]) -> Assessment | None:
    trials = [trial for group in groups for trial in trials_of(model, embed_group(model, group))]
    return assess(model, trials) if trials else None


def _at_unlock(model: Model, groups: Sequence[People]) -> Callable[[Model], float]:
    """The daily-use protocol on these people, for any thresholds of `model`. Each window is embedded once."""
    takes = (
        Take(f"{number}/{person}", "", recording)
        for number, group in enumerate(groups)
        for person, (enrolled, probed) in group.items()
        for recording in enrolled + probed
    )
    routines, cached = cache(partial(routines_of, Dataset("", tuple(takes)))), with_cache(model)

    def share(tried: Model) -> float:
        lived = lives(cached.recalibrated(tried.calibration, tried.scoring), routines())
        return at_unlocks(lived).rejected.share or 0.0

    return share


def _with_current_rules(model: Model) -> Model:
    """The shipped model's weights and levels. A cohort stays in use, and so do presets under other names."""
    shipped, was = load_model().calibration, model.scoring
    scoring = replace(
        SCORING,
        cohort_neighbours=was.cohort_neighbours,
        profile_weight=was.profile_weight,
        probe_weight=was.probe_weight,
    )
    presets = shipped.presets | {
        name: preset for name, preset in model.calibration.presets.items() if name not in shipped.presets
    }
    return model.recalibrated(
        replace(model.calibration, presets=presets, match_llr=shipped.match_llr), scoring
    )


def _with_typical_steadiness(model: Model, groups: Sequence[Group]) -> Model:
    """Embeddings that are not whitened are all more alike than the default assumes."""
    walks = [walk for group in groups for sides in group.values() for side in sides for walk in side]
    measured = [each for walk in walks for each in walk.steadiness.tolist() if each > 0]
    typical = round(float(np.median(measured or [SCORING.typical_steadiness])), 3)
    return model.recalibrated(model.calibration, replace(model.scoring, typical_steadiness=typical))


def _with_lines(model: Model, trials: list[Trial], *, is_new: bool) -> Model:
    try:
        lines = fit_lines(trials)
    except InputError:
        require_better_than_chance(assess(model, trials))  # which says more
        raise
    lines = with_stand_ins(lines) if is_new else lines
    return model.recalibrated(with_lines(model.calibration, lines, per_carry=model.tells_carry))


def _people_by_carry(trials: list[Trial]) -> dict[str, int]:
    people, fitted = people_by_kind(trials), fit_lines(trials)
    return {
        str(name): max((people[kind] for kind in fitted if kind[0] == carry), default=0)
        for carry, name in enumerate(CARRIES)
    }


def _walkers(groups: Sequence[People]) -> Iterator[provenance.Walker]:
    for group in groups:
        for key, (enrolled, probed) in group.items():
            dataset, _, person = key.partition("/")
            if not person or dataset not in (*CATALOGUE, provenance.OWN):
                dataset, person = provenance.OWN, key
            yield dataset, person, enrolled + probed


def with_record(model: Model, groups: Sequence[People]) -> Model:
    """A copy whose manifest records that these people calibrated it."""
    record = provenance.with_walkers(provenance.record_of(model), provenance.CALIBRATED, _walkers(groups))
    recorded = copy.copy(model)
    recorded.manifest = model.manifest | {provenance.KEY: record}
    return recorded


def _about_people(model: Model, groups: Sequence[People], trials: list[Trial]) -> list[str]:
    warnings = []
    if trained := set(provenance.already_seen(model, _walkers(groups)).get(provenance.TRAINED, ())):
        warnings.append(
            f"{len(trained)} of these people trained the model, so the thresholds will not hold for others: "
            f"{', '.join(sorted(trained))}."
        )
    if unused := {key for group in groups for key in group} - {trial.person for trial in trials}:
        names = sorted(key.removeprefix(f"{provenance.OWN}/") for key in unused)
        warnings.append(f"Left out, with too little walking: {', '.join(names)}.")
    return warnings
