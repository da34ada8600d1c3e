"""The same-day and hand-over protocols over every BB-MAS person, each tried on a model trained without them.

python -m benchmarks.cross_validation DATA --steps 2500   # repeat it to resume
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import gaitauth
from export.embedder import export_embedder
from gaitauth.datasets import load_dataset
from gaitauth.datasets.splits import FOLDS, TEST_FOLD
from gaitauth.evaluation.metrics.errors import eer
from gaitauth.evaluation.protocols.data import EvaluationData
from gaitauth.evaluation.protocols.handover import HandOvers, hand_over
from gaitauth.evaluation.protocols.verification import verify
from gaitauth.evaluation.reporting.page import markdown_table
from gaitauth.evaluation.reporting.stream_findings import of_hand_overs
from gaitauth.runtime.model.bundle import MANIFEST
from gaitauth.training.checkpoint import WEIGHTS, Checkpoint
from gaitauth.training.loop import train
from gaitauth.training.recipe import read_recipe
from gaitauth.training.split import load_split


def model_without(fold: int, data: Path, out: Path, steps: int | None) -> gaitauth.Model:
    """The shipped model for its own fold; for the others, its recipe with `steps` steps, as export calibrates it."""
    shipped = gaitauth.load_model()
    if fold == TEST_FOLD:
        return shipped
    run, bundle = out / f"run-{fold}", out / f"bundle-{fold}"
    if not (bundle / MANIFEST).exists():
        recipe = read_recipe(shipped.folder / "recipe.toml", test_fold=fold, steps=steps)
        split = load_split(recipe, data)
        if not (run / WEIGHTS).exists():
            train(recipe, split, run)
        export_embedder(Checkpoint.load(run), split, bundle)
    return gaitauth.load_model(bundle)


def main(
    data: Annotated[Path, typer.Argument(help="The folder of the public sets.")],
    out: Path = Path("runs/folds"),
    steps: Annotated[int | None, typer.Option(help="Default: the shipped recipe's.")] = None,
) -> None:
    totals: dict[str, HandOvers] = {}
    genuine, impostor = [], []
    for each in sorted({int(person) % FOLDS for person in load_dataset("bbmas", data).people}):
        model = model_without(each, data, out, steps)
        experiment = EvaluationData(model, data, test_fold=each).experiment("bbmas")
        result = verify(experiment)
        genuine.append(result.table.genuine)
        impostor.append(result.table.impostor)
        for preset, runs in hand_over(experiment).items():
            totals[preset] = totals.get(preset, HandOvers()) + runs
        print(f"Fold {each}: {len(experiment.owners)} people, same-day EER {result.eer:.1%}", flush=True)
    print(f"All folds at one threshold: EER {eer(np.concatenate(genuine), np.concatenate(impostor)):.1%}\n")
    [table] = of_hand_overs(totals, "").tables
    print(markdown_table(table.header, table.rows))


if __name__ == "__main__":
    typer.run(main)
