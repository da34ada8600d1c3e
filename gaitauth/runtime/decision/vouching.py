"""Learning from the walk that ended just before the owner proved who they are."""

import math
from collections import deque
from dataclasses import replace
from functools import reduce

import numpy as np

from gaitauth.runtime.decision.identification import steadiness_penalties, window_llrs
from gaitauth.runtime.decision.scoring import Roster, pooled
from gaitauth.runtime.model.model import Model
from gaitauth.runtime.model.walking import Walking, embed_walking
from gaitauth.runtime.profile.enrolment import fault_in
from gaitauth.runtime.profile.formats import Template
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.profile.prototypes import ACC_ONLY, Prototypes, in_stretches, most_pending, unit
from gaitauth.runtime.signal.framing import Framing
from gaitauth.runtime.signal.windows import Window, without_gyro

VOUCH_WITHIN_S = 60.0  # from the end of the walk to the proof
LONGEST_PAUSE_S = 30.0  # within one walk
HELD_SAMPLES = 33 * 64  # the last 42 s of a walk
FEWEST_WINDOWS = 5  # in one carry, to be learned
FEWEST_JOINING = 4  # windows of a stretch that must fit by themselves
SHORTEST_SIDE = 4  # windows on each side of a change of walker
CLEAR, VERY_STEADY = 0.3, 0.8  # the clarity or the steadiness from which a window can show a change of walker
CONFIRMING_SHARE = 0.5  # of the threshold: the score at which a stretch fits a provisional prototype
PROVISIONAL_LIFE = 12  # later vouched walks
VOUCHED_STRETCHES_TO_MOVE = 12  # three walks or more, since a move to a newer model replaces the enrolment
_TOLERANCE_S = 1e-3


class RecentWalk:
    """The samples of the latest walk, in memory only. They are embedded in full if a proof vouches for them."""

    def __init__(self, framing: Framing) -> None:
        self._framing, self._start_s = framing, -math.inf
        self._windows: deque[Window] = deque()
        self._held = 0  # samples; neighbouring windows share theirs

    def add(self, window: Window) -> None:
        if window.start_s < self._start_s - _TOLERANCE_S:
            return
        if self._windows and window.end_s - self._windows[-1].end_s > LONGEST_PAUSE_S:
            self.clear()
        self._held += (
            self._samples_added(self._windows[-1], window) if self._windows else self._framing.window
        )
        self._windows.append(window)
        while self._held > HELD_SAMPLES:
            self._held -= self._samples_added(self._windows.popleft(), self._windows[0])

    def clear(self) -> None:
        self._windows.clear()
        self._held = 0

    def start_at(self, time_s: float) -> None:
        """Forget the walk so far, and ignore any samples from before `time_s` that are still to come."""
        self.clear()
        self._start_s = max(self._start_s, time_s)

    def ended_by(self, time_s: float) -> list[Window]:
        """What a proof at `time_s` vouches for."""
        windows = [each for each in self._windows if each.end_s <= time_s + _TOLERANCE_S]
        return windows if windows and time_s - windows[-1].end_s <= VOUCH_WITHIN_S else []

    def _samples_added(self, earlier: Window, window: Window) -> int:
        is_neighbour = window.end_s - earlier.end_s < 1.5 * self._framing.hop_s
        return self._framing.hop if is_neighbour else self._framing.window


def learned_from(model: Model, profile: Profile, windows: list[Window]) -> Profile | None:
    """The profile after a vouched walk; None if that is too short, unsound, or not one person's.

    A stretch joins the profile if it fits that, or fits a provisional prototype, which it then replaces. The rest
    becomes provisional. So a stranger's walk that is vouched for by accident never makes them acceptable.
    """
    if any(each.gyro_fault for each in windows):  # the fault began before it was noticed
        windows = [
            each._replace(samples=without_gyro(each.samples), has_gyro=False)
            for each in windows
            if each.samples is not None
        ]
    newest, scorer = embed_walking(model, windows), model.model_for(profile)
    if scorer is not model and newest.carries is not None:
        newest = newest[newest.carries == 0]  # a predecessor's threshold holds only on the leg
    windows = _those_in(newest, windows)
    walk = newest if scorer is model else embed_walking(scorer, windows)
    parts = [part for part in walk.by_carry() if len(part) >= FEWEST_WINDOWS]
    if not parts or fault_in(windows) or any(_changes_walker(scorer, part) for part in parts):
        return None

    fitting, unfit, confirmed = _sorted_stretches(scorer, profile, parts)
    newer = None
    if scorer is not model and fitting:
        in_newest = [newest[np.isin(newest.end_s, each.end_s)] for each in fitting]
        newer = Template(model.space_id, _prototypes(in_newest))
    taught = profile.taught(_prototypes(fitting) if fitting else None, newer, VOUCHED_STRETCHES_TO_MOVE)
    if taught.space_id != profile.space_id:
        return taught
    return replace(taught, provisional=_provisional(profile, confirmed, unfit))


