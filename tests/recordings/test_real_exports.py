"""Real exports against the index of their right readings."""

import numpy as np
import pandas as pd
import pytest

from gaitauth.recordings import examine, read_recording
from gaitauth.runtime.errors import ReadError
from gaitauth.runtime.signal.recording import MIN_RATE_HZ


def test_real_exports_match_their_index(real_data):
    index = pd.read_csv(real_data / "exports" / "index.csv", keep_default_na=False)
    assert len(index)
    for row in index.itertuples():
        folder = real_data / "exports" / row.folder
        if any(folder.glob("*.mat")):
            with pytest.raises(ReadError, match="writetimetable"):
                read_recording(folder)
            continue
        reading = examine(folder)
        recording = reading.recording
        paused_s = sum(end - start for start, end in reading.gaps_s) if "paused" in row.quirks else 0
        assert recording.duration_s - paused_s == pytest.approx(row.time_column_span_s, abs=0.15), row.folder
        assert (recording.gyro is not None) == (row.has_gyro == "yes"), row.folder
        assert reading.has_gravity == (row.includes_gravity != "no"), row.folder
        assert reading.app in (row.app, "a plain table"), row.folder
        if row.median_row_rate_hz < MIN_RATE_HZ:
            assert "too slow" in reading.problems[-1], row.folder
        # The index averages rows, so it differs where bursts of rows repeat one sample.
        if reading.has_gravity and "time steps are zero" not in row.quirks:
            expected = np.array(row.mean_xyz_android_ms2.split(), float)
            np.testing.assert_allclose(recording.acc.mean(axis=0), expected, atol=0.1, err_msg=row.folder)


# Their fault lies in the signal, so the runtime's tests cover them.
SIGNAL_FAULTS = ("gyroscope-", "slow-gyroscope", "held-values")


@pytest.mark.parametrize("folder", ["reader-faults", "more-faults"])
def test_files_that_were_once_misread_match_their_index(real_data, folder):
    index = pd.read_csv(real_data / folder / "index.csv")
    index = index[~index.file.str.startswith(SIGNAL_FAULTS)]
    assert len(index)
    for row in index.itertuples():
        path = real_data / folder / row.file
        needs_rate = "ask for --rate-hz" in row.what or "give --rate-hz" in row.what
        if needs_rate or np.isnan(row.span_s):
            cause = "--rate-hz" if needs_rate else "no gravity|wrote no rows|hold no values"
            with pytest.raises(ReadError, match=cause):
                read_recording(path)
        if np.isnan(row.span_s):
            continue
        recording = read_recording(path, rate_hz=50 if needs_rate else None)
        np.testing.assert_allclose(np.diff(recording.time_s), 0.02, atol=0.002, err_msg=row.file)
        found = [recording.duration_s, *recording.acc.mean(axis=0)]
        np.testing.assert_allclose(
            found, [row.span_s, row.mean_ax, row.mean_ay, row.mean_az], atol=0.011, err_msg=row.file
        )
        assert (recording.gyro is None) == (row.gyro_rms == "none"), row.file
        if recording.gyro is not None:
            rms = np.sqrt(np.mean(np.sum(recording.gyro**2, axis=1)))
            assert rms == pytest.approx(float(row.gyro_rms), abs=0.005), row.file
