"""A script that reads a release's exit codes and JSON still finds them."""

import json
import re

import pytest

from tests.compatibility import session

# The changelog withdraws the figures about two-step lessons, and the demo has other events now.
WITHDRAWN = re.compile(
    r"hand-over\..*(lesson|owners_taught|most_rejected)|^protocols\.lessons\.|^events\.pin$"
)


@pytest.mark.parametrize("command", session.COMMANDS)
def test_exit_codes_and_json_keys(release, workspace, monkeypatch, command):
    monkeypatch.chdir(workspace)
    monkeypatch.delenv("GAITAUTH_DATA", raising=False)
    old, new = json.loads((release / "session.json").read_text())[command], session.run(command)
    lost = [key for key in old["keys"] if key not in new["keys"] and not WITHDRAWN.search(key)]
    assert (new["exit"], lost) == (old["exit"], [])
