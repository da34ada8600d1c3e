"""The convolutional and recurrent baselines of Delgado-Santos et al. (2023)."""

from torch import Tensor, nn

from gaitauth.networks.classifier import CHANNELS, HEAD_DROPOUT, Classifier, Head, SideBySide

FILTERS, KERNEL = 6, 5
LSTM_LAYERS, LSTM_UNITS = 3, 3


def _convolution(inputs: int) -> nn.Conv1d:
    convolution = nn.Conv1d(inputs, FILTERS, KERNEL, padding=KERNEL // 2)
    nn.init.kaiming_normal_(convolution.weight)  # with no norms, torch's default lets the signal fade
    return convolution


class Convolutions(nn.Module):
    """Two pairs of convolutions, each pair pooled, then the head.

    The published dropout of 0.5 between them is left out: six filters cannot spare half their outputs.
    """

    def __init__(self, length: int) -> None:
        super().__init__()
        self.layers = nn.Sequential()
        for inputs in (CHANNELS, FILTERS):
            self.layers += nn.Sequential(
                _convolution(inputs), nn.ReLU(), _convolution(FILTERS), nn.ReLU(), nn.MaxPool1d(2)
            )
        self.head = Head(FILTERS, filters=length)

    def forward(self, windows: Tensor) -> Tensor:
        return self.head(self.layers(windows.mT).mT)


class Recurrence(nn.Module):
    """Stacked LSTMs, then the head."""

    def __init__(self, length: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(CHANNELS, LSTM_UNITS, LSTM_LAYERS, batch_first=True)
        self.head = Head(LSTM_UNITS, filters=length)

    def forward(self, windows: Tensor) -> Tensor:
        return self.head(self.lstm(windows)[0])


def _with_dense_layer(people: int, length: int, *branches: Convolutions | Recurrence) -> Classifier:
    units = 3 * length // 2
    dense = nn.Linear(sum(branch.head.feature_width for branch in branches), units)
    body = nn.Sequential(SideBySide(branches), nn.Dropout(HEAD_DROPOUT), dense, nn.ReLU())
    return Classifier(body, units, people, dropout=0.0)


def cnn(people: int, length: int) -> Classifier:
    return _with_dense_layer(people, length, Convolutions(length))


def rnn(people: int, length: int) -> Classifier:
    return _with_dense_layer(people, length, Recurrence(length))


def cnn_rnn(people: int, length: int) -> Classifier:
    return _with_dense_layer(people, length, Convolutions(length), Recurrence(length))
