"""A whole evaluation: run the protocols, and write their findings as JSON, Markdown and one page."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from gaitauth.evaluation import provenance
from gaitauth.evaluation.catalogue import PROTOCOLS, chosen_protocols, run_protocol
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.evaluation.protocols.data import EvaluationData
from gaitauth.evaluation.reporting.differences import Difference, differences, differences_table
from gaitauth.evaluation.reporting.findings import Finding
from gaitauth.evaluation.reporting.page import (
    Block,
    Section,
    Table,
    Text,
    Tiles,
    cell_text,
    markdown_table,
    write_page,
)
from gaitauth.evaluation.reporting.trials import trials_csv
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.files import write_atomically

FORMAT = 1
_READING = (
    "Brackets hold 95% intervals: from resampling people, or Poisson for counts. Gait is a passive second "
    "signal, far from the 1 false accept in 10,000 asked of a biometric that unlocks."
)
_NO_BASELINE = (
    "There is no baseline: it trains on bbmas, motionsense or wisdm, and the data folder has none of them."
)
_NO_RECORD = "This bundle does not record who trained it: make sure that none of these people did."


@dataclass(frozen=True)
class Report:
    """`skipped` gives the reason for each protocol that could not run."""

    data: EvaluationData
    findings: dict[str, Finding]
    skipped: dict[str, str]

    @property
    def subject(self) -> str:
        data = self.data
        people = (
            f"the people in {data.own.name}" if data.own else f"{data.people} people, fold {data.test_fold}"
        )
        return f"{self._models} on {people}, seed {data.seed}."

    @property
    def _models(self) -> str:
        return f"Model {self.data.model.folder.resolve().name} ({self.data.model.space_id})"

    def _trials(self) -> Iterator[tuple[str, str, str, ScoreTable]]:
        model = self.data.model.folder.resolve().name
        return ((model, name, *trials) for name, each in self.findings.items() for trials in each.trials)

    @property
    def notes(self) -> list[str]:
        notes = [f"Skipped {name}: {reason}." for name, reason in self.skipped.items()]
        lacking = any(each.values.get("baseline", True) is None for each in self.findings.values())
        unrecorded = provenance.TRAINED not in provenance.record_of(self.data.model)
        return notes + [_NO_BASELINE] * lacking + [_NO_RECORD] * unrecorded

    @property
    def alarms(self) -> list[str]:
        """What must be read before any figure: a model that fails, or people whom it has seen."""
        return list(dict.fromkeys(alarm for each in self.findings.values() for alarm in each.alarms))

    def as_json(self) -> dict[str, Any]:
        data = self.data
        return {
            "format": FORMAT,
            "model": str(data.model.folder),
            "space_id": data.model.space_id,
            "people": "own" if data.own else data.people.value,
            "test_fold": data.test_fold,
            "seed": data.seed,
            "protocols": {
                name: each.values | {"warnings": each.alarms + each.warnings}
                for name, each in self.findings.items()
            },
            "skipped": self.skipped,
            "alarms": self.alarms,
        }

    def as_markdown(self) -> str:
        parts = list(map(_escaped, [self.subject, *self.alarms, *self.notes]))
        for name, finding in self.findings.items():
            parts += [
                f"### {name}",
                *map(_escaped, [PROTOCOLS[name].method, *finding.alarms, *finding.warnings]),
            ]
            parts += map(_markdown, finding.tables)
        return "\n\n".join(parts) + "\n"

    def sections(self) -> list[Section]:
        headlines = [each for finding in self.findings.values() for each in finding.headlines]
        summary: list[Block] = [
            *(Text(each, warning=True) for each in self.alarms),
            Tiles(headlines, {label for each in self.findings.values() for label in each.bad_headlines}),
            Text(_READING),
            *(Text(each, warning=True) for each in self.notes),
        ]
        sections = [Section("Summary", summary)]
        for name, finding in self.findings.items():
            warnings = [Text(each, warning=True) for each in finding.alarms + finding.warnings]
            drawn = [figure for draw in finding.drawings for figure in draw()]
            sections.append(Section(name, [Text(PROTOCOLS[name].method), *warnings, *finding.tables, *drawn]))
        return sections

    def write(self, folder: Path | str) -> Path:
        """Write results.json, trials.csv, tables.md and report.html, and return the last one's path."""
        folder = Path(folder)
        write_atomically(
            folder / "results.json", json.dumps(self.as_json(), indent=2, allow_nan=False).encode()
        )
        write_atomically(folder / "trials.csv", trials_csv(self._trials()))
        write_atomically(folder / "tables.md", self.as_markdown().encode())
        write_page(folder / "report.html", "Gait evaluation", self.sections(), lead=self.subject)
        return folder / "report.html"


@dataclass(frozen=True)
class Comparison(Report):
    """Several models' reports as one. `reports` holds each model's own, by name."""

    reports: Mapping[str, Report]

    @classmethod
    def of(cls, reports: Mapping[str, Report]) -> "Comparison":
        skipped = {
            protocol: f"{reason} ({name})"
            for name, each in reports.items()
            for protocol, reason in each.skipped.items()
        }
        comparison = cls(next(iter(reports.values())).data, {}, skipped, reports)
        first = next(iter(reports))
        for protocol in PROTOCOLS:
            parts = [
                Finding(tables=[differences_table(found[protocol], first, name)])
                for name, found in comparison.differences.items()
                if found.get(protocol)
            ]
            parts += [
                each.findings[protocol].named(name)
                for name, each in reports.items()
                if protocol in each.findings
            ]
            if parts:
                comparison.findings[protocol] = sum(parts, Finding())
        return comparison

    @cached_property
    def differences(self) -> dict[str, dict[str, list[Difference]]]:
        """Each later model's figures less the first's, by its name and then by protocol."""
        (_, first), *others = self.reports.items()
        return {
            name: {
                protocol: differences(finding, other.findings[protocol])
                for protocol, finding in first.findings.items()
                if protocol in other.findings
            }
            for name, other in others
        }

    @property
    def notes(self) -> list[str]:
        return [f"{name}: {note}" for name, each in self.reports.items() for note in each.notes]

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "models": {name: each.as_json() for name, each in self.reports.items()},
            "differences": {
                name: {protocol: list(map(asdict, each)) for protocol, each in found.items()}
                for name, found in self.differences.items()
            },
            "alarms": self.alarms,
        }

    @property
    def _models(self) -> str:
        return "Models " + ", ".join(
            f"{name} ({each.data.model.space_id})" for name, each in self.reports.items()
        )

    def _trials(self) -> Iterator[tuple[str, str, str, ScoreTable]]:
        return ((name, *trials[1:]) for name, each in self.reports.items() for trials in each._trials())


def evaluate(
    data: EvaluationData, protocols: Iterable[str] = (), on_start: Callable[[str], object] = lambda _: None
) -> Report:
    """Run the named protocols, or all that the data allows. Raises InputError if none can run."""
    findings, skipped = {}, {}
    for name in chosen_protocols(protocols):
        on_start(name)
        try:
            findings[name] = run_protocol(data, name)
        except InputError as error:
            skipped[name] = str(error)
    if not findings:
        name, reason = next(iter(skipped.items()))
        raise InputError(f"no protocol can run; {name}: {reason}")
    return Report(data, findings, skipped)


def _escaped(cell: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", cell_text(cell))


def _markdown(table: Table) -> str:
    header, *rows = ([_escaped(cell) for cell in row] for row in (table.header, *table.rows))
    return f"**{_escaped(table.caption)}**\n\n{markdown_table(header, rows)}"
