"""What each part of the shipped model is worth: it is left out, and the back end is fitted again without it.

python -m benchmarks.ablation DATA
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
import typer

import gaitauth
from gaitauth.datasets import Dataset, Placement
from gaitauth.evaluation.metrics.errors import eer
from gaitauth.evaluation.protocols.data import EvaluationData
from gaitauth.evaluation.protocols.experiment import Experiment
from gaitauth.evaluation.protocols.same_carry import by_placement
from gaitauth.evaluation.protocols.verification import verify
from gaitauth.evaluation.reporting.page import markdown_table, percent
from gaitauth.networks.embedder import Embedder
from gaitauth.runtime.model.calibration import ScoreCalibration
from gaitauth.runtime.model.encoder import Outputs
from gaitauth.training.back_end import fit_back_end, gather
from gaitauth.training.back_end.population import Material, Readings
from gaitauth.training.checkpoint import Checkpoint
from gaitauth.training.split import load_split

# Each row's changes to the recipe's [back_end], and the stream that it silences.
VARIANTS: dict[str, tuple[dict[str, Any], int | None]] = {
    "Without the temporal stream": ({}, 0),
    "Without the channel stream": ({}, 1),
    "Without both streams": ({"signature_share": 1.0}, None),
    "Without the stride signature": ({"signature_share": 0.0}, None),
    "Without whitening": ({"whitening": 0.0, "steadying": 0.0}, None),
    "Without the anchors": ({"anchor_strength": 0.0}, None),
    "Without whitening and the anchors": ({"whitening": 0.0, "steadying": 0.0, "anchor_strength": 0.0}, None),
}
ANOTHER_DAY, ANOTHER_POCKET = "Another day", "NPS front pocket"


class TorchEncoder:
    def __init__(self, network: Embedder, outputs: tuple[str, ...]) -> None:
        self.network, self.outputs = network.eval(), outputs

    @torch.no_grad()
    def encode(self, windows: np.ndarray) -> Outputs:
        return {name: each.numpy() for name, each in self.network.encode(torch.tensor(windows)).items()}


def _silenced(network: Embedder, materials: Sequence[Material], stream: int) -> list[Material]:
    """Silence one of `network`'s streams, and return the materials as it would now give them."""
    scales = [0.0 if index == stream else 1 / part.weight for index, part in enumerate(network.parts)]
    network.parts = [
        replace(part, weight=part.weight * x) for part, x in zip(network.parts, scales, strict=True)
    ]
    mask = torch.tensor(np.repeat(scales, [part.size for part in network.parts])).float()

    def masked(readings: Readings) -> Readings:
        return readings._replace(learned=readings.learned * mask)

    return [
        Material(each.signatures, masked(each.varied), list(map(masked, each.populations)))
        for each in materials
    ]


def variants(trained: Checkpoint, data: Path) -> Iterator[tuple[str, Embedder]]:
    yield "The whole model", trained.network
    split, recipe = load_split(trained.recipe, data), trained.recipe
    materials = gather(trained.network, split.training_corpus(recipe), split.whitening_corpus())
    for title, (changes, stream) in VARIANTS.items():
        network = copy.deepcopy(trained.network)
        assert network.back_end and recipe.back_end
        given = materials if stream is None else _silenced(network, materials, stream)
        fit_back_end(network.back_end, given, recipe.back_end.model_copy(update=changes))
        yield title, network


def conditions(data: EvaluationData) -> dict[str, Dataset]:
    return {
        "Same day": data.dataset("bbmas"),
        ANOTHER_DAY: data.dataset("mcgill"),
        ANOTHER_POCKET: by_placement(data.dataset("nps"))[Placement.FRONT_POCKET],
        "Belt (HAPT)": data.dataset("hapt"),
        "Hand": by_placement(data.dataset("brajdic"))[Placement.HAND],
    }


def figures(model: gaitauth.Model, sets: dict[str, Dataset]) -> list[str]:
    """The EERs, and how many strangers pass on another set at the threshold that lets in 1% of McGill's."""
    tables = {title: verify(Experiment(model, dataset, 0)).table for title, dataset in sets.items()}
    passed = np.mean(tables[ANOTHER_POCKET].impostor >= np.quantile(tables[ANOTHER_DAY].impostor, 0.99))
    return [
        percent(x) for x in (*(eer(each.genuine, each.impostor) for each in tables.values()), float(passed))
    ]


def main(
    data: Annotated[Path, typer.Argument(help="The folder of the public sets.")],
    model: Annotated[
        Path | None, typer.Option(help="A bundle with its weights. Default: the shipped one.")
    ] = None,
) -> None:
    loaded, line = gaitauth.load_model(model), ScoreCalibration(1.0, 0.0)
    plain = loaded.recalibrated(replace(loaded.calibration, plain=line, gyro=line, carries={}))
    sets, rows = conditions(EvaluationData(loaded, data)), []
    for title, network in variants(Checkpoint.load(loaded.folder), data):
        variant = plain.with_encoder(TorchEncoder(network, loaded.encoder.outputs), space_id="ablation")
        rows.append([title, *figures(variant, sets)])
        print(*rows[-1], sep="  ", flush=True)
    print("", markdown_table(["EER", *sets, f"Strangers accepted, {ANOTHER_POCKET}"], rows), sep="\n")


if __name__ == "__main__":
    typer.run(main)
