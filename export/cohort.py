"""The strangers that a bundle carries: 10 s embeddings of training walkers, against which scores are normalised."""

import numpy as np
import torch

from gaitauth.networks.embedder import Embedder
from gaitauth.runtime.prototypes import STRETCH, to_int8
from gaitauth.runtime.resampling import HOP, WINDOW
from gaitauth.runtime.windows import without_gyro
from gaitauth.training.augmentation import mirror
from gaitauth.training.corpus import STEP, UPSAMPLING, Corpus
from gaitauth.training.validation import run_network

COHORT_SIZE = 384


def cohort_of(network: Embedder, corpus: Corpus) -> bytes:
    """(2, COHORT_SIZE, size) int8, spread evenly over the phones' walkers; every other one on the other leg."""
    rng = np.random.default_rng(0)
    phones = np.flatnonzero(~corpus.on_wrist) if not corpus.on_wrist.all() else np.arange(len(corpus.counts))
    walkers = phones[np.arange(COHORT_SIZE) * len(phones) // COHORT_SIZE]
    counts = corpus.counts[walkers, None]
    offsets = (rng.integers(counts) + np.arange(STRETCH) * HOP // STEP) % counts
    centres = corpus.centres[(corpus.counts.cumsum() - corpus.counts)[walkers, None] + offsets]
    stretches = corpus.signal[centres[..., None] + UPSAMPLING * (np.arange(WINDOW) - WINDOW // 2)]
    stretches[1::2] = mirror(torch.from_numpy(stretches[1::2])).numpy()
    windows = stretches.reshape(-1, WINDOW, 6)
    modes = [run_network(network, each)[0] for each in (without_gyro(windows), windows)]
    return to_int8(np.reshape(modes, (2, COHORT_SIZE, STRETCH, -1)).sum(axis=2))
