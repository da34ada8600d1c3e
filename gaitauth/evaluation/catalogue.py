"""The protocols by name: which people each takes, and what it reports."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from gaitauth.datasets import Dataset, Placement
from gaitauth.datasets.splits import MEASURE_ONLY
from gaitauth.evaluation.metrics.rates import Errors
from gaitauth.evaluation.protocols.activity import carries, running
from gaitauth.evaluation.protocols.carry_lessons import carry_lessons
from gaitauth.evaluation.protocols.changes import between_takes, in_the_mirror, stairs
from gaitauth.evaluation.protocols.cold_start import cold_starts
from gaitauth.evaluation.protocols.daily_use import daily_use, routines_of
from gaitauth.evaluation.protocols.data import EvaluationData
from gaitauth.evaluation.protocols.detector import detections
from gaitauth.evaluation.protocols.experiment import Experiment, without_gyroscope
from gaitauth.evaluation.protocols.flaws import shared_flaws
from gaitauth.evaluation.protocols.handover import hand_over
from gaitauth.evaluation.protocols.learning import growth, lesson_safety
from gaitauth.evaluation.protocols.moved_phone import moved_phone
from gaitauth.evaluation.protocols.online import learn_from_feedback
from gaitauth.evaluation.protocols.placement import from_front_pocket, new_placement
from gaitauth.evaluation.protocols.streams import follow_all
from gaitauth.evaluation.protocols.verification import (
    answers,
    confirmed,
    open_set,
    threshold_by_halves,
    verify,
)
from gaitauth.evaluation.reporting import carry_findings, findings, stream_findings
from gaitauth.evaluation.reporting.findings import Finding
from gaitauth.runtime import Policy
from gaitauth.runtime.errors import InputError


@dataclass(frozen=True)
class Protocol:
    """
    Attributes:
        measure: Runs on each of `sets` at hand; with `pooled`, once on them all.
        public_only: Why a user's folder cannot stand in.
    """

    sets: tuple[str, ...]
    measure: Callable[..., Finding]
    method: str
    public_only: str = ""
    pooled: bool = False


def _verification(data: EvaluationData, name: str, *, headline: str) -> Finding:
    experiment, title = data.experiment(name), data.title(name)
    result = verify(experiment, embeddings=True)
    baseline = verify(data.experiment(name, baseline=True)) if data.baseline else None
    finding = findings.of_verification(
        result, baseline, title, "EER, later recordings" if data.own else headline
    )
    many = open_set(experiment) if len(experiment.profiles) >= 4 else None
    finding += findings.of_answers(
        Errors.at(result.table, experiment.model.calibration.match_llr), many, title
    )
    lengths = {x: (answers(experiment, x), answers(experiment, x, strangers=True)) for x in (10.0, 30.0)}
    finding += findings.of_three_answers(lengths, title)
    return finding + findings.of_halves(threshold_by_halves(result.table) if name == "mcgill" else {}, title)


def _no_gyro(data: EvaluationData, name: str) -> Finding:
    dataset, title = without_gyroscope(data.experiment(name).dataset), f"{data.title(name)}, no gyroscope"
    result = verify(Experiment(data.model, dataset, data.seed))
    baseline = verify(Experiment(data.baseline, dataset, data.seed)) if data.baseline else None
    answers = findings.of_answers(Errors.at(result.table, data.model.calibration.match_llr), None, title)
    return findings.of_verification(result, baseline, title, "") + answers


def _confirmed(data: EvaluationData, name: str) -> Finding:
    result, title = confirmed(data.experiment(name)), f"{data.title(name)}, after a lesson"
    baseline = confirmed(data.experiment(name, baseline=True)) if data.baseline else None
    return (
        findings.of_verification(result, baseline, title, "EER, confirmed")
        + findings.of_answers(Errors.at(result.table, data.model.calibration.match_llr), None, title)
        + findings.of_halves(threshold_by_halves(result.table), title)
    )


def _new_placement(data: EvaluationData, name: str) -> Finding:
    dataset, left_out = from_front_pocket(data.dataset(name))
    result, title = new_placement(Experiment(data.model, dataset, data.seed)), data.title(name)
    baseline = new_placement(Experiment(data.baseline, dataset, data.seed)) if data.baseline else None
    finding = Finding({"same_walks_left_out": [f"{take.person}/{take.name}" for take in left_out]})
    for key, caption, headline in (
        ("untaught", "no learning", "EER, new placement"),
        ("taught", "after 20 s there, impostors in the same placement", "EER, place learned"),
        ("taught_any", "after 20 s there, impostors in any placement", ""),
    ):
        rival = getattr(baseline, key) if baseline else None
        finding += findings.of_verification(
            getattr(result, key), rival, f"{title}, {caption}", headline
        ).under(key)
    return finding + findings.of_placements(result.by_placement)


def _condition(title: str, experiment: Experiment) -> carry_findings.Condition:
    streams = follow_all(experiment.model, experiment.profiles, experiment.streams)
    placement = experiment.dataset.takes[0].placement
    return carry_findings.Condition(title, placement, verify(experiment), answers(experiment), streams)


def _changed(data: EvaluationData, title: str, dataset: Dataset) -> carry_findings.Condition:
    return _condition(title, Experiment(data.model, dataset, data.seed))


def _by_placement(data: EvaluationData, name: str) -> list[carry_findings.Condition]:
    return [_condition(f"{data.title(name)}, {place}", each) for place, each in data.placements(name).items()]


def _conditions(data: EvaluationData, name: str) -> list[carry_findings.Condition]:
    """The set's one experiment, or one for each placement if it has several."""
    if name == "dsads":
        return [
            _changed(data, f"DSADS, {title}", between_takes(data.dataset(name), "knee-right_walk", tried))
            for title, tried in (
                ("knee", "knee-right_walk"),
                ("knee, on a treadmill", "knee-right_treadmill"),
            )
        ]
    if len({take.placement for take in data.dataset(name).takes} - {None}) < 2:
        return [_condition(data.title(name), data.experiment(name))]
    return _by_placement(data, name)


