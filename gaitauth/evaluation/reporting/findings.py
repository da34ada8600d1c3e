"""Results laid out for readers: the tables, figures and JSON of each kind of experiment."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from gaitauth.datasets import Activity
from gaitauth.evaluation import metrics
from gaitauth.evaluation.metrics.rates import Errors, Share
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.evaluation.protocols.learning import ScriptResult, Stage
from gaitauth.evaluation.protocols.online import MEASURES, Feedback
from gaitauth.evaluation.protocols.streams import Answers
from gaitauth.evaluation.protocols.verification import MAX_UNSCORED, OpenSet, Verification
from gaitauth.evaluation.reporting import figures
from gaitauth.evaluation.reporting.page import Figure, Table, percent, summary_table

MODEL, BASELINE = "Model", "Spectra + LDA"
_MOST_STRANGERS = 0.15  # above it, the report sounds an alarm
_MEASURE_TITLES = dict(zip(MEASURES, ("Mistake rate", "Average precision", "AUROC"), strict=True))


@dataclass
class Finding:
    """What a protocol found.

    Attributes:
        values: JSON, with rates as fractions.
        headlines: The tiles of the page's summary. Those whose labels are in `bad_headlines` stand out.
        alarms: Warnings that also head the whole report.
        trials: Each condition's scores.
    """

    values: dict[str, Any] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    headlines: list[tuple[str, str, str]] = field(default_factory=list)
    drawings: list[Callable[[], Sequence[Figure]]] = field(default_factory=list)
    alarms: list[str] = field(default_factory=list)
    bad_headlines: list[str] = field(default_factory=list)
    trials: list[tuple[str, ScoreTable]] = field(default_factory=list)

    def __add__(self, other: "Finding") -> "Finding":
        return Finding(
            self.values | other.values,
            self.tables + other.tables,
            list(dict.fromkeys(self.warnings + other.warnings)),
            self.headlines + other.headlines,
            self.drawings + other.drawings,
            list(dict.fromkeys(self.alarms + other.alarms)),
            self.bad_headlines + other.bad_headlines,
            self.trials + other.trials,
        )

    def named(self, model: str) -> "Finding":
        """With the model's name on all that a reader sees, for a report on several."""

        def titled(draw: Callable[[], Sequence[Figure]]) -> Callable[[], Sequence[Figure]]:
            return lambda: [replace(each, title=f"{model}: {each.title}") for each in draw()]

        return Finding(
            {model: self.values},
            [replace(each, caption=f"{model}: {each.caption}") for each in self.tables],
            self.warnings,
            [(f"{model}: {label}", value, note) for label, value, note in self.headlines],
            list(map(titled, self.drawings)),
            [f"{model}: {each}" for each in self.alarms],
            [f"{model}: {each}" for each in self.bad_headlines],
        )

    def under(self, key: str) -> "Finding":
        return replace(self, values={key: self.values})


def near_chance(eer: float, caption: str) -> list[str]:
    alarm = (
        f"{caption}: an EER of {percent(eer)} is near chance (50%). The model cannot tell these people apart."
    )
    return [alarm] if eer >= metrics.NEAR_CHANCE_EER else []


def lets_strangers_in(accepted: Share, caption: str) -> list[str]:
    share = accepted.share or 0.0
    alarm = f"{caption}: {percent(share)} of strangers are accepted. Run `gaitauth calibrate` on people like these."
    return [alarm] if share > _MOST_STRANGERS else []


def of_verification(
    result: Verification, baseline: Verification | None, caption: str, headline: str
) -> Finding:
    """Its figures are drawn if the table kept embeddings."""
    summary, table = result.summary, result.table
    summaries, tables = {MODEL: summary}, {MODEL: table}
    if baseline:
        summaries[BASELINE], tables[BASELINE] = replace(baseline.summary, cllr=None), baseline.table
    values = asdict(summary) | {
        "unscored_share": table.unscored_share,
        "not_enrolled": list(result.not_enrolled),
        "not_taught": list(result.not_taught),
        "per_person": [asdict(each) for each in metrics.person_errors(table)],
        "baseline": asdict(summaries[BASELINE]) if baseline else None,
    }
    warnings = [
        f"{cause}: {', '.join(people)}."
        for cause, people in (("Could not enrol", result.not_enrolled), ("Got no lesson", result.not_taught))
        if people
    ]
    if table.unscored_share > MAX_UNSCORED:
        warnings.append(
            f"{caption}: {percent(table.unscored_share)} of probes got no score, which flatters the rest."
        )
    low, high = map(percent, summary.eer_interval)
    headlines = [(headline, percent(summary.eer), f"95%: {low} to {high}")] if headline else []
    finding = Finding(
        values, [summary_table(summaries, caption)], warnings, headlines, trials=[(caption, table)]
    )
    if alarms := near_chance(summary.eer, caption):
        finding.alarms, finding.bad_headlines = alarms, [headline]
    if table.embeddings is not None:
        finding.drawings.append(lambda: figures.standard_figures(tables))
    return finding


