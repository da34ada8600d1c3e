import json

import numpy as np
import pytest

from gaitauth.cli import main
from gaitauth.gaze import GazeRecogniser, protocols
from gaitauth.gaze.study import Study, read_studies
from gaitauth.gaze.synthetic import SyntheticViewer
from tests.gaze.test_reader import IN_PIXELS, table

OWNER = "[red]<b>$own_er$"


def write_look(path, viewer, duration_s, seed=0):
    look = SyntheticViewer(viewer, rate_hz=125).look(duration_s, seed=seed)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(table("time_s,x_deg,y_deg", look.time_s, look.xy_deg))
    return path


def run(capsys, *arguments):
    code = main(["gaze", *map(str, arguments)])
    printed = capsys.readouterr()
    return code, json.loads(printed.out) if "--json" in arguments else printed.out + printed.err


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two people who look like each other on the second day, and a third with too little gaze."""
    root = tmp_path_factory.mktemp("gaze") / "people"
    for person, viewers in {OWNER: (1, 2), "viewer-2": (2, 1)}.items():
        for day, viewer in zip(("day 9", "day 10"), viewers, strict=True):
            for clip in range(2):
                write_look(root / "all" / person / day / f"{clip}.csv", viewer, 10, len(day) + 10 * clip)
    write_look(root / "all" / "viewer-3" / "0.csv", 3, 2)
    (root / "README.txt").write_text("Recorded at a desk.")
    return root


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    root = tmp_path_factory.mktemp("trained")
    for viewer, person in enumerate([OWNER, "viewer-2"], 1):
        write_look(root / "people" / person / "look.csv", viewer, 20)
    assert main(["gaze", "train", str(root / "people"), "-o", str(root / "people.gaze")]) == 0
    return root / "people.gaze"


def test_evaluation_shows_what_another_session_costs(folder, tmp_path, capsys):
    code, result = run(capsys, "evaluate", folder, "-o", tmp_path, "--json")
    assert (code, result) == (0, json.loads((tmp_path / "gaze.json").read_text()))
    [study] = result["studies"]
    same, other, both = (figures["rank1"] for figures in study["protocols"].values())
    assert same > 0.9 > both > 0.1 > other
    assert "viewer-3" in study["notes"][-1]
    html = (tmp_path / "gaze.html").read_text(encoding="utf-8")
    assert all(f'alt="{title}"' in html for title in ("Scanpath", "Within and between people", "DET", "CMC"))
    assert OWNER not in html


def test_sessions_are_in_natural_order(folder):
    [study] = read_studies(folder)
    assert list(dict.fromkeys(study.sessions)) == ["day 9", "day 10"]


def test_folds_keep_a_stimulus_together_or_fall_back_to_time():
    people, sessions = ["a"] * 20 + ["b"] * 20, [""] * 40
    shared = protocols.assign_folds(Study("", [], people, sessions, ["cat", "dog"] * 20))
    assert shared.tolist() == [0, 1] * 20
    one_each = protocols.assign_folds(Study("", [], people, sessions, people))
    assert one_each.tolist() == 2 * np.repeat(range(10), 2).tolist()


def test_cross_validation_finds_nothing_in_labels_that_mean_nothing():
    trials = SyntheticViewer(1, rate_hz=125).look(120).pieces()
    study = Study("", trials, list("abc" * 20), [""] * 60, [str(row // 15) for row in range(60)])
    [scores] = protocols.evaluate(study).values()
    assert np.mean(scores.genuine > 0) < 0.55


def test_identify_names_the_viewer(trained, tmp_path, capsys):
    look = write_look(tmp_path / "new.csv", 1, 6, seed=5)
    code, text = run(capsys, "identify", trained, look)
    assert (code, text.splitlines()[-1]) == (0, f"Match: {OWNER}")
    _, result = run(capsys, "identify", trained, look, "--json")
    assert result["llrs"][OWNER] > 0 > result["llrs"]["viewer-2"]


@pytest.mark.parametrize(("noise_deg", "code"), [(0.0, 3), (0.003, 1)])
def test_identify_names_nobody_for_a_dead_tracker(trained, tmp_path, capsys, noise_deg, code):
    xy_deg = np.random.default_rng(0).normal(3, noise_deg, (250, 2))
    (tmp_path / "dead.csv").write_text(table("time_s,x_deg,y_deg", np.arange(250) / 125, xy_deg))
    returned, result = run(capsys, "identify", trained, tmp_path / "dead.csv", "--json")
    assert (returned, result["name"]) == (code, None)


def test_training_replaces_a_file_only_when_asked(trained, tmp_path, capsys):
    out = tmp_path / "taken"
    out.write_text("mine")
    arguments = ["train", trained.parent / "people", "-o", out, "--no-kinematic"]
    assert (run(capsys, *arguments)[0], out.read_text()) == (2, "mine")
    assert run(capsys, *arguments, "--overwrite")[0] == 0
    assert not GazeRecogniser.load(out).kinematic


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--screen-px 1280x720", "together"),
        ("--screen-px 1280 --screen-m 0.4x0.2 --distance-m 0.5", "WIDTHxHEIGHT"),
        ("--screen-px 1280x720 --screen-m 0.4x0.2 --distance-m 0", "above 0"),
        ("--screen-px 1280x720 --screen-m 0.4x0.2 --distance-m 0.5", "250 Hz cannot be compared"),
        ("--unit inch", "unit must be"),
    ],
)
def test_mistakes_get_a_message(trained, tmp_path, capsys, flags, message):
    (tmp_path / "pixels.csv").write_text(IN_PIXELS)
    code, text = run(capsys, "identify", trained, tmp_path / "pixels.csv", *flags.split())
    assert code == 2
    assert message in text


def test_a_folder_without_people_explains_the_layout(tmp_path, capsys):
    write_look(tmp_path / "only" / "look.csv", 1, 2)
    assert "PERSON/FILE" in run(capsys, "train", tmp_path, "-o", tmp_path / "out")[1]
