"""Where on the body a sensor was."""

import re
from enum import StrEnum

from gaitauth.runtime.terms import Carry


class Placement(StrEnum):
    FRONT_POCKET = "front pocket"
    BACK_POCKET = "back pocket"
    POCKET = "pocket"  # of the trousers, front or back
    THIGH = "thigh"
    KNEE = "knee"
    HIP = "hip"
    WAIST = "waist"
    CHEST = "chest"
    BACKPACK = "backpack"
    BAG = "bag"
    HAND = "hand"
    HAND_IN_USE = "hand in use"
    UPPER_ARM = "upper arm"
    WRIST = "wrist"

    @property
    def carry(self) -> Carry | None:
        """None for a bag, which may hang from a shoulder or from a hand."""
        return _CARRIES.get(self)


_CARRIES = {
    **dict.fromkeys(
        (Placement.FRONT_POCKET, Placement.BACK_POCKET, Placement.POCKET, Placement.THIGH, Placement.KNEE),
        Carry.LEG,
    ),
    **dict.fromkeys((Placement.HIP, Placement.WAIST, Placement.CHEST, Placement.BACKPACK), Carry.TRUNK),
    **dict.fromkeys((Placement.HAND, Placement.HAND_IN_USE, Placement.UPPER_ARM, Placement.WRIST), Carry.ARM),
}

# Longer phrases come first, and use up their words.
_PHRASES = {
    Placement.CHEST: r"(shirt|breast|chest|jacket|coat) ?pocket|chest",
    Placement.FRONT_POCKET: r"front ?((left|right|trousers?) )*pocket|pocket front",
    Placement.BACK_POCKET: r"(back|rear) ?((left|right|trousers?) )*pocket|pocket (back|rear)",
    Placement.POCKET: r"pocket",
    Placement.BACKPACK: r"back ?pack|rucksack",
    Placement.BAG: r"(hand ?)?bag|purse",
    Placement.HAND_IN_USE: r"(hand ?(held)? )?(texting|using|typing)",
    Placement.HAND: r"hand( ?held)?",
    Placement.THIGH: r"thigh",
    Placement.KNEE: r"knee",
    Placement.UPPER_ARM: r"arm ?band|upper ?arm",
    Placement.HIP: r"hip",
    Placement.WAIST: r"waist|belt|lower ?back",
    Placement.WRIST: r"wrist|watch",
}


def placement_in(name: str) -> Placement | None:
    """The placement that a recording's name states, such as `backPocket_2.csv`, if it states exactly one."""
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
    found = []
    for placement, phrase in _PHRASES.items():
        words, count = re.subn(rf"\b({phrase})\b", "|", words)
        if count:
            found.append(placement)
    return found[0] if len(found) == 1 else None
