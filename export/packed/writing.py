"""A mobile embedder's weights, in the order and layout in which ports/c/src/network reads them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gaitauth.networks.back_end import BackEnd
from gaitauth.networks.front_end import CHANNEL_SCALES, POWER_FLOOR, REST, LogSpectra
from gaitauth.networks.signature import ENERGY_FLOOR, StrideSignature
from gaitauth.runtime.signal.resampling import WINDOW

from .. import folded
from ..folded import Affine, array, linear
from ..quantisation import Grid, Grids, Int8Layer, int8_layer, uint8_table
from .layout import DEPTH_STEP, GROUP, LANES, MAX_LAYERS, padded

_MAX_BIAS = 2**30


def packed_weights(network: Any, grids: Grids) -> bytes:
    """`grids` are the int8 graph's. Raises ValueError for a network that the C core cannot run."""
    if network.preset != "mobile" or not network.back_end:
        raise ValueError("it is not a mobile network with a back end")
    if any(
        width % LANES for width in (network.shape.width, network.shape.key_width, network.shape.channel_width)
    ):
        raise ValueError(f"its widths are not multiples of {LANES}")
    if network.shape.depth >= MAX_LAYERS:
        raise ValueError(f"its depth is over {MAX_LAYERS - 1}")
    writer = _Writer(grids)
    writer.temporal_stream(network.streams.temporal)
    writer.channel_stream(network.streams.channel)
    for head, part, name in zip(
        folded.heads(network), network.parts, ("pooled", "channel_layer"), strict=True
    ):
        writer.put("<u4", part.size)
        writer.put("<f4", part.weight)
        writer.dense(head, name)
    writer.signature(network.back_end.signature, shared_bins=network.shape.bins)
    writer.back_end(network.back_end)
    return b"".join(writer.parts)


