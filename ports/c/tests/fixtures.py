"""fixtures.py BUNDLE: write the files that the test programs read, from the bundle's reference vectors."""

import json
import sys
from array import array
from base64 import b64decode
from pathlib import Path

from player import Stream


def rows_of(stream, shift_s):
    for row, time_s in enumerate(stream.time_s):
        axes = slice(3 * row, 3 * row + 3)
        yield time_s + shift_s, *stream.acc[axes], *(stream.gyro[axes] if stream.gyro else (0, 0, 0))


def write_fixtures(bundle):
    vectors = json.loads((bundle / "vectors.json").read_bytes())
    owner, stranger = (Stream.from_json(vectors["streams"][name]) for name in ("owner", "partner"))
    for name in {"owner", "older", "waiting"} & vectors["profiles"].keys():
        Path(f"{name}.gait").write_bytes(b64decode(vectors["profiles"][name]["data"]))
    for suffix, code, values in (
        ("times", "d", owner.time_s),
        ("acc", "f", owner.acc),
        ("gyro", "f", owner.gyro),
    ):
        Path(f"walk.{suffix}").write_bytes(array(code, values))
    rows = [*rows_of(owner, 0), *rows_of(stranger, owner.time_s[-1] + 0.01)]
    Path("theft.csv").write_text(
        "time,ax,ay,az,gx,gy,gz\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
    )


if __name__ == "__main__":
    write_fixtures(Path(sys.argv[1]))
