import os
import subprocess
import sys
from pathlib import Path

import pytest

USERS_SCRIPT = "raise SystemExit('the script of the user ran')"
EXPORTERS = "from gaitauth.export import classifier, embedder, vectors"


@pytest.mark.parametrize("arguments", [("-m", "gaitauth", "demo", "--json"), ("-c", EXPORTERS)])
def test_a_users_scripts_named_like_our_folders_are_left_alone(tmp_path, arguments):
    for name in ("export.py", "firmware_sim.py"):
        (tmp_path / name).write_text(USERS_SCRIPT)
    checkout = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    result = subprocess.run(
        [sys.executable, *arguments], cwd=tmp_path, env=checkout, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("prefixes", [("", "gaitauth."), ("gaitauth.", "")])
@pytest.mark.parametrize("module", ["firmware_sim.scenario.walkers", "export.vectors"])
def test_a_module_is_loaded_once_whichever_name_comes_first(module, prefixes):
    first, second = (prefix + module for prefix in prefixes)
    program = f"import {first} as first, {second} as second; assert first is second"
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], check=True)
