"""Whether the phone is in a carry that some profile knows."""

# A few windows in a backpack can pass for a pocket, so returning to a known carry takes several windows in a row.
SURE_PROBABILITY, SURE_WINDOWS = 0.98, 2
LIKELY_WINDOWS = 12  # for a back pocket, of which the model is seldom sure


class Familiarity:
    def __init__(self) -> None:
        self._is_away = False
        self._sure = self._likely = 0  # windows in a row

    def judge(self, known: set[int], pooled_carry: int, probabilities: list[float]) -> bool:
        """Take a walking window: its carry as pooled with the last few, and its own probability of each."""
        likely = {pooled_carry, probabilities.index(max(probabilities))} <= known
        sure = sum(probabilities[carry] for carry in known) >= SURE_PROBABILITY
        self._likely = self._likely + 1 if likely else 0
        self._sure = self._sure + 1 if sure else 0
        is_back = self._sure >= SURE_WINDOWS or self._likely >= LIKELY_WINDOWS
        self._is_away = not likely or (self._is_away and not is_back)
        return not self._is_away