def _same_carry(data: EvaluationData, name: str) -> Finding:
    return carry_findings.of_conditions(
        _by_placement(data, name), data.model.calibration.match_llr, data.title(name)
    )


def _other_pocket(data: EvaluationData, name: str) -> Finding:
    if name == "dsads":
        title, dataset = "other knee", between_takes(data.dataset(name), "knee-right_walk", "knee-left_walk")
    else:
        title, dataset = "mirrored", in_the_mirror(data.experiment(name).dataset)
    condition = _changed(data, f"{data.title(name)}, {title}", dataset)
    return carry_findings.of_conditions([condition], data.model.calibration.match_llr, data.title(name))


def _stairs(data: EvaluationData, name: str) -> Finding:
    return stream_findings.of_streams(stairs(data.model, data.dataset(name), data.seed), data.title(name))


def _flaws(data: EvaluationData, name: str) -> Finding:
    return stream_findings.of_flaws(shared_flaws(data.experiment(name)), data.title(name))


def _daily_use(data: EvaluationData, name: str) -> Finding:
    routines = (
        routines_of(data.experiment(name).dataset, data.seed)
        if data.own
        else routines_of(data.dataset(name), data.seed, _WALKS_S[name])
    )
    result = daily_use(data.model, routines, data.seed)
    return stream_findings.of_daily_use(result, data.title(name), headline=name == "mcgill")


def _threshold(data: EvaluationData, *names: str) -> Finding:
    conditions = [condition for name in names for condition in _conditions(data, name)]
    return carry_findings.of_threshold(conditions, data.model.calibration.match_llr)


def _front_pocket(data: EvaluationData, name: str) -> Experiment:
    if Placement.FRONT_POCKET not in data.placements(name):
        raise InputError("needs 2 or more people's walks with front_pocket in their names")
    return data.placements(name)[Placement.FRONT_POCKET]


def _moved_phone(data: EvaluationData, name: str) -> Finding:
    pocket, total = _front_pocket(data, name), Finding()
    for unfamiliar in ("unknown", "reject"):
        moves = moved_phone(pocket, data.dataset(name), Policy(unfamiliar=unfamiliar))
        caption = f'{data.title(name)}, under Policy(unfamiliar="{unfamiliar}")'
        total += carry_findings.of_moves(moves, caption).under(unfamiliar)
    return total


def _carry_lessons(data: EvaluationData, name: str) -> Finding:
    tables = carry_lessons(data.placements(name))
    return carry_findings.of_carry_lessons(tables, data.model.calibration.match_llr, data.title(name))


def _carry(data: EvaluationData, name: str) -> Finding:
    return carry_findings.of_carries(carries(data.model, data.dataset(name), data.seed), data.title(name))


