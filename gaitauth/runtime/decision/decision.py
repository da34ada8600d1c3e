"""What an authenticator tells its host."""

from dataclasses import dataclass

from gaitauth.runtime.decision.trust import State
from gaitauth.runtime.terms import Activity, Carry, Reason


@dataclass(frozen=True, slots=True)
class Decision:
    """
    Attributes:
        time_s: The end of the window behind it, on the samples' clock.
        name: Who carries the phone; None unless accepted.
        trust: From 0 to 1, for display. Act on `state`.
        carry: None unless walking, and with a model that does not tell.
        score: This window's log-likelihood ratio for the holder, or else the best; None if it gave no evidence.
        reason: While rejected, what caused that. Otherwise what this window did, or why it gave no evidence.
        gyro_fault: Why the gyroscope is being left out.
    """

    time_s: float
    state: State
    name: str | None
    trust: float
    walking: bool
    activity: Activity = Activity.OTHER
    carry: Carry | None = None
    score: float | None = None
    reason: Reason = Reason.NOT_WALKING
    gyro_fault: Reason | None = None
