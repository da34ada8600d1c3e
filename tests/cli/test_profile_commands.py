import json
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import gaitauth
from firmware_sim.scenario.walkers import rest
from gaitauth import Profile
from gaitauth.cli import main, profile_files
from gaitauth.runtime.model.model import shipped_folder
from tests.streams import FRIEND, OWNER, THIEF, write_csv


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    walks = {
        "first": OWNER.walk(30),
        "again": OWNER.walk(12, seed=1),
        "thief": THIEF.walk(12),
        "friend": FRIEND.walk(20),
    }
    for name, recording in (walks | {"still": rest(10)}).items():
        write_csv(tmp_path / f"{name}.csv", recording)

    def command(*arguments):
        code = main([*arguments, "--json"])
        return code, json.loads(capsys.readouterr().out)

    return command


def test_verify_has_an_exit_code_for_each_outcome(run):
    assert run("enroll", "first.csv")[1]["profile"] == "owner.gait"
    results = [
        run("verify", f"{name}.csv", "-p", "owner.gait") for name in ("again", "thief", "absent", "still")
    ]
    assert [code for code, _ in results] == [0, 1, 2, 3]
    assert results[0][1]["name"] == "owner"
    assert "absent.csv" in results[2][1]["error"]
    assert "lay still" in results[3][1]["reason"]


def test_identify_takes_a_folder_and_a_name_is_never_a_path(run):
    run("enroll", "first.csv")
    assert run("enroll", "friend.csv", "--name", "../[b]/x")[1]["profile"] == "____b__x.gait"
    assert run("identify", "friend.csv", "-p", ".")[1]["name"] == "../[b]/x"


def test_a_profile_is_replaced_only_when_asked(run):
    run("enroll", "first.csv")
    before = Path("owner.gait").read_bytes()
    assert run("enroll", "friend.csv")[0] == 2
    assert Path("owner.gait").read_bytes() == before
    assert run("enroll", "friend.csv", "--force")[0] == 0
    assert Path("owner.gait").read_bytes() != before


def test_learning_and_undoing_keep_a_profile_sealed(run):
    Path("key").write_text("ab" * 32 + "\n")
    key = ("--key-file", "key")
    run("enroll", "first.csv", *key)
    assert run("learn", "owner.gait", "friend.csv", *key)[1]["lessons"] == 1
    assert run("verify", "friend.csv", "-p", "owner.gait", *key)[0] == 0
    assert run("undo", "owner.gait", *key)[0] == 0
    assert Profile.load("owner.gait", b"\xab" * 32).lessons == 0
    assert "sealed" in run("verify", "again.csv", "-p", "owner.gait")[1]["error"]


@pytest.fixture
def slow_saves(monkeypatch):
    """Long enough for every other command to read the profile in the meantime, if nothing stops it."""
    save = Profile.save

    def slowly(*arguments, **options):
        time.sleep(0.5)
        save(*arguments, **options)

    monkeypatch.setattr(Profile, "save", slowly)


def together(*commands):
    with ThreadPoolExecutor(len(commands)) as pool:
        return list(pool.map(main, commands))


def test_lessons_at_the_same_time_are_all_kept_even_through_a_link(run, slow_saves):
    run("enroll", "first.csv", "--out", "store/owner.gait")
    Path("link.gait").symlink_to("store/owner.gait")
    paths = ["store/owner.gait", "link.gait", "store/../store/owner.gait"]
    assert together(*(["learn", path, "again.csv"] for path in paths)) == [0, 0, 0]
    assert Profile.load("store/owner.gait").lessons == 3
    assert Path("link.gait").is_symlink()


def test_one_lesson_is_undone_once(run, slow_saves):
    run("enroll", "first.csv")
    run("learn", "owner.gait", "again.csv")
    assert sorted(together(["undo", "owner.gait"], ["undo", "owner.gait"])) == [0, 2]


def test_a_lock_that_is_never_freed_is_an_error(run, monkeypatch):
    run("enroll", "first.csv")
    monkeypatch.setattr(profile_files, "LOCK_WAIT_S", 0.1)
    with profile_files.locked(Path("owner.gait")):
        assert "another command" in run("learn", "owner.gait", "again.csv")[1]["error"]
    assert Profile.load("owner.gait").lessons == 0


@pytest.mark.parametrize(
    "names",
    [
        ("Mary Ann", "Mary_Ann", "Mary/Ann"),
        ("Alice", "alice"),
        ("Stra\u00dfe", "STRASSE"),
        ("\ud55c", "\u1112\u1161\u11ab"),
        ("Zo\u00eb", "Zoe\u0308", "Zoe "),
        ("x" * 61, "x" * 60),
    ],
)
def test_two_names_never_share_a_file(run, names):
    files = [run("enroll", "friend.csv", "--name", name, "--force")[1]["profile"] for name in names]
    assert [Profile.load(file).name for file in files] == list(names)
    assert len({unicodedata.normalize("NFD", file.casefold()) for file in files}) == len(names)
    Path(files[0]).unlink()
    assert f"{files[-1]} already exists" in run("enroll", "friend.csv", "--name", names[-1])[1]["error"]


