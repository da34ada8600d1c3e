"""What a scenario asks of its run."""

from typing import Annotated

from pydantic import Field

from .settings import Amount, Seconds, Settings

Count = Annotated[int, Field(ge=0)]
ABOUT_THEFTS = ("thefts_caught_within_s", "stranger_accepted_s", "false_acceptances")


class Expectations(Settings):
    """Upper limits. One that is left out is not checked."""

    thefts_caught_within_s: Seconds | None = None
    stranger_accepted_s: Seconds | None = None  # over the whole run
    false_acceptances: Count | None = None
    owner_accepted_within_s: Seconds | None = None  # by their walk, from the start of the run
    false_rejections: Count | None = None
    owner_unlocks_not_accepted: Count | None = None
    stranger_unlocks_not_rejected: Count | None = None
    awake_s: Annotated[float, Field(ge=0, le=3600)] | None = None  # per hour, as in the summary
    mean_mw: Amount | None = None
    battery_per_day: Annotated[float, Field(ge=0, le=1)] | None = None  # a share, as in the summary

    @property
    def limits(self) -> dict[str, float]:
        return self.model_dump(exclude_none=True)
