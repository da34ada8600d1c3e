"""How often the sensor checks blame real walks, and how often they catch the same walks from flawed sensors.

python -m benchmarks.plausibility DATA
"""

import sys
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

import numpy as np

import gaitauth
from gaitauth import Recording
from gaitauth.datasets import Take, load_dataset
from gaitauth.datasets.public import LOADERS
from gaitauth.evaluation.protocols.flaws import FLAWS, rewired_gyroscope
from gaitauth.runtime.profile import plausibility
from gaitauth.runtime.signal.windows import windows_of

LESSON, ENROLMENT = 5, 11  # windows: 8 s and 15 s
LONGEST_S = 240.0  # of each recording
BROKEN_TAKES, BROKEN_S = 40, 30.0  # of each set

Breakage = Callable[[Recording, np.random.Generator], Recording]
Tallies = dict[str, list[bool]]


def noisy_axis(deviation_ms2: float) -> Breakage:
    def broken(walk: Recording, rng: np.random.Generator) -> Recording:
        acc, axis = walk.acc.copy(), rng.integers(3)
        acc[:, axis] = rng.normal(acc[:, axis].mean(), deviation_ms2, len(acc))
        return replace(walk, acc=acc)

    return broken


def flawed_copies(walk: Recording, rng: np.random.Generator) -> dict[str, Recording]:
    flaws = FLAWS | {"gyroscope times 0.1": rewired_gyroscope(gain=0.1)}
    return {
        **{f"an axis of noise, {each:g} m/s²": noisy_axis(each)(walk, rng) for each in (0.2, 1.0)},
        **{
            name: flaw(walk)
            for name, flaw in flaws.items()
            if name != "none" and (walk.gyro is not None or not name.startswith("gyroscope"))
        },
    }


def outcome(model: gaitauth.Model, walk: Recording) -> str:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            gaitauth.enroll(model, walk)
        except gaitauth.NotEnoughWalkingError:
            return "caught"
    kinds = {warning.category for warning in caught}
    if gaitauth.GyroscopeWarning in kinds:
        return "caught"
    return "two walkers" if gaitauth.TwoWalkersWarning in kinds else "enrolled"


def tally_real(model: gaitauth.Model, take: Take, tallies: Tallies) -> None:
    recording = take.recording.between(-np.inf, take.recording.time_s[0] + LONGEST_S)
    windows = list(windows_of(recording))
    tallies["real windows called faulty"] += [bool(each.reason and each.reason.is_fault) for each in windows]
    moving = [each for each in windows if each.samples is not None]
    samples = np.array([each.samples for each in moving], np.float32).reshape(-1, model.window, 6)
    is_walking = model.is_walking(model.encode(samples))
    if recording.gyro is not None and is_walking.any():
        lost = any(each.gyro_fault for each, walking in zip(moving, is_walking, strict=True) if walking)
        tallies["real walks that lose their gyroscope"].append(lost)
    traits = plausibility.traits(samples[is_walking])
    sums = np.concatenate([np.zeros((1, plausibility.TRAITS)), traits.cumsum(axis=0)])
    for label, count in (("real 8 s refused", LESSON), ("real 15 s refused", ENROLMENT)):
        tallies[label] += [bool(plausibility.fault(each)) for each in sums[count:] - sums[:-count]]


def steady_start(model: gaitauth.Model, take: Take) -> Recording:
    start_s = gaitauth.embed(model, take.recording).time_s[:1].sum() - model.framing.window_s
    return take.recording.between(start_s, start_s + BROKEN_S)


def spliced(first: Recording, second: Recording) -> Recording:
    time_s = np.concatenate([first.time_s, second.time_s - second.time_s[0] + first.time_s[-1] + 1])
    return Recording(time_s, np.concatenate([first.acc, second.acc]))


def tally_set(model: gaitauth.Model, name: str, data: str) -> Tallies:
    rng, tallies = np.random.default_rng(0), defaultdict[str, list[bool]](list)
    takes = [
        take
        for take in load_dataset(name, data).takes
        if not take.spans or any(span.activity == "walking" for span in take.spans)
    ]
    for take in takes:
        tally_real(model, take, tallies)
    starts = ((takes[index], steady_start(model, takes[index])) for index in rng.permutation(len(takes)))
    tried = ((take, walk, outcome(model, walk)) for take, walk in starts)
    sound = list(islice((each for each in tried if each[2] != "caught"), BROKEN_TAKES))
    for place, (take, walk, found) in enumerate(sound):
        tallies["one walker taken for two"].append(found == "two walkers")
        others = (
            theirs
            for other, theirs, _ in sound[place:]
            if other.person != take.person and other.placement == take.placement
        )
        for theirs in islice(others, 1):
            tallies["caught: two walkers"].append(outcome(model, spliced(walk, theirs)) == "two walkers")
        for label, flawed in flawed_copies(walk, rng).items():
            tallies[f"caught: {label}"].append(outcome(model, flawed) == "caught")
    return tallies


def share(flags: list[bool]) -> str:
    return f"{sum(flags):,}/{len(flags):,}" if flags else "–"


def main(data: str) -> None:
    model = gaitauth.load_model()
    sets = [tally_set(model, name, data) for name in LOADERS]
    print("| | All |", " | ".join(LOADERS), "|\n|---" + "|--:" * (len(sets) + 1) + "|")
    for label in dict.fromkeys(label for tallies in sets for label in tallies):
        columns = [tallies.get(label, []) for tallies in sets]
        everyone = [flag for column in columns for flag in column]
        print("|", " | ".join([label, *map(share, [everyone, *columns])]), "|")


if __name__ == "__main__":
    main(sys.argv[1])
