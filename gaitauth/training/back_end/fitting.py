"""The back end's three steps in turn: the signature's discriminants, whitening, and the anchors."""

from collections.abc import Sequence

import numpy as np
import scipy.linalg
import torch
from torch import Tensor, nn

from gaitauth.networks.back_end import BackEnd, ModeBackEnd
from gaitauth.networks.embedder import Embedder
from gaitauth.runtime.profile.prototypes import ACC_ONLY, GYRO, STRETCH
from gaitauth.training.back_end import anchors
from gaitauth.training.back_end.population import VARIED_WINDOWS, Material, readings_of, real_stretches
from gaitauth.training.corpus import ARM, TRUNK, Corpus
from gaitauth.training.recipe import BackEndRecipe

_SHRINKAGE = 1.0  # added to every variance within a person, in units of their mean
_TIE_BREAK = 1e-3  # ranks the directions that too few people leave undecided


def _stretch_means(embeddings: Tensor) -> Tensor:
    return nn.functional.normalize(embeddings.unflatten(0, (-1, STRETCH)).mean(dim=1))


def _within_walkers(vectors: Tensor) -> Tensor:
    """The covariance of (walkers, windows, size) about each walker's mean."""
    return (vectors - vectors.mean(dim=1, keepdim=True)).flatten(0, 1).T.cov()


def _fit_discriminants(part: ModeBackEnd, signatures: Tensor, side_off_the_leg: float) -> None:
    """Linear discriminant analysis of (walkers, windows, features), whose second half mirrors its first."""
    means = signatures.mean(dim=1)
    within, between = _within_walkers(signatures).double(), means.T.cov().double()
    shrunk = within + _SHRINKAGE * within.diagonal().mean() * torch.eye(len(within))
    size = len(part.discriminants.bias)
    directions = scipy.linalg.eigh(between + _TIE_BREAK * within, shrunk)[1][:, -size:]
    part.discriminants.fit(means.mean(dim=0), torch.from_numpy(directions).float())
    # A mirror either leaves a direction alone or turns it round. The second kind tells the body's side.
    walkers, mirrored = part.discriminants(means).chunk(2)
    tells_side = (walkers * mirrored).sum(dim=0) < 0
    part.by_carry[[TRUNK, ARM]] = torch.where(tells_side, side_off_the_leg, 1.0)


def _fit_whitening(
    part: ModeBackEnd, unseen: Tensor, varied: Tensor, everyone: Tensor, recipe: BackEndRecipe
) -> None:
    """Shrink the directions in which the unseen people's joined embeddings vary most, and drop the least used.

    Between people, those tell a placement or a population. Within one, they tell stairs, turns and the seat.
    """
    signature_size = recipe.signature_size
    shares = [1 - recipe.signature_share] * (unseen.shape[1] - signature_size)
    weights = torch.tensor(shares + [recipe.signature_share] * signature_size).sqrt()
    between = _stretch_means(unseen * weights).T.cov()
    within = _within_walkers((varied * weights).unflatten(0, (-1, VARIED_WINDOWS)))
    variances, directions = torch.linalg.eigh(recipe.whitening * between + recipe.steadying * within)
    whitening = weights[:, None] * directions / (variances.clamp(min=0) + 1).sqrt()
    centre = unseen.mean(dim=0)
    whitened = (everyone - centre) @ whitening
    usage = _stretch_means(whitened).T.cov() + _TIE_BREAK * whitened.T.cov()
    part.whitening.fit(centre, whitening @ torch.linalg.eigh(usage)[1][:, -recipe.embedding_size :])


@torch.no_grad()
def fit_back_end(back_end: BackEnd, materials: Sequence[Material], recipe: BackEndRecipe) -> None:
    """Whiten on the people whom the network did not train on, and fit the rest on everyone."""
    torch.manual_seed(0)
    for part, material in zip((back_end.plain, back_end.gyro), materials, strict=True):
        _fit_discriminants(part, material.signatures, recipe.side_off_the_leg)
        joined = [part.joined(*each) for each in material.populations]
        _fit_whitening(part, joined[-1], part.joined(*material.varied), torch.cat(joined), recipe)
        if recipe.anchor_strength:
            walkers = _stretch_means(nn.functional.normalize(part.whitening(torch.cat(joined))))
            anchors.place(part.anchors, walkers)
            teacher = anchors.attention_over(walkers, recipe.anchor_strength)
            anchors.distil(part.anchors, teacher, walkers, recipe.anchor_steps)
        else:
            part.anchors.gains.zero_()
    back_end.mark_fitted()


@torch.no_grad()
def adapt_back_end(network: Embedder, corpora: Sequence[Corpus], recipe: BackEndRecipe) -> None:
    """After a fine-tune. A few people cannot replace the hundreds behind a back end, so they join its anchors."""
    assert network.back_end
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    network.eval()
    stretches = torch.cat([real_stretches(corpus, rng, 6) for corpus in corpora])
    for mode, part in ((ACC_ONLY, network.back_end.plain), (GYRO, network.back_end.gyro)):
        if mode == ACC_ONLY or any(corpus.has_gyro.any() for corpus in corpora):
            joined = part.joined(*readings_of(network, stretches, mode))
            newcomers = _stretch_means(nn.functional.normalize(part.whitening(joined)))
            teacher = anchors.extended(part.anchors, newcomers, recipe.anchor_strength)
            examples = torch.cat([newcomers, nn.functional.normalize(part.anchors.weight)])
            anchors.distil(part.anchors, teacher, examples, recipe.anchor_steps)
