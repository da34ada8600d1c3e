"""A comparison's table and CMC curves, beside the published figures."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from gaitauth.comparison.study import Result
from gaitauth.comparison.trainer import BATCH, Budget
from gaitauth.datasets.closed_set import ClosedSet
from gaitauth.evaluation import metrics
from gaitauth.evaluation.reporting import figures
from gaitauth.evaluation.reporting.page import (
    Figure,
    Section,
    Table,
    Text,
    markdown_table,
    percent,
    write_page,
)
from gaitauth.runtime.files import write_atomically

FORMAT = 1
MAX_RANK = 20
SOURCE = "Delgado-Santos et al., Pattern Recognition 143 (2023) 109798"

# Rank-1 in percent, on whuGAIT and on OU-ISIR.
PUBLISHED = {
    "paper": (94.25, 93.33),
    "cnn": (75.31, 32.51),
    "rnn": (82.42, 44.15),
    "cnn-rnn": (84.54, 46.63),
    "vanilla": (87.73, 54.51),
    "informer": (89.26, 59.40),
    "autoformer": (89.44, 63.10),
    "block-recurrent": (91.78, 64.52),
    "that": (92.99, 85.74),
    "temporal-full": (90.96, 57.06),
    "temporal-probsparse": (91.07, 59.48),
    "temporal-autocorrelation": (91.15, 60.61),
    "temporal": (92.45, 68.20),
    "channel-sinusoidal": (91.68, 70.55),
    "channel-full": (92.28, 90.77),
    "channel-probsparse": (93.26, 91.20),
    "channel": (93.64, 92.19),
}
HEADER = (
    "Network",
    "Rank-1 (95%)",
    "Rank-5",
    "Rank-10",
    "Parameters",
    "Latency",
    "Published, whuGAIT",
    "Published, OU-ISIR",
)
FOOTNOTE = (
    "Intervals come from resampling people. Latency is the fastest call on one window, in torch, on one CPU "
    f"thread. The published rank-1 figures are quoted from {SOURCE}, not measured here."
)


@dataclass(frozen=True)
class Row:
    """Rates are fractions. `cmc` runs from rank 1 to rank 20, or to the number of people."""

    network: str
    rank1: float
    rank1_interval: metrics.Interval
    rank5: float
    rank10: float
    parameters: int
    latency_ms: float
    published: dict[str, float]
    cmc: list[float]
    checkpoint: str

    @classmethod
    def of(cls, result: Result) -> "Row":
        cmc = metrics.cmc(result.scores)[:MAX_RANK].tolist()
        quoted = PUBLISHED.get(result.name, ()) if result.built_in else ()
        return cls(
            network=result.name,
            rank1=cmc[0],
            rank1_interval=metrics.mean_interval(metrics.ranks(result.scores) == 1, result.scores.truth),
            rank5=cmc[:5][-1],
            rank10=cmc[:10][-1],
            parameters=result.parameters,
            latency_ms=result.latency_ms,
            published={
                name: round(each / 100, 4) for name, each in zip(("whugait", "ouisir"), quoted, strict=False)
            },
            cmc=cmc,
            checkpoint=str(result.checkpoint),
        )

    def cells(self) -> list[str]:
        quoted = [f"{each:.2%}" for each in self.published.values()] or ["–", "–"]
        ranks = [percent(self.rank1, self.rank1_interval), percent(self.rank5), percent(self.rank10)]
        return [self.network, *ranks, f"{self.parameters:,}", f"{self.latency_ms:.2f} ms", *quoted]


class Report:
    """The rows, best first. `protocol` names how `data` was split."""

    def __init__(self, results: Sequence[Result], data: ClosedSet, protocol: str, budget: Budget) -> None:
        self.rows = sorted(map(Row.of, results), key=lambda row: -row.rank1)
        self.data, self.protocol, self.budget = data, protocol, budget

    @property
    def method(self) -> str:
        data, augmented = self.data, "augmented " if self.budget.augment else ""
        return (
            f"{data.name}, {self.protocol}: {len(data.people)} people and {len(data.test):,} test windows of "
            f"{data.test.length} samples. Each network trained on {self.budget.steps * BATCH:,} {augmented}"
            f"windows, drawn from {len(data.train):,} with seed {self.budget.seed}, "
            f"by {'Muon' if self.budget.muon else 'AdamW'}."
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "dataset": self.data.name,
            "protocol": self.protocol,
            "people": len(self.data.people),
            "length": self.data.test.length,
            "train_windows": len(self.data.train),
            "test_windows": len(self.data.test),
            "budget": asdict(self.budget),
            "notes": list(self.data.notes),
            "published_source": SOURCE,
            "networks": [asdict(row) for row in self.rows],
        }

    def as_markdown(self) -> str:
        return markdown_table(HEADER, (row.cells() for row in self.rows)) + "\n"

    def cmc_figure(self) -> Figure:
        with figures.canvas(wide=True) as axes:
            for number, row in enumerate(self.rows):
                line = ("-", "--", ":")[number // len(figures.COLOURS) % 3]
                ranks = np.arange(1, len(row.cmc) + 1)
                axes.plot(ranks, row.cmc, linestyle=line, marker=".", label=figures.label(row.network))
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            axes.set(xlabel="Rank", ylabel="Identified")
            caption = "How often the right person is among a window's best matches."
            return figures.finish(axes, "CMC", caption, legend="lower right")

    def write(self, folder: Path) -> Path:
        """Write results.json, table.md, cmc.svg and report.html, and return the last one's path."""
        cmc, page = self.cmc_figure(), folder / "report.html"
        write_atomically(folder / "results.json", json.dumps(self.as_json(), indent=2).encode())
        write_atomically(folder / "table.md", self.as_markdown().encode())
        write_atomically(folder / "cmc.svg", cmc.svg)
        notes = [Text(note, warning=True) for note in self.data.notes]
        table = Table(HEADER, [row.cells() for row in self.rows])
        section = Section("Identification among known people", [*notes, table, Text(FOOTNOTE), cmc])
        write_page(page, "Networks compared", [section], lead=self.method)
        return page
