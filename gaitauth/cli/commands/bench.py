"""`gaitauth bench`."""

from dataclasses import asdict
from typing import Annotated

import typer

from gaitauth.cli.console import JsonOption, ModelOption, console, print_json

app = typer.Typer()


@app.command()
def bench(
    rounds: Annotated[int, typer.Option(min=1, max=1000, help="More rounds steady the medians.")] = 20,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Time a model, in ONNX Runtime and in C, beside the paper's network, on one thread."""
    from gaitauth import load_model
    from gaitauth.export.benchmark import run_benchmark

    result = run_benchmark(load_model(model), rounds)
    if as_json:
        targets = [asdict(target) | {"met": target.met} for target in result.targets]
        print_json({"milliseconds": result.milliseconds, "targets": targets, "notes": result.notes})
        return
    for name, milliseconds in result.milliseconds.items():
        console.print(f"{name:44}{milliseconds:9.3f} ms")
    console.print()
    for target in result.targets:
        console.print(f"{target.what:44}{target.value:9.2f}")
    for note in result.notes:
        console.print(f"\n{note}", markup=False)
