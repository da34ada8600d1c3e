"""A few hundred anchors, trained to imitate attention over a whole population."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from gaitauth.networks.back_end import Anchors

SHARPNESS = 1 / 0.06  # per unit of cosine: how quickly attention falls off

Teacher = Callable[[Tensor], Tensor]

_QUESTIONS, _BATCH = 40_000, 512
_LEARNING_RATE = 0.01
# Adam moves every number about as far, so each kind is trained at about the same size.
_KEY_SCALE, _BIAS_SCALE = 10.0, 5.0


def attention_over(walkers: Tensor, strength: float) -> Teacher:
    return lambda x: strength * (SHARPNESS * x @ walkers.T).softmax(dim=1) @ walkers


def extended(anchors: Anchors, newcomers: Tensor, strength: float) -> Teacher:
    """Attention over `newcomers` and the anchors together, so that the nearer kind decides the output."""
    known = nn.functional.normalize(anchors.weight)

    def teacher(x: Tensor) -> Tensor:
        attention = (SHARPNESS * x @ torch.cat([newcomers, known]).T).softmax(dim=1)
        new, old = attention.tensor_split([len(newcomers)], dim=1)
        return strength * new @ newcomers + old.sum(dim=1, keepdim=True) * anchors(x)

    return teacher


def place(anchors: Anchors, walkers: Tensor) -> None:
    """Start from k-means of (n, size) unit vectors."""
    count = len(anchors.weight)
    centres = walkers[torch.randperm(max(count, len(walkers)))[:count] % len(walkers)]
    for _ in range(4):
        nearest = (walkers @ centres.T).argmax(dim=1)
        centres = nn.functional.normalize((1e-3 * centres).index_add(0, nearest, walkers))
    anchors.weight.copy_(_KEY_SCALE * centres)
    anchors.bias.zero_()
    anchors.gains.fill_(0.6 / _KEY_SCALE)


def _questions(examples: Tensor) -> Tensor:
    """Examples, blends of two, and noisy ones: the people who matter lie between and beyond the known ones."""

    def some() -> Tensor:
        return examples[torch.randint(len(examples), (_QUESTIONS,))]

    variances, directions = torch.linalg.eigh(examples.T.cov())
    noise = torch.randn(_QUESTIONS, len(variances)) * variances.clamp(min=0).sqrt() @ directions.T
    blend, blur = torch.rand(2, _QUESTIONS, 1)
    return nn.functional.normalize(some() + blend * some() + blur * noise)


def distil(anchors: Anchors, teacher: Teacher, examples: Tensor, steps: int) -> None:
    """Train `anchors` to match `teacher` around the (n, size) `examples`."""
    questions = _questions(examples)
    answers = torch.cat([teacher(part) for part in questions.split(_BATCH)])
    scales = {"weight": _KEY_SCALE, "bias": _BIAS_SCALE, "gains": 1 / _KEY_SCALE}
    trained = {name: (anchors.get_buffer(name) / scale).requires_grad_() for name, scale in scales.items()}
    adam = torch.optim.Adam(trained.values())
    for step in range(steps):
        adam.param_groups[0]["lr"] = _LEARNING_RATE * (1 - step / steps)
        rows = torch.randint(_QUESTIONS, (_BATCH,))
        with torch.enable_grad():
            numbers = {name: each * scales[name] for name, each in trained.items()}
            guesses = torch.func.functional_call(anchors, numbers, questions[rows])
            (guesses - answers[rows]).square().sum(dim=1).mean().backward()
        adam.step()
        adam.zero_grad()
    anchors.load_state_dict({name: each * scales[name] for name, each in trained.items()})
