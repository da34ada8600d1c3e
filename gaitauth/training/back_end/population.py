"""The walkers whom the back end is fitted on: real ones, and the same walks as felt elsewhere on the body."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gaitauth.networks.embedder import Embedder
from gaitauth.networks.front_end import body_frame
from gaitauth.networks.signature import accelerometer_part
from gaitauth.runtime.model.encoder import CARRY, EMBEDDING
from gaitauth.runtime.profile.prototypes import ACC_ONLY, GYRO, STRETCH
from gaitauth.training import augmentation as augment
from gaitauth.training.corpus import LEG, TRUNK, Corpus

VARIED_WINDOWS = 48

_RESEATING_M, _RESHAPING = 0.05, 0.1
_ELSEWHERE_M = 0.12
_BATCH = 128


class Readings(NamedTuple):
    """The back end's inputs, a row per window."""

    learned: Tensor
    signatures: Tensor
    carry: Tensor


class Material(NamedTuple):
    """What one sensor mode's back end is fitted on. "Unseen" people did not train the network.

    Attributes:
        signatures: (walkers, VARIED_WINDOWS, features) of everyone; the second half mirrors the first.
        varied: VARIED_WINDOWS of each unseen walker, from all over their walks.
        populations: Stretches of the training people, and then of the unseen ones.
    """

    signatures: Tensor
    varied: Readings
    populations: list[Readings]


def _in_mode(groups: Tensor, mode: int) -> Tensor:
    """The windows of (n, windows, WINDOW, 6), then their mirror images. GYRO leaves out groups that have none."""
    usable = groups[..., 3:].flatten(1).any(dim=1)
    if mode == GYRO and usable.any():
        windows = groups[usable].flatten(0, 1)
    else:
        windows = groups.flatten(0, 1) * torch.tensor([1.0, 1.0, 1.0, 0.0, 0.0, 0.0])
    return torch.cat([windows, augment.mirror(windows)])


def _signatures(network: Embedder, windows: Tensor, mode: int) -> Tensor:
    assert network.back_end
    whole = torch.cat([network.back_end.signature(part) for part in windows.split(_BATCH)])
    return whole if mode == GYRO else accelerometer_part(whole)


def readings_of(network: Embedder, groups: Tensor, mode: int) -> Readings:
    """Of (n, windows, WINDOW, 6) and their mirror images."""
    windows = _in_mode(groups, mode)
    outputs = [network.learned(part) for part in windows.split(_BATCH)]
    learned, carry = (torch.cat([each[name] for each in outputs]) for name in (EMBEDDING, CARRY))
    return Readings(learned, _signatures(network, windows, mode), carry)


def _varied_windows(corpus: Corpus, rng: np.random.Generator) -> Tensor:
    """(walkers, VARIED_WINDOWS, WINDOW, 6), with the phone re-seated for each."""
    offsets = rng.integers(corpus.counts[:, None], size=(len(corpus.counts), VARIED_WINDOWS))
    x = augment.move_along_limb(corpus.windows((corpus.starts[:, None] + offsets).ravel()), rng, _RESEATING_M)
    x = body_frame(augment.reshape_spectrum(x, rng, _RESHAPING, _RESHAPING))
    return x.unflatten(0, (-1, VARIED_WINDOWS))


def real_stretches(corpus: Corpus, rng: np.random.Generator, each: int) -> Tensor:
    """(n, STRETCH, WINDOW, 6): `each` of every walker."""
    walkers = np.arange(len(corpus.walkers)).repeat(each)
    return corpus.windows(corpus.stretches(walkers, rng)).unflatten(0, (-1, STRETCH))


def _population(corpus: Corpus, rng: np.random.Generator) -> Tensor:
    """(n, STRETCH, WINDOW, 6). They cover the whole body, since two walks that are far from all of them look alike."""

    def picks(among: np.ndarray, each: int) -> np.ndarray:
        return corpus.stretches(np.flatnonzero(among).repeat(each), rng)

    def whole(windows: Tensor) -> Tensor:
        """A stretch as one long window, so that it gets a single draw."""
        return windows.unflatten(0, (-1, STRETCH)).flatten(1, 2)

    on_leg, on_trunk = corpus.carries <= LEG, corpus.carries == TRUNK
    thighs = picks(on_leg, 2)
    levels = torch.from_numpy(rng.uniform(0.7, 1.3, len(thighs) // STRETCH).repeat(STRETCH)).float()
    trunks = augment.on_trunk(corpus.windows(thighs), corpus.windows(thighs, 0.5), levels[:, None, None])
    turning = np.concatenate([picks(on_leg & corpus.has_gyro, 2), picks(on_trunk & corpus.has_gyro, 6)])
    made_up = [whole(trunks)]
    if len(firm := torch.cat([whole(trunks)[::2], whole(corpus.windows(picks(on_trunk, 4)))])):
        made_up += [augment.cushion(firm, rng), augment.knock_about(firm[::2], rng)]
    if len(turning):
        made_up.append(augment.move_along_limb(whole(corpus.windows(turning)), rng, _ELSEWHERE_M))
    real = real_stretches(corpus, rng, 3)
    windows = torch.cat([real.flatten(0, 1), torch.cat(made_up).reshape(-1, *real.shape[2:])])
    return body_frame(windows).unflatten(0, (-1, STRETCH))


@torch.no_grad()
def gather(network: Embedder, training: Corpus, unseen: Corpus | None) -> list[Material]:
    """For ACC_ONLY and GYRO. Without `unseen`, the training people stand in."""
    rng, corpora = np.random.default_rng(0), [training, unseen] if unseen else [training]
    network.eval()
    varied = [_varied_windows(corpus, rng) for corpus in corpora]
    populations = [_population(corpus, rng) for corpus in corpora]
    return [
        Material(
            _signatures(network, _in_mode(torch.cat(varied), mode), mode).unflatten(0, (-1, VARIED_WINDOWS)),
            readings_of(network, varied[-1], mode),
            [readings_of(network, each, mode) for each in populations],
        )
        for mode in (ACC_ONLY, GYRO)
    ]
