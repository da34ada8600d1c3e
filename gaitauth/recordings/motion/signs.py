"""Whether acceleration has the iOS sign, which is the opposite of Android's on all three axes."""

import re

import numpy as np

from gaitauth.recordings import apps
from gaitauth.recordings.columns import Kind, squash, time_columns
from gaitauth.recordings.export import Export
from gaitauth.recordings.motion.acceleration import Acceleration
from gaitauth.recordings.options import PLATFORMS
from gaitauth.recordings.streams import Stream
from gaitauth.runtime.signal.recording import GRAVITY_MS2, Recording

_SAMPLE_ROWS = 6000
_MAX_LAG_S = 0.16
_SPREADSHEET_DATE = re.compile(r"[45]\d{4}[.,]\d+")
_APPLE = re.compile(r"(?<![a-z])(iphone|ipad|ios|core ?motion|researchkit|apple ?watch)(?![a-z])")
_GUESSED = "The sign is a guess, and the wrong one makes the owner harder to recognise"
_IF_WRONG = {
    "android": "if these are an iPhone's own values, give --platform ios (platform=)",
    "ios": "if these are not an iPhone's own values, give --platform android (platform=)",
}

Verdict = tuple[str, str]  # a platform, and the grounds


def sign_warning(recording: Recording) -> str | None:
    """What to tell the user if the reader had to guess the sign."""
    guess = next((note for note in recording.assumptions if note.startswith(_GUESSED)), None)
    return guess and f"{recording.source}: {guess}"


def has_ios_sign(export: Export, acceleration: Acceleration) -> tuple[bool, list[str]]:
    """The verdict, a sentence that gives the grounds, and another if it is a guess."""
    if export.app is apps.PHYPHOX:
        return False, ["The sign is Android's, which phyphox writes on every phone."]
    if apps.is_standardised(export.tables):
        return False, ["The sign is Android's, as Sensor Logger's standardisation was on."]
    known = _known_platform(export, acceleration)
    platform, grounds = known or _likely_platform(export, acceleration)
    caution = [] if known else [f"{_GUESSED}: {_IF_WRONG[platform]}."]
    if platform == "ios":
        return True, [
            f"The platform is iOS, {grounds}, so acceleration was negated into Android's sign.",
            *caution,
        ]
    return False, [f"The platform is Android, {grounds}.", *caution]


def _known_platform(export: Export, acceleration: Acceleration) -> Verdict | None:
    source, in_g = acceleration.sources[0], acceleration.unit == "g"
    if export.overrides.platform:
        return export.overrides.platform, "as given"
    if (platform := apps.phone_metadata(export.tables).get("platform")) in PLATFORMS:
        return platform, "as the metadata says"
    if export.app in (apps.ANDROSENSOR, apps.HYPERIMU):
        return "android", f"the only one that {export.app.name} runs on"
    if export.app is apps.SENSORLOG or (in_g and any("useracc" in each.name for each in export.sensors)):
        return "ios", "as the columns are Core Motion's"
    if in_g and export.app in (apps.SENSOR_LOGGER, apps.BEIWE):
        return "ios", f"as {export.app.name} writes g only there"
    if export.app is apps.BEIWE:
        return "android", "as Beiwe writes m/s² only there"
    if export.app is apps.SENSOR_LOGGER and source.sensor.kind is Kind.TOTAL:
        return "android", "as only Android logs TotalAcceleration"
    if export.app is apps.PHYSICS_TOOLBOX and acceleration.has_gravity:
        agreement = max((_agreement(source, linear) for linear in export.streams(Kind.LINEAR)), default=0.0)
        if abs(agreement) > 0.6:
            return (
                ("android", "as gF and a agree in sign")
                if agreement > 0
                else ("ios", "as gF and a are opposed")
            )
    if not in_g and "android" in _wording(source) and not _APPLE.search(_wording(source)):
        return "android", "as the file says"
    return None


def _likely_platform(export: Export, acceleration: Acceleration) -> Verdict:
    source = acceleration.sources[0]
    table = source.sensor.table
    if export.app is apps.SENSOR_LOGGER:
        if _is_single_precision(source.values / GRAVITY_MS2):
            return "ios", "as the values were converted from g (there is no Metadata.csv to confirm it)"
        if _is_single_precision(source.values):
            return "android", "as the values were measured in m/s² (there is no Metadata.csv to confirm it)"
    if export.app is apps.PHYSICS_TOOLBOX and acceleration.has_gravity and _has_iphone_clock(source):
        return "ios", "judging by the style of the clock text"
    if acceleration.unit == "g":  # Core Motion's unit; Android's is m/s²
        names = set(map(squash, table.header))
        if _APPLE.search(_wording(source)):
            return "ios", "as the file names an Apple device and is in g"
        if source.sensor.kind is Kind.GRAVITY and any("rotationrate" in each.name for each in export.sensors):
            return "ios", "as gravity in g beside a rotation rate is Core Motion's layout"
        if names == {"timestamp", "x", "y", "z"} and table.row_word == "record":
            return "ios", "as records of a timestamp, x, y and z in g are ResearchKit's layout"
        if names == {"timestamp", "accuracy", "x", "y", "z"}:
            return "ios", "as Beiwe's app writes these columns in g only there"
    return "android", "for want of any sign of iOS"


def _wording(stream: Stream) -> str:
    table = stream.sensor.table
    return " ".join([table.name, *table.preamble, *table.remarks]).lower()


def _is_single_precision(values: np.ndarray) -> bool:
    """Both platforms measure in float32: Android in m/s², iOS in g. Scaling hides it; unscaling shows it."""
    sample = values[:_SAMPLE_ROWS]
    return bool(np.isclose(sample.astype(np.float32), sample, rtol=2e-9, atol=0).mean() > 0.7)


def _agreement(total: Stream, linear: Stream) -> float:
    """The strongest correlation between the two sensors' changes, allowing for linear acceleration's lag."""
    time_s = total.time_s[len(total) // 2 :][:_SAMPLE_ROWS]
    grid_s = time_s[0] + np.arange(0, min(time_s[-1] - time_s[0], 60), 0.05)
    if len(grid_s) < 20:
        return 0.0
    changes = np.diff(total.at(grid_s)[0], axis=0).ravel()
    correlations = []
    for lag_s in np.arange(0, _MAX_LAG_S, 0.02):
        others = np.diff(linear.at(grid_s + lag_s)[0], axis=0).ravel()
        correlations.append(
            float(changes @ others / (np.linalg.norm(changes) * np.linalg.norm(others) + 1e-30))
        )
    return max(correlations, key=abs)


def _has_iphone_clock(stream: Stream) -> bool:
    """The Android app writes seconds, or a time of day with its milliseconds after a colon."""
    table = stream.sensor.table
    stamps = [table.texts(column)[stream.rows[-1]] for column in time_columns(table)[:1]]
    return any(stamp.count(":") in (1, 2) or _SPREADSHEET_DATE.fullmatch(stamp) for stamp in stamps)
