import pytest
import torch
from scipy.spatial.transform import Rotation

from gaitauth.networks.autocorrelation import AutoCorrelation, lag_scores, mix_best_lags
from gaitauth.networks.carried_state import CarriedState
from gaitauth.networks.embedder import Embedder
from gaitauth.networks.front_end import REST, LogSpectra, body_frame
from gaitauth.networks.multiscale import MergedMultiScaleCNN
from gaitauth.networks.range_encoding import GaussianRangeEncoding
from gaitauth.training.losses import Objective


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def windows(count):
    return 2 * torch.randn(count, 128, 6) + torch.tensor(REST)


@pytest.mark.parametrize(("tokens", "lags"), [(6, 2), (16, 2), (33, 3), (80, 4)])
def test_auto_correlation_equals_its_fft_definition(tokens, lags):
    query, key, value = torch.randn(3, 5, tokens, 8, dtype=torch.float64)
    spectrum = torch.fft.rfft(query, dim=1) * torch.fft.rfft(key, dim=1).conj()
    scores = torch.fft.irfft(spectrum, tokens, dim=1).mean(dim=2) / tokens
    assert torch.allclose(lag_scores(query, key), scores)
    best, chosen = scores.topk(lags)
    expected = [
        sum(
            weight * value[row].roll(-int(lag), 0)
            for weight, lag in zip(best[row].softmax(0), chosen[row], strict=True)
        )
        for row in range(5)
    ]
    assert torch.allclose(mix_best_lags(scores, value, lags), torch.stack(expected))
    assert AutoCorrelation(tokens, 8, 2).lags == lags


def test_the_state_carries_forwards_only():
    layer, x = CarriedState(8, 4), torch.randn(1, 16, 8)
    reach = torch.autograd.functional.jacobian(layer, x).abs().sum(dim=(0, 2, 3, 5))
    assert reach[8:, :8].min() > 0
    assert reach[:8, 8:].max() == 0


def test_merged_kernels_equal_four_convolutions():
    cnn, x = MergedMultiScaleCNN(8).eval(), torch.randn(2, 16, 8)
    summed = sum(torch.conv1d(x.mT, kernel, padding="same") for kernel in cnn.kernels).mT
    assert torch.allclose(cnn(x), cnn.norm(summed.contiguous()).relu(), atol=1e-5)


def test_range_encoding_blends_by_normalised_densities():
    encoding = GaussianRangeEncoding(16, 4)
    densities = (
        torch.distributions.Normal(encoding.centres, encoding.log_widths.exp())
        .log_prob(torch.arange(16.0)[:, None])
        .exp()
    )
    assert torch.allclose(
        encoding.table(), densities / densities.sum(1, keepdim=True) @ encoding.vectors, atol=1e-6
    )


def test_the_body_frame_undoes_any_turn_and_survives_zeros():
    x, turn = windows(8), torch.from_numpy(Rotation.random(8, random_state=0).as_matrix()).float()
    assert torch.allclose(body_frame((x.view(8, -1, 3) @ turn).view_as(x)), body_frame(x), atol=0.01)
    assert body_frame(x)[..., 1:3].mean(dim=1).abs().max() < 1e-3
    assert body_frame(torch.zeros(1, 128, 6)).isfinite().all()


def test_spectra_see_the_tone_and_not_gravity():
    spectra, time_s = LogSpectra(128, 48), torch.arange(128)[None, :, None] / 50
    peaks = [spectra(torch.sin(2 * torch.pi * hertz * time_s)).argmax() for hertz in (1, 2, 8)]
    assert peaks[0] < peaks[1] < peaks[2]
    assert torch.allclose(spectra(time_s + 9.81), spectra(time_s), atol=1e-2)


@pytest.mark.parametrize("preset", ["mobile", "paper"])
def test_every_parameter_gets_a_gradient(preset):
    objective = Objective(Embedder(preset), classes=4, margin=0.2, scale=20)
    objective(windows(6), torch.arange(4)).backward()
    assert [
        name for name, value in objective.named_parameters() if value.grad is None or not value.grad.any()
    ] == []
