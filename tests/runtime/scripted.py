"""A model whose outputs a test dictates, so that the rules can be tried apart from any network."""

from dataclasses import replace
from functools import cache

import numpy as np

import gaitauth
from gaitauth import Authenticator, Carry, Preset, Profile
from gaitauth.runtime.model.calibration import ScoreCalibration, Scoring
from gaitauth.runtime.profile.prototypes import Prototypes
from tests.streams import OWNER

SIZE, HOP_S, HOP = 16, 1.28, 64
LINE = ScoreCalibration(20.0, 0.5)
PRESET = Preset(accept=4.0, ceiling=8.0, reject=-6.0, bias=0.5)
SCORING = Scoring.from_json({"profile_weight": 0.0, "probe_weight": 0.0})  # no margins, steadiness or mirror
CARRIES = list(Carry)
_MOTION = OWNER.walk(40, rate_hz=50.0)


def direction(person=0, llr=10.0):
    """An embedding that scores `llr` against that person's profile, and -10 against the others."""
    vector, cosine = np.zeros(SIZE, np.float32), LINE.neutral + llr / LINE.slope
    vector[[person, -1]] = cosine, np.sqrt(1 - cosine**2)
    return vector


class ScriptedEncoder:
    outputs = ("embedding", "walking", "running", "stairs", "carry")

    def __init__(self):
        self._turns = 0
        self.show()

    def show(self, llr=10.0, carry="leg", doing="walking", person=0, stairs=0.0, steadiness=None):
        """With `steadiness`, the part of the embedding that no profile has turns from window to window."""
        self._steadiness = steadiness
        self._row = (
            direction(person, llr),
            doing == "walking",
            doing == "running",
            stairs,
            np.eye(3)[CARRIES.index(carry)],
        )

    def encode(self, windows):
        outputs = {
            name: np.array([each] * len(windows), np.float32)
            for name, each in zip(self.outputs, self._row, strict=True)
        }
        for vector in outputs["embedding"] if self._steadiness is not None else ():
            rest, self._turns = vector[-1] ** 2, self._turns + 1
            turning = min(1 - self._steadiness, rest)
            vector[[-1, -2 - self._turns % 3]] = np.sqrt([rest - turning, turning])
        return outputs


_shipped = cache(gaitauth.load_model)


def scripted_model(scoring=SCORING):
    model = _shipped().with_encoder(
        ScriptedEncoder(), space_id="scripted", embedding_size=SIZE, scoring=scoring
    )
    lines = {"plain": LINE, "gyro": LINE, "carries": {}}
    return model.recalibrated(
        replace(model.calibration, **lines, presets={"balanced": PRESET}, match_llr=1.0, same_walker=0.8)
    )


def prototypes(vector, carries, on_stairs=False):
    """From a window for each of `carries`."""
    numbers = np.array([CARRIES.index(carry) for carry in carries])
    embeddings = np.tile(vector, (2, len(numbers), 1))
    return Prototypes.from_windows(
        embeddings,
        np.ones(len(numbers), bool),
        numbers,
        HOP_S * len(numbers),
        np.full(len(numbers), on_stairs),
    )


def profile(person=0, name="owner"):
    return Profile(name, "scripted", prototypes(direction(person), ["leg"] * 8))


class ScriptedPhone:
    """Pushes a hop at a time. `now_s` is the samples' clock, which a test may move."""

    def __init__(self, people=1, start_s=1000.0, scoring=SCORING, **options):
        self.model, self.now_s, self._options, self._hops = scripted_model(scoring), start_s, options, 0
        self.profiles = [profile(), *(profile(number, f"friend {number}") for number in range(1, people))]
        self.relaunch()

    def relaunch(self):
        self.auth = Authenticator(self.model, self.profiles, **self._options)

    def play(self, hops, doing="walking", **shown):
        self.model.encoder.show(doing=doing, **shown)
        decisions = []
        for _ in range(hops):
            rows = slice(self._hops % 30 * HOP, (self._hops % 30 + 1) * HOP)
            acc, gyro = _MOTION.acc[rows], _MOTION.gyro[rows]
            if doing == "rest":
                acc, gyro = np.array([0, 0, 9.8]) + acc / 1000, gyro / 1000
            time_s, self._hops = self.now_s + np.arange(HOP) / 50, self._hops + 1
            decisions += self.auth.push(time_s, acc, gyro)
            self.now_s += HOP_S
        return decisions

    def owner(self, hops=8, **shown):
        return self.play(hops, **shown)

    def thief(self, hops, llr=-8.0, **shown):
        return self.play(hops, llr=llr, **shown)