def _sorted_stretches(
    model: Model, profile: Profile, parts: list[Walking]
) -> tuple[list[Walking], list[Walking], set[int]]:
    """Those that join the profile, those that do not, and the provisional prototypes that were confirmed."""
    waiting, threshold = profile.provisional, model.calibration.match_llr
    # Each provisional prototype is scored as a profile of its own, in the columns after the real one.
    singles = [waiting.chosen([row]) for row in range(len(waiting))] if waiting else []
    candidates = (Profile(str(row), profile.space_id, each) for row, each in enumerate(singles))
    roster, fitting, unfit, confirmed = Roster(model, (profile, *candidates)), [], [], set()
    for part in parts:
        carry = 0 if part.carries is None else int(part.carries[0])
        llrs = window_llrs(roster, part, steadiness_penalties(model, part))
        for rows in in_stretches(np.arange(len(part))):
            scores = np.where(roster.knows_carry[carry], pooled(llrs[rows]), -np.inf)
            best = int(scores.argmax())
            confirms = best > 0 and scores[best] >= CONFIRMING_SHARE * threshold
            is_measured = not (model.scoring.steadiness_weight and np.isnan(part.steadiness[rows]).all())
            # A stretch fits by its better half, and the rest may be the steps of whoever had the phone before.
            own = rows[llrs[rows, best] > 0]
            if is_measured and (confirms or scores[0] >= threshold) and len(own) >= FEWEST_JOINING:
                fitting.append(part[own])
                confirmed |= {best - 1} if confirms else set()
            else:
                unfit.append(part[rows])
    return fitting, unfit, confirmed


def _provisional(profile: Profile, confirmed: set[int], unfit: list[Walking]) -> Prototypes | None:
    """Age the provisional prototypes, drop the expired and confirmed, and add one per carry and terrain in `unfit`."""
    sets = []
    if waiting := profile.provisional:
        aged = replace(waiting, ages=tuple(age + 1 for age in waiting.ages))
        if rows := [
            row for row, age in enumerate(aged.ages) if age < PROVISIONAL_LIFE and row not in confirmed
        ]:
            sets.append(aged.chosen(rows))
    groups: dict[tuple[int, bool], list[Walking]] = {}
    for stretch in unfit:
        summary = _prototypes([stretch])
        groups.setdefault((sum(summary.carries), summary.on_stairs[0]), []).append(stretch)
    sets += [_prototypes([Walking.concatenate(group)]) for group in groups.values()]
    if not sets:
        return None
    every = reduce(Prototypes.appended, sets)
    return every.chosen(list(range(len(every)))[-most_pending(every.size) :])


def _prototypes(walks: list[Walking]) -> Prototypes:
    """One for each of `walks`."""
    whole, starts = Walking.concatenate(walks), np.cumsum([0, *map(len, walks[:-1])])
    made = Prototypes.from_groups(whole.embeddings, whole.has_gyro, starts, whole.carries, whole.on_stairs)
    return replace(
        made, walking_ms=0 if whole.carries is None else round(1000 * sum(each.walking_s for each in walks))
    )


def _those_in(walk: Walking, windows: list[Window]) -> list[Window]:
    ends_s = set(walk.end_s.tolist())
    return [each for each in windows if each.end_s in ends_s]


def _changes_walker(model: Model, part: Walking) -> bool:
    """Stairs and turns look like another person too, so only clear or very steady windows are compared."""
    rows = slice(None) if part.clarity is None else (part.clarity >= CLEAR) | (part.steadiness >= VERY_STEADY)
    return likeness_of_parts(part.embeddings[ACC_ONLY, rows]) < model.calibration.same_walker


def likeness_of_parts(embeddings: np.ndarray) -> float:
    """The lowest cosine between any run of (n, size) embeddings and the others; 1 if there are too few."""
    count = len(embeddings)
    sums = np.concatenate([np.zeros((1, embeddings.shape[1])), embeddings.cumsum(axis=0)])
    first, end = np.triu_indices(count + 1, SHORTEST_SIDE)
    runs = (sums[end] - sums[first])[end - first <= count - SHORTEST_SIDE]
    return float((unit(runs) * unit(sums[-1] - runs)).sum(axis=1).min(initial=1.0))
