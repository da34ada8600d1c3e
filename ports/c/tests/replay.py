"""replay.py BUNDLE PROGRAM: try gaitauth-replay on a theft, on that file as others save it, and on bad input."""

import subprocess
import sys
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

bundle, program = map(Path, sys.argv[1:])
theft = Path("theft.csv").read_text()
header, *rows = theft.splitlines()


def replay(text=theft, bundle=bundle, profile="owner.gait"):
    with TemporaryDirectory() as folder:
        Path(folder, "walk.csv").write_bytes(text.encode())
        return subprocess.run(
            [program, bundle, profile, Path(folder, "walk.csv")], capture_output=True, text=True
        )


def states(run):
    assert (run.returncode, run.stderr) == (0, ""), run
    return [state for state, _ in groupby(line.split(",")[1] for line in run.stdout.splitlines())]


def refuses(run, *words):
    assert run.returncode == 1 and all(word in run.stderr for word in words), run


plain = replay()
assert states(plain) == ["unknown", "accepted", "unknown", "rejected"], plain.stdout
assert abs(float(plain.stdout.split(",")[0]) - float(rows[0].split(",")[0]) - 2.56) < 1e-5

quoted = ['"' + row.replace(",", '", "') + '"' for row in rows]
assert replay("\r\n".join(["\ufeff" + header, *quoted, "", ",,,,,,"])).stdout == plain.stdout
short = [",".join(row.split(",")[:4]) for row in rows]
assert states(without := replay("\n".join([header, *short])))[-1] == "rejected"
assert replay("\n".join([header, *(row + ",,," for row in short)])).stdout == without.stdout

in_g = [
    ",".join(str(float(x) / (9.81 if column else 1)) for column, x in enumerate(row.split(",")))
    for row in rows
]
run = replay("\n".join([header, *in_g]))
assert "accepted" not in run.stdout and run.stderr.count("not in g") == 1, run

refuses(replay(""), "no samples")
refuses(replay("\n".join([header, rows[0], "1,2,x,4,5,6,7"])), "line 3", "expected the numbers")
refuses(replay("\n".join([header, rows[0] + ",8"])), "line 2", "expected the numbers")
refuses(replay("\n".join([header, rows[9], rows[0]])), "line 3", "backwards")
refuses(replay(f"{header}\n1,nan,0,0,0,0,0"), "line 2", "finite")
refuses(replay(f"{header}\n1,1e300,0,0,0,0,0"), "line 2", "finite")
refuses(replay(bundle=Path(__file__).parents[3] / "models" / "mobile-1"), "no weights")
refuses(replay(bundle=Path("absent")), "absent", "model.pack")
refuses(replay(profile="older.gait"), "older.gait", "earlier model")
refuses(replay(profile="theft.csv"), "theft.csv", "not the gaitauth profile")
refuses(replay(profile="absent.gait"), "absent.gait")
assert subprocess.run([program], capture_output=True).returncode == 2
