"""The graph's answers as a table. Scores and decisions made from it are the same on every machine."""

from typing import Any

import numpy as np

from gaitauth.runtime import Model
from gaitauth.runtime.model.encoder import CARRY, DETECTORS, EMBEDDING, Outputs
from gaitauth.runtime.profile.prototypes import to_int8, unit

from .streams import pack, unpack

STRIDE = 25  # a row keeps every 25th number of its window, which takes in all six channels
SAMPLE_TOLERANCE = 1e-3
PROBABILITIES = (*DETECTORS, CARRY)

Row = dict[str, Any]


def table_row(model: Model, window: np.ndarray) -> Row:
    outputs = model.encode(window[None])
    return {
        "input": pack(window.ravel()[::STRIDE], "<f4"),
        "embedding": pack(np.frombuffer(to_int8(outputs[EMBEDDING][0]), np.int8), "i1"),
        # In steps that are exact in any float.
        **{
            name: (np.round(outputs[name][0] * 256) / 256).tolist()
            for name in PROBABILITIES
            if name in outputs
        },
    }


class TableEncoder:
    """Answers from `rows`. A window that is not among them is added by `source`, or without one is an error."""

    def __init__(self, rows: list[Row], model: Model, source: Model | None) -> None:
        self.outputs, self._rows, self._source = model.encoder.outputs, rows, source
        self._inputs = [unpack(row["input"], "<f4") for row in rows]
        self._found: dict[bytes, Outputs] = {}

    def encode(self, windows: np.ndarray) -> Outputs:
        answers = list(map(self._answer, windows))
        return {name: np.array([each[name] for each in answers]) for name in self.outputs}

    def _answer(self, window: np.ndarray) -> Outputs:
        numbers = window.ravel()[::STRIDE]
        if (key := numbers.tobytes()) not in self._found:
            row = self._row(window, numbers)
            self._found[key] = row | {EMBEDDING: unit(unpack(row[EMBEDDING], "i1").astype(np.float32))}
        return self._found[key]

    def _row(self, window: np.ndarray, numbers: np.ndarray) -> Row:
        errors = np.abs(np.reshape(self._inputs, (-1, len(numbers))) - numbers).max(axis=1)
        if errors.min(initial=np.inf) <= SAMPLE_TOLERANCE:
            return self._rows[errors.argmin()]
        if self._source is None:
            raise LookupError("this window is not in the reference vectors")
        self._inputs.append(numbers)
        self._rows.append(table_row(self._source, window))
        return self._rows[-1]


def stand_in(model: Model, vectors: dict[str, Any], *, growing: bool = False) -> Model:
    """`model` and its predecessor, answering from the tables in `vectors`. If `growing`, those gain what they lack."""

    def tabled(each: Model, rows: list[Row]) -> Model:
        return each.with_encoder(TableEncoder(rows, each, each if growing else None))

    earlier = vectors.get("predecessor")
    older = [tabled(model.predecessor(earlier["space_id"]), earlier["graph"])] if earlier else []
    return tabled(model, vectors["graph"]).with_predecessors(older)
