"""Experimental: telling people apart by their eye movements, as a second signal beside gait.

It works within one session at a tracker and mostly fails on another day; see docs/gaze.md.
Only fitting needs scikit-learn (the `gaze` extra).
"""

from gaitauth.gaze.calibration import MAX_LLR, Doubt, Evidence
from gaitauth.gaze.events import Event, EventKind, segment
from gaitauth.gaze.ou import fit_ou
from gaitauth.gaze.reader import read_gaze
from gaitauth.gaze.recogniser import GazeRecogniser
from gaitauth.gaze.trial import GazeTrial, Screen

__all__ = [
    "MAX_LLR",
    "Doubt",
    "Event",
    "EventKind",
    "Evidence",
    "GazeRecogniser",
    "GazeTrial",
    "Screen",
    "fit_ou",
    "read_gaze",
    "segment",
]
