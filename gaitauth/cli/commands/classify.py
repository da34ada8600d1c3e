"""`gaitauth classify`: run an exported closed-set classifier over a recording, as a stream."""

from pathlib import Path
from typing import Annotated

import typer

from gaitauth.cli.console import ExitCode, JsonOption, console, print_json
from gaitauth.cli.reading import Reader, ReadsRecordings
from gaitauth.runtime.model.model import bundle_folder

app = typer.Typer()

_CAUTION = "A classifier names one of its people whoever is walking, so this authenticates nobody."


@app.command(cls=ReadsRecordings)
def classify(
    context: typer.Context,
    recording: Annotated[Path, typer.Argument(help="A file, zip or folder from a logging app.")],
    model: Annotated[Path, typer.Option("--model", help="A classifier's bundle, from `gaitauth export`.")],
    as_json: JsonOption = False,
) -> None:
    """Name the likeliest of a classifier's people, window by window. It cannot say "stranger"."""
    import numpy as np

    from gaitauth.evaluation.reporting.page import printable
    from gaitauth.research.classifier import ClassifierStream, load_classifier

    classifier = load_classifier(bundle_folder(model))
    read: Reader = context.obj
    stream, walk = ClassifierStream(classifier), read(recording)
    guesses = stream.push(walk.time_s, walk.acc, walk.gyro)
    means = np.mean([guess.probabilities for guess in guesses], axis=0).tolist() if guesses else []
    overall = dict(sorted(zip(classifier.people, means, strict=False), key=lambda pair: -pair[1]))
    name = next(iter(overall), None)
    if as_json:
        windows = [
            {"time_s": g.time_s, "name": g.name, "probability": g.probabilities.max()} for g in guesses
        ]
        print_json({"name": name, "probabilities": overall, "windows": windows, "caution": _CAUTION})
    elif name is None:
        needed = "movement and a gyroscope" if classifier.manifest.gyroscope == "required" else "movement"
        console.print(f"No guess: no window has {needed}.")
    else:
        for guess in guesses:
            console.print(f"{guess.time_s:8.1f} s  {guess.probabilities.max():4.0%}  {printable(guess.name)}")
        votes = sum(guess.name == name for guess in guesses)
        console.print(f"Likeliest: {printable(name)}, first in {votes} of {len(guesses)} windows. {_CAUTION}")
    if name is None:
        raise typer.Exit(ExitCode.NO_EVIDENCE)
