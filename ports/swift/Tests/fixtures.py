"""What the Swift tests need from Python: `python fixtures.py FOLDER`, with the checkout on the path."""

import json
import os
import sys
from pathlib import Path

from firmware_sim.scenario.walkers import SyntheticWalker
from gaitauth.datasets import load_dataset
from gaitauth.evaluation.protocols.segments import steady_starts_s


def write(path, **recordings):
    def rows(each):
        times_s = each.time_s - each.time_s[0]
        return {"times": times_s.tolist(), "acc": each.acc.tolist(), "gyro": each.gyro.tolist()}

    path.write_text(json.dumps({name: rows(each) for name, each in recordings.items()}))


def steady(recording):
    start_s = steady_starts_s(recording, 10.0)[0]
    return recording.between(start_s, start_s + 30)


out = Path(sys.argv[1])
out.mkdir(parents=True, exist_ok=True)
owner, thief = SyntheticWalker(0), SyntheticWalker(1)
write(out / "demo.json", enrolment=owner.walk(70), owner=owner.walk(30, seed=1), thief=thief.walk(30))
(out / "real.json").unlink(missing_ok=True)
if data := os.environ.get("GAITAUTH_TEST_DATA"):
    people = load_dataset("bbmas", Path(data) / "data", ("3", "15").__contains__).people
    (first, second), other = (take.recording for take in people["3"]), people["15"][1].recording
    write(out / "real.json", enrolment=first, owner=steady(second), thief=steady(other))
