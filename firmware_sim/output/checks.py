"""A run held against its scenario's `[expect]` table, and the result as JUnit XML."""

from pathlib import Path
from xml.etree import ElementTree

from gaitauth import State
from gaitauth.evaluation.reporting.page import printable
from gaitauth.runtime.files import write_atomically

from ..scenario.expectations import Expectations
from .summary import Check, Summary, Theft


def checks_of(summary: Summary, expect: Expectations) -> list[Check]:
    verdicts = summary.verdicts
    measured = {
        "thefts_caught_within_s": _slowest_s(verdicts.thefts),
        "stranger_accepted_s": verdicts.stranger_s["accepted"],
        "false_acceptances": verdicts.false_acceptances,
        "owner_accepted_within_s": verdicts.first_accepted_s,
        "false_rejections": verdicts.false_rejections,
        "owner_unlocks_not_accepted": _other_than(State.ACCEPTED, verdicts.owner_unlocks),
        "stranger_unlocks_not_rejected": _other_than(State.REJECTED, verdicts.stranger_unlocks),
        "awake_s": summary.per_hour.awake_s,
        "mean_mw": summary.mean_mw,
        "battery_per_day": summary.battery_per_day,
    }
    return [
        Check(name, limit, value := measured[name], passed=value is not None and value <= limit)
        for name, limit in expect.limits.items()
    ]


def save_junit(summary: Summary, path: Path) -> None:
    """One test case for each check."""
    title, failures = printable(summary.title), sum(not check.passed for check in summary.checks)
    counts = {"tests": str(len(summary.checks)), "failures": str(failures), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=title)
    for check in summary.checks:
        case = ElementTree.SubElement(suite, "testcase", name=check.name, classname=title)
        if not check.passed:
            ElementTree.SubElement(case, "failure", message=str(check))
        ElementTree.SubElement(case, "system-out").text = str(check)
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(printable, summary.notes))
    ElementTree.indent(root)
    write_atomically(path, ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _other_than(state: State, unlocks: dict[str, int]) -> int:
    return sum(unlocks.values()) - unlocks[state]


def _slowest_s(thefts: list[Theft]) -> float | None:
    """None if one was missed. A phone that was already rejected took no time."""
    if any(theft.outcome == "missed" for theft in thefts):
        return None
    return max((theft.after_s or 0.0 for theft in thefts), default=None)
