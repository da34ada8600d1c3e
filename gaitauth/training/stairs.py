"""The output that tells stairs. It is fitted after training, so that it cannot pull the embedding towards them."""

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from gaitauth.networks.embedder import Embedder
from gaitauth.networks.front_end import body_frame
from gaitauth.training.batches import BatchMaker
from gaitauth.training.corpus import UNKNOWN, Corpus
from gaitauth.training.recipe import Augmentation

_BATCHES, _BATCH = 120, 256
_FEWEST_WINDOWS = 100  # of stairs, and of level walking
_STAIRS_WEIGHT = 5.0  # there is far more level walking
_INVERSE_PENALTY = 0.04


@torch.no_grad()
def fit_stairs(network: Embedder, corpus: Corpus, settings: Augmentation) -> None:
    """Logistic regression on the streams' features. With too few labels, the network goes on seeing no stairs."""
    if min(np.sum(corpus.on_stairs == label) for label in (0, 1)) < _FEWEST_WINDOWS:
        return
    maker = BatchMaker(corpus, settings.model_copy(update={"reversed_share": 0.0}))
    rng, parts, labels = np.random.default_rng(0), [], []
    network.eval()
    for _ in range(_BATCHES):
        windows, picks = maker.draw_walking(rng, _BATCH)
        labelled = corpus.on_stairs[picks] != UNKNOWN
        if labelled.any():
            parts.append(network.streams(body_frame(windows[labelled])))
            labels.append(corpus.on_stairs[picks[labelled]])
    features = torch.cat(parts)
    mean, spread = features.mean(dim=0), features.std(dim=0) + 1e-3
    fitted = LogisticRegression(C=_INVERSE_PENALTY, class_weight={0: 1.0, 1: _STAIRS_WEIGHT}, max_iter=500)
    fitted.fit(((features - mean) / spread).numpy(), np.concatenate(labels))
    weights = torch.from_numpy(fitted.coef_[0]).float() / spread
    network.set_stairs_logit(weights, float(fitted.intercept_[0] - weights @ mean))
