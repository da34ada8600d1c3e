"""What the sensing and the inference cost, under assumptions that a scenario can replace."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from ..scenario.settings import Amount, Settings


@dataclass(frozen=True)
class Usage:
    """Per hour of the scenario. `wakeups` and `awake_s` are the processor's, while the screen is off."""

    inferences: float
    wakeups: float
    accelerometer_s: float
    gyroscope_s: float
    awake_s: float = 0.0


class Energy(Settings):
    """Round guesses for a phone, not measurements. Put in your own."""

    accelerometer_mw: Amount = 0.5
    motion_interrupt_mw: Amount = 0.03  # while the accelerometer is off
    gyroscope_mw: Amount = 2.0
    wakeup_mj: Amount = 5.0  # of the processor, for one delivery
    wakeup_s: Amount = 1.0  # for which that keeps it awake, resuming and suspending included
    awake_mw: Amount = 75.0  # over what it draws when suspended
    inference_mj: Amount = 1.0
    battery_wh: Annotated[float, Field(ge=0.001)] = 15.0

    def mean_mw(self, usage: Usage) -> float:
        hourly_mj = (
            usage.accelerometer_s * self.accelerometer_mw
            + (3600 - usage.accelerometer_s) * self.motion_interrupt_mw
            + usage.gyroscope_s * self.gyroscope_mw
            + usage.wakeups * self.wakeup_mj
            + usage.awake_s * self.awake_mw
            + usage.inferences * self.inference_mj
        )
        return hourly_mj / 3600

    def battery_per_day(self, usage: Usage) -> float:
        """As a share of the battery."""
        return 24 * self.mean_mw(usage) / (1000 * self.battery_wh)
