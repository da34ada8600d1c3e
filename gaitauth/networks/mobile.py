"""The two-stream Auto-Correlation Transformer at the size that ships."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from gaitauth.networks.autocorrelation import AutoCorrelation
from gaitauth.networks.carried_state import CarriedState
from gaitauth.networks.front_end import CHANNEL_SCALES, REST, LogSpectra
from gaitauth.networks.multiscale import MergedMultiScaleCNN, TokenNorm, convolve
from gaitauth.networks.range_encoding import GaussianRangeEncoding

CHANNELS = 6
STEM_KERNELS = (7, 5, 3)  # each of stride 2


@dataclass(frozen=True)
class MobileShape:
    width: int = 80
    key_width: int = 16
    pooled_width: int = 256
    bins: int = 48
    channel_width: int = 64
    dropout: float = 0.0
    depth: int = 1  # Auto-Correlation layers in the temporal stream, before its recurrent one

    def __post_init__(self) -> None:
        limits = dict.fromkeys(vars(self), (2, 4096)) | {"dropout": (0, 0.9), "depth": (1, 64)}
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise ValueError(f"{name} must be {low} to {high}, not {getattr(self, name)}")


class Layer(nn.Module):
    """A mixer and a multi-scale CNN, each with a residual. Batch norms, unlike layer norms, fold away on export."""

    def __init__(self, mixer: nn.Module, width: int, dropout: float) -> None:
        super().__init__()
        self.norm = TokenNorm(width)
        self.mixer = mixer
        # Mixers start quiet: a shift of the whole sequence is noise until the tokens mean something.
        self.mixer_gain = nn.Parameter(torch.full((width,), 0.1))
        self.cnn = MergedMultiScaleCNN(width, dropout=dropout)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.mixer_gain * self.mixer(self.norm(x))
        return x + self.cnn(x)


class Convolution(nn.Module):
    """Convolution, batch norm and ReLU along (batch, tokens, width)."""

    def __init__(self, inputs: int, outputs: int, size: int, stride: int = 1) -> None:
        super().__init__()
        self.kernel = nn.Conv1d(inputs, outputs, size).weight
        self.stride = stride
        self.norm = TokenNorm(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(convolve(x, self.kernel, self.stride)).relu()


class TemporalStream(nn.Module):
    """Reads the waveform: (batch, time, 6) to (batch, pooled_width), with a token every 0.16 s."""

    scales: Tensor
    rest: Tensor

    def __init__(self, length: int, shape: MobileShape) -> None:
        super().__init__()
        width, tokens = shape.width, -(-length // 2 ** len(STEM_KERNELS))
        self.register_buffer("scales", torch.tensor(CHANNEL_SCALES), persistent=False)
        self.register_buffer("rest", torch.tensor(REST), persistent=False)
        sizes = zip((CHANNELS, width // 2, width), (width // 2, width, width), STEM_KERNELS, strict=True)
        self.stem = nn.Sequential(*(Convolution(*size, stride=2) for size in sizes))
        self.positions = GaussianRangeEncoding(tokens, width)
        self.layers = nn.Sequential(
            *(
                Layer(AutoCorrelation(tokens, width, 1, key_width=shape.key_width), width, shape.dropout)
                for _ in range(shape.depth)
            ),
            Layer(CarriedState(width, shape.key_width), width, shape.dropout),
        )
        self.widen = Convolution(width, shape.pooled_width, 1)

    def forward(self, signals: Tensor) -> Tensor:
        x = (signals - self.rest) * self.scales
        return self.widen(self.layers(self.positions(self.stem(x)))).mean(dim=1)


class ChannelStream(nn.Module):
    """Reads one token per channel, its log spectrum: (batch, time, 6) to (batch, 6 * channel_width)."""

    def __init__(self, length: int, shape: MobileShape) -> None:
        super().__init__()
        width = shape.channel_width
        self.spectra = LogSpectra(length, shape.bins)
        self.norm = TokenNorm(shape.bins)
        self.embed = nn.Linear(shape.bins, width)
        self.positions = GaussianRangeEncoding(CHANNELS, width, ranges=CHANNELS)
        self.layer = Layer(
            AutoCorrelation(CHANNELS, width, 1, key_width=shape.key_width), width, shape.dropout
        )

    def forward(self, signals: Tensor) -> Tensor:
        tokens = self.embed(self.norm(self.spectra(signals)))
        return self.layer(self.positions(tokens)).flatten(1)


class MobileStreams(nn.Module):
    """Both streams' features, side by side."""

    def __init__(self, length: int, shape: MobileShape) -> None:
        super().__init__()
        self.temporal = TemporalStream(length, shape)
        self.channel = ChannelStream(length, shape)
        self.widths = (shape.pooled_width, CHANNELS * shape.channel_width)

    def forward(self, signals: Tensor) -> Tensor:
        return torch.cat([self.temporal(signals), self.channel(signals)], dim=1)


class MobileClassifier(nn.Module):
    """Closed-set logits from (batch, length, 6). Like the published classifiers, it keeps the phone's own axes."""

    def __init__(self, people: int, length: int, shape: MobileShape | None = None) -> None:
        super().__init__()
        self.streams = MobileStreams(length, shape or MobileShape())
        features = sum(self.streams.widths)
        self.head = nn.Sequential(nn.BatchNorm1d(features), nn.Dropout(0.2), nn.Linear(features, people))

    def forward(self, windows: Tensor) -> Tensor:
        return self.head(self.streams(windows))
