"""Continuous authentication from a stream of samples."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from numpy.typing import ArrayLike

from gaitauth.runtime.arguments import expect, finite
from gaitauth.runtime.decision.decision import Decision
from gaitauth.runtime.decision.judge import Judge
from gaitauth.runtime.decision.lapse import MAX_SKEW_S, Stopwatch
from gaitauth.runtime.decision.policy import Policy, Response
from gaitauth.runtime.decision.power import Needs, PowerSaver
from gaitauth.runtime.decision.scorers import as_profiles
from gaitauth.runtime.decision.snapshot import Snapshot
from gaitauth.runtime.decision.trust import State
from gaitauth.runtime.decision.vouching import learned_from
from gaitauth.runtime.errors import ClockError, InputError, ProfileError
from gaitauth.runtime.model.calibration import Preset
from gaitauth.runtime.model.model import Model, require_model
from gaitauth.runtime.profile.profile import Profile
from gaitauth.runtime.signal.stream import SampleStream
from gaitauth.runtime.signal.windows import Window
from gaitauth.runtime.terms import Reason

LAPSE_S = 60.0


class Authenticator:
    """Follows who carries one phone, with a decision every 1.28 s of samples. Not thread-safe.

    Args:
        preset: "strict", "balanced" or "relaxed", or a `Preset` of your own.
        power: "always" scores every window with motion; "saving" scores fewer, and sets `needs`.
        lapse_s: How long an acceptance outlives the last evidence for that person.
        trusted_sources: The sources whose `push_evidence` may raise trust as well as lower it.
        policy: What to make of an unfamiliar carry, and of running.
    """

    def __init__(
        self,
        model: Model,
        profiles: Profile | Iterable[Profile],
        preset: str | Preset = "balanced",
        power: str = "always",
        *,
        lapse_s: float = LAPSE_S,
        trusted_sources: Iterable[str] = (),
        policy: Policy | None = None,
    ) -> None:
        presets, hop_s = require_model(model).calibration.presets, model.framing.hop_s
        if not (isinstance(preset, Preset) or preset in list(presets)):
            raise InputError(f"unknown preset {preset!r}: choose from {', '.join(presets)}, or give a Preset")
        if power not in ("always", "saving"):
            raise InputError(f"unknown power mode {power!r}: choose always or saving")
        if finite(lapse_s, "lapse_s") <= hop_s:
            raise InputError(f"lapse_s must be over {hop_s} s, the time between decisions")
        if not isinstance(trusted_sources, Iterable):
            raise InputError(f"trusted_sources must be a list of names, not {trusted_sources!r:.60}")
        self.policy = (
            Policy() if policy is None else expect(policy, Policy, "Policy(unfamiliar=..., running=...)")
        )
        if self.policy.running == Response.REJECT and not model.tells_running:
            raise InputError(
                "this model cannot tell running, so the policy cannot act on it: use load_model()"
            )
        if not (given := as_profiles(profiles)):
            raise InputError("an Authenticator needs at least one profile: enroll() makes one")
        self._saver = PowerSaver(hop_s) if power == "saving" else None
        self._model, self._judge = model, Judge(model, given, preset, self.policy, lapse_s, self._saver)
        self._trusted = {trusted_sources} if isinstance(trusted_sources, str) else set(trusted_sources)
        self.reset_clock()

    @property
    def profiles(self) -> list[Profile]:
        """With everything that they have learned."""
        return list(self._judge.observer.profiles)

    @property
    def inferences(self) -> int:
        """Runs of a graph on the stream so far, apart from those for lessons."""
        return self._judge.observer.inferences

    @property
    def state(self) -> State:
        """As of the last sample. An acceptance also lapses once the host has given nothing for `lapse_s`."""
        sampled_s = self._stream.last_s
        state = self.state_at(sampled_s) if sampled_s > -math.inf else self._judge.trust.state
        is_stale = state is State.ACCEPTED and self._since_evidence.elapsed_s > self._judge.lapse.lapse_s
        return State.UNKNOWN if is_stale else state

    @property
    def doubt(self) -> float:
        """How far the test to reject has gone, summed over the profiles. When it grows, a snapshot is due."""
        return abs(sum(min(standing, 0.0) for standing in self._judge.trust.standings))

    @property
    def needs(self) -> Needs:
        if self._saver is None:
            return Needs(gyroscope=True, wake_on_motion=False, max_latency_s=self._model.framing.hop_s)
        # A rejected phone needs the gyroscope too, since the owner may vouch for this walk.
        return self._saver.needs(self._judge.observer.any_gyro)

    def push(self, time_s: ArrayLike, acc: ArrayLike, gyro: ArrayLike | None = None) -> list[Decision]:
        """Take (n,) seconds, (n, 3) m/s² and (n, 3) rad/s or None.

        A chunk that is refused changes nothing, except that one from another clock ends an acceptance. A network
        that fails ends it too.
        """
        return self._take(self._stream.push, time_s, acc, gyro)

    def push_accelerometer(self, time_s: ArrayLike, acc: ArrayLike) -> list[Decision]:
        """For sensors that report apart. Samples wait up to 2 s, and until the next call, for the gyroscope."""
        return self._take(self._stream.push_accelerometer, time_s, acc)

    def push_gyroscope(self, time_s: ArrayLike, gyro: ArrayLike) -> list[Decision]:
        return self._take(self._stream.push_gyroscope, time_s, gyro)

    def push_evidence(
        self, time_s: float, llr: float, source: str = "other", name: str | None = None
    ) -> Decision:
        """Add another signal's natural-log likelihood ratio that `name` (by default, the likeliest) has the phone.

        It is bounded like a window's evidence, and ignored if it is `lapse_s` older than the samples, or with
        no samples, than the evidence before it.
        """
        time_s, llr = finite(time_s, "time_s"), finite(llr, "llr")
        judge, sampled_s = self._judge, self._stream.last_s
        person = judge.trust.likeliest if name is None else self._person(name)
        if judge.lapse.hear(time_s, sampled_s):
            counts = time_s >= sampled_s - judge.lapse.lapse_s and (llr < 0 or source in self._trusted)
            if counts and llr > 0:
                judge.lapse.claim(person, time_s, sampled_s)
                self._since_evidence = Stopwatch()
            judge.add_signal(person, llr if counts else 0.0, max(time_s, sampled_s))
        return judge.decision(time_s, Reason.OTHER_SIGNAL)

    def state_at(self, time_s: float) -> State:
        """The state at `time_s`, on the samples' clock, if no more evidence comes."""
        time_s, sampled_s, trust = finite(time_s, "time_s"), self._stream.last_s, self._judge.trust
        if trust.holder is None:
            return trust.state
        is_other_clock = time_s < sampled_s - MAX_SKEW_S
        is_overdue = trust.holder in self._judge.lapse.overdue(max(time_s, sampled_s))
        return State.UNKNOWN if is_other_clock or is_overdue else State.ACCEPTED

    def confirm(self, name: str, time_s: float | None = None, *, learn: bool = False) -> Profile | None:
        """`name` proved who they are, and is accepted. Returns their profile if it learned, to be saved.

        Set `learn` only for a proof that a thief who has seen the PIN lacks, such as a strong biometric. It
        vouches for the walk that has just ended. Give `time_s`, on the samples' clock, if samples may have stopped.
        """
        person, judge, sampled_s = self._person(name), self._judge, self._stream.last_s
        if time_s is not None:
            proved_s = finite(time_s, "time_s")
            now_s = max(proved_s, sampled_s)
        else:
            proved_s = sampled_s + self._since_samples.elapsed_s  # a suspended app's last walk is not recent
            now_s = sampled_s if sampled_s > -math.inf else judge.lapse.heard_s
        judge.accept(person)
        judge.lapse.confirm(person, now_s, sampled_s)
        self._since_evidence = Stopwatch()
        if not learn:
            return None
        windows = judge.walk.ended_by(proved_s)
        # Late samples from before this proof are the same walk, so a second proof must not confirm it with them.
        judge.walk.start_at(now_s if windows else sampled_s)
        learned = learned_from(self._model, self.profiles[person], windows) if windows else None
        return learned and self.replace(learned)

    def deny(self) -> list[Profile]:
        """The owner says "that was not me": reject, and drop all that is provisional.

        Returns the profiles that changed, to be saved.
        """
        self._judge.reject(Reason.DENIED)
        self._judge.walk.clear()
        return [self.replace(denied) for each in self.profiles if (denied := each.denied()) != each]

    def undo(self, name: str) -> Profile:
        """Take back the last lesson of `name`. Returns the profile, to be saved."""
        return self.replace(self.profiles[self._person(name)].undo())

    def replace(self, profile: Profile) -> Profile:
        """Use `profile`, which `learn` gave say, in place of the one with its name. The state stays as it is."""
        profiles = self.profiles
        profiles[self._person(expect(profile, Profile, "learn()").name)] = profile
        self._judge.observer.take(tuple(profiles))
        return profile

    def report_use(self, time_s: float) -> None:
        """The unlocked phone was in use at `time_s`. Running that begins within 10 s of that is a snatch."""
        self._judge.running.report_use(finite(time_s, "time_s"))

    def reset_clock(self) -> None:
        """Accept samples from a restarted clock. The time lost is unknown, so an acceptance lapses."""
        self._judge.restart()
        self._stream = SampleStream(framing=self._model.framing)
        self._since_evidence = self._since_samples = Stopwatch()

    def snapshot(self, key: bytes | None = None) -> bytes:
        """A rejection or doubt, for `restore` after a restart. Profiles are saved apart."""
        trust = self._judge.trust
        standings = dict(zip(self._judge.names, trust.standings, strict=True))
        return Snapshot(self._model.space_id, trust.state is State.REJECTED, standings).to_bytes(key)

    def restore(self, data: bytes, key: bytes | None = None) -> None:
        """Take up a snapshot's rejection or doubt. One that cannot be read raises, and leaves the phone rejected."""
        try:
            saved = Snapshot.from_bytes(data, key)
            if saved.space_id not in (self._model.space_id, *self._model.predecessors):
                raise ProfileError("the snapshot was made with another model")
        except ProfileError:
            self._judge.reject(Reason.REJECTED_EARLIER)
            raise
        self.reset_clock()
        self._judge.trust.resume([saved.standings.get(name, 0.0) for name in self._judge.names])
        if saved.is_rejected:
            self._judge.reject(Reason.REJECTED_EARLIER)

    def _person(self, name: str) -> int:
        if name not in self._judge.names:
            raise InputError(f"no profile is named {name!r}")
        return self._judge.names.index(name)

    def _take(self, push: Callable[..., list[Window]], *chunk: Any) -> list[Decision]:
        before_s = self._stream.last_s
        try:
            windows = push(*chunk)
        except ClockError as error:
            if error.behind_s > MAX_SKEW_S:
                self._judge.distrust()
            raise
        if self._stream.last_s > before_s:
            self._since_evidence = self._since_samples = Stopwatch()
            self._judge.lapse.settle(self._stream.chunk_start_s)
        try:
            return [self._judge.decide(window) for window in windows]
        except Exception:  # a host's encoder may raise anything
            self._judge.distrust()
            raise
