"""Runs packed weights in numpy, as the C core does, so that an export can check them without a compiler."""

import math

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit, softmax

from gaitauth.networks.autocorrelation import lag_scores, mix_best_lags
from gaitauth.networks.front_end import body_frame
from gaitauth.networks.signature import HARMONICS, ROWS
from gaitauth.runtime.fields import FieldReader
from gaitauth.runtime.model.encoder import CARRY, DETECTORS, EMBEDDING, Outputs
from gaitauth.runtime.profile.prototypes import unit
from gaitauth.runtime.terms import CARRIES

from .layout import DEPTH_STEP, GROUP, LANES, MAX_EMBEDDING, MAX_WIDTH, STEM_LAYERS, rounded_up


def run_packed(weights: bytes, windows: np.ndarray, embedding_size: int) -> Outputs:
    """Raises ValueError if the C core could not read `weights`."""
    run, signals = _Run(weights), body_frame(torch.from_numpy(windows)).double().numpy()
    temporal, power = run.temporal_stream(signals), run.power(signals)
    parts, shares = zip(*map(run.head, (temporal, run.channel_stream(power))), strict=True)
    detectors, carry = np.split(np.add(*shares), [len(DETECTORS)], axis=1)
    carry, has_gyro = softmax(carry, axis=1), np.asarray(windows[..., 3:].any(axis=(1, 2)))
    embedding = run.back_end(np.hstack(parts), run.signature(signals, power), carry, has_gyro, embedding_size)
    run.fields.finish()
    return {EMBEDDING: embedding, CARRY: carry} | dict(zip(DETECTORS, expit(detectors.T), strict=True))


def _bytes(x: np.ndarray, gain: float = 1.0, zero: float = 0.0) -> np.ndarray:
    return np.clip(np.round(gain * x + zero), 0, 255)


def _attend(queries: np.ndarray, memory: np.ndarray) -> np.ndarray:
    keys, values = np.split(memory, [queries.shape[-1]], axis=-1)
    return softmax(queries @ keys.mT, axis=-1) @ values


