"""`gaitauth export`: making a bundle."""

from pathlib import Path
from typing import Annotated

import typer

from gaitauth.cli.commands.calibrate import OutOption, report_fit
from gaitauth.cli.console import console
from gaitauth.cli.people import FolderOption, ForceOption, PublicOption, public_sets
from gaitauth.cli.reading import ReadsRecordings

app = typer.Typer()


@app.command(cls=ReadsRecordings)
def export(
    context: typer.Context,
    checkpoint: Annotated[
        Path, typer.Argument(help="A run's folder, a .safetensors file, mobile-1 or mobile-2.")
    ],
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
    max_kb: Annotated[
        int | None, typer.Option(min=1, help="The graph's size budget. Default: the recipe's.")
    ] = None,
    force: ForceOption = False,
) -> None:
    """Write an int8 ONNX bundle, checked against torch. An embedder needs the recordings it was trained with."""
    from gaitauth.training.checkpoint import read_tensors

    if checkpoint.is_file() and read_tensors(checkpoint)[1]["kind"] == "classifier":
        from gaitauth.export.classifier import export_classifier

        console.print(str(export_classifier(checkpoint, out, network=network, overwrite=force)))
        return
    from gaitauth import lab

    result = lab.export(
        checkpoint,
        out,
        data=public_sets(data, folder),
        folder=folder,
        network=network,
        max_kb=max_kb,
        started_from=started_from,
        predecessors=predecessor or (),
        overwrite=force,
        read=context.obj,
    )
    parity = result.parity
    console.print(
        f"float  {parity.float_bytes / 1e3:7,.0f} kB  {parity.float_ms:.3f} ms  window EER {parity.torch_eer:.2%}\n"
        f"int8   {parity.int8_bytes / 1e3:7,.0f} kB  {parity.int8_ms:.3f} ms  window EER {parity.int8_eer:.2%}\n"
        f"Mean cosine to torch {parity.cosine:.4f} on {parity.windows:,} real windows; "
        f"{parity.int8_share:.0%} of the stored numbers are int8."
    )
    for note in result.notes:
        console.print(note)
    report_fit(result.fit, out)
