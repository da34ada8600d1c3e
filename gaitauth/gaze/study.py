"""Many people's gaze, from GazeCom's folders or from a user's own."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gaitauth.gaze import gazecom
from gaitauth.gaze.reader import ReadOptions, read_member
from gaitauth.gaze.trial import GazeTrial, common_rate_hz
from gaitauth.recordings.members import Member, list_members
from gaitauth.runtime.errors import InputError, ReadError

MIN_TRIALS_EACH = 10

_SUFFIXES = {".coord", ".csv", ".dat", ".json", ".jsonl", ".ods", ".tsv", ".txt", ".xls", ".xlsx"}
_LAYOUT = "lay the files out as PERSON/FILE or PERSON/SESSION/FILE, for two or more people"


@dataclass(frozen=True)
class Study:
    """Trials of 2 s, with each one's person, session and stimulus. `notes` say what was left out."""

    name: str
    trials: Sequence[GazeTrial]
    people: Sequence[str]
    sessions: Sequence[str]
    stimuli: Sequence[str]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class _File:
    member: Member
    person: str
    session: str
    stimulus: str


def read_studies(
    path: str | os.PathLike[str],
    options: ReadOptions | None = None,
    *,
    folder: str | None = None,
    max_people: int | None = None,
) -> list[Study]:
    """One study for a user's folder or zip; one for each of GazeCom's folders, whose people differ.

    `folder` picks one of those by part of its name, and `max_people` the people with most files.
    """
    members = list_members(path)
    files: dict[str, list[_File]] = defaultdict(list)
    for name, file in sorted(_place(members, Path(path).resolve().stem), key=lambda entry: _order(entry[1])):
        files[name].append(file)
    if not files:
        raise ReadError(f"{path}: no gaze recordings were found; {_LAYOUT}")
    names = [name for name in sorted(files) if folder is None or folder in name]
    if not names:
        raise InputError(f"{path}: no folder's name holds {folder!r}; there are {sorted(files)}")
    unused = len(members) - sum(map(len, files.values()))
    notes = [f"Left out {unused} files that are not tables in a person's folder."] if unused else []
    return [_read(name, files[name], options or ReadOptions(), max_people, notes) for name in names]


def _place(members: Sequence[Member], default_name: str) -> Iterator[tuple[str, _File]]:
    """Each recording with the name of its study."""
    plain = []
    for member in members:
        path = PurePosixPath(member.name)
        if labels := gazecom.parse_name(member.name):
            above = [part for part in path.parts[:-1] if part != labels[0]]
            yield (above[-1] if above else default_name), _File(member, *labels)
        elif path.suffix.lower() in _SUFFIXES and not re.match(r"readme|licen[cs]e", path.name.lower()):
            plain.append((member, path.parts[:-1]))
    while len({folders[0] for _, folders in plain if folders}) == 1:  # a folder that wraps everyone
        plain = [(member, folders[1:]) for member, folders in plain]
    for member, folders in plain:
        if folders:
            session = folders[1] if len(folders) > 1 and not folders[1].lower().endswith(".zip") else ""
            yield default_name, _File(member, folders[0], session, member.stem)


def _read(
    name: str, files: list[_File], options: ReadOptions, max_people: int | None, notes: list[str]
) -> Study:
    chosen = dict(Counter(file.person for file in files).most_common(max_people))
    recordings = [(file, read_member(file.member, options)) for file in files if file.person in chosen]
    common_rate_hz([recording for _, recording in recordings], [f.member.label for f, _ in recordings])
    pieces = [(piece, file) for file, recording in recordings for piece in recording.pieces()]
    counts = Counter(file.person for _, file in pieces)
    short = [person for person in chosen if counts[person] < MIN_TRIALS_EACH]
    if len(chosen) - len(short) < 2:
        raise ReadError(f"{name}: fewer than two people have {MIN_TRIALS_EACH} trials of 2 s; {_LAYOUT}")
    if short:
        notes = [*notes, f"Left out people with under {MIN_TRIALS_EACH} trials of 2 s: {', '.join(short)}."]
    kept = [(piece, f.person, f.session, f.stimulus) for piece, f in pieces if f.person not in short]
    trials, people, sessions, stimuli = zip(*kept, strict=True)
    return Study(name, trials, people, sessions, stimuli, notes)


def _order(file: _File) -> list[str]:
    """Sorts "day 2" before "day 10"."""
    names = (file.person, file.session, file.member.name)
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) for name in names]
