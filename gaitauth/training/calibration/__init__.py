"""Fitting a model's thresholds on people that it was not trained on. It needs no torch."""

from gaitauth.training.calibration.assessment import Assessment
from gaitauth.training.calibration.fitting import SCORING, UNFITTED, Fit, calibrate, groups_of
from gaitauth.training.calibration.margins import Budget

__all__ = ["SCORING", "UNFITTED", "Assessment", "Budget", "Fit", "calibrate", "groups_of"]
