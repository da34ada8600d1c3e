"""A script that reads a release's exit codes and JSON still finds them."""

import json

import pytest

from tests.compatibility import session


@pytest.mark.parametrize("command", session.COMMANDS)
def test_exit_codes_and_json_keys(release, workspace, monkeypatch, command):
    monkeypatch.chdir(workspace)
    monkeypatch.delenv("GAITAUTH_DATA", raising=False)
    old, new = json.loads((release / "session.json").read_text())[command], session.run(command)
    assert (new["exit"], sorted(set(old["keys"]) - set(new["keys"]))) == (old["exit"], [])
