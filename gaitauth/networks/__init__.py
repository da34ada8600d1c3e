"""Torch modules: shared parts, the two-stream networks and the baselines."""
