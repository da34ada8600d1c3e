"""vectors.py [--no-cases] BUNDLE KERNELS HOST_PLAYER PLAYER...: check the reference vectors, as docs/porting.md says.

The library must choose KERNELS, unless that is "any", and give the same bits as the host's plain kernels.
"""

import json
import sys
from array import array
from itertools import islice
from pathlib import Path

from player import Library, Player, differences, numbers, unit

STRIDE = 25


def without_gyro(samples):
    return array("f", [x if index % 6 < 3 else 0 for index, x in enumerate(samples)])


def check_windows(library, player, vectors, inputs):
    """Fills `inputs` with each row's whole window."""
    tolerances = dict.fromkeys(("input", "first"), vectors["tolerances"]["sample"]) | {"end_s": 1e-5}
    for name, fields in vectors["streams"].items():
        windows, expected = library.windows(player.streams[name]), dict(fields["windows"])
        rows, opened = expected.pop("row"), [each for each in windows if each["samples"]]
        found = {key: [each[key] for each in windows] for key in expected}
        expected["input"] = [
            [] if row is None else list(numbers("f", vectors["graph"][row]["input"])) for row in rows
        ]
        found["input"] = [list(each["samples"][::STRIDE]) for each in windows]
        expected["first"] = list(numbers("f", fields["first_window"] or ""))
        found["first"] = list(opened[0]["samples"]) if opened else []
        yield from differences(expected, found, tolerances, name)
        for row, window in zip((row for row in rows if row is not None), opened, strict=False):
            inputs[row] = window["samples"]
            if window["has_gyro"]:
                inputs[row + 1] = without_gyro(window["samples"])


def check_graph(outputs, vectors):
    tolerances = dict.fromkeys(("walking", "running", "stairs", "carry"), vectors["tolerances"]["walking"])
    for row, (embedding, (walking, running, stairs, *carry)) in outputs.items():
        expected = vectors["graph"][row]
        cosine = sum(a * b for a, b in zip(embedding, unit(numbers("b", expected["embedding"])), strict=True))
        if not vectors["tolerances"]["cosine"] <= cosine < 1.001:
            yield f"graph[{row}]: the cosine is {cosine}"
        found = {"walking": walking, "running": running, "stairs": stairs, "carry": carry}
        yield from differences({key: expected[key] for key in found}, found, tolerances, f"graph[{row}]")


def check_cases(player, vectors, part):
    player.use_table(part == "expect")
    for name, steps in vectors["cases"].items():
        expected, tolerances = [step[part] for step in steps], vectors["tolerances"][part]
        yield from islice(differences(expected, player.play(steps), tolerances, f"{part}: {name}"), 3)


def check(bundle, kernels, host_player, *command, with_cases):
    vectors, pack, inputs = json.loads((bundle / "vectors.json").read_bytes()), bundle / "model.pack", {}
    with Library(command, pack) as library:
        model, player = library.call("model"), Player(library, vectors)
        if model["kernels"] != kernels != "any":
            yield f"it chose the {model['kernels']} kernels, not {kernels}"
        yield from check_windows(library, player, vectors, inputs)
        if with_cases:
            yield from check_cases(player, vectors, "expect")
        print(f"{len(inputs)} windows and {with_cases * len(vectors['cases'])} cases")
        if not model["has_weights"]:
            return  # the other stages check an engine, which is the host's
        player.use_table(False)
        if with_cases and command == (host_player,):  # other builds are slow, and are held to this one's bits
            yield from check_cases(player, vectors, "firm")
        outputs = {row: library.encode(window) for row, window in inputs.items()}
        yield from check_graph(outputs, vectors)
    with Library([host_player], pack, "plain") as library:
        if any(library.encode(window) != outputs[row] for row, window in inputs.items()):
            yield f"the {model['kernels']} kernels differ from the host's plain ones"


if __name__ == "__main__":
    folder, *rest = (each for each in sys.argv[1:] if each != "--no-cases")
    faults = list(check(Path(folder), *rest, with_cases="--no-cases" not in sys.argv))
    sys.exit("\n".join(faults[:60]) or None)
