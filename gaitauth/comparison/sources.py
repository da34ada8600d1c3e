"""From a data folder and a set's name to the windows of a comparison."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from gaitauth.datasets import Dataset, load_dataset, load_folder
from gaitauth.datasets.closed_set import LENGTH, ClosedSet, Protocol, split_recordings
from gaitauth.datasets.idnet import load_idnet
from gaitauth.datasets.location import locate
from gaitauth.datasets.public import LOADERS
from gaitauth.datasets.windowed import WINDOWED, load_windowed
from gaitauth.networks.catalogue import check_length
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.signal.recording import Recording

DEFAULT_DATASET = "bbmas"
UNTRIED_SETS = (*WINDOWED, "idnet")
UNTRIED = "This loader has not been run on the real download: compare the counts with the publisher's."


def load_closed_set(
    folder: Path | Dataset,
    dataset: str | None = None,
    protocol: Protocol = Protocol.CLOSED_SET,
    length: int | None = None,
    *,
    validation: bool = False,
    check_units: bool = True,
    read: Callable[[Path], Recording] | None = None,
) -> ClosedSet:
    """Without a `dataset`, BB-MAS if `folder` holds it, and otherwise `folder` as a user's own people."""
    if length is not None:
        check_length(length)
    if isinstance(folder, Dataset):
        return split_recordings(folder, protocol, length or LENGTH, validation)
    if dataset in WINDOWED:
        if protocol is not Protocol.CLOSED_SET:
            raise InputError(
                f"{dataset} does not say which walk a window is from, so it has no {protocol} split"
            )
        data = load_windowed(dataset, folder, length, validation=validation, check_units=check_units)
    else:
        data = split_recordings(_recordings(folder, dataset, read), protocol, length or LENGTH, validation)
    return replace(data, notes=(*data.notes, UNTRIED)) if dataset in UNTRIED_SETS else data


def _recordings(folder: Path, dataset: str | None, read: Callable[[Path], Recording] | None) -> Dataset:
    if dataset is None:
        return (
            load_dataset(DEFAULT_DATASET, folder)
            if locate(DEFAULT_DATASET, folder)
            else load_folder(folder, read)
        )
    if dataset == "idnet":
        return load_idnet(folder)
    if dataset not in LOADERS:
        raise InputError(
            f"unknown data set {dataset!r}: choose from {', '.join(sorted({*LOADERS, *UNTRIED_SETS}))}"
        )
    return load_dataset(dataset, folder)
