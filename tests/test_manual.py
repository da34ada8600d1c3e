"""The manual's Python examples run, its commands' flags exist, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer

import gaitauth
from gaitauth import cli
from tests.streams import OWNER, THIEF, write_csv, write_people

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    str(page.relative_to(ROOT))
    for pattern in ("*.md", "docs/*.md", "models/*.md", "ports/*.md", "ports/*/*.md")
    for page in ROOT.glob(pattern)
)


def blocks(page, language):
    """Those under a "not run" comment need public data sets or a long run."""
    pattern = rf"(<!-- not run[^\n]*\n)?```{language}\n(.*?)```"
    return [code for skipped, code in re.findall(pattern, (ROOT / page).read_text(), re.S) if not skipped]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The recordings that the manual names."""
    folder = tmp_path_factory.mktemp("manual")
    for name, walk in (
        ("my-walk", OWNER.walk(60)),
        ("later", OWNER.walk(20, seed=1)),
        ("friend", THIEF.walk(20)),
    ):
        shutil.make_archive(folder / name, "zip", write_csv(folder / name / "walk.csv", walk).parent)
    shutil.make_archive(folder / "study", "zip", write_people(folder / "walks", 6))
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_a_pages_python_examples_run_in_order(page, files, model, owner, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "files"))
    names = {"gaitauth": gaitauth, "model": model, "profile": owner, "walk": OWNER.walk(20, seed=1)}
    names["fingerprint_is_right"] = lambda: True
    for code in blocks(page, "python"):
        exec(compile(code, page, "exec"), names)


def test_the_app_guides_commands_run(files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "files"))
    lines = "".join(blocks("docs/app-guide.md", "sh")).splitlines()
    assert [cli.main(shlex.split(line)[1:]) for line in lines] == [0, 0, 0]


def test_every_command_in_the_manual_has_the_flags_that_it_shows():
    program, checked = typer.main.get_command(cli.build_app()), 0
    for page in PAGES:
        for line in re.findall(r"^gaitauth (.*)", "".join(blocks(page, "sh")).replace("\\\n", " "), re.M):
            command, words = program, shlex.split(line, comments=True)
            while words and words[0] in getattr(command, "commands", ()):
                command = command.commands[words.pop(0)]
            known = {
                flag
                for each in command.get_params(typer.Context(command))
                for flag in each.opts + each.secondary_opts
            }
            shown = {word.partition("=")[0] for word in words if re.match("--?[a-z]", word)}
            assert command is not program, f"{page}: {line}"
            assert shown <= known, f"{page}: {line}"
            checked += 1
    assert checked > 20


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", (ROOT / page).read_text()):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken
