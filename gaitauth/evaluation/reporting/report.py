"""A whole evaluation: run the protocols, and write their findings as JSON, Markdown and one page."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gaitauth.evaluation import provenance
from gaitauth.evaluation.catalogue import PROTOCOLS, chosen_protocols, run_protocol
from gaitauth.evaluation.protocols.data import EvaluationData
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
        model = f"{data.model.folder.resolve().name} ({data.model.space_id})"
        return f"Model {model} on {people}, seed {data.seed}."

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
        tables = ((name, *trials) for name, each in self.findings.items() for trials in each.trials)
        write_atomically(folder / "trials.csv", trials_csv(tables))
        write_atomically(folder / "tables.md", self.as_markdown().encode())
        write_page(folder / "report.html", "Gait evaluation", self.sections(), lead=self.subject)
        return folder / "report.html"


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
