import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitauth import Authenticator, GaitAuthError, Profile, identify, load_model
from gaitauth.runtime.envelope import Envelope
from gaitauth.runtime.model import model as model_module
from gaitauth.runtime.model.bundle import write_bundle
from tests.streams import OWNER, THIEF

KEY = bytes(range(32))
STORED = Path(__file__).parent / "stored"


@given(st.text(min_size=1, max_size=200).filter(str.strip), st.sampled_from([None, KEY]))
def test_a_profile_survives_saving(owner, name, key):
    profile = replace(owner, name=name)
    assert Profile.from_bytes(profile.to_bytes(key), key) == profile


@pytest.mark.parametrize("key", [None, KEY])
def test_every_damaged_byte_and_every_truncation_is_caught(owner, key):
    data = owner.to_bytes(key)
    for index in range(len(data)):
        for damaged in (data[:index], data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]):
            with pytest.raises(GaitAuthError, match="damaged"):
                Profile.from_bytes(damaged, key)


@given(st.binary(max_size=60))
def test_a_well_wrapped_nonsense_body_is_refused(body):
    with pytest.raises(GaitAuthError, match="malformed"):
        Profile.from_bytes(Envelope("profile", b"GAITPROF", 1).wrap(body, None))


@pytest.mark.parametrize(
    ("sealed_by", "opened_by", "message"),
    [
        (KEY, None, "give its key"),
        (KEY, b"x" * 32, "wrong key"),
        (None, KEY, "not sealed"),
        (KEY, b"x", "32 bytes"),
    ],
)
def test_keys(owner, sealed_by, opened_by, message):
    with pytest.raises(GaitAuthError, match=message):
        Profile.from_bytes(owner.to_bytes(sealed_by), opened_by)


def test_sealing_hides_the_name_and_the_prototypes(owner):
    sealed = owner.to_bytes(KEY)
    assert b"owner" not in sealed
    assert owner.prototypes.data[:16] not in sealed
    assert sealed != owner.to_bytes(KEY)


def test_a_newer_profile_says_so():
    with pytest.raises(GaitAuthError, match="newer"):
        Profile.from_bytes(Envelope("profile", b"GAITPROF", 4).wrap(b"", None))


def test_saving_is_private_asks_first_and_survives_a_crash(owner, tmp_path, monkeypatch):
    path, other = tmp_path / "owner.gait", replace(owner, name="other")
    owner.save(path)
    assert os.name != "posix" or path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(GaitAuthError, match="already exists"):
        other.save(path)

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(GaitAuthError, match="No space"):
        other.save(path, overwrite=True)
    assert Profile.load(path) == owner
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("file", "key"), [("profile-1.gait", None), ("profile-1-sealed.gait", KEY)])
def test_stored_profiles_of_every_format_still_recognise_their_walker(file, key):
    profile = Profile.load(STORED / file, key)
    model = load_model(profile=profile)
    assert [identify(model, [profile], each.walk(12, seed=3)).name for each in (OWNER, THIEF)] == [
        "owner",
        None,
    ]
    assert profile.undo().lessons == 0


def test_a_stored_rejection_still_holds():
    profile = Profile.load(STORED / "profile-1.gait")
    auth = Authenticator(load_model(profile=profile), [profile])
    auth.restore((STORED / "snapshot-1.bin").read_bytes())
    assert auth.state == "rejected"


@pytest.fixture
def bundle(model, tmp_path):
    model.save(tmp_path / "copy")
    return tmp_path / "copy"


@pytest.mark.parametrize("file", ["bundle.json", "model.onnx", "cohort.int8"])
def test_a_damaged_bundle_names_the_file(tmp_path, file):
    bundle = tmp_path / "copy"
    load_model(model_module.shipped_folder() / "mobile-1").save(bundle)
    data = (bundle / file).read_bytes()
    for index in range(0, len(data), len(data) // 40):
        (bundle / file).write_bytes(data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :])
        with pytest.raises(GaitAuthError, match=file):
            load_model(bundle)
    (bundle / file).unlink()
    with pytest.raises(GaitAuthError, match=file):
        load_model(bundle)


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 4}, "newer"), ({"kind": "classifier"}, "classifier")]
)
def test_a_newer_or_other_bundle_is_refused(model, bundle, change, message):
    write_bundle(bundle, model.manifest | change, {})
    with pytest.raises(GaitAuthError, match=message):
        load_model(bundle)


def test_a_profile_finds_its_model_among_the_shipped(model, owner, bundle, monkeypatch):
    files = {name: (bundle / name).read_bytes() for name in model.manifest["files"]}
    write_bundle(bundle.parent / model_module.DEFAULT_BUNDLE, model.manifest | {"space_id": "newer"}, files)
    monkeypatch.setattr(model_module, "shipped_folder", lambda: bundle.parent)
    assert (load_model().space_id, load_model(profile=owner).folder) == ("newer", bundle)
    shutil.rmtree(bundle)
    with pytest.raises(GaitAuthError, match="another model"):
        load_model(profile=owner)
