"""Checkpoints to quantised ONNX bundles, checked against torch."""

from gaitauth._aliases import Alias

Alias(__name__).install()