class _Writer:
    """Activations go by the names that `embedder_graph` gives them."""

    def __init__(self, grids: Grids) -> None:
        self.grids = grids
        self.parts: list[bytes] = []

    def put(self, kind: str, *arrays: ArrayLike) -> None:
        self.parts += [np.asarray(each).astype(kind).tobytes() for each in arrays]

    def grid(self, name: str) -> None:
        self.put("<f4", 1 / self.grids[name].scale, self.grids[name].zero)

    def weights(self, layer: Int8Layer, inputs: Grid, output_scale: float = 1.0) -> None:
        rows = padded(padded(layer.weights, DEPTH_STEP).T, LANES).T
        totals = rows.sum(axis=1, dtype=np.int64)
        biases = padded(layer.biases, LANES) - inputs.zero * totals
        if np.abs(biases).max() > _MAX_BIAS:
            raise ValueError("a bias is too large for its weights")
        self.put("<u4", len(rows))
        self.put("i1", rows.reshape(len(rows) // LANES, LANES, -1, GROUP).swapaxes(1, 2))
        self.put("<i4", totals, biases)
        self.put("<f4", padded(np.float32(inputs.scale) * layer.scales / np.float32(output_scale), LANES))

    def dense(self, layer: Affine, source: str) -> Int8Layer:
        self.weights(stored := int8_layer(layer, self.grids[source]), self.grids[source])
        return stored

    def convolution(self, layer: Affine, source: str, name: str, stride: int = 1) -> None:
        before, after = self.grids[source], self.grids[name]
        stored = int8_layer(layer, before)
        kernel = stored.weights.swapaxes(1, 2)
        if source.startswith("stem"):  # whose outputs were padded
            kernel = padded(kernel, LANES)
        self.put("<u4", kernel.shape[1], stride, before.zero)
        self.put("<f4", after.zero)
        self.weights(stored._replace(weights=kernel.reshape(len(kernel), -1)), before, after.scale)

    def sum(self, source: str, other: str | np.ndarray, name: str) -> None:
        if isinstance(other, str):
            second = self.grids[other]
        else:
            table, second = uint8_table(other)
            self.put("u1", table)
        first, result = self.grids[source], self.grids[name]
        gains = np.array([first.scale, second.scale]) / result.scale
        self.put("<f4", gains, result.zero - gains @ [first.zero, second.zero])

    def layer(self, layer: Any, source: str, name: str, *, repeats: bool = False) -> None:
        """`repeats` says that the next layer is of the same kind."""
        mixer, before = folded.mixer(layer), self.grids[source]
        self.put("<u2", mixer.key_width, repeats)
        if isinstance(mixer, folded.Lags):
            self.put("<u4", mixer.lags)
        else:
            self.put("<u4", len(mixer.offsets))
            self.put("<f4", mixer.recall.astype(np.float16), mixer.offsets)  # as the graph stores them
        matrix, bias = mixer.projection
        stored = int8_layer(Affine(matrix, 0 * bias), before)  # the graph adds this bias in float
        self.weights(stored._replace(biases=np.round(bias / (before.scale * stored.scales))), before)
        self.grid(f"{name}.mixer")
        self.sum(source, f"{name}.mixer", f"{name}.mixed")
        self.convolution(folded.cnn(layer), f"{name}.mixed", f"{name}.cnn")
        self.sum(f"{name}.mixed", f"{name}.cnn", name)

    def temporal_stream(self, stream: Any) -> None:
        self.put("<f4", REST, CHANNEL_SCALES)
        self.grid(source := "signals")
        for number, step in enumerate(stream.stem):
            self.convolution(
                folded.then_norm(step.kernel, step.norm), source, source := f"stem{number}", step.stride
            )
        self.sum(source, array(stream.positions.table()), source := "temporal")
        for number, layer in enumerate(stream.layers):
            self.layer(layer, source, source := f"layer{number}", repeats=number + 2 < len(stream.layers))
        self.convolution(folded.then_norm(stream.widen.kernel, stream.widen.norm), source, "widened")
        before, after = self.grids["widened"], self.grids["pooled"]
        self.put("<f4", before.scale / after.scale, after.zero - before.zero * before.scale / after.scale)

    def spectra(self, spectra: LogSpectra) -> None:
        """Power ignores a wave's phase, so each is turned until it is symmetric about the window's middle."""
        cosines, sines = np.split(array(spectra.basis), 2, axis=1)
        waves = cosines + 1j * sines
        later_half = (waves * np.exp(-0.5j * np.angle((waves * waves[::-1]).sum(axis=0))))[len(waves) // 2 :]
        self.put("<u4", waves.shape[1])
        self.put("<f4", later_half.real, later_half.imag)

    def channel_stream(self, stream: Any) -> None:
        self.spectra(stream.spectra)
        self.put("<f4", POWER_FLOOR)
        self.grid("spectra")
        self.convolution(folded.spectrum_embedding(stream), "spectra", "embedded")
        self.sum("embedded", array(stream.positions.table()), "channel")
        self.layer(stream.layer, "channel", "channel_layer")

    def signature(self, fixed: StrideSignature, shared_bins: int) -> None:
        has_own_spectra = len(fixed.lag_table) != shared_bins
        self.put("<u4", has_own_spectra)
        if has_own_spectra:
            self.spectra(fixed.spectra)
        half_steps = fixed.radians_per_sample.double().numpy() / 2
        self.put("<u4", len(half_steps))
        self.put("<f4", fixed.weights, padded(fixed.lag_table.numpy(), LANES))
        self.put("<f4", np.column_stack([np.cos(half_steps), np.sin(half_steps)]))
        self.put("<f4", fixed.taper[WINDOW // 2 :], ENERGY_FLOOR, fixed.phase_weight)

    def back_end(self, module: BackEnd) -> None:
        self.put("<u4", module.shape.signature_size, module.shape.anchors)
        for name in ("signature", "joined", "whitened"):
            self.grid(name)
        for mode in (module.plain, module.gyro):
            self.dense(linear(mode.discriminants), "signature")
            self.put("<f4", padded(array(mode.by_carry).astype(np.float16), LANES))
            self.dense(linear(mode.whitening), "joined")
            anchors = self.dense(linear(mode.anchors), "whitened")
            self.put("<f4", array(mode.anchors.gains) * anchors.scales)
