"""Checkpoints to quantised ONNX bundles, checked against torch."""
