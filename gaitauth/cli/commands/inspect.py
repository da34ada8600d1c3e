"""`gaitauth inspect`: what a recording or a profile holds."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gaitauth.cli.console import ExitCode, JsonOption, ModelOption, console, print_json
from gaitauth.cli.profiles import SUFFIX, KeyOption, read_key
from gaitauth.cli.reading import Reader, ReadsRecordings
from gaitauth.runtime import Profile, load_model
from gaitauth.runtime.errors import InputError, ProfileError
from gaitauth.runtime.model.walking import embed_recording, why_no_walking
from gaitauth.runtime.profile.enrolment import MIN_ENROLMENT_S
from gaitauth.runtime.signal.windows import gyro_fault_of
from gaitauth.runtime.terms import CARRIES

if TYPE_CHECKING:
    from gaitauth.recordings import Reading

app = typer.Typer()

_SPANS_SHOWN = 6
_PROFILE_MAGIC = b"GAITPROF"


@app.command(cls=ReadsRecordings)
def inspect(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A profile, or a logging app's export: a file, a zip or a folder.")
    ],
    plot: Annotated[Path | None, typer.Option(help="Draw the recording to this PNG, SVG or PDF.")] = None,
    model: ModelOption = None,
    key_file: KeyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what a recording or a profile holds, and what the reader assumed."""
    read: Reader = context.obj
    if _is_profile(file):
        if plot:
            raise InputError(f"{file}: a profile holds no samples to plot")
        facts = _describe_profile(Profile.load(file, read_key(key_file)), model)
        (print_json if as_json else _print_profile)({"source": str(file)} | facts)
        return

    from gaitauth.recordings import Overrides, examine

    reading = examine(file, Overrides(**read.overrides))
    facts = _describe(reading) | _walking(reading, model)
    if plot:
        from gaitauth.recordings.plot import save_plot

        save_plot(reading, facts["walking_spans_s"], plot)
    (print_json if as_json else _print_recording)(facts)
    if reading.problems:
        raise typer.Exit(ExitCode.NO_EVIDENCE)


def _is_profile(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() == SUFFIX or file.read(len(_PROFILE_MAGIC)) == _PROFILE_MAGIC


def _describe_profile(profile: Profile, bundle: Path | None) -> dict[str, Any]:
    try:
        model_name = load_model(bundle, profile=profile).model_for(profile).folder.resolve().name
    except ProfileError:
        if bundle:
            raise
        model_name = None
    return {
        "name": profile.name,
        "model": model_name,
        "space_id": profile.space_id,
        "carries": list(profile.carries),
        "lessons": profile.lessons,
        "can_undo": profile.previous is not None,
        "is_moving": profile.upgrade is not None,
        "walking_s": round(profile.walking_s, 3),
        "provisional_s": round(profile.provisional_s, 3),
        "knows_stairs": profile.knows_stairs,
        "has_gyro": profile.has_gyro,
    }


def _describe(reading: "Reading") -> dict[str, Any]:
    recording = reading.recording
    return {
        "source": recording.source,
        "format": reading.app,
        "samples": len(recording),
        "duration_s": recording.duration_s,
        "rate_hz": recording.rate_hz,
        "has_gravity": reading.has_gravity,
        "has_gyro": recording.gyro is not None,
        "mean_acc_ms2": recording.acc.mean(axis=0).tolist(),
        "gaps_s": reading.gaps_s,
        "assumptions": list(recording.assumptions),
    }


def _walking(reading: "Reading", bundle: Path | None) -> dict[str, Any]:
    if reading.problems:
        return {"walking_s": 0.0, "walking_spans_s": [], "carries_s": {}, "problems": list(reading.problems)}
    model = load_model(bundle)
    found = embed_recording(model, reading.recording, both_modes=False)
    problems = []
    if not found.walking_s:
        problems.append(f"no walking: {why_no_walking(reading.recording, model.framing)}")
    elif found.walking_s < MIN_ENROLMENT_S:
        problems.append(f"too little walking to enrol, which takes {MIN_ENROLMENT_S:g} s; walk for longer")
    if fault := gyro_fault_of(reading.recording, model.framing):
        problems.append(f"the gyroscope is left out: {fault.advice}")
    carries = Counter(() if found.carries is None else found.carries.tolist())
    return {
        "walking_s": round(found.walking_s, 3),
        "walking_spans_s": [(round(start, 3), round(end, 3)) for start, end in found.spans_s],
        "carries_s": {
            CARRIES[carry]: round(found.walking_s * count / len(found), 3)
            for carry, count in carries.most_common()
        },
        "problems": problems,
    }


def _print_profile(facts: dict[str, Any]) -> None:
    model = facts["model"] or f"not a shipped one ({facts['space_id']}); give its folder with --model"
    rows = {
        "name": facts["name"],
        "model": model + (", and learning towards a newer one" if facts["is_moving"] else ""),
        "carries": ", ".join(facts["carries"]),
        "lessons": f"{facts['lessons']}" + (", and the last can be undone" if facts["can_undo"] else ""),
        "walking": f"about {facts['walking_s']:.0f} s"
        + (", some on stairs" if facts["knows_stairs"] else ""),
        "provisional": f"{facts['provisional_s']:.0f} s",
        "sensors": "accelerometer" + (", gyroscope" if facts["has_gyro"] else ""),
    }
    _print_rows(facts["source"], rows)


def _print_recording(facts: dict[str, Any]) -> None:
    sensors = "accelerometer" + ("" if facts["has_gravity"] else " (without gravity)")
    rows = {
        "format": facts["format"],
        "samples": f"{facts['samples']:,} over {facts['duration_s']:.1f} s, at {facts['rate_hz']:.1f} Hz",
        "sensors": sensors + (", gyroscope" if facts["has_gyro"] else ""),
        "mean": " ".join(f"{value:.1f}" for value in facts["mean_acc_ms2"]) + " m/s² (x y z)",
        "gaps": _spans(facts["gaps_s"]),
        "walking": _spans(facts["walking_spans_s"]),
    }
    if facts["carries_s"]:
        rows["carries"] = ", ".join(f"{carry} {each_s:.1f} s" for carry, each_s in facts["carries_s"].items())
    _print_rows(facts["source"], rows)
    console.print("Assumed", style="bold")
    for assumption in facts["assumptions"]:
        console.print(f"  {assumption}")
    for problem in facts["problems"]:
        console.print(f"Problem: {problem}", style="bold yellow")


def _print_rows(title: str, rows: dict[str, str]) -> None:
    from gaitauth.recordings.members import printable

    console.print(printable(title), style="bold")
    for name, value in rows.items():
        console.print(f"  {name:<9}{printable(value)}")


def _spans(spans_s: list[tuple[float, float]]) -> str:
    if not spans_s:
        return "none"
    shown = ", ".join(f"{start:.1f} to {end:.1f}" for start, end in spans_s[:_SPANS_SHOWN])
    more = f" and {len(spans_s) - _SPANS_SHOWN:,} more" if len(spans_s) > _SPANS_SHOWN else ""
    return f"{sum(end - start for start, end in spans_s):.1f} s ({shown}{more})"
