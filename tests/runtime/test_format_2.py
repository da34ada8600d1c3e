"""Files of format 2, as the release that wrote them left them."""

import json
from pathlib import Path

import pytest

from gaitauth import Authenticator, Profile, identify, load_model
from gaitauth.runtime.model.bundle import GRAPH, write_bundle
from tests.streams import OWNER, THIEF, Phone

STORED = Path(__file__).parent / "stored"
PROFILE = Profile.load(STORED / "profile-2.gait")


def test_a_profile_opens_whole_and_goes_on_learning(model):
    assert (PROFILE.lessons, PROFILE.carries, PROFILE.walking_s) == (1, ("leg",), 40.96)
    assert (len(PROFILE.prototypes), len(PROFILE.undo().prototypes)) == (4, 3)
    assert Profile.from_bytes(PROFILE.to_bytes()) == PROFILE
    phone = Phone(Authenticator(model, PROFILE))
    assert phone.walk(OWNER, 30)[-1].state == "accepted"
    assert phone.auth.confirm("owner", learn=True).prototypes.pinned == 4


def test_a_profile_that_was_moving_to_the_newer_model(model):
    moving = Profile.load(STORED / "profile-2-moving.gait")
    assert (moving.upgrade.space_id, moving.undo().upgrade) == (model.space_id, None)
    assert Profile.from_bytes(moving.to_bytes()) == moving


def test_a_snapshots_doubt(model):
    auth = Authenticator(model, PROFILE)
    auth.restore((STORED / "snapshot-2.bin").read_bytes())
    assert (auth.state, auth.doubt) == ("unknown", pytest.approx(3.137, abs=1e-3))


def test_a_bundle_keeps_its_own_scoring(model, tmp_path):
    settings = json.loads((STORED / "bundle-2-settings.json").read_text())
    write_bundle(tmp_path, model.manifest | settings, {GRAPH: model.graph_path.read_bytes()})
    older = load_model(tmp_path)
    assert (older.scoring.steadiness_weight, older.scoring.mirror_penalty) == (0, None)
    matches = [identify(older, PROFILE, each.walk(12, seed=9)) for each in (OWNER, THIEF)]
    assert [each.state for each in matches] == ["accepted", "rejected"]
    # The release gave 17.5 and -3.2, with an allowance of up to 2.7 for unclear windows.
    assert [each.scores["owner"] for each in matches] == pytest.approx([17.5 - 1.35, -3.2 - 1.35], abs=1.4)