def test_a_profile_sealed_with_another_key_is_not_taken_for_ones_own(run):
    Path("key").write_text("ab" * 32)
    sealed = run("enroll", "first.csv", "--name", "a b", "--key-file", "key")[1]["profile"]
    assert run("enroll", "friend.csv", "--name", "a_b", "--force")[1]["profile"] != sealed == "a_b.gait"
    assert Profile.load(sealed, b"\xab" * 32).name == "a b"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["enroll", "first.csv", "--out", "."], "is a folder"),
        (["enroll", "first.csv", "--name", ""], "a name is text"),
        (["undo", "absent/owner.gait"], "cannot read the profile"),
        (["learn", "first.csv", "again.csv"], "first.csv"),
    ],
)
def test_misuse_is_explained_and_leaves_nothing_behind(run, arguments, cause):
    before = set(Path().iterdir())
    code, result = run(*arguments)
    assert (code, set(Path().iterdir())) == (2, before)
    assert cause in result["error"]


def test_the_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"gaitauth {gaitauth.__version__}\n"


def test_a_threshold_moves_the_verdict(run):
    run("enroll", "first.csv")
    for command, walk, short in (("verify", "again.csv", 3), ("identify", "thief.csv", 1)):
        score = run(command, walk, "-p", "owner.gait")[1]["scores"]["owner"]
        codes = [run(command, walk, "-p", "owner.gait", f"--threshold={score + by}")[0] for by in (-0.1, 0.1)]
        assert codes == [0, short]
    assert "finite" in run("verify", "again.csv", "-p", "owner.gait", "--threshold", "nan")[1]["error"]


def test_two_walkers_are_a_warning(run, capsys):
    assert not any("two people" in each for each in run("enroll", "first.csv")[1]["warnings"])
    assert main(["enroll", "first.csv", "friend.csv", "--force"]) == 0
    assert "warning: this seems to be the walking of two people" in capsys.readouterr().err


@pytest.mark.parametrize(
    "command", [("enroll", "--force"), ("learn", "owner.gait"), ("verify", "-p", "owner.gait")]
)
def test_a_guessed_sign_is_a_warning_until_the_platform_is_given(run, command):
    run("enroll", "first.csv")
    walk = OWNER.walk(20, seed=2)
    write_csv(Path("in_g.csv"), gaitauth.Recording(walk.time_s, walk.acc / 9.80665, walk.gyro))
    [warning] = run(*command, "in_g.csv")[1]["warnings"]
    assert "in_g.csv" in warning and "--platform" in warning
    assert run(*command, "in_g.csv", "--platform", "android")[1]["warnings"] == []


def test_an_owner_in_another_carry_is_told_what_would_help(run):
    run("enroll", "first.csv")
    write_csv(Path("bag.csv"), OWNER.walk(20, carry="trunk"))
    code, result = run("verify", "bag.csv", "-p", "owner.gait", "--platform", "android")
    assert (code, result["result"], result["state"]) == (3, "unknown", "unknown")
    assert "no profile knows this carry" in result["advice"]
    assert run("learn", "owner.gait", "bag.csv")[1]["carries"] == ["leg", "trunk"]
    assert run("verify", "bag.csv", "-p", "owner.gait")[0] == 0


@pytest.fixture
def older_space(run):
    """Enrols the owner with mobile-1."""
    return run("enroll", "first.csv", "--model", str(shipped_folder() / "mobile-1"))[1]["space_id"]


def test_an_older_profile_works_alone_and_among_newer_ones(run, older_space):
    assert run("enroll", "friend.csv", "--name", "friend")[1]["space_id"] != older_space
    assert [run("verify", f"{name}.csv", "-p", "owner.gait")[0] for name in ("again", "thief")] == [0, 1]
    named = [run("identify", f"{name}.csv", "-p", ".")[1]["name"] for name in ("again", "friend", "thief")]
    assert named == ["owner", "friend", None]


def test_lessons_move_an_older_profile_over_and_undo_moves_it_back(run, older_space, model):
    write_csv(Path("long.csv"), OWNER.walk(45, seed=2))
    results = [run("learn", "owner.gait", name)[1] for name in ("again.csv", "long.csv")]
    assert [(each["moved"], each["space_id"]) for each in results] == [
        (False, older_space),
        (True, model.space_id),
    ]
    assert run("verify", "first.csv", "-p", "owner.gait")[0] == 0
    assert run("undo", "owner.gait")[1]["space_id"] == older_space


def test_enroll_and_verify_say_that_a_gyroscope_was_left_out(run):
    for name, walker in (("mine.csv", OWNER), ("theirs.csv", THIEF)):
        walk = walker.walk(40)
        write_csv(Path(name), replace(walk, gyro=-walk.gyro))
    _, enrolled = run("enroll", "mine.csv")
    code, verified = run("verify", "theirs.csv", "-p", "owner.gait")
    assert code == 1
    for result in (enrolled, verified):
        assert any("gyroscope was left out" in each for each in result["warnings"])
