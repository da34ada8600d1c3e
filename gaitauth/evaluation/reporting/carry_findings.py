"""The findings of the protocols about where the phone is carried, and what its carrier is doing."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from gaitauth.datasets import Placement
from gaitauth.evaluation.metrics import error_rates
from gaitauth.evaluation.metrics.rates import Errors, Share
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.evaluation.protocols.activity import Running
from gaitauth.evaluation.protocols.carry_lessons import BeforeAndAfter
from gaitauth.evaluation.protocols.moved_phone import Moves
from gaitauth.evaluation.protocols.streams import Answers, Streams
from gaitauth.evaluation.protocols.verification import Verification
from gaitauth.evaluation.reporting.findings import Finding, lets_strangers_in, near_chance
from gaitauth.evaluation.reporting.page import Table, percent
from gaitauth.evaluation.reporting.stream_findings import of_streams
from gaitauth.runtime import Carry

_ERRORS = ["Strangers accepted (95%)", "Owners not accepted (95%)"]
_THRESHOLD_STEPS = (-2, -1, 0, 1, 2)
_FEWEST_FOR_WORST = 8  # people; with fewer, one pair of look-alikes decides the figure


@dataclass(frozen=True)
class Condition:
    """One set's people, with the phone in one placement. `owners` are `verify`'s answers to their probes."""

    title: str
    placement: Placement | None
    result: Verification
    owners: Answers
    streams: Streams

    @property
    def region(self) -> str:
        if self.placement is None:
            return "anywhere"
        return "in a pocket" if self.placement.carry is Carry.LEG else "off the leg"


def of_conditions(conditions: Sequence[Condition], threshold: float, caption: str) -> Finding:
    finding, rows = Finding(), []
    for each in conditions:
        title, table = each.title, each.result.table
        if not (table.genuine.size and table.impostor.size):
            finding.warnings.append(f"Left out: {title} has too few scored probes.")
            continue
        summary, errors = each.result.summary, Errors.at(table, threshold)
        parts = {
            "one_profile": asdict(errors),
            "owners": asdict(each.owners),
            "streams": asdict(each.streams),
        }
        finding.values[title] = asdict(summary) | parts
        finding.alarms += near_chance(summary.eer, title) + lets_strangers_in(errors.false_accepts, title)
        finding.trials.append((title, table))
        eer, probes = percent(summary.eer, summary.eer_interval), f"{summary.probes} ({summary.unscored})"
        rows.append([title, summary.people, probes, eer, errors.false_accepts, *vars(each.owners).values()])
    header = ["", "People", "Probes (unscored)", "EER", "Strangers accepted"]
    header += ["Owners accepted", "Owners unknown", "Owners rejected"]
    finding.tables = [Table(header, rows, f"{caption}: probes of 10 s")] if rows else []
    streams = of_streams(
        {each.title: each.streams for each in conditions if each.title in finding.values}, caption
    )
    return finding + replace(streams, values={})


def of_threshold(conditions: Sequence[Condition], threshold: float) -> Finding:
    finding = of_conditions(conditions, threshold, "Every set")
    measured, worst = finding.values, {}

    def strangers(title: str) -> float:
        """On probes or on streams, whichever is more."""
        found = measured[title]
        return max(
            found["one_profile"]["false_accepts"]["share"],
            found["streams"]["strangers_accepted"]["share"] or 0,
        )

    for region in dict.fromkeys(each.region for each in conditions):
        titles = [each.title for each in conditions if each.region == region and each.title in measured]
        if titles := [each for each in titles if measured[each]["people"] >= _FEWEST_FOR_WORST] or titles:
            title, label = max(titles, key=strangers), f"Strangers accepted {region}, at worst"
            worst[region] = {"condition": title, "strangers_accepted": strangers(title)}
            finding.headlines.append((label, percent(strangers(title)), title))
            finding.bad_headlines += [label] * any(each.startswith(title) for each in finding.alarms)
    finding.values = {"conditions": measured, "worst": worst}
    return finding + _of_other_thresholds(finding.trials, threshold)


def _of_other_thresholds(tables: Sequence[tuple[str, ScoreTable]], shipped: float) -> Finding:
    """What a team gets from `identify(threshold=)`."""
    thresholds = [round(shipped + step, 3) for step in _THRESHOLD_STEPS]
    rates = {
        title: [error_rates(each.genuine, each.impostor, x) for x in thresholds] for title, each in tables
    }
    rows = [[title, *(f"{percent(far)}, {percent(frr)}" for far, frr in row)] for title, row in rates.items()]
    header = ["Threshold", *(f"{each:g}" for each in thresholds)]
    table = Table(header, rows, "Strangers accepted and owners not accepted, at other thresholds")
    return Finding({"other_thresholds": {"thresholds": thresholds, "rates": rates}}, [table] if rows else [])


def of_moves(places: Mapping[str, Moves], caption: str) -> Finding:
    def seconds(median_s: float | None) -> str | None:
        return None if median_s is None else f"{median_s:.1f} s"

    header = ["Moved to", "Moves", "Owner rejected (95%)", "Unknown in 10 s", "Median"]
    header += ["Accepted again in 10 s", "Median", "Thieves accepted (95%)"]
    rows = [
        [
            place,
            each.rejected.trials,
            each.rejected,
            percent(each.unknown_in_10_s.share),
            seconds(each.median_to_unknown_s),
            percent(each.accepted_again.share),
            seconds(each.median_to_accepted_s),
            each.thieves_accepted,
        ]
        for place, each in places.items()
    ]
    return Finding({place: asdict(each) for place, each in places.items()}, [Table(header, rows, caption)])


def of_carry_lessons(places: Mapping[Placement, BeforeAndAfter], threshold: float, caption: str) -> Finding:
    finding, rows = Finding(), []
    for place, tables in places.items():
        for when, table in (("before", tables.before), ("after", tables.after)):
            errors = Errors.at(table, threshold)
            finding.values.setdefault(str(place), {})[when] = asdict(errors)
            finding.trials.append((f"{caption}, {place}, {when} the lessons", table))
            rows.append([f"{place}, {when}", errors.false_accepts, errors.false_rejects])
    finding.tables = [Table(["Probed in the", *_ERRORS], rows, caption)]
    streams = {f"{caption}, {place}, after the lessons": each.streams for place, each in places.items()}
    return finding + of_streams(streams, caption).under("streams")


def of_carries(places: Mapping[Placement, Mapping[Carry, Share]], caption: str) -> Finding:
    rows = [[place, shares[Carry.LEG].trials, *shares.values()] for place, shares in places.items()]
    header = ["Placement", "Windows", *(f"{carry.capitalize()} (95%)" for carry in Carry)]
    values = {
        str(place): {str(carry): asdict(share) for carry, share in shares.items()}
        for place, shares in places.items()
    }
    return Finding(values, [Table(header, rows, caption)])


def of_running(sets: Mapping[str, Running]) -> Finding:
    header = ["", "Runs", "Seen within 5 s (95%)", "Walking windows", "Taken for running (95%)"]
    rows = [
        [title, *(cell for share in vars(each).values() for cell in (share.trials, share))]
        for title, each in sets.items()
    ]
    return Finding({title: asdict(each) for title, each in sets.items()}, [Table(header, rows, "Running")])
