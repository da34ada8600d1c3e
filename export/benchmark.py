"""Speed as ratios within one run, on one thread. The input is synthetic: timing does not depend on who walks."""

import itertools
import json
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from gaitauth.firmware_sim.scenario.walkers import SyntheticWalker
from threadpoolctl import threadpool_limits

import gaitauth
from gaitauth.networks import build
from gaitauth.runtime.model import bundle
from gaitauth.runtime.model.encoder import INPUT, open_graph
from gaitauth.runtime.model.model import Model
from gaitauth.runtime.model.pack import weights_of
from gaitauth.runtime.profile.prototypes import GYRO
from gaitauth.runtime.signal.windows import windows_of
from gaitauth.training.checkpoint import WEIGHTS, Checkpoint

from .embedder_graph import EmbedderGraphs
from .packed.native import PLAIN_KERNELS, NativeModel, compiled
from .tracing import float_graph

PAPER_PEOPLE, PAPER_LENGTH = 118, 80  # as published for whuGAIT
CROWD = 1000
_WALK_S, _CHUNK, _REPEATS = 60.0, 128, 10
_BARE_START, _OUR_START = "start: numpy, onnxruntime and the graph", "start: to the first decision"
# On a busy machine a long task is interrupted more often than a short one, which would inflate their ratio.
# Windows counts CPU time only in steps of 16 ms.
_CLOCK = time.perf_counter if sys.platform == "win32" else time.thread_time

# The peak is read from /proc where there is one: getrusage would report this parent's.
_COLD_START = """
import json, sys, time
start = time.{clock}()
{work}
seconds = time.{clock}() - start
try:
    peak = 1024 * next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
except OSError:
    peak = None
print(json.dumps([seconds, peak]))
"""
_BARE = """
import numpy, onnxruntime
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
onnxruntime.InferenceSession(sys.argv[1], options, providers=["CPUExecutionProvider"])
"""
_FIRST_DECISION = """
import gaitauth, numpy
data = sys.stdin.buffer.read()
rows = numpy.frombuffer(data[: 300 * 7 * 8]).reshape(300, 7)
profile = gaitauth.Profile.from_bytes(data[rows.nbytes :])
auth = gaitauth.Authenticator(gaitauth.load_model(sys.argv[1]), [profile])
assert auth.push(rows[:, 0], rows[:, 1:4], rows[:, 4:]) and auth.inferences
"""


@dataclass(frozen=True)
class Target:
    """A measured ratio, and the floor or ceiling that a script may hold it to."""

    what: str
    value: float
    limit: float
    at_least: bool

    @property
    def met(self) -> bool:
        return self.value >= self.limit if self.at_least else self.value <= self.limit


@dataclass(frozen=True)
class Benchmark:
    """`notes` says what could not be timed, and why."""

    milliseconds: dict[str, float]
    targets: list[Target]
    notes: tuple[str, ...] = ()


def _chunks(model: Model, walk: gaitauth.Recording, calls: int) -> list[tuple[np.ndarray, ...]]:
    """A hop each, at 100 Hz."""
    assert walk.gyro is not None
    count = len(walk) // _CHUNK
    acc, gyro = (each[: count * _CHUNK].reshape(count, _CHUNK, 3) for each in (walk.acc, walk.gyro))
    times = (np.arange(calls * _CHUNK) * model.framing.hop_s / _CHUNK).reshape(calls, _CHUNK)
    return list(zip(times, itertools.cycle(acc), itertools.cycle(gyro)))


def _streamer(
    model: Model, profile: gaitauth.Profile, chunks: list[tuple[np.ndarray, ...]]
) -> Callable[[], object]:
    auth, remaining = gaitauth.Authenticator(model, [profile]), iter(chunks)
    return lambda: auth.push(*next(remaining))


def _cold_start(model: Model, profile: gaitauth.Profile, walk: gaitauth.Recording, rounds: int) -> np.ndarray:
    """(bare, ours) by (seconds, peak bytes): the best of fresh interpreters, started in turns."""
    assert walk.gyro is not None
    data = np.column_stack([walk.time_s, walk.acc, walk.gyro])[:300].tobytes() + profile.to_bytes()

    def start(work: str) -> list[float]:
        command = [
            sys.executable,
            "-c",
            _COLD_START.format(work=work, clock=_CLOCK.__name__),
            str(model.graph_path),
        ]
        return json.loads(subprocess.run(command, input=data, capture_output=True, check=True).stdout)

    return np.array([[start(_BARE), start(_FIRST_DECISION)] for _ in range(rounds)], float).min(axis=0)