def _running(data: EvaluationData, *names: str) -> Finding:
    results = {data.title(name): running(data.model, data.dataset(name), data.seed) for name in names}
    return carry_findings.of_running(results)


def _cold_start(data: EvaluationData, *names: str) -> Finding:
    experiments = [_front_pocket(data, name) if name == "nps" else data.experiment(name) for name in names]
    return stream_findings.of_cold_starts(cold_starts(experiments), ", ".join(map(data.title, names)))


def _hand_over(data: EvaluationData, name: str, *, headline: str) -> Finding:
    return stream_findings.of_hand_overs(hand_over(data.experiment(name)), data.title(name), headline)


def _detector(data: EvaluationData, name: str) -> Finding:
    return findings.of_detections(detections(data.model, data.dataset(name), data.seed), data.title(name))


def _growth(data: EvaluationData, name: str) -> Finding:
    if name == "brajdic":
        experiment = Experiment(data.model, from_front_pocket(data.dataset(name))[0], data.seed)
        return findings.of_growth(growth(experiment), f"{data.title(name)}, each lesson in another placement")
    return findings.of_growth(growth(data.experiment(name)), data.title(name))


def _lessons(data: EvaluationData, name: str) -> Finding:
    return findings.of_scripts(lesson_safety(data.experiment(name)), data.title(name))


def _perceptron(data: EvaluationData, name: str) -> Finding:
    return findings.of_feedback(learn_from_feedback(data.experiment(name)), data.title(name))


_WALKS_S = {
    "mcgill": 90.0,
    "oxford": 45.0,
    "brajdic": 15.0,
    "hapt": 30.0,
}  # short recordings give short walks
_HAND_OVER = (
    "The owner walks, answering each rejection with a strong biometric. Then each other person takes the "
    "phone after a login, and walks for up to 60 s."
)
_ONE_WAY = "on a folder, {} already tries each person's later recordings, whatever their days"

