"""What follows the mixer in a layer."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gaitauth.networks.multiscale import KERNELS, MultiScaleCNN


class Perceptron(nn.Sequential):
    """A Transformer's feed-forward layer, four times as wide inside."""

    def __init__(self, width: int) -> None:
        super().__init__(nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width))


class ChannelsLastCNN(MultiScaleCNN):
    """The GBR CNN, trained with the batch as the rows of one image: twice as fast on a few tokens."""

    def __init__(self, width: int, kernels: Sequence[int] = KERNELS) -> None:
        super().__init__(width, kernels, dropout=0.0)  # the layer drops out once for all the kernels

    def scales(self, x: Tensor) -> Tensor:
        if not self.training:
            return super().scales(x)  # the plain form exports with its norms folded away
        _, tokens, width = x.shape
        image = x[None].permute(0, 3, 1, 2)
        outputs = []
        for branch in self.branches:
            convolution, norm, *_ = branch.children()
            kernel = convolution.get_parameter("weight")[:, :, None]
            rows = nn.functional.conv2d(image, kernel, padding=(0, kernel.shape[-1] // 2))
            outputs.append(norm(rows.permute(0, 2, 3, 1).reshape(-1, width)).relu())
        return torch.stack(outputs).reshape(len(outputs), -1, tokens, width)


class ScaleAttentionCNN(ChannelsLastCNN):
    """Kernels 1, 3 and 5, which each token weights by a learned attention (Li et al., THAT, 2021)."""

    def __init__(self, width: int) -> None:
        super().__init__(width, kernels=(1, 3, 5))
        self.score = nn.Linear(width, 1, bias=False)  # the softmax would cancel a bias

    def forward(self, x: Tensor) -> Tensor:
        scales = self.scales(x)
        return (self.score(scales).softmax(dim=0) * scales).sum(dim=0)
