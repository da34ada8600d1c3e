"""Two small bundles of a team's own, made from synthetic walkers, for the ports' end-to-end tests.

`python -m tests.bundles FOLDER [--no-vectors]` writes FOLDER/fine-tuned, whose pack has weights, and FOLDER/own, whose
network the host must run. Both accept SyntheticWalker(0) and not SyntheticWalker(1).
"""

import sys
from pathlib import Path

from torch import nn

from gaitauth import lab
from tests.streams import write_people


class Mine(nn.Module):
    def __init__(self, people, length):
        super().__init__()
        self.layers = nn.Sequential(nn.Conv1d(6, 32, 9, 4), nn.ReLU(), nn.Conv1d(32, 64, 5, 2), nn.ReLU())
        self.linear = nn.Linear(64, people)

    def forward(self, windows):
        return self.linear(self.layers(windows.mT / 4).mean(dim=2))


def fine_tuned(people, folder, **options):
    settings = {"steps": 3, "batch_size": 16, "back_end.anchor_steps": 5}
    run = lab.train(folder / "runs" / "fine-tuned", folder=people, fine_tune=True, settings=settings)
    return lab.export(run, folder / "fine-tuned", folder=people, **options)


def own(people, folder, **options):
    settings = {"steps": 40, "batch_size": 32, "back_end.anchors": 16, "back_end.anchor_steps": 20}
    run = lab.train(folder / "runs" / "own", folder=people, network=Mine, settings=settings)
    return lab.export(run, folder / "own", folder=people, network=Mine, **options)


if __name__ == "__main__":
    out = Path(sys.argv[1])
    walks = write_people(out / "people", 6)
    for make in (fine_tuned, own):
        make(walks, out, vectors="--no-vectors" not in sys.argv)
