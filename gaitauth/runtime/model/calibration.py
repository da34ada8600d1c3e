"""The numbers that turn embeddings into similarities, those into log-likelihood ratios, and those into decisions."""

import math
from dataclasses import asdict, astuple, dataclass, field
from typing import Any

from gaitauth.runtime.arguments import finite
from gaitauth.runtime.errors import InputError
from gaitauth.runtime.terms import CARRIES


@dataclass(frozen=True)
class Scoring:
    """The weights that a calibration was fitted under. The defaults are those of a new model.

    These are taken off the cosine to a profile's nearest prototype, which gives the *similarity*:
        size_weight: Times the log of the number of prototypes that it was the best of.
        steadiness_weight: Times the square of the steadiness, less the square of `typical_steadiness`.
        mirror_penalty: For a mirrored window. None if windows are never mirrored.
        profile_weight, probe_weight: Times the mean cosine to the cohort's `cohort_neighbours` nearest strangers.

    These turn a window's score into evidence for the two tests:
        window_weight: Multiplies it, since scores are calibrated for 10 s and windows overlap.
        crowd_weight: Times the log of the number of profiles, is taken off for all but the holder.
        accept_margin: Taken off in the test to accept.
        reject_margin: Added in the test to reject.
        off_leg_margin: Added there too in a carry off the leg, where one walk says little about the next.
        mixed_carry_margin: And again if the profile also knows the leg. Its owner moves the phone about, and
            hands, bags and jackets all count as one carry.
        youth_margin: Added there too while a profile has seen little of the carry. It shrinks to 0 as that grows.
        evidence_range: Bounds that keep one odd window from deciding anything.
        most_credit_lost: By one window, in the test to accept.
        unclear_weight: The share of its evidence that a window without clarity keeps in the test to reject.
        steady_range: The cosines to the window before at which clarity is 0, and whole.
    """

    cohort_neighbours: int = 20
    profile_weight: float = 0.0
    probe_weight: float = 0.0
    size_weight: float = 0.01
    steadiness_weight: float = 0.5
    typical_steadiness: float = 0.5
    mirror_penalty: float | None = 0.07
    window_weight: float = 1.0
    crowd_weight: float = 0.5
    accept_margin: float = 2.6
    reject_margin: float = 1.4
    off_leg_margin: float = 2.5
    mixed_carry_margin: float = 4.0
    youth_margin: float = 1.5
    evidence_range: tuple[float, float] = (-3.75, 2.0)
    most_credit_lost: float = 1.5
    unclear_weight: float = 0.15
    steady_range: tuple[float, float] = (0.3, 0.7)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (
                name.endswith("_range")
                or (name == "mirror_penalty" and value is None)
                or 0 <= value < math.inf
            ):
                raise ValueError(f"scoring needs a finite {name} that is not negative")
        (worst, best), (erratic, steady) = self.evidence_range, self.steady_range
        if not (-math.inf < worst < 0 < best < math.inf and -1 <= erratic < steady <= 1):
            raise ValueError("scoring needs a range of evidence around 0, and a rising range of cosines")
        if not (self.window_weight and self.most_credit_lost and 0 < self.unclear_weight <= 1):
            raise ValueError("scoring needs windows to count, and unclear ones for no more than others")
        if self.uses_cohort and self.cohort_neighbours < 1:
            raise ValueError("scoring needs neighbours if it uses a cohort")

    @property
    def uses_cohort(self) -> bool:
        return bool(self.profile_weight or self.probe_weight)

    def steadiness_penalty(self, steadiness: float) -> float:
        """0 for a typical walk, and for one whose steadiness is not known yet."""
        if math.isnan(steadiness):
            return 0.0
        return self.steadiness_weight * (max(steadiness, 0.0) ** 2 - self.typical_steadiness**2)

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Scoring":
        """A bundle of an earlier format is scored as it was calibrated, apart from format 2's allowance."""
        fields: dict[str, Any] = _FORMAT_1_SCORING | values
        fields.pop("unclear_allowance", None)  # it let strangers in on stairs
        fields.setdefault("most_credit_lost", -fields["evidence_range"][0])
        fields |= {key: tuple(each) for key, each in fields.items() if isinstance(each, list)}
        return cls(**fields)


