"""A whole calibration: fit, judge both sides beside the starting model, and refuse what would protect nobody."""

import copy
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from gaitauth.datasets import Dataset
from gaitauth.datasets.catalogue import CATALOGUE
from gaitauth.evaluation import provenance
from gaitauth.evaluation.protocols.same_carry import by_placement
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.calibration import Calibration, Line, Scoring
from gaitauth.runtime.model.model import Model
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
from gaitauth.training.calibration.presets import PRESETS, Budget, fit_presets, least_threshold, within_budget
from gaitauth.training.calibration.replay import Replay
from gaitauth.training.calibration.trials import Trial, embed_group, trials_of
from gaitauth.training.people import Walks, enrol_and_probe

People = Mapping[str, Walks]  # by name, or by "set/id" for a public set's people

# What a newly exported bundle starts from. SCORING is for one whose embeddings are whitened, and need no cohort.
UNFITTED = Calibration(
    Line(1.0, 0.0), Line(1.0, 0.0), {name: preset for name, (preset, _) in PRESETS.items()}, 1.0, 1.0
)
SCORING = Scoring()
WHITENED_MATCH_LLR = 2.5  # under SCORING, where other populations lie further from the calibrating one
_NO_BUDGET = Budget()


@dataclass(frozen=True)
class Fit:
    """
    Attributes:
        false_rejections: By preset, in `walking_hours` replayed with and without the gyroscope.
        model: With the new calibration and its record of these people, ready to save.
        before: The starting model on the same people, if there was one and it could try them.
        people_by_carry: For a model that tells the carry; 0 where a carry's lines were not fitted.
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
    """Fit the lines, the presets and the one-walker test. Raises InputError if the result would protect nobody.

    `people` may be several groups, whose members are tried only against each other. The result is compared
    with `started_from`, or else with `model` as it was.
    """
    groups = [people] if isinstance(people, Mapping) else people
    grouped = _trials(model, groups)
    trials = [trial for group in grouped for trial in group]
    if not trials:
        raise InputError(
            "calibration needs 2 or more people kept out of training, each with 15 s of walking in their first "
            "recording and 8 s in their others (or 35 s in a single one)"
        )
    is_new = model.calibration.plain == UNFITTED.plain
    if is_new and not model.scoring.uses_cohort:
        model = model.recalibrated(replace(model.calibration, match_llr=WHITENED_MATCH_LLR))
    fitted = _with_lines(model, trials, is_new=is_new)
    require_better_than_chance(assess(fitted, trials))
    calibration = _with_operating_point(fitted, trials, budget)
    result = model.recalibrated(replace(calibration, same_walker=fit_same_walker(grouped)))
    after = assess(result, trials)
    require_protection(after, budget)

    if started_from is None:
        before = None if is_new else assess(model, trials)
    else:
        earlier = [trial for group in _trials(started_from, groups) for trial in group]
        before = assess(started_from, earlier) if earlier else None
    replay = Replay.of(trials, result, calibration)
    return Fit(
        result.calibration,
        after.people,
        replay.hours,
        {name: replay.false_rejections(preset) for name, preset in calibration.presets.items()},
        with_record(result, groups),
        after,
        before,
        _people_by_carry(trials) if model.tells_carry else {},
        warnings_about(after, before, budget) + _about_people(model, groups, trials),
    )


def _trials(model: Model, groups: Sequence[People]) -> list[list[Trial]]:
    return list(filter(None, (trials_of(model, embed_group(model, group)) for group in groups)))


def _with_lines(model: Model, trials: list[Trial], *, is_new: bool) -> Model:
    try:
        lines = fit_lines(trials)
    except InputError:
        require_better_than_chance(assess(model, trials))  # which says more
        raise
    lines = with_stand_ins(lines) if is_new else lines
    return model.recalibrated(with_lines(model.calibration, lines, per_carry=model.tells_carry))


def _with_operating_point(model: Model, trials: list[Trial], budget: Budget) -> Calibration:
    calibration = model.calibration
    replay = Replay.of(trials, model, calibration)
    presets, match_llr = (
        fit_presets(replay.owners, replay.hours, model.scoring, calibration.presets, replay.owner_clarity),
        calibration.match_llr,
    )
    recorded = [trial for trial in trials if trial.as_recorded]
    if budget != _NO_BUDGET:
        presets = within_budget(presets, Replay.of(recorded, model, calibration), budget)
    if budget.strangers_accepted is not None:
        match_llr = least_threshold(probe_scores(recorded, calibration)[1], budget.strangers_accepted)
    return replace(calibration, presets=presets, match_llr=match_llr)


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
