"""Every trial's score, as CSV."""

import csv
import io
from collections.abc import Iterable

import numpy as np

from gaitauth.evaluation.metrics.scores import ScoreTable
from gaitauth.evaluation.reporting.page import printable

HEADER = (
    "protocol",
    "condition",
    "probe",
    "walker",
    "recording",
    "start_s",
    "profile",
    "genuine",
    "score",
    "model",
)
_FORMULA_STARTS = tuple("=+-@")


def _text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    shown = printable(cell)
    return f"'{shown}" if shown.startswith(_FORMULA_STARTS) else shown


def trials_csv(tables: Iterable[tuple[str, str, str, ScoreTable]]) -> bytes:
    """A row for each probe and profile that were compared, from (model, protocol, condition, table)s."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(HEADER)
    for model, protocol, condition, table in tables:
        profiles = list(map(_text, table.people))
        for probe, (walker, scores) in enumerate(zip(table.truth, table.scores, strict=True)):
            recording, start_s = table.origins[probe] if table.origins else ("", None)
            start = "" if start_s is None else f"{start_s:.2f}"
            known = protocol, _text(condition), probe, _text(walker), _text(recording), start
            writer.writerows(
                (
                    *known,
                    profiles[column],
                    int(walker == table.people[column]),
                    f"{scores[column]:.6g}",
                    _text(model),
                )
                for column in np.flatnonzero(~np.isnan(scores)).tolist()
            )
    return text.getvalue().encode()
