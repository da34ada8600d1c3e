"""`gaitauth export`: making a bundle."""

from pathlib import Path
from typing import Annotated

import typer

from gaitauth.cli.commands.calibrate import OutOption, finish_bundle
from gaitauth.cli.commands.train import own_design
from gaitauth.cli.console import console
from gaitauth.cli.people import FolderOption, ForceOption, PublicOption, public_sets
from gaitauth.cli.reading import Reader, ReadsRecordings
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.model.model import Model, load_model, shipped_folder

app = typer.Typer()


def _shipped(name: str) -> Model:
    names = sorted(each.name for each in shipped_folder().iterdir() if each.is_dir())
    if name not in names:
        raise InputError(f"--predecessor takes a shipped model, not {name!r}: choose from {', '.join(names)}")
    return load_model(shipped_folder() / name)


@app.command(cls=ReadsRecordings)
def export(
    context: typer.Context,
    checkpoint: Annotated[Path, typer.Argument(help="A run's folder, or a .safetensors file.")],
    out: OutOption = Path("runs/bundle"),
    data: PublicOption = None,
    folder: FolderOption = None,
    network: Annotated[str | None, typer.Option(help="For a network of your own: file.py:Name.")] = None,
    started_from: Annotated[
        Path | None, typer.Option(help="After --start-from: the bundle of those weights, to compare with.")
    ] = None,
    predecessor: Annotated[
        list[str] | None,
        typer.Option(help="A shipped model, such as mobile-1, whose profiles this one takes."),
    ] = None,
    force: ForceOption = False,
) -> None:
    """Write an int8 ONNX bundle, checked against torch. An embedder needs the recordings it was trained with."""
    from gaitauth.training.checkpoint import Checkpoint, read_tensors

    read: Reader = context.obj
    if checkpoint.is_file() and read_tensors(checkpoint)[1]["kind"] == "classifier":
        from gaitauth.export.classifier import export_classifier

        console.print(str(export_classifier(checkpoint, out, network=network, overwrite=force)))
        return
    from gaitauth.export.embedder import export_embedder
    from gaitauth.training.split import load_split

    trained = Checkpoint.load(checkpoint, own_design(network))
    start, earlier = (
        load_model(started_from) if started_from else None,
        list(map(_shipped, predecessor or ())),
    )
    split = load_split(trained.recipe, public_sets(data, folder), folder, read)
    parity, fit = export_embedder(
        trained, split, out, overwrite=force, started_from=start, predecessors=earlier
    )
    console.print(
        f"float  {parity.float_bytes / 1e3:7,.0f} kB  {parity.float_ms:.3f} ms  window EER {parity.torch_eer:.2%}\n"
        f"int8   {parity.int8_bytes / 1e3:7,.0f} kB  {parity.int8_ms:.3f} ms  window EER {parity.int8_eer:.2%}\n"
        f"Mean cosine to torch {parity.cosine:.4f} on {parity.windows:,} real windows; "
        f"{parity.int8_share:.0%} of the stored numbers are int8."
    )
    finish_bundle(fit, out)
