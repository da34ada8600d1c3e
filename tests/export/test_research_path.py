"""The research guide's path, small: change the network, train, export, compare, and run it as a phone would."""

import numpy as np
import pytest
from gaitauth.export.packed.native import NativeModel

import gaitauth
from gaitauth import lab
from gaitauth.cli import main
from gaitauth.evaluation import evaluate
from gaitauth.runtime.model.pack import weights_of
from gaitauth.training.validation import rhythmic_windows
from tests import bundles
from tests.streams import OWNER, THIEF, Phone, states, write_people


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    return write_people(tmp_path_factory.mktemp("people"), 6)


def assert_accepts_only_the_owner(model):
    phone = Phone(gaitauth.Authenticator(model, [gaitauth.enroll(model, [OWNER.walk(40)])]))
    assert states(phone.walk(OWNER, 20)) == ["unknown", "accepted"]
    assert "accepted" not in states(phone.walk(THIEF, 30)[-10:])


def test_a_deeper_and_narrower_network_goes_from_a_recipe_to_the_c_core(people, tmp_path, native_library):
    shape = {"network.depth": 2, "network.width": 32, "back_end.anchors": 16, "back_end.anchor_steps": 20}
    shape["back_end.leg_caution"] = -3  # after so few steps it is unsure of the carry
    run = lab.train(tmp_path / "run", folder=people, settings={"steps": 30, "batch_size": 32, **shape})
    with pytest.raises(gaitauth.InputError, match="the budget is 100 kB"):
        lab.export(run, tmp_path / "deeper", folder=people, max_kb=100)
    exported = lab.export(run, tmp_path / "deeper", folder=people, vectors=False)
    model = exported.model
    assert exported.notes == []
    assert_accepts_only_the_owner(model)

    report = evaluate(
        ["mobile-2", model], folder=write_people(tmp_path / "others", 3), protocols=["same-day"]
    )
    assert list(report.reports) == ["mobile-2", "deeper"]
    assert report.differences["deeper"]["same-day"]

    core, windows = (
        NativeModel(native_library, (model.folder / "model.pack").read_bytes()),
        rhythmic_windows([THIEF.walk(15)]),
    )
    found = np.empty((len(windows), model.embedding_size), np.float32)
    for window, embedding in zip(windows, found, strict=True):
        core.encoder(window, embedding)()
    assert (found * model.embed(windows)[0]).sum(axis=1).min() > 0.995


def test_a_network_of_ones_own_gets_a_bundle_for_the_hosts_engine(people, tmp_path, capsys):
    exported = bundles.own(people, tmp_path, vectors=False)
    assert "ONNX Runtime" in exported.notes[0]
    assert weights_of((tmp_path / "own" / "model.pack").read_bytes()) == b""
    assert_accepts_only_the_owner(gaitauth.load_model(tmp_path / "own"))

    command = ["export", str(tmp_path / "runs" / "own"), f"--folder={people}", f"--out={tmp_path / 'own'}"]
    assert main(command) == 2
    assert "--network" in capsys.readouterr().err
    assert main([*command, f"--network={bundles.__file__}:Mine"]) == 2
    assert "already holds a bundle" in capsys.readouterr().err
