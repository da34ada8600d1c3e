"""Made-up walkers for demos and tests. They are easier to tell apart than people, and prove no accuracy.

The phone rides on a thigh, a back or an arm that swings from a bobbing body. Both sensors are derived from
that one motion.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaitauth.runtime import Carry
from gaitauth.runtime.signal.recording import GRAVITY_MS2, Recording

ACC_NOISE_MS2, GYRO_NOISE_RADS = 0.02, 0.003
_STEP_S = 1e-3  # of the central differences
_FORWARD, _LEFT, _UP = range(3)
_HIP_UP = 5
_UPRIGHT_RAD = np.array([0, np.pi / 2, 0])  # turns the phone's long axis along the thigh
_FAR_APART = (1132, 1065, 1137, 1238)  # the draws behind seeds 0 to 3, picked for unlike gaits

# Harmonics 1 to 6 of a stride that starts at the heel strike. Rows: the thigh's swing, sway and twist
# in degrees, then the hip's acceleration forwards, to the left and upwards in m/s².
_SIZES = np.array(
    [
        [19.0, 4.5, 1.5, 0.45, 0.2, 0.1],
        [3.0, 1.8, 1.0, 0.35, 0.15, 0.08],
        [5.0, 3.2, 2.2, 1.2, 0.7, 0.4],
        [0.4, 1.6, 0.4, 0.7, 0.3, 0.4],
        [0.5, 0.2, 0.6, 0.2, 0.5, 0.2],
        [0.3, 2.3, 0.3, 0.8, 0.3, 0.6],
    ]
)
_PHASES = np.zeros((6, 6))
_PHASES[0, :3], _PHASES[3, 1], _PHASES[5, 1] = (0.35, 2.6, 1.6), 2.0, -1.1
_PHASE_SPREAD = np.full((6, 6), np.pi)  # how far walkers differ from _PHASES
_PHASE_SPREAD[0, :3] = 0.1, 0.5, 0.9
_PHASE_SPREAD[3, 1] = _PHASE_SPREAD[5, 1] = 0.5


class _Traits(NamedTuple):
    stride_hz: float
    harmonics: np.ndarray  # (6, 6) complex, laid out like _SIZES
    pocket_m: np.ndarray  # from the hip, in the thigh's frame
    impact_ms2: np.ndarray
    ringing_hz: float
    mount_rad: np.ndarray
    other_foot: float = 0.4  # its impact, against that of the phone's own side
    rattle_ms2: float = 0.0  # of a phone that is not held fast against the body


class _Ride(NamedTuple):
    """How the phone moves off the leg, as shares of the thigh's and the hip's motion."""

    sizes: tuple[float, ...]  # one for each row of _SIZES
    turn_damping: float  # each harmonic, against the one before it
    bounce_damping: float
    impact: float
    place_m: tuple[float, float, float]  # from the joint that it swings about


_RIDES = {
    Carry.TRUNK: _Ride((0.12, 0.45, 0.7, 0.25, 0.4, 1.15), 0.3, 0.75, 0.55, (-0.05, 0.0, 0.06)),
    Carry.ARM: _Ride((-1.75, 0.3, 5.15, 0.3, 5.8, 1.05), 0.3, 0.75, 0.65, (0.05, 0.0, -0.5)),
}
_RATTLE_MS2 = 0.35
_BENT_ELBOW = 0.3  # a runner's hand swings on this share of the arm's length


def _running(traits: _Traits) -> _Traits:
    """Quicker and wider, and the body leaves the ground between steps."""
    harmonics = traits.harmonics * np.array([[1.3], [1.5], [1.5], [2.0], [2.0], [1.0]])
    harmonics[_HIP_UP, [1, 3]] = GRAVITY_MS2 * np.array([1.25, 0.3]) * np.exp([-2.2j, -4.4j])
    return traits._replace(
        stride_hz=1.05 + 0.35 * traits.stride_hz, harmonics=harmonics, impact_ms2=2 * traits.impact_ms2
    )


def _descending(traits: _Traits) -> _Traits:
    """Quick, short steps that land hard, and no two alike."""
    harmonics = traits.harmonics * np.array([[0.57], [2.0], [0.6], [1.5], [1.1], [1.0]])
    return traits._replace(
        stride_hz=1.15 * traits.stride_hz,
        harmonics=harmonics,
        impact_ms2=1.65 * traits.impact_ms2,
        rattle_ms2=2.2,
    )


def _loosened(traits: _Traits) -> _Traits:
    """The phone hangs lower and on the thigh's other side, and swings against it at each step."""
    return traits._replace(
        pocket_m=traits.pocket_m * (1, -1, 1) + (0, 0, -0.12),
        ringing_hz=0.6 * traits.ringing_hz,
        impact_ms2=traits.impact_ms2 * (-0.5, -1, 0.7),
    )


