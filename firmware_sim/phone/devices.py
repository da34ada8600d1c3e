"""What a phone's sensors are like. The presets are plausible classes of phone, not measured products."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from gaitauth.runtime.signal.recording import GRAVITY_MS2

from ..scenario.settings import Amount, Settings

HISTORY_SAMPLES = 12 * 3600 * 50  # one request to iOS's CMSensorRecorder


class Sensor(Settings):
    """Readings are in the sensor's own unit, m/s² or rad/s. The defaults change nothing.

    Attributes:
        rate_hz: None keeps the recording's own samples.
        jitter: The deviation of a sample's time, as a share of the period.
        offset_s, drift_ppm: How this sensor's stamps differ from the phone's clock.
        full_scale, bits: Readings are clipped to ±full_scale, and rounded to 2**bits steps of that span.
        bias, noise: Deviations: of a fixed error per axis, and of a fresh one per sample.
        loss: The share of the time for which samples are lost, in bursts of 0.1 s.
        startup_s: From switching it on to its first sample.
    """

    rate_hz: Annotated[float, Field(ge=1, le=1000)] | None = None
    jitter: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    offset_s: Annotated[float, Field(ge=-1, le=1)] = 0.0
    drift_ppm: Annotated[float, Field(ge=-5000, le=5000)] = 0.0
    full_scale: Annotated[float, Field(ge=0.01, le=1e4)] | None = None
    bits: Annotated[int, Field(ge=2, le=32)] | None = None
    bias: Amount = 0.0
    noise: Amount = 0.0
    loss: Annotated[float, Field(ge=0, le=1)] = 0.0
    startup_s: Annotated[float, Field(ge=0, le=10)] = 0.0

    @model_validator(mode="after")
    def _bits_need_a_scale(self) -> "Sensor":
        if self.bits and not self.full_scale:
            raise ValueError("bits needs full_scale")
        return self


class Device(Settings):
    """Also made from a preset's name, or from a table that changes the preset named by `like`.

    Attributes:
        fifo_samples: For each sensor.
        wake_up_sensors: Whether a batch wakes the processor. If not, the app needs an alarm or a wake lock.
        history_late_s: If set, the app gets no live samples. While the screen is on, it reads what the phone
            recorded up to this long ago, stamped with the date.
    """

    accelerometer: Sensor = Sensor()
    gyroscope: Sensor | None = Sensor()
    fifo_samples: Annotated[int, Field(ge=10, le=HISTORY_SAMPLES)] = 100_000
    wake_up_sensors: bool = True
    history_late_s: Annotated[float, Field(ge=0, le=3600)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, given: Any) -> Any:
        if not isinstance(given, str | dict):
            return given
        changes = {"like": given} if isinstance(given, str) else dict(given)
        like = changes.pop("like", "ideal")
        if not isinstance(like, str) or like not in PRESETS:
            raise ValueError(f"unknown device {like!r}: choose from {', '.join(PRESETS)}")
        values = dict(PRESETS[like])
        for key, change in changes.items():
            if isinstance(change, dict) and isinstance(values.get(key), dict):
                change = values[key] | change
            values[key] = None if (key, change) == ("gyroscope", False) else change  # TOML has no null
        return values


def _sensor(rate_hz: float, full_scale: float, bits: int, bias: float, noise: float, **more: float) -> dict:
    return {"rate_hz": rate_hz, "full_scale": full_scale, "bits": bits, "bias": bias, "noise": noise, **more}


_G = GRAVITY_MS2
PRESETS: dict[str, dict[str, Any]] = {
    "ideal": {},
    "flagship": {
        "accelerometer": _sensor(104, 8 * _G, 16, 0.05, 0.01, jitter=0.005, drift_ppm=20, startup_s=0.05),
        "gyroscope": _sensor(104, 35, 16, 0.002, 0.001, jitter=0.005, offset_s=0.001, startup_s=0.1),
        "fifo_samples": 3000,
    },
    "midrange": {
        "accelerometer": _sensor(59, 4 * _G, 14, 0.15, 0.03, jitter=0.03, drift_ppm=100, startup_s=0.1),
        "gyroscope": _sensor(50, 17, 16, 0.01, 0.004, jitter=0.03, offset_s=0.008, startup_s=0.2),
        "fifo_samples": 3000,
        "wake_up_sensors": False,
    },
    "budget": {
        "accelerometer": _sensor(25, 4 * _G, 12, 0.3, 0.08, jitter=0.1, drift_ppm=500, startup_s=0.2),
        "gyroscope": None,
        "fifo_samples": 32,
        "wake_up_sensors": False,
    },
    "iphone": {
        "accelerometer": _sensor(50, 8 * _G, 16, 0.05, 0.01, jitter=0.005),
        "gyroscope": None,
        "fifo_samples": HISTORY_SAMPLES,
        "history_late_s": 180,
    },
}