PROTOCOLS = {
    "daily-use": Protocol(
        tuple(_WALKS_S),
        _daily_use,
        "Enrol on one minute, and unlock with a strong biometric after each later walk. Walks in several "
        "placements come in a random order. Then others try the grown profile.",
    ),
    "same-day": Protocol(
        ("bbmas",),
        partial(_verification, headline="EER, same day"),
        "Enrol on each person's first recording; probe with randomly turned 10 s segments of their later ones.",
    ),
    "no-gyro": Protocol(("bbmas",), _no_gyro, "As same-day, with the accelerometer alone."),
    "cross-day": Protocol(
        ("mcgill",),
        partial(_verification, headline="EER, another day"),
        "Enrol on day 1 and probe with day 2, without a gyroscope.",
        _ONE_WAY.format("same-day"),
    ),
    "confirmed": Protocol(
        ("mcgill",),
        _confirmed,
        "Enrol, learn the later walk's first 20 s of steady walking, and probe with it from 3 minutes on.",
    ),
    "unseen-set": Protocol(
        ("hapt",),
        partial(_verification, headline="EER, unseen set"),
        "Enrol on trial 1 and probe with trial 2: a phone and a place, the waist, that training never saw.",
        _ONE_WAY.format("same-day"),
    ),
    "new-placement": Protocol(
        ("brajdic",),
        _new_placement,
        "Enrol in the front pocket and probe with each other placement, leaving out a second phone on the "
        "same walk. Then learn the first 20 s in a placement and probe with the rest of that walk.",
    ),
    "same-carry": Protocol(
        ("nps", "brajdic", "oxford"),
        _same_carry,
        "Enrol and probe in one placement, against impostors who carry the phone there too. A person with a "
        "single walk there enrols on its first half.",
    ),
    "threshold": Protocol(
        ("bbmas", "mcgill", "nps", "brajdic", "dsads", "hapt"),
        _threshold,
        "Owners and strangers under the model's own thresholds, on probes and on streams, in every set and placement.",
        pooled=True,
    ),
    "other-pocket": Protocol(
        ("bbmas", "dsads"),
        _other_pocket,
        "Enrol on one leg and try the other: a real one, or the later walks mirrored. An iPhone's sign of "
        "acceleration gives the same samples as the mirror.",
    ),
    "stairs": Protocol(
        ("motionsense",),
        _stairs,
        "Enrol on level ground, and walk a minute of stairs: before and after the profile has learned some.",
        "needs labelled activities",
    ),
    "flaws": Protocol(
        ("bbmas",),
        _flaws,
        "Owner and stranger share a flawed sensor. Everyone enrols from a stream, and a fresh phone follows each "
        "later walk for a minute.",
    ),
    "moved-phone": Protocol(
        ("brajdic",),
        _moved_phone,
        "After a login, the owner walks with the phone in the front pocket, then somewhere else, then in the "
        "pocket again. Thieves walk the last two parts too.",
    ),
    "carry-lessons": Protocol(
        ("brajdic",),
        _carry_lessons,
        "A front-pocket profile learns up to 20 s in the hand and in a bag, and is probed there and in the pocket.",
    ),
    "hand-over": Protocol(
        ("bbmas",), partial(_hand_over, headline="Thieves caught in 30 s, same day"), _HAND_OVER
    ),
    "hand-over-cross-day": Protocol(
        ("mcgill",),
        partial(_hand_over, headline="Thieves caught in 30 s, another day"),
        f"Enrol on day 1. {_HAND_OVER}",
        _ONE_WAY.format("hand-over"),
    ),
    "cold-start": Protocol(
        ("bbmas", "mcgill", "nps"),
        _cold_start,
        "A fresh Authenticator with so many pocket profiles follows a walker for up to 60 s, under balanced.",
        pooled=True,
    ),
    "carry": Protocol(
        ("bbmas", "mcgill", "nps", "brajdic", "hapt"),
        _carry,
        "The share of each placement's walking windows that are taken for a leg, a trunk and an arm.",
    ),
    "running": Protocol(
        ("motionsense", "wisdm", "sisfall", "bbmas", "mcgill", "nps", "brajdic", "hapt"),
        _running,
        "How often 5 s of labelled running are seen as running, and how much walking is taken for it.",
        "needs labelled activities",
        pooled=True,
    ),
    "detector": Protocol(
        ("hapt", "motionsense"),
        _detector,
        "The share of 2.56 s windows inside each labelled activity that count as walking.",
        "needs labelled activities",
    ),
    "growth": Protocol(
        ("mcgill", "brajdic"),
        _growth,
        "Profiles learn 20 s lessons from the first two thirds of the later walks, and are probed with "
        "the last thirds at the model's threshold.",
    ),
    "lessons": Protocol(
        ("bbmas", "mcgill"),
        _lessons,
        "Owners and thieves walk before a PIN or a strong biometric. In the last row the owner vouches for the "
        "thief's walk twice, so learning it is expected.",
    ),
    "perceptron": Protocol(
        ("bbmas", "mcgill"),
        _perceptron,
        "Each learner judges one person's probes, mixed with as many of others', and is told after each.",
    ),
}


def chosen_protocols(names: Iterable[str] = ()) -> list[str]:
    """The names in running order; all of them if none is given."""
    wanted = set(names)
    if unknown := sorted(wanted - set(PROTOCOLS)):
        raise InputError(f"unknown protocol {unknown[0]!r}: choose from {', '.join(PROTOCOLS)}")
    return [name for name in PROTOCOLS if name in wanted or not wanted]


def run_protocol(data: EvaluationData, name: str) -> Finding:
    """Raises InputError, with the reason, if the people at hand do not allow it."""
    protocol = PROTOCOLS[chosen_protocols([name])[0]]
    if data.own and protocol.public_only:
        raise InputError(protocol.public_only)
    sets = protocol.sets[:1] if data.own else protocol.sets
    total, reasons, contexts = Finding(), [], {}
    for each in sets:
        try:
            overlaps = data.overlaps(each)
        except InputError as error:
            reasons.append(str(error))
            continue
        # The training sets appear only where no other has the labels, so they need no alarm.
        expected = data.own is None and each not in ("bbmas", *MEASURE_ONLY)
        contexts[each] = Finding(warnings=data.caveats(each)) + (
            Finding(warnings=overlaps) if expected else Finding(alarms=overlaps)
        )
    for group in [list(contexts)] if protocol.pooled and contexts else [[each] for each in contexts]:
        try:
            finding = sum((contexts[each] for each in group), Finding()) + protocol.measure(data, *group)
        except InputError as error:
            reasons.append(str(error))
        else:
            total += finding.under(group[0]) if len(sets) > 1 and not protocol.pooled else finding
    reasons = list(dict.fromkeys(reasons))
    if not total.tables:
        raise InputError("; ".join(reasons))
    return total + Finding(warnings=[f"Left out: {reason}." for reason in reasons])
