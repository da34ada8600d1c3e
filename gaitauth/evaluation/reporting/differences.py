"""One model's figures less another's, each with a 95% interval from resampling the same people for both."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gaitauth.evaluation import metrics
from gaitauth.evaluation.metrics.errors import paired_eer_interval, paired_ratio_interval
from gaitauth.evaluation.metrics.rates import Rate, Share
from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.evaluation.reporting.findings import Finding
from gaitauth.evaluation.reporting.page import Table

_HOURLY = "an hour"


@dataclass(frozen=True)
class Difference:
    """`difference` is `second - first`. The `unit` is "share", for fractions, or "an hour"."""

    condition: str
    figure: str
    unit: str
    first: float
    second: float
    difference: float
    interval: metrics.Interval

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return self.interval[0] > 0 or self.interval[1] < 0

    @property
    def cells(self) -> list[str]:
        scale, sign = (1, "") if self.unit == _HOURLY else (100, "%")
        change, low, high = (f"{scale * each:+.1f}" for each in (self.difference, *self.interval))
        values = (f"{scale * each:.1f}{sign}" for each in (self.first, self.second))
        return [self.condition, self.figure, *values, f"{change} ({low} to {high}){' *' * self.is_clear}"]


def differences(first: Finding, second: Finding) -> list[Difference]:
    """For each EER, share and rate that both findings hold."""
    tables, ratios = dict(second.trials), dict(_ratios(second))
    found = [_of_eers(title, table, tables[title]) for title, table in first.trials if title in tables]
    found += [_of_ratios(*key, ratio, ratios[key]) for key, ratio in _ratios(first) if key in ratios]
    return list(filter(None, found))


def differences_table(found: list[Difference], first: str, second: str) -> Table:
    caption = f"{second} less {first}. A star marks an interval that leaves out 0"
    return Table(["", "Figure", first, second, "Difference (95%)"], [each.cells for each in found], caption)


def _ratios(finding: Finding) -> Iterator[tuple[tuple[str, str], Share | Rate]]:
    for table in finding.tables:
        for label, *cells in table.rows:
            row = f"{table.header[0]} {label}".strip()
            for column, cell in zip(table.header[1:], cells, strict=True):
                if isinstance(cell, Share | Rate) and cell.interval:
                    yield (table.caption, f"{row}: {column}".replace(" (95%)", "")), cell


def _of_ratios(condition: str, figure: str, first: Share | Rate, second: Share | Rate) -> Difference:
    people = sorted(first.tallies | second.tallies)
    tallies = np.array(
        [[each.tallies.get(person, (0, 0)) for person in people] for each in (first, second)], float
    )
    before, after = np.divide(*tallies.sum(axis=1).T).tolist()
    unit = _HOURLY if isinstance(first, Rate) else "share"
    return Difference(condition, figure, unit, before, after, after - before, paired_ratio_interval(tallies))


def _of_eers(condition: str, *tables: ScoreTable) -> Difference | None:
    """Over the probes that both models scored, against the profiles that both made."""
    people = [person for person in tables[0].people if person in tables[1].people]
    rows = [
        {probe: row for row, probe in enumerate(zip(each.truth, each.origins, strict=False))}
        for each in tables
    ]
    probes = [probe for probe in rows[0] if probe in rows[1]]
    scores = np.array(
        [
            table.scores[[own[probe] for probe in probes]][:, [table.people.index(each) for each in people]]
            for table, own in zip(tables, rows, strict=True)
        ]
    )
    scores[:, np.isnan(scores).any(axis=0)] = np.nan
    first, second = (ScoreTable(each, people, [person for person, _ in probes]) for each in scores)
    if not (first.genuine.size and first.impostor.size):
        return None
    before, after = (metrics.eer(each.genuine, each.impostor) for each in (first, second))
    return Difference(
        condition, "EER", "share", before, after, after - before, paired_eer_interval(first, second)
    )