def of_answers(one: Errors, many: OpenSet | None, caption: str) -> Finding:
    rows: list[list[object]] = [["One profile", one.false_accepts, one.false_rejects, None]]
    if many:
        rows.append(
            [f"{many.profiles} enrolled", many.strangers_named, many.owners_unnamed, many.owners_misnamed]
        )
    header = ["", "Strangers accepted (95%)", "Owners not accepted (95%)", "Owners misnamed (95%)"]
    table = Table(header, rows, f"{caption}: identify at the model's threshold")
    values = {"one_profile": asdict(one), "open_set": many and asdict(many)}
    return Finding(values, [table], alarms=lets_strangers_in(one.false_accepts, caption))


def of_three_answers(lengths: Mapping[float, tuple[Answers, Answers]], caption: str) -> Finding:
    """Takes the owners' and the strangers' answers, by a recording's length in seconds."""
    found = {
        f"{who}, {length_s:g} s": answers
        for length_s, both in lengths.items()
        for who, answers in zip(("owners", "strangers"), both, strict=True)
    }
    rows = [[name.capitalize(), each.accepted.trials, *vars(each).values()] for name, each in found.items()]
    table = Table(
        ["", "Recordings", "Accepted", "Unknown", "Rejected"], rows, f"{caption}: what verify answers"
    )
    return Finding({"answers": {name: asdict(each) for name, each in found.items()}}, [table])


def of_halves(halves: Mapping[str, Errors], caption: str) -> Finding:
    rows = [
        [name, f"{each.threshold:.2f}", each.false_accepts, each.false_rejects]
        for name, each in halves.items()
    ]
    header = ["Fitted on the", "Threshold", "False accepts (95%)", "False rejects (95%)"]
    table = Table(header, rows, f"{caption}: a threshold from half the people, tried on the other half")
    return Finding({"halves": {name: asdict(each) for name, each in halves.items()}}, [table] if rows else [])


def of_placements(places: Mapping[str, tuple[ScoreTable, ScoreTable]]) -> Finding:
    values, rows = {}, []
    for name, (untaught, taught) in places.items():
        before, after = (
            metrics.eer(each.genuine, each.impostor) if each.genuine.size and each.impostor.size else None
            for each in (untaught, taught)
        )
        values[name] = {"people": len(taught.people), "eer": before, "taught_eer": after}
        rows.append([name, len(taught.people), percent(before), percent(after)])
    table = Table(["Placement", "People", "EER, no learning", "EER after 20 s"], rows, "By placement")
    return Finding({"by_placement": values}, [table])


def of_detections(shares: Mapping[Activity, Share], caption: str) -> Finding:
    rows = [
        [activity.value, "hits" if activity.gives_evidence else "false alarms", share, share.trials]
        for activity, share in shares.items()
    ]
    table = Table(["Activity", "Counted as", "Taken for walking (95%)", "Windows"], rows, caption)
    return Finding({activity.value: asdict(share) for activity, share in shares.items()}, [table])


def of_growth(stages: Sequence[Stage], caption: str) -> Finding:
    rows = [
        [
            each.lessons,
            f"{each.prototypes:.0f}",
            each.errors.false_accepts,
            each.errors.false_rejects,
            percent(each.eer),
        ]
        for each in stages
    ]
    header = ["Lessons", "Prototypes", "False accepts (95%)", "False rejects (95%)", "EER"]
    values = [
        {
            "lessons": each.lessons,
            "prototypes": each.prototypes,
            "errors": asdict(each.errors),
            "eer": each.eer,
        }
        for each in stages
    ]
    trials = [(f"{caption}, {each.lessons} lessons", each.table) for each in stages]
    return Finding({"stages": values}, [Table(header, rows, caption)], trials=trials)


def of_scripts(scripts: Mapping[str, ScriptResult], caption: str) -> Finding:
    rows = [
        [name, each.lesson_kept.trials, each.lesson_kept, each.thief_let_in] for name, each in scripts.items()
    ]
    header = ["Who walks", "Trials", "Profile changed (95%)", "Thief let in by it (95%)"]
    return Finding({name: asdict(each) for name, each in scripts.items()}, [Table(header, rows, caption)])


def of_feedback(feedback: Feedback, caption: str) -> Finding:
    means = {name: {each: feedback.mean(name, each) for each in MEASURES} for name in feedback.results}
    tests = feedback.sign_tests
    verdicts: dict[str, list[str]] = {}
    for test in tests:
        cell = f"{test.wins}–{test.losses}, p = {test.p_value:.2g}"
        verdicts.setdefault(f"{test.learner} / {test.rival}", []).append(cell)
    rows = [[name, *(percent(*cell) for cell in row.values())] for name, row in means.items()]
    titles = list(_MEASURE_TITLES.values())
    tables = [
        Table(["Learner", *(f"{title} (95%)" for title in titles)], rows, caption),
        Table(
            ["", *titles],
            [[pair, *cells] for pair, cells in verdicts.items()],
            f"{caption}: people for whom the first did better–worse",
        ),
    ]
    learners = {
        name: {measure: {"mean": mean, "interval": interval} for measure, (mean, interval) in row.items()}
        for name, row in means.items()
    }
    values = {"people": len(feedback.people), "learners": learners, "sign_tests": list(map(asdict, tests))}
    return Finding(values, tables)