class _Run:
    """Each method reads its layer, and applies it at once."""

    def __init__(self, weights: bytes) -> None:
        self.fields = FieldReader(weights)

    def take(self, kind: str, *shape: int) -> np.ndarray:
        data = self.fields.take(np.dtype(kind).itemsize * math.prod(shape))
        return np.frombuffer(data, kind).reshape(shape).astype(float)

    def floats(self, *shape: int) -> np.ndarray:
        return self.take("<f4", *shape)

    def width(self, limit: int = MAX_WIDTH) -> int:
        [width] = self.fields.numbers("I")
        if width % LANES or width > limit:
            raise ValueError(f"a width of {width} is not a multiple of {LANES} up to {limit}")
        return width

    def dense(self, x: np.ndarray) -> np.ndarray:
        """Its rows stay in `self.rows`."""
        outputs, depth = self.width(), rounded_up(x.shape[-1], DEPTH_STEP)
        if depth > MAX_WIDTH:
            raise ValueError(f"a layer has over {MAX_WIDTH} inputs")
        blocks = self.take("i1", outputs // LANES, depth // GROUP, LANES, GROUP)
        self.rows = blocks.swapaxes(1, 2).reshape(outputs, depth)[:, : x.shape[-1]]
        _, biases = self.take("<i4", 2, outputs)
        return (x @ self.rows.T + biases) * self.floats(outputs)

    def convolution(self, x: np.ndarray) -> np.ndarray:
        size, stride, input_zero, output_zero = self.fields.numbers("IIIf")
        x = np.pad(x, [(0, 0), (size // 2, size // 2), (0, 0)], constant_values=input_zero)
        patches = sliding_window_view(x, size, axis=1)[:, ::stride].mT
        return _bytes(self.dense(patches.reshape(*patches.shape[:2], -1)) + output_zero)

    def sum(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        first, second, offset = self.floats(3)
        return _bytes(first * x + second * y + offset)

    def layers(self, x: np.ndarray, *, carries_state: bool) -> np.ndarray:
        """One or more of a kind."""
        (key_width, repeats, count), width = self.fields.numbers("HHI"), x.shape[-1]
        if carries_state:
            recall, offsets = self.floats(width, key_width + width), self.floats(count, key_width + width)
            queries, written, memory, _ = np.split(
                self.dense(x), np.cumsum([key_width, count, key_width + width]), -1
            )
            half = -(-x.shape[1] // 2)
            carried = softmax(written[:, :half].mT, axis=-1) @ memory[:, :half, key_width:] @ recall + offsets
            late = _attend(queries[:, half:], np.hstack([memory[:, half:], carried]))
            mixed = np.hstack([_attend(queries[:, :half], memory[:, :half]), late])
        else:
            queries, keys, values = torch.from_numpy(self.dense(x)).split(
                [key_width, key_width, width], dim=-1
            )
            mixed = mix_best_lags(lag_scores(queries, keys), values, count).numpy()
        x = self.sum(x, _bytes(mixed, *self.floats(2)))
        x = self.sum(x, self.convolution(x))
        return self.layers(x, carries_state=carries_state) if repeats else x

    def temporal_stream(self, signals: np.ndarray) -> np.ndarray:
        x = _bytes((signals - self.floats(6)) * self.floats(6), *self.floats(2))
        for _ in range(STEM_LAYERS):
            x = self.convolution(x)
        x = self.layers(self.sum(x, self.take("u1", *x.shape[1:])), carries_state=False)
        return _bytes(self.convolution(self.layers(x, carries_state=True)).mean(axis=1), *self.floats(2))

    def power(self, signals: np.ndarray) -> np.ndarray:
        early, late = np.split(signals.mT, 2, axis=-1)
        cosines, sines = self.floats(2, late.shape[-1], self.width(limit=late.shape[-1]))
        return ((late + early[..., ::-1]) @ cosines) ** 2 + ((late - early[..., ::-1]) @ sines) ** 2

    def channel_stream(self, power: np.ndarray) -> np.ndarray:
        x = self.convolution(_bytes(np.log(power + self.floats()), *self.floats(2)))
        return self.layers(self.sum(x, self.take("u1", *x.shape[1:])), carries_state=False).reshape(
            len(x), -1
        )

    def head(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        size, weight = self.fields.numbers("If")
        vector, logits, _ = np.split(
            self.dense(features), [size, size + len(DETECTORS) + len(CARRIES)], axis=1
        )
        return weight * unit(vector), logits

    def signature(self, signals: np.ndarray, power: np.ndarray) -> np.ndarray:
        """(n, HARMONICS, ROWS, 6) of unit length."""
        power = self.power(signals) if self.fields.numbers("I")[0] else power
        [strides], weights, length = self.fields.numbers("I"), self.floats(6), signals.shape[1]
        lag_table = self.floats(power.shape[-1], rounded_up(strides, LANES))[:, :strides]
        half_step = (self.floats(strides, 2) @ [1, -1j])[(weights**2 @ power @ lag_table).argmax(axis=1)]
        taper, (energy_floor, phase_weight) = self.floats(length // 2), self.floats(2)
        waves = half_step[:, None, None] ** np.outer(
            np.arange(1, HARMONICS + 1), np.arange(1 - length, length, 2)
        )
        centred = (signals - signals.mean(axis=1, keepdims=True)) * weights
        sensors = (waves * np.append(taper[::-1], taper) @ centred).reshape(-1, HARMONICS, 2, 3)
        energies = (np.abs(sensors) ** 2).sum(axis=-1, keepdims=True) + energy_floor
        harmonics = (sensors / energies**0.25).reshape(-1, HARMONICS, 6)
        factors, vertical = [(1 + 1j) * np.roll(unit(harmonics), 3, axis=-1).conj()], unit(harmonics[..., :1])
        for j in (1, 2):
            turn = np.pad(vertical[:, j - 1 : j] * vertical[:, :-j], [(0, 0), (j, 0), (0, 0)])
            factors.append(phase_weight * turn.conj() * [1, -1j])
        rows = (np.concatenate(factors, axis=-1)[..., None] * harmonics[..., None, :]).real
        return unit(rows.reshape(len(rows), -1)).reshape(-1, HARMONICS, ROWS, 6)

    def back_end(
        self, learned: np.ndarray, signatures: np.ndarray, carry: np.ndarray, has_gyro: np.ndarray, size: int
    ) -> np.ndarray:
        (signature_size, anchors), grids, by_mode = self.fields.numbers("II"), self.floats(3, 2), []
        if max(signature_size, size) > MAX_EMBEDDING:
            raise ValueError(f"an embedding or a signature has over {MAX_EMBEDDING} numbers")
        for features in (signatures[:, :, 3:, :3], signatures):
            projected = self.dense(_bytes(features.reshape(len(features), -1), *grids[0]))
            projected *= carry @ self.floats(len(CARRIES), projected.shape[1])
            joined = np.hstack([learned, unit(projected[:, :signature_size])])
            whitened = unit(self.dense(_bytes(joined, *grids[1]))[:, :size])
            attention = softmax(self.dense(_bytes(whitened, *grids[2]))[:, :anchors], axis=1)
            by_mode.append(unit(whitened - attention * self.floats(anchors) @ self.rows[:anchors]))
        return np.where(has_gyro[:, None], by_mode[1], by_mode[0])
