"""The strangers that a bundle carries: 10 s embeddings of training walkers, against which scores are normalised.

Two walks that are far from every stranger get a high score, so the cohort covers more of the body than the thigh.
"""

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from torch import Tensor

from gaitauth.networks.embedder import Embedder
from gaitauth.runtime.profile.prototypes import STRETCH, to_int8
from gaitauth.runtime.signal.windows import without_gyro
from gaitauth.training.augmentation import mirror, on_trunk
from gaitauth.training.corpus import Corpus
from gaitauth.training.validation import run_network

THIGHS, TRUNKS, WRISTS = 384, 320, 64
REAL = 320
_TRUNK_LEVELS = (0.5, 1.2)  # from a bag or a hand to a belt
_MOST_BLUR = 3.0  # samples; a strap or an arm cushions the impacts


def _stretches(corpus: Corpus, among: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Indices of `count` runs of STRETCH windows, spread evenly over those walkers, or all if there are none."""
    chosen = np.flatnonzero(among | ~among.any())
    return corpus.stretches(chosen[np.arange(count) * len(chosen) // count], rng)


def _trunks(corpus: Corpus, rng: np.random.Generator) -> Tensor:
    """Made up from thighs. Half of them are cushioned."""
    picks = _stretches(corpus, ~corpus.on_wrist, TRUNKS, rng)
    levels = torch.from_numpy(rng.uniform(*_TRUNK_LEVELS, TRUNKS).repeat(STRETCH)).float()[:, None, None]
    windows = on_trunk(corpus.windows(picks), corpus.windows(picks, 0.5), levels)
    for stretch in rng.permutation(TRUNKS)[: TRUNKS // 2]:
        rows = windows[STRETCH * stretch :][:STRETCH].numpy()
        rows[:] = gaussian_filter1d(rows, rng.uniform(0.5, _MOST_BLUR), axis=1)
    return windows


def cohort_of(network: Embedder, corpus: Corpus) -> bytes:
    rng = np.random.default_rng(0)
    thighs = corpus.windows(_stretches(corpus, ~corpus.on_wrist, THIGHS, rng))
    wrists = corpus.windows(_stretches(corpus, corpus.on_wrist, WRISTS, rng))
    return _embedded(network, torch.cat([thighs, wrists, _trunks(corpus, rng)]))


def real_cohort_of(network: Embedder, corpus: Corpus) -> bytes:
    """For a model that is scored without a cohort. Only the feedback perceptron reads this one."""
    everyone = np.ones(len(corpus.walkers), bool)
    return _embedded(network, corpus.windows(_stretches(corpus, everyone, REAL, np.random.default_rng(0))))


def _embedded(network: Embedder, walks: Tensor) -> bytes:
    """(2, strangers, size) int8. Every other stranger is mirrored, to stand for the other side of the body."""
    stretches = walks.unflatten(0, (-1, STRETCH))
    stretches[1::2] = mirror(stretches[1::2])
    windows = stretches.flatten(0, 1).numpy()
    modes = [run_network(network, each)[0] for each in (without_gyro(windows), windows)]
    return to_int8(np.reshape(modes, (2, len(stretches), STRETCH, -1)).sum(axis=2))
