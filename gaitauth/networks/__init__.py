"""Torch modules: shared parts, the two-stream networks and the baselines."""

from gaitauth.networks.catalogue import ABLATIONS, NETWORKS, Design, build

__all__ = ["ABLATIONS", "NETWORKS", "Design", "build"]
