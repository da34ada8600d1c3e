"""The words in which the runtime says what it sees, and why it decides as it does."""

from enum import StrEnum


class Activity(StrEnum):
    REST = "rest"
    WALKING = "walking"
    RUNNING = "running"
    OTHER = "other"


class Carry(StrEnum):
    """Where on the body the phone rides. Its position here is its number in graphs and files."""

    LEG = "leg"  # a trouser pocket
    TRUNK = "trunk"  # a belt, a jacket or a bag
    ARM = "arm"  # a hand or a wrist


CARRIES = tuple(Carry)


class Reason(StrEnum):
    """Why a state is what it is, why a window gave no evidence, or how an enrolment stands."""

    # Evidence
    MATCH = "match"
    MISMATCH = "mismatch"
    UNCLEAR = "unclear"
    OTHER_SIGNAL = "other signal"
    # The host's calls, and time
    DENIED = "denied"
    REJECTED_EARLIER = "rejected earlier"
    LAPSED = "lapsed"
    SNATCHED = "snatched"
    # No evidence
    REST = "rest"
    NOT_WALKING = "not walking"
    RUNNING = "running"
    UNFAMILIAR_CARRY = "unfamiliar carry"
    UNFAMILIAR_STAIRS = "unfamiliar stairs"
    SAVING_POWER = "saving power"
    # Faults
    WRONG_UNIT = "wrong unit"
    WRONG_TIME_SCALE = "wrong time scale"
    RATE_TOO_SLOW = "rate too slow"
    GAPS = "gaps"
    NO_GRAVITY = "no gravity"
    DEAD_SENSOR = "dead sensor"
    WRONG_GYROSCOPE_SCALE = "wrong gyroscope scale"
    NOT_HUMAN = "not a human walk"
    BUNCHED_STAMPS = "bunched stamps"
    SLOW_GYROSCOPE = "slow gyroscope"
    GYROSCOPE_DISAGREES = "gyroscope disagrees"
    NEGATED_MOTION = "negated motion"
    # Enrolment
    TOO_SHORT = "too short"
    READY = "ready"

    @property
    def is_fault(self) -> bool:
        """Whether the samples are at fault, so that no amount of walking will help."""
        return self in _ADVICE

    @property
    def advice(self) -> str:
        """A fault's cause and cure; empty for the other reasons."""
        return _ADVICE.get(self, "")


_ADVICE = {
    Reason.WRONG_UNIT: "the acceleration is not about 9.8; give it in m/s² with gravity, not in g",
    Reason.WRONG_TIME_SCALE: "the time stamps run far too fast or stand still; give time in seconds",
    Reason.RATE_TOO_SLOW: "samples come at under 18 Hz; ask the sensor for 50 Hz or more",
    Reason.GAPS: "the samples keep breaking off; keep the sensors and the app awake",
    Reason.NO_GRAVITY: "gravity is missing; give the total acceleration, not the linear or user one",
    Reason.DEAD_SENSOR: "an axis of the accelerometer is stuck or gives only noise; check the sensor and the columns",
    Reason.WRONG_GYROSCOPE_SCALE: "the gyroscope turns too much or too little; give it in rad/s",
    Reason.NOT_HUMAN: "the motion is too regular for a person's walk; walk with the phone on you",
    Reason.BUNCHED_STAMPS: "the time stamps come in bursts; use the sensor's own, not the time of arrival",
    Reason.SLOW_GYROSCOPE: "the gyroscope's readings change at under 18 Hz; ask it for 50 Hz or more",
    Reason.GYROSCOPE_DISAGREES: "the gyroscope does not turn with gravity; give both sensors one clock and one frame",
    Reason.NEGATED_MOTION: "the steps push down, not up; add gravity and linear acceleration with the same sign",
}
