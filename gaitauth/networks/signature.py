"""The stride signature: fixed arithmetic on a window, which therefore cannot learn how the phone sat."""

import torch
from torch import Tensor, nn

from gaitauth.networks.front_end import LogSpectra
from gaitauth.runtime.signal.resampling import RATE_HZ

HARMONICS = 12
ROWS = 10  # per harmonic: 3 of cross-spectra with the gyroscope, 3 with the accelerometer, 4 of phases
FEATURES = HARMONICS * ROWS * 6
PLAIN_FEATURES = HARMONICS * (ROWS - 3) * 3
ENERGY_FLOOR = 1e-6
SENSOR_WEIGHTS = (1.0, 1.0, 1.0, 3.0, 3.0, 3.0)  # bring rad/s up to m/s²

_SPECTRUM_BINS = 48
_STRIDES = torch.arange(42, 79)  # samples: 0.84 to 1.56 s
_HIGHEST_STRIDE_HZ = 10.0  # above it the spectrum's bins lie too far apart to tell lags
_PHASE_WEIGHT = 0.5


def _lag_table(spectra: LogSpectra) -> Tensor:
    """(bins, strides) from a power spectrum to the autocorrelation, making up for the taper."""
    hertz, taper = spectra.hertz, spectra.taper
    widths = torch.gradient(hertz)[0] * (hertz < _HIGHEST_STRIDE_HZ)
    overlaps = torch.stack([taper[lag:] @ taper[: len(taper) - lag] for lag in range(len(taper))])
    return (
        widths[:, None] * torch.cos(2 * torch.pi * hertz[:, None] * _STRIDES / RATE_HZ) / overlaps[_STRIDES]
    )


class StrideSignature(nn.Module):
    """(batch, time, 6) in the body's frame to (batch, FEATURES) unit vectors that a shift in time leaves alone."""

    lag_table: Tensor
    radians_per_sample: Tensor
    ramps: Tensor
    taper: Tensor
    weights: Tensor

    def __init__(self, length: int) -> None:
        super().__init__()
        self.spectra = LogSpectra(length, _SPECTRUM_BINS)
        self.phase_weight = _PHASE_WEIGHT
        tables = {
            "lag_table": _lag_table(self.spectra),
            "radians_per_sample": 2 * torch.pi / _STRIDES,
            "ramps": torch.arange(1, HARMONICS + 1)[:, None] * (torch.arange(length) - (length - 1) / 2),
            "taper": torch.hann_window(length + 2, periodic=False)[1:-1, None] ** 0.7 * 2 / length,
            "weights": torch.tensor(SENSOR_WEIGHTS),
        }
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)

    def stride_index(self, signals: Tensor) -> Tensor:
        """Which of the strides has the highest autocorrelation, over all channels."""
        return (self.weights**2 @ self.spectra.power(signals) @ self.lag_table).argmax(dim=-1)

    def harmonics(self, signals: Tensor) -> Tensor:
        """(batch, HARMONICS, 2, 6): real parts, then imaginary. Each sensor's are divided by the root of their length.

        ONNX has no complex numbers.
        """
        phases = self.radians_per_sample[self.stride_index(signals), None, None] * self.ramps
        tapered = (signals - signals.mean(dim=1, keepdim=True)) * self.weights * self.taper
        sensors = torch.stack([phases.cos() @ tapered, -phases.sin() @ tapered], dim=2).reshape(
            -1, HARMONICS, 2, 2, 3
        )
        energies = sensors.square().sum(dim=(2, 4), keepdim=True)
        return (sensors / (energies + ENERGY_FLOOR) ** 0.25).reshape(-1, HARMONICS, 2, 6)

    def forward(self, signals: Tensor) -> Tensor:
        """Each row is a mix of a harmonic's real and imaginary parts, by a pair of factors."""
        harmonics = self.harmonics(signals)
        # A Hermitian matrix is whole in the sum of its real and imaginary parts.
        real, imaginary = nn.functional.normalize(harmonics.flatten(2), dim=2).chunk(2, dim=2)
        factors = [torch.stack([real + imaginary, imaginary - real], dim=3).roll(3, dims=2)]
        # A shift turns harmonic k as far as it turns the vertical harmonics j and k - j together.
        real, imaginary = nn.functional.normalize(harmonics[..., 0], dim=2).unbind(dim=2)
        for j in (1, 2):
            a, b, c, d = real[:, j - 1 : j], imaginary[:, j - 1 : j], real[:, :-j], imaginary[:, :-j]
            cosine, sine = a * c - b * d, a * d + b * c
            back = torch.stack([cosine, sine, -sine, cosine], dim=2).reshape(-1, HARMONICS - j, 2, 2)
            factors.append(self.phase_weight * nn.functional.pad(back, (0, 0, 0, 0, j, 0)))
        return nn.functional.normalize((torch.cat(factors, dim=2) @ harmonics).reshape(-1, FEATURES))


def accelerometer_part(signatures: Tensor) -> Tensor:
    """The PLAIN_FEATURES numbers that are not zero without a gyroscope."""
    return signatures.reshape(-1, HARMONICS, ROWS, 6)[:, :, 3:, :3].flatten(1)


PLAIN_COLUMNS = accelerometer_part(torch.arange(FEATURES))[0].numpy()
