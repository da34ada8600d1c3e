import pytest
import torch

from gaitauth.networks import ABLATIONS, NETWORKS, build
from gaitauth.runtime.errors import InputError

EVERY_NAME = [*NETWORKS, *ABLATIONS]


def walks(count, length=80):
    noise = torch.randn(count, length, 6, generator=torch.Generator().manual_seed(0))
    return noise * torch.tensor([4.0, 4, 4, 1, 1, 1]) + torch.tensor([0, 9.8, 0, 0, 0, 0])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("name", EVERY_NAME)
def test_every_parameter_learns_and_windows_are_judged_alone(name):
    network = build(name, people=5, length=80).double()  # so that rounding cannot pass for a gradient
    windows = walks(5).double()
    torch.nn.functional.cross_entropy(network(windows), torch.arange(5)).backward()
    idle = [
        key for key, each in network.named_parameters() if each.grad is None or each.grad.abs().max() < 1e-13
    ]
    assert idle == []

    with torch.no_grad():
        together = network.eval()(windows)
        assert together.shape == (5, 5)
        torch.testing.assert_close(network(windows[3:4]), together[3:4])


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("length", [24, 75])
def test_other_lengths(name, length):
    with torch.no_grad():
        assert build(name, people=3, length=length).eval()(walks(2, length)).shape == (2, 3)


@pytest.mark.parametrize(("people", "length", "published"), [(118, 80, 2.6e6), (745, 128, 6.7e6)])
def test_paper_has_the_published_size(people, length, published):
    network = build("paper", people=people, length=length)
    assert sum(each.numel() for each in network.parameters()) == pytest.approx(published, rel=0.03)


def test_features_are_what_the_last_layer_sees():
    network = build("paper", people=4).eval()
    features = network.features(walks(2))
    assert features.shape == (2, network.feature_width)
    torch.testing.assert_close(network.linear(features), network(walks(2)))


@pytest.mark.parametrize(
    ("name", "people", "length", "message"),
    [("resnet", 2, 80, "choose from paper"), ("cnn", 0, 80, "people"), ("cnn", 2, 23, "24 to 1024")],
)
def test_bad_arguments(name, people, length, message):
    with pytest.raises(InputError, match=message):
        build(name, people=people, length=length)
