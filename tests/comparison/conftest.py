import pytest

from export.classifier import export_classifier
from gaitauth.comparison.candidates import candidates_from
from gaitauth.comparison.study import compare
from gaitauth.comparison.trainer import Budget
from gaitauth.datasets.closed_set import split_recordings
from tests.comparison.walkers import walkers


@pytest.fixture(scope="session")
def closed_set():
    return split_recordings(walkers())


@pytest.fixture(scope="session")
def cnn_checkpoint(closed_set, tmp_path_factory):
    [result] = compare(candidates_from(["cnn"]), closed_set, tmp_path_factory.mktemp("cnn"), Budget(128 * 50))
    return result.checkpoint


@pytest.fixture(scope="session")
def classifier_bundle(cnn_checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    export_classifier(cnn_checkpoint, folder)
    return folder