def _carried(traits: _Traits, carry: Carry) -> _Traits:
    if carry is Carry.LEG:
        return traits
    ride = _RIDES[carry]
    damping = np.repeat([ride.turn_damping, ride.bounce_damping], 3)[:, None] ** np.arange(6)
    harmonics = traits.harmonics * np.array(ride.sizes)[:, None] * damping
    harmonics[:3] *= _SIZES[:3, :1] / np.abs(traits.harmonics[:3, :1])  # short strides turn it no less
    harmonics[[3, _HIP_UP], ::2] *= 0.3  # off the leg, both steps of a stride feel alike
    return traits._replace(
        harmonics=harmonics,
        pocket_m=np.array(ride.place_m),
        impact_ms2=ride.impact * traits.impact_ms2,
        other_foot=1.0,
        rattle_ms2=_RATTLE_MS2,
    )


def _turn(axis: int, angle_rad: np.ndarray) -> np.ndarray:
    """(..., 3, 3) rotations about one axis."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.zeros((*np.shape(angle_rad), 3, 3))
    matrices[..., axis, axis] = 1.0
    matrices[..., first, first] = matrices[..., second, second] = np.cos(angle_rad)
    matrices[..., second, first] = np.sin(angle_rad)
    matrices[..., first, second] = -matrices[..., second, first]
    return matrices


def _attitude(angles_rad: np.ndarray) -> np.ndarray:
    """(..., 3) of swing, sway and twist to (..., 3, 3) rotations from the thigh's frame to the ground's."""
    swing, sway, twist = np.moveaxis(angles_rad, -1, 0)
    return _turn(_LEFT, -swing) @ _turn(_FORWARD, sway) @ _turn(_UP, twist)


def _spin(before: np.ndarray, attitude: np.ndarray, after: np.ndarray) -> np.ndarray:
    """(n, 3) rad/s in the turning body's own frame."""
    return (attitude.swapaxes(1, 2) @ (after - before))[:, (2, 0, 1), (1, 2, 0)] / (2 * _STEP_S)


def _wander(time_s: np.ndarray, rng: np.random.Generator, series: int) -> np.ndarray:
    """(..., series) of smooth noise with deviation 1, which changes from one stride to the next."""
    rates_hz, offsets = rng.uniform(0.02, 0.45, (series, 3)), rng.uniform(0, 1, (series, 3))
    return np.sin(2 * np.pi * (time_s[..., None, None] * rates_hz + offsets)).sum(axis=-1) / np.sqrt(1.5)


