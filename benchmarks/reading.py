"""Time and memory of `read_recording` on 1 h and 10 h of 100 Hz CSV, beside `pandas.read_csv`.

Usage: python benchmarks/reading.py [HOURS ...]
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from gaitauth.recordings import read_recording

RATE_HZ = 100
MINUTE_ROWS = 60 * RATE_HZ
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


def write_log(path: Path, hours: float, clock_text: bool) -> None:
    """One minute of readings over and over, under rising stamps."""
    values = np.random.default_rng(0).normal([0, 0, 9.8, 0, 0, 0], 1, (MINUTE_ROWS, 6))
    readings = [",".join(f"{value:.5f}" for value in row) for row in values]
    with path.open("w") as file:
        file.write("time,ax,ay,az,gx,gy,gz\n")
        for minute in range(round(60 * hours)):
            date = f"2024-03-{1 + minute // 1440:02} {minute // 60 % 24:02}:{minute % 60:02}"
            for row, reading in enumerate(readings):
                second = row / RATE_HZ
                stamp = f"{date}:{second:06.3f}" if clock_text else f"{60 * minute + second:.2f}"
                file.write(f"{stamp},{reading}\n")


def measure(path: Path) -> tuple[float, float, float]:
    """CPU seconds of the reader and of pandas alone, and the reader's rise in peak memory, in bytes."""
    peak_before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    start_s = time.process_time()
    read_recording(path)
    reader_s = time.process_time() - start_s
    peak_rise = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak_before
    start_s = time.process_time()
    pd.read_csv(path)
    return reader_s, time.process_time() - start_s, peak_rise * MAXRSS_BYTES


def main() -> None:
    print("| Stamps | Hours | File, MB | CPU, s | s per hour | Against pandas | Peak memory, MB |")
    print("|---|---|---|---|---|---|---|")
    for stamps in ("seconds", "clock text"):
        for hours in map(float, sys.argv[1:] or ["1", "10"]):
            # A fresh process each time, as peak memory never falls.
            with (
                tempfile.TemporaryDirectory() as folder,
                ProcessPoolExecutor(1, get_context("spawn")) as pool,
            ):
                path = Path(folder) / "walk.csv"
                write_log(path, hours, stamps == "clock text")
                reader_s, pandas_s, peak_bytes = pool.submit(measure, path).result()
                print(
                    f"| {stamps} | {hours:g} | {path.stat().st_size / 1e6:.0f} | {reader_s:.2f} "
                    f"| {reader_s / hours:.2f} | {reader_s / pandas_s:.1f}× | {peak_bytes / 1e6:.0f} |"
                )


if __name__ == "__main__":
    main()
