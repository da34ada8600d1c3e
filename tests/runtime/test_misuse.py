"""A host's slips get a clear error, and its privacy and files are kept."""

import os
import subprocess
import sys

import pytest

import gaitauth
from gaitauth import Authenticator, Enroller, InputError, Profile, embed, enroll, identify, learn, load_model
from tests.streams import OWNER

WALK = OWNER.walk(20)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and signals")

SLIPS = {
    "a path for a model": lambda model, owner: Authenticator("models/mobile-2", owner),
    "arguments swapped": lambda model, owner: identify(owner, model, WALK),
    "a path for a profile": lambda model, owner: identify(model, "owner.gait", WALK),
    "a path for a recording": lambda model, owner: enroll(model, "walk.csv"),
    "arrays for a recording": lambda model, owner: embed(model, WALK.acc),
    "no model to enrol with": lambda model, owner: enroll(None, WALK),
    "no model to learn with": lambda model, owner: learn(None, owner, WALK),
    "a name for a model": lambda model, owner: Enroller("owner"),
    "text for a time": lambda model, owner: Enroller(model, target_s="60"),
    "text for a threshold": lambda model, owner: identify(model, owner, WALK, threshold="2"),
    "text for a span": lambda model, owner: WALK.between("0", "5"),
    "a dict for a preset": lambda model, owner: Authenticator(model, owner, {"accept": 4}),
    "a number for sources": lambda model, owner: Authenticator(model, owner, trusted_sources=1),
    "a profile for a name": lambda model, owner: Authenticator(model, owner).confirm(owner),
    "no path to save to": lambda model, owner: owner.save(None),
    "bytes for a path": lambda model, owner: Profile.load(owner.to_bytes()),
    "a number for a bundle": lambda model, owner: load_model(2),
    "a path for a profile's model": lambda model, owner: load_model(profile="owner.gait"),
    "text for windows": lambda model, owner: model.embed("windows"),
}


@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
def test_a_slip_raises_an_input_error(model, owner, slip):
    with pytest.raises(InputError):
        slip(model, owner)


def test_a_model_saves_to_a_path_given_as_text(model, tmp_path):
    model.save(str(tmp_path / "copy"))
    copy = gaitauth.Model(str(tmp_path / "copy"))
    assert (copy.space_id, copy.calibration, copy.scoring) == (
        model.space_id,
        model.calibration,
        model.scoring,
    )


@pytest.mark.parametrize(("chosen", "seen"), [(None, "1"), ("0", "0")])
def test_telemetry_is_off_before_the_engine_loads_unless_the_host_has_chosen(chosen, seen):
    script = """
import os, sys
class Spy:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
            os._exit(0)
sys.meta_path.insert(0, Spy())
import gaitauth
"""
    env = {key: value for key, value in (os.environ | {"ORT_DISABLE_TELEMETRY": chosen}).items() if value}
    assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True).strip() == seen


@posix_only
def test_saving_writes_through_a_link(owner, tmp_path):
    link, real = tmp_path / "link.gait", tmp_path / "vault" / "owner.gait"
    real.parent.mkdir()
    real.write_bytes(b"older")
    link.symlink_to(real)
    owner.save(link, overwrite=True)
    assert link.is_symlink()
    assert Profile.load(real) == owner


@posix_only
@pytest.mark.parametrize("killed_in", ["fsync", "replace"])
def test_a_killed_save_leaves_the_old_file_and_a_private_draft(owner, tmp_path, killed_in):
    path = tmp_path / "owner.gait"
    owner.save(path)
    script = f"""
import os, sys, gaitauth
os.{killed_in} = lambda *_: os.kill(os.getpid(), 9)
gaitauth.Profile.load(sys.argv[1]).save(sys.argv[1], overwrite=True)
"""
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == -9
    assert [each.stat().st_mode & 0o777 for each in tmp_path.iterdir()] == [0o600, 0o600]
    assert Profile.load(path) == owner


def test_of_two_saves_under_way_one_is_refused(owner, tmp_path, monkeypatch):
    path = tmp_path / "owner.gait"
    monkeypatch.setattr(os, "fsync", lambda _: path.write_bytes(b"the other writer's"))
    with pytest.raises(gaitauth.WriteError, match="already exists"):
        owner.save(path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"the other writer's"]
