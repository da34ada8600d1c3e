"""The protocols by name: which people each takes, and what it reports."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from gaitauth.datasets import Placement
from gaitauth.datasets.splits import MEASURE_ONLY
from gaitauth.evaluation.metrics.rates import Errors
from gaitauth.evaluation.protocols.activity import carries, running
from gaitauth.evaluation.protocols.carry_lessons import carry_lessons
from gaitauth.evaluation.protocols.cold_start import cold_starts
from gaitauth.evaluation.protocols.data import EvaluationData
from gaitauth.evaluation.protocols.detector import detections
from gaitauth.evaluation.protocols.experiment import Experiment, without_gyroscope
from gaitauth.evaluation.protocols.handover import hand_over
from gaitauth.evaluation.protocols.learning import growth, lesson_safety
from gaitauth.evaluation.protocols.moved_phone import moved_phone
from gaitauth.evaluation.protocols.online import learn_from_feedback
from gaitauth.evaluation.protocols.placement import from_front_pocket, new_placement
from gaitauth.evaluation.protocols.verification import confirmed, open_set, threshold_by_halves, verify
from gaitauth.evaluation.reporting import carry_findings, findings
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


def _conditions(data: EvaluationData, name: str) -> list[carry_findings.Condition]:
    """The set's one experiment, or one for each placement if it has several."""
    title, places = data.title(name), {take.placement for take in data.dataset(name).takes}
    if len(places - {None}) < 2:
        return [carry_findings.Condition(title, places.pop(), verify(data.experiment(name)))]
    return [
        carry_findings.Condition(f"{title}, {placement}", placement, verify(experiment))
        for placement, experiment in data.placements(name).items()
    ]


def _same_carry(data: EvaluationData, name: str) -> Finding:
    results = {placement: verify(experiment) for placement, experiment in data.placements(name).items()}
    return carry_findings.of_same_carry(results, data.model.calibration.match_llr, data.title(name))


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
    return findings.of_cold_starts(cold_starts(experiments), ", ".join(map(data.title, names)))


def _hand_over(data: EvaluationData, name: str, *, headline: str) -> Finding:
    return findings.of_hand_overs(hand_over(data.experiment(name)), data.title(name), headline)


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


_HAND_OVER = (
    "The owner walks, answering each rejection with a confirmation. Then each other person walks off "
    "with the phone for up to 60 s."
)
_ONE_WAY = "on a folder, {} already tries each person's later recordings, whatever their days"

PROTOCOLS = {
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
        ("nps", "brajdic"),
        _same_carry,
        "Enrol and probe in one placement, against impostors who carry the phone there too. A person with a "
        "single walk there enrols on its first half.",
    ),
    "threshold": Protocol(
        ("bbmas", "mcgill", "nps", "brajdic", "hapt"),
        _threshold,
        "Strangers accepted and owners rejected at the model's own threshold, in every set and placement.",
        pooled=True,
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
        "Owners and thieves walk around confirmations. The first row should change the profile, and shows "
        "how often an honest lesson lets a thief in by chance. In the last, both confirmations vouch for the "
        "thief, so learning them is expected.",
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