def _tasks(
    model: Model, profile: gaitauth.Profile, walk: gaitauth.Recording, calls: int
) -> dict[str, Callable]:
    windows = np.array(
        [window.samples for window in windows_of(walk, model.framing) if window.samples is not None]
    )
    paper = build("paper", people=PAPER_PEOPLE, length=PAPER_LENGTH).eval()
    one, short = {INPUT: windows[:1]}, windows[:1, :PAPER_LENGTH].copy()
    graphs: dict[str, bytes | Path] = {"int8 graph": model.graph_path}
    if (model.folder / WEIGHTS).exists():
        graphs["float graph"] = EmbedderGraphs(Checkpoint.load(model.folder).network).graph()
    graphs["mobile-1's graph"] = gaitauth.load_model("mobile-1").graph_path
    crowd = [replace(profile, name=str(number)) for number in range(CROWD)]
    matrix = np.concatenate([each.prototypes.vectors[GYRO] for each in crowd])
    moment = walk.between(0, model.framing.window_s + model.framing.hop_s / 2)
    return {
        **{name: partial(open_graph(graph).run, None, one) for name, graph in graphs.items()},
        "stream, per hop": _streamer(model, profile, _chunks(model, walk, calls)),
        "paper, ONNX Runtime": partial(
            open_graph(float_graph(paper, PAPER_LENGTH)).run, None, {INPUT: short}
        ),
        "paper, torch": partial(torch.inference_mode()(paper), torch.from_numpy(short)),
        "identify 60 s": partial(gaitauth.identify, model, [profile], walk),
        "identify a window, 1 profile": partial(gaitauth.identify, model, [profile], moment),
        "identify a window, 1,000 profiles": partial(gaitauth.identify, model, crowd, moment),
        "matrix product, 1,000 profiles": partial(np.matmul, matrix, matrix[0]),
    }


def native_tasks(
    model: Model, profile: gaitauth.Profile, walk: gaitauth.Recording, calls: int
) -> dict[str, Callable]:
    """Raises OSError if the C core cannot be built here, or cannot run `model`."""
    has_pack = bundle.PACK in bundle.members(model.manifest)
    if not (has_pack and weights_of(pack := bundle.read_member(model.folder, model.manifest, bundle.PACK))):
        raise OSError(f"the bundle has no {bundle.PACK} with weights")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library = compiled(Path(folder))
    best, plain = NativeModel(library, pack), NativeModel(library, pack, PLAIN_KERNELS)
    window = next(each.samples for each in windows_of(walk, model.framing) if each.samples is not None)
    embedding = np.empty(model.embedding_size, np.float32)
    return {
        "C": best.encoder(window, embedding),
        "C, plain kernels": plain.encoder(window, embedding),
        "C stream, per hop": best.streamer(profile.to_bytes(), _chunks(model, walk, calls)),
    }


def _in_turns(tasks: dict[str, Callable], rounds: int) -> dict[str, float]:
    """Median milliseconds. The first call of each turn only warms the caches."""
    timed = partial(timeit.repeat, timer=_CLOCK, repeat=_REPEATS + 1, number=1)
    seconds = [[timed(task)[1:] for task in tasks.values()] for _ in range(rounds)]
    return dict(zip(tasks, (1000 * np.median(seconds, axis=(0, 2))).tolist(), strict=True))


def ratios(ms: dict[str, float], extra_bytes: float) -> list[Target]:
    """Those whose parts were measured. `extra_bytes` is the first decision's memory over a bare start."""
    int8, paper, native = ms["int8 graph"], ms["paper, ONNX Runtime"], ms.get("C", np.nan)
    allowance = 2 * ms["identify a window, 1 profile"] + ms["matrix product, 1,000 profiles"]
    targets = [
        Target("paper as float ONNX / int8 graph", paper / int8, 25, True),
        Target("float graph / int8 graph", ms.get("float graph", np.nan) / int8, 1.4, True),
        Target("stream per hop / int8 graph", ms["stream, per hop"] / int8, 1.8, False),
        Target(
            "1,000 profiles / (2 x one + the product)",
            ms["identify a window, 1,000 profiles"] / allowance,
            1,
            False,
        ),
        Target("first decision / bare start, time", ms[_OUR_START] / ms[_BARE_START], 1.5, False),
        Target("first decision - bare start, MB", extra_bytes / 1e6, 15, False),
        Target("paper as float ONNX / C", paper / native, 100, True),
        Target("int8 graph / C", int8 / native, 2.5, True),
    ]
    return [target for target in targets if np.isfinite(target.value)]


def run_benchmark(model: Model, rounds: int = 20) -> Benchmark:
    """The float graph is timed only if `model`'s folder also holds its weights, as the shipped ones do."""
    walk, calls, notes = SyntheticWalker(0).walk(_WALK_S), rounds * (_REPEATS + 1), []
    profile = gaitauth.enroll(model, [walk])
    tasks = _tasks(model, profile, walk, calls)
    try:
        tasks |= native_tasks(model, profile, walk, calls)
    except OSError as error:
        notes.append(
            f"The C core was not timed. It needs a C compiler, cc or $CC, and a network that it runs: {error}"
        )
    with threadpool_limits(1):
        torch.set_num_threads(1)
        ms = _in_turns(tasks, rounds)
    (bare_s, bare_bytes), (our_s, our_bytes) = _cold_start(model, profile, walk, max(rounds // 2, 1)).tolist()
    ms |= {_BARE_START: 1000 * bare_s, _OUR_START: 1000 * our_s}
    return Benchmark(ms, ratios(ms, our_bytes - bare_bytes), tuple(notes))