def _rattle(time_s: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(n, 3) of noise with no rhythm, up to about 8 Hz."""
    knots_s = np.arange(0, time_s.max(initial=0) + 0.1, 1 / 16)
    return np.column_stack([np.interp(time_s, knots_s, rng.normal(size=len(knots_s))) for _ in range(3)])


def _ringing(since_s: np.ndarray, ringing_hz: float) -> np.ndarray:
    return np.exp(-since_s / 0.07) * np.sin(2 * np.pi * ringing_hz * since_s)


def _sensed(
    time_s: np.ndarray, acc: np.ndarray, gyro: np.ndarray | None, rng: np.random.Generator, source: str
) -> Recording:
    acc = acc + rng.normal(0, ACC_NOISE_MS2, acc.shape)
    gyro = None if gyro is None else gyro + rng.normal(0, GYRO_NOISE_RADS, gyro.shape)
    return Recording(time_s, acc, gyro, source=source)


@dataclass(frozen=True)
class SyntheticWalker:
    """Someone whose cadence, swing, heel strike and pocket follow from `seed`. Seeds 0 to 3 lie far apart."""

    seed: int
    loose_pocket: bool = False  # the same person in other trousers

    def walk(
        self,
        duration_s: float,
        seed: int = 0,
        rate_hz: float = 100.0,
        start_s: float = 0.0,
        gyro: bool = True,
        *,
        carry: Carry | str = Carry.LEG,
    ) -> Recording:
        """Steady walking with the phone in a trouser pocket, a backpack or a swinging hand.

        Each `seed` gives another walk.
        """
        return self._move(_carried(self._traits(), Carry(carry)), duration_s, seed, rate_hz, start_s, gyro)

    def run(
        self,
        duration_s: float,
        seed: int = 0,
        rate_hz: float = 100.0,
        start_s: float = 0.0,
        gyro: bool = True,
        *,
        carry: Carry | str = Carry.LEG,
    ) -> Recording:
        traits = _carried(_running(self._traits()), Carry(carry))
        reach = _BENT_ELBOW if carry == Carry.ARM else 1.0
        traits = traits._replace(pocket_m=reach * traits.pocket_m, rattle_ms2=4 * traits.rattle_ms2)
        return self._move(traits, duration_s, seed, rate_hz, start_s, gyro)

    def stairs(
        self,
        duration_s: float,
        seed: int = 0,
        rate_hz: float = 100.0,
        start_s: float = 0.0,
        gyro: bool = True,
        *,
        carry: Carry | str = Carry.LEG,
    ) -> Recording:
        traits = _carried(_descending(self._traits()), Carry(carry))
        return self._move(traits, duration_s, seed, rate_hz, start_s, gyro)

    def rest(
        self,
        duration_s: float,
        seed: int = 0,
        rate_hz: float = 100.0,
        start_s: float = 0.0,
        gyro: bool = True,
    ) -> Recording:
        return rest(duration_s, seed, rate_hz, start_s, gyro)

    def _move(
        self, traits: _Traits, duration_s: float, seed: int, rate_hz: float, start_s: float, gyro: bool
    ) -> Recording:
        rng = np.random.default_rng([self.seed, seed])
        time_s = np.arange(round(duration_s * rate_hz)) / rate_hz
        pace_hz = traits.stride_hz * rng.normal(1, 0.005)
        mount = _attitude(traits.mount_rad + rng.normal(0, 0.03, 3))
        wander = _wander(time_s, rng, series=8)
        strides = rng.uniform() + pace_hz * time_s + 0.012 * wander[:, 6]

        # Just before, at and just after each sample, for the derivatives.
        around = strides + pace_hz * _STEP_S * np.array([[-1], [0], [1]])
        waves = np.exp(2j * np.pi * around[..., None] * np.arange(1, 7))
        curves = (waves @ traits.harmonics.T).real * (1 + 0.04 * wander[:, :6])
        before, thigh, after = _attitude(np.radians(curves[..., :3] + (6, 0, 0)))
        swing_ms2 = (before - 2 * thigh + after) @ traits.pocket_m / _STEP_S**2

        own, other = (_ringing((strides + lag) % 1 / pace_hz, traits.ringing_hz) for lag in (0, 0.5))
        impacts_ms2 = ((own + traits.other_foot * other) * (1 + 0.12 * wander[:, 7]))[
            :, None
        ] * traits.impact_ms2
        force_ms2 = curves[1, :, 3:] + swing_ms2 + impacts_ms2 + (0, 0, GRAVITY_MS2)
        if traits.rattle_ms2:
            force_ms2 += traits.rattle_ms2 * _rattle(time_s, rng)
        acc = np.einsum("ni,nij->nj", force_ms2, thigh) @ mount
        rotation = _spin(before, thigh, after) @ mount
        return _sensed(
            start_s + time_s, acc, rotation if gyro else None, rng, f"synthetic walker {self.seed}"
        )

    def _traits(self) -> _Traits:
        draw = _FAR_APART[self.seed] if self.seed < len(_FAR_APART) else 2000 + self.seed
        rng = np.random.default_rng(draw)
        pace, swing, heel, stiffness = rng.uniform(size=4)
        sizes = _SIZES * np.exp(rng.uniform(-0.8, 0.6, (6, 6)) + rng.uniform(-0.6, 0.5, (6, 1)))
        sizes[0, :2] = _SIZES[0, :2] * (0.6 + 0.6 * swing)
        sizes[_HIP_UP, 1] = rng.uniform(1.6, 3.2) * (0.8 + 0.5 * pace)
        phases = _PHASES + _PHASE_SPREAD * rng.uniform(-1, 1, (6, 6))
        traits = _Traits(
            stride_hz=0.76 + 0.36 * pace,
            harmonics=sizes * np.exp(1j * phases),
            pocket_m=rng.uniform((0.04, -0.08, -0.27), (0.09, 0.08, -0.08)),
            impact_ms2=(3 + 13 * heel) * np.array([*rng.uniform((-1.2, -0.6), (0.0, 0.6)), 1.0]),
            ringing_hz=5 + 9 * stiffness,
            mount_rad=rng.uniform(-0.3, 0.3, 3) + _UPRIGHT_RAD,
        )
        return _loosened(traits) if self.loose_pocket else traits


def rest(
    duration_s: float, seed: int = 0, rate_hz: float = 100.0, start_s: float = 0.0, gyro: bool = True
) -> Recording:
    """A phone that lies still, roughly face up."""
    rng = np.random.default_rng(seed)
    time_s = start_s + np.arange(round(duration_s * rate_hz)) / rate_hz
    acc = np.tile(GRAVITY_MS2 * _attitude(rng.uniform(-0.2, 0.2, 3))[_UP], (len(time_s), 1))
    return _sensed(time_s, acc, np.zeros_like(acc) if gyro else None, rng, "a phone at rest")


def handling(
    duration_s: float, seed: int = 0, rate_hz: float = 100.0, start_s: float = 0.0, gyro: bool = True
) -> Recording:
    """A phone that is tilted and moved about with no rhythm, as in a hand."""
    rng = np.random.default_rng(seed)
    time_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    before, attitude, after = _attitude(0.3 * _wander(time_s + _STEP_S * np.array([[-1], [0], [1]]), rng, 3))
    force_ms2 = 0.4 * _wander(4 * time_s, rng, 3) + (0, 0, GRAVITY_MS2)
    acc, rotation = np.einsum("ni,nij->nj", force_ms2, attitude), _spin(before, attitude, after)
    return _sensed(start_s + time_s, acc, rotation if gyro else None, rng, "a phone in the hand")
