"""The fixed arithmetic before the learned layers: the body's frame, and spectra without a DFT operator."""

import torch
from torch import Tensor, nn

from gaitauth.runtime.signal.recording import GRAVITY_MS2
from gaitauth.runtime.signal.resampling import RATE_HZ

HEADING_SAMPLES = 11
CHANNEL_SCALES = (0.25, 0.25, 0.25, 0.75, 0.75, 0.75)  # bring a pocket's m/s² and rad/s to about 1
REST = (GRAVITY_MS2, 0.0, 0.0, 0.0, 0.0, 0.0)
POWER_FLOOR = 1e-3


def body_frame(windows: Tensor) -> Tensor:
    """Turn (batch, time, 6) so that each sensor's axes are up, along the path and sideways.

    Up is the mean acceleration. Each footfall brakes the body just after it loads the leg, so the path is the
    horizontal direction that follows the last 0.2 s of vertical acceleration. Unlike a principal axis,
    that direction has a sign, and one pass through the network is enough.
    """
    acc = windows[..., :3]
    up = nn.functional.normalize(acc.mean(dim=1, keepdim=True), dim=-1)
    vertical = up @ acc.transpose(1, 2)
    padded = nn.functional.pad(vertical, (HEADING_SAMPLES - 1, 0))
    sums = HEADING_SAMPLES * nn.functional.avg_pool1d(padded, HEADING_SAMPLES, stride=1)
    counts = torch.arange(1, acc.shape[1] + 1, device=acc.device).clamp(max=HEADING_SAMPLES)
    sideways = nn.functional.normalize(torch.linalg.cross(up, (sums / counts) @ acc), dim=-1)
    axes = torch.cat([up, torch.linalg.cross(sideways, up), sideways], dim=1)
    return (windows.reshape(-1, 2 * windows.shape[1], 3) @ axes.transpose(1, 2)).reshape(windows.shape)


class LogSpectra(nn.Module):
    """(batch, time, channel) to (batch, channel, bins) of log power, with the bins closest near the cadence."""

    basis: Tensor

    def __init__(self, length: int, bins: int, lowest_hz: float = 0.5, highest_hz: float = 15.0) -> None:
        super().__init__()
        hertz = torch.linspace(lowest_hz**0.6, highest_hz**0.6, bins) ** (1 / 0.6)
        phases = 2 * torch.pi * torch.arange(length)[:, None] / RATE_HZ * hertz
        taper = torch.hann_window(length + 2, periodic=False)[1:-1, None].sqrt()
        waves = torch.cat([phases.cos(), phases.sin()], dim=1) * taper * 4 / length
        self.hertz, self.taper = hertz, taper[:, 0]
        self.register_buffer("basis", waves - waves.mean(dim=0), persistent=False)  # blind to gravity

    def power(self, x: Tensor) -> Tensor:
        real, imaginary = (x.transpose(1, 2) @ self.basis).chunk(2, dim=-1)
        return real**2 + imaginary**2

    def forward(self, x: Tensor) -> Tensor:
        return (self.power(x) + POWER_FLOOR).log()
