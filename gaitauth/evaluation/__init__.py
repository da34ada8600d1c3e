"""Measuring models under honest protocols. It needs no torch."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from gaitauth.datasets import Dataset, load_folder
from gaitauth.runtime import Model, load_model
from gaitauth.runtime.errors import InputError

if TYPE_CHECKING:
    from gaitauth.evaluation.reporting.report import Report

__all__ = ["evaluate"]

Bundle = Model | Path | str


def evaluate(
    models: Bundle | Iterable[Bundle] | Mapping[str, Bundle],
    data: Path | str | None = None,
    *,
    folder: Dataset | Path | str | None = None,
    protocols: Iterable[str] = (),
    people: str = "test",
    test_fold: int = 3,
    seed: int = 0,
    on_start: Callable[[str], object] = lambda _: None,
) -> "Report":
    """Measure each model on the same trials. With several, the result is a `Comparison` with the first.

    Args:
        models: Models, bundles' folders or shipped names. A mapping names them.
        data: The folder of the public sets.
        folder: Your own people, who then stand in for those.
        protocols: By default, all that the data allows.
        on_start: Is told each protocol's name as it begins.
    """
    # The metrics alone need none of this, and the report loads matplotlib.
    from gaitauth.evaluation.catalogue import chosen_protocols
    from gaitauth.evaluation.protocols.data import EvaluationData
    from gaitauth.evaluation.reporting import report

    names = chosen_protocols([protocols] if isinstance(protocols, str) else protocols)
    if data is None and folder is None:
        raise InputError(
            "give --data with the public sets (see `gaitauth data`), or --folder with your own people"
        )
    if data is not None and not Path(data).is_dir():
        raise InputError(f"{data}: not a folder")
    named = _by_name(models)
    own = folder if folder is None or isinstance(folder, Dataset) else load_folder(folder)
    tried = EvaluationData(
        next(iter(named.values())), data, own, people=people, test_fold=test_fold, seed=seed
    )
    reports = {
        name: report.evaluate(tried.with_model(model), names, on_start) for name, model in named.items()
    }
    return report.Comparison.of(reports) if len(reports) > 1 else next(iter(reports.values()))


def _by_name(models: Bundle | Iterable[Bundle] | Mapping[str, Bundle]) -> dict[str, Model]:
    """Folders' names, numbered if two are alike."""
    given = [models] if isinstance(models, Model | PathLike | str) else models
    bundles = given.values() if isinstance(given, Mapping) else given
    loaded = [each if isinstance(each, Model) else load_model(each) for each in bundles]
    if not loaded:
        raise InputError("evaluate needs a model")
    names = list(given) if isinstance(given, Mapping) else [each.folder.resolve().name for each in loaded]
    if len(set(names)) < len(names):
        names = [f"{name} #{number}" for number, name in enumerate(names, start=1)]
    return dict(zip(names, loaded, strict=True))
