"""The findings of the protocols that follow a stream with an `Authenticator`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict

from gaitauth.evaluation.protocols.cold_start import ColdStart
from gaitauth.evaluation.protocols.daily_use import DailyUse
from gaitauth.evaluation.protocols.flaws import FlawOutcome
from gaitauth.evaluation.protocols.handover import HandOvers, HandOverSummary
from gaitauth.evaluation.protocols.streams import HORIZON_S, Streams
from gaitauth.evaluation.reporting import figures
from gaitauth.evaluation.reporting.findings import Finding, lets_strangers_in
from gaitauth.evaluation.reporting.page import Table, percent

_FEWEST_CAUGHT = 0.7  # below it, the report sounds an alarm


def of_streams(conditions: Mapping[str, Streams], caption: str) -> Finding:
    header = ["", "Strangers ever accepted", "Thieves accepted at 30 s", "Thieves rejected in 30 s"]
    header += ["Owners accepted", "Owners unknown", "Owners rejected", "Owners rejected after a login"]
    rows = [
        [
            title,
            each.strangers_accepted,
            each.thieves_accepted,
            each.thieves_rejected,
            *vars(each.owners).values(),
            each.owners_rejected_after_login,
        ]
        for title, each in conditions.items()
    ]
    alarms = [
        alarm
        for title, each in conditions.items()
        for alarm in lets_strangers_in(each.strangers_accepted, f"{title}, on a stream")
    ]
    values = {title: asdict(each) for title, each in conditions.items()}
    return Finding(
        values, [Table(header, rows, f"{caption}: streams of a minute")] if rows else [], alarms=alarms
    )


def of_flaws(outcomes: Sequence[FlawOutcome], caption: str) -> Finding:
    header = ["Flaw", "Enrolment refused", "Gyroscope left out", "Strangers ever accepted", "Owners accepted"]
    alarms = [
        x for each in outcomes for x in lets_strangers_in(each.strangers_accepted, f"{caption}, {each.flaw}")
    ]
    table = Table(header, [list(vars(each).values()) for each in outcomes], caption)
    return Finding({each.flaw: asdict(each) for each in outcomes}, [table], alarms=alarms)


def of_daily_use(result: DailyUse, caption: str, *, headline: bool) -> Finding:
    unlocks = {"All": result.unlocks, "The first": result.first_unlock, "After ten": result.after_ten_unlocks}
    rows = [[name, each.accepted.trials, *vars(each).values()] for name, each in unlocks.items()]
    header = ["Unlocks", "Count", "Owners accepted", "Owners unknown", "Owners rejected"]
    others = {
        "Thieves rejected in 30 s": result.thieves_rejected,
        "Thieves accepted at 30 s": result.thieves_accepted,
        "Strangers ever accepted, by walk": result.strangers_accepted,
        "Strangers ever accepted, in any of their placements": result.strangers_accepted_anywhere,
        "Thieves rejected after entering the PIN ten times": result.pin_thieves_rejected,
    }
    tables = [
        Table(header, rows, f"{caption}: the state at an unlock"),
        Table(
            ["", "Trials", "Share"],
            [[name, each.trials, each] for name, each in others.items()],
            f"{caption}: against the grown profile",
        ),
    ]
    finding = Finding(asdict(result), tables, alarms=lets_strangers_in(result.strangers_accepted, caption))
    if headline:
        note = f"{percent(result.thieves_rejected.share)} of thieves are, in 30 s"
        finding.headlines.append(
            ("Owners rejected at an unlock", percent(result.unlocks.rejected.share), note)
        )
    return finding


def _seconds(delay_s: float | None) -> str:
    return f"over {HORIZON_S:.0f} s" if delay_s is None else f"{delay_s:.1f} s"


_HAND_OVER_ROWS: dict[str, Callable[[HandOverSummary], object]] = {
    "False rejections per walking hour (95%)": lambda each: each.false_rejections,
    "Most rejected owner": lambda each: "{1} (person {0})".format(*each.most_rejected),
    "Owners' walking accepted (95%)": lambda each: each.walking_accepted,
    "Inferences a window, while accepted": lambda each: (
        each.inferences_per_window and f"{each.inferences_per_window:.2f}"
    ),
    "Hand-overs": lambda each: each.caught_in_30_s.trials,
    "Caught within 30 s (95%)": lambda each: each.caught_in_30_s,
    "Still accepted at 30 s (95%)": lambda each: each.accepted_at_30_s,
    "Time to reject, median": lambda each: _seconds(each.median_delay_s),
    "Time to reject, 90th percentile": lambda each: _seconds(each.p90_delay_s),
    "Least protected owner, caught": lambda each: (
        f"{percent(each.least_protected[1])} (person {each.least_protected[0]})"
    ),
    "Impostors accepted from a cold start (95%)": lambda each: each.cold_start_accepts,
}


def of_hand_overs(presets: Mapping[str, HandOvers], caption: str, headline: str = "") -> Finding:
    summaries = {name: each.summary for name, each in presets.items()}
    values = {name: asdict(each) for name, each in summaries.items()}
    for name, each in presets.items():
        values[name]["per_owner"] = [
            {"person": run.person, "rejections": run.rejections, "walking_s": run.walking_s}
            | {"impostors": len(run.thieves), "caught_share": run.caught_share}
            for run in each.runs
        ]
    rows = [[title, *map(cell, summaries.values())] for title, cell in _HAND_OVER_ROWS.items()]
    finding = Finding(values, [Table(["", *summaries], rows, caption)])
    finding.drawings.append(
        lambda: [figures.time_to_reject({n: p.delays_s for n, p in presets.items()}, HORIZON_S)]
    )
    if headline and (usual := summaries.get("balanced")):
        per_hour = usual.false_rejections.per_hour or 0
        caught = usual.caught_in_30_s.share or 0.0
        note = f"by balanced, at {per_hour:.1f} false rejections an hour"
        finding.headlines.append((headline, percent(caught), note))
        if caught < _FEWEST_CAUGHT:
            finding.bad_headlines.append(headline)
            finding.alarms.append(f"{caption}: {percent(1 - caught)} of thieves are not caught within 30 s.")
    return finding


def of_cold_starts(curve: Sequence[ColdStart], caption: str) -> Finding:
    columns = {
        "Strangers accepted": [each.strangers_accepted for each in curve],
        "Thieves rejected": [each.thieves_rejected for each in curve],
        "Owners named": [each.owners_named for each in curve],
        "Owners misnamed": [each.owners_misnamed for each in curve],
        "Owners rejected": [each.owners_rejected for each in curve],
    }
    sizes = [each.profiles for each in curve]
    table = Table(
        ["Profiles", *(f"{name} (95%)" for name in columns)],
        list(zip(sizes, *columns.values(), strict=True)),
        caption,
    )
    return Finding({"curve": list(map(asdict, curve))}, [table])