_FORMAT_1_SCORING: dict[str, Any] = {
    **{"profile_weight": 0.75, "probe_weight": 0.5, "window_weight": 0.5, "crowd_weight": 1.25},
    **{"evidence_range": (-3.0, 2.0), "unclear_weight": 1.0, "mirror_penalty": None},
    **dict.fromkeys(("size_weight", "steadiness_weight"), 0.0),
    **dict.fromkeys(
        ("accept_margin", "reject_margin", "off_leg_margin", "mixed_carry_margin", "youth_margin"), 0.0
    ),
}


@dataclass(frozen=True)
class ScoreCalibration:
    """The line from a similarity to a score: log-likelihood ratio = slope * (similarity - neutral)."""

    slope: float
    neutral: float


@dataclass(frozen=True)
class CarryLines:
    """One carry's lines, without and with a gyroscope."""

    plain: ScoreCalibration
    gyro: ScoreCalibration


@dataclass(frozen=True)
class Preset:
    """An operating point, as levels of summed evidence. Both tests start from 0.

    Attributes:
        accept: A person is accepted when the test to accept reaches it.
        ceiling: The most that the test to reject can save up. The test to accept can save `ceiling - reject`.
        reject: The phone is rejected when the test to reject falls to it.
        bias: Added to every window's evidence. Above 0 favours the owner.
    """

    accept: float
    ceiling: float
    reject: float
    bias: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            finite(value, f"a preset's {name}")
        if not self.reject < 0 < self.accept <= self.ceiling:
            raise InputError("a preset needs reject < 0 < accept <= ceiling")


@dataclass(frozen=True)
class Calibration:
    """Fitted on people kept out of training. Changing it leaves stored profiles valid.

    Attributes:
        plain, gyro: For 10 s of walking, without and with a gyroscope, in any carry that `carries` leaves out.
        match_llr: The least score for `identify` to name someone.
        same_walker: The least cosine between two parts of a lesson that one person walked.
        walking, running: The least probability at which a window counts as such.
    """

    plain: ScoreCalibration
    gyro: ScoreCalibration
    presets: dict[str, Preset]
    match_llr: float
    same_walker: float
    walking: float = 0.5
    running: float = 0.5
    carries: dict[str, CarryLines] = field(default_factory=dict)

    def __post_init__(self) -> None:
        lines = [self.line(carry, mode) for carry in range(len(CARRIES)) for mode in (0, 1)]
        numbers = [self.match_llr, self.same_walker, self.walking, self.running]
        numbers += [x for line in lines for x in astuple(line)]
        if not all(map(math.isfinite, numbers)) or min(line.slope for line in lines) <= 0:
            raise ValueError("a calibration needs finite numbers and positive slopes")
        if not self.carries.keys() <= set(CARRIES):
            raise ValueError(f"a calibration's carries are among {', '.join(CARRIES)}")

    def line(self, carry: int | str, mode: int) -> ScoreCalibration:
        """For a carry, by name or number, and ACC_ONLY or GYRO."""
        lines = self.carries.get(carry if isinstance(carry, str) else CARRIES[carry], self)
        return lines.gyro if mode else lines.plain

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Calibration":
        def lines(of: dict[str, Any]) -> dict[str, ScoreCalibration]:
            return {mode: ScoreCalibration(**of[mode]) for mode in ("plain", "gyro")}

        presets = {name: Preset(**levels) for name, levels in values["presets"].items()}
        carries = {name: CarryLines(**lines(each)) for name, each in values.get("carries", {}).items()}
        fields: dict[str, Any] = {**values, **lines(values), "presets": presets, "carries": carries}
        return cls(**fields)
