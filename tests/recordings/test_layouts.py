"""Tables without names, with more than names, in other locales and in other containers."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest

from gaitauth.recordings import read_recording
from gaitauth.recordings.members import Member, list_members
from gaitauth.recordings.tables import read_tables
from gaitauth.runtime.errors import InputError, ReadError
from tests.recordings import logs
from tests.recordings.logs import (
    ACC,
    GYRO,
    PLAIN_HEADER,
    TIME_S,
    G,
    assert_is_the_motion,
    axes,
    headerless,
    table,
    tarred,
)

NAMES = PLAIN_HEADER.split(",")
FRAME = pd.DataFrame(np.column_stack([TIME_S, ACC, GYRO]), columns=NAMES)
ROWS = FRAME.to_numpy().tolist()
RECORDS = FRAME.to_dict("records")
BARE = headerless(TIME_S, ACC, GYRO)
BLANKS = headerless(TIME_S, ACC, GYRO, delimiter=" ")
DATES = pd.Timestamp("2024-03-01 23:59:58", tz="Europe/Oslo") + pd.to_timedelta(TIME_S, "s")


def localised(exponent="E", minus="-", digits="0123456789,"):
    def number(value):
        text = f"{value:.7E}".replace("E+0", "E").replace("E-0", "E-")
        return text.translate(str.maketrans("0123456789.", digits)).replace("E", exponent).replace("-", minus)

    return logs.plain(delimiter=";", number=number)


def readings(values, **more):
    return [
        {"t": t, **dict(zip("xyz", row, strict=True)), **more} for t, row in zip(TIME_S, values, strict=True)
    ]


PER_SENSOR = {"acc.txt": headerless(TIME_S, ACC), "gyro.txt": headerless(TIME_S, GYRO)}
LAYOUTS = {
    "no header": BARE,
    "no header, gyroscope first, clock last": headerless(np.degrees(GYRO), ACC / G, 1e9 * (TIME_S + 8e4)),
    "no header, counter and status": headerless(
        range(300), 1e3 * TIME_S, [3] * 99 + [2] * 201, ACC, GYRO, ["walk"] * 300
    ),
    "no header, date and time apart": headerless(
        logs.clock("%Y-%m-%d %H:%M:%S.{ms}"), ACC, GYRO, delimiter=" "
    ),
    "no header, magnitude": headerless(TIME_S, ACC, np.linalg.norm(ACC, axis=1), GYRO),
    "no header, rows closed by semicolons": headerless([16] * 300, ["A"] * 300, TIME_S, ACC, GYRO).replace(
        "\n", ";\n"
    ),
    "no header, decimal commas": BARE.translate(str.maketrans(",.", ";,")),
    "no header, a title": "Device,Pixel,7,by,hand\nWalk 3 of 5\n" + BARE,
    "no header, a sheet": logs.workbook({"Sheet1": ROWS}),
    "no header, a file for each sensor": PER_SENSOR
    | {"pose.txt": headerless(TIME_S, GYRO, GYRO[:, 0]), "notes.txt": "a walk"},
    "no header, a folder for each sensor": {
        f"{name[:-4]}/2024-03-01.csv": text for name, text in PER_SENSOR.items()
    },
    "no header, prose above": "; a long remark that was written well before the walk began\n" + BLANKS,
    "a range in the title": "Gyroscope range: 2000 dps\n" + logs.plain(),
    "JSON events by number": json.dumps(readings(ACC, sensor=1) + readings(GYRO, sensor=4)),
    "comments after semicolons": ";Title, a logger\n;SampleRate, 50,Hz\n;Headers, time,ax,ay,az,gx,gy,gz\n"
    + BARE,
    "many comments": "# a line of the licence\n" * 250 + logs.plain(),
    "a unit in the file's name": {
        "acc.txt": PER_SENSOR["acc.txt"],
        "gyro_rpm.txt": headerless(TIME_S, GYRO * 30 / np.pi),
    },
    "comment as wide as the table": "# logged on the way to the station\n" + BLANKS,
    "comments of other kinds": "% one, two, three, four, five, six, seven\n// more\n"
    + BARE.replace("\n1.000", "\n%paused\n#Lap 2\n1.000"),
    "comment above the names": "# x and y lie in the plane of the screen\n" + logs.plain(delimiter=" "),
    "names in a comment": "% Columns: t, gz, gy, gx, az, ay, ax\n"
    + headerless(TIME_S, GYRO[:, ::-1], ACC[:, ::-1], delimiter="\t"),
    "names with units between blanks": "# t [s] ax [g] ay [g] az [g] gx gy gz\n"
    + headerless(TIME_S, ACC / G, GYRO, delimiter=" "),
    "units in brackets": table(
        f"{PLAIN_HEADER}\n[ms],m/(s^2),m/(s^2),m/(s^2),(rpm),(rpm),(rpm)",
        1e3 * TIME_S,
        ACC,
        GYRO * 30 / np.pi,
    ),
    "units among unknown ones": table(
        f"{PLAIN_HEADER},p\nsec,m s^-2,m s^-2,m s^-2,rad/sec,rad/sec,rad/sec,kPa",
        TIME_S,
        ACC,
        GYRO,
        ACC[:, 0],
    ),
    "four rows of names": table(
        f"{'unit7,' * 6}unit7\n{PLAIN_HEADER}\n{'CAL,' * 6}CAL\nmSecs,{'m/(sec^2)*,' * 3}deg/sec*,deg/sec*,deg/sec*",
        1e3 * TIME_S,
        ACC,
        np.degrees(GYRO),
    ),
    "sensors above their axes": table(
        "Time,Acc (g),,,Gyro (rpm),,\n,X,Y,Z,X,Y,Z", TIME_S, ACC / G, GYRO * 30 / np.pi
    ),
    "axes below repeated sensors": table("time,acc,acc,acc,gyro,gyro,gyro\ns,x,y,z,x,y,z", TIME_S, ACC, GYRO),
    "pandas with two levels": pd.concat(
        {"left": FRAME.set_index("time")}, axis=1, names=["sensor", "axis"]
    ).to_csv(),
    "pandas with a nameless index": FRAME.set_index("time").rename_axis(None).to_csv(),
    "Swedish": localised("×10^", "−"),
    "Slovenian": localised("e", "−"),
    "Estonian": localised("·10^", "−"),
    "Ukrainian": localised("\u0415"),
    "Hebrew": localised(minus="\u200e-", digits="0123456789."),
    "Arabic": localised("\u0627\u0633", "\u061c-", "".join(map(chr, range(0x660, 0x66A))) + "\u066b"),
    "Persian": localised("×\u06f1\u06f0^", "\u200e−", "".join(map(chr, range(0x6F0, 0x6FA))) + "\u066b"),
    "gzip": {"walk.csv.gz": gzip.compress(logs.plain().encode("utf-16"))},
    "gzip for each sensor": {f"{name}.gz": gzip.compress(text.encode()) for name, text in PER_SENSOR.items()},
    "tar": tarred(PER_SENSOR, "w"),
    "tar.gz in a zip": logs.zipped({"walk.tgz": tarred(PER_SENSOR)}),
    "Parquet": FRAME.to_parquet(),
    "Parquet with dates for an index": FRAME[NAMES[1:]].set_index(DATES).astype("float32").to_parquet(),
    "Parquet with structs": pd.DataFrame(
        {"t": TIME_S, "acc": readings(ACC), "gyro": readings(GYRO)}
    ).to_parquet(),
    "JSON under a key": json.dumps(
        {"device": {"model": "P7"}, "tags": ["a"], "result": {"walk": RECORDS}}, indent=1
    ),
    "JSON by sensor": json.dumps(
        {"accelerometer": readings(ACC), "gyroscope": {"data": readings(GYRO)}, "gps": []}
    ),
    "JSON in batches": "\n".join(
        json.dumps({"sensor": name, "samples": readings(values)[at : at + 5]})
        for at in range(0, 300, 5)
        for name, values in (("acc", ACC), ("gyro", GYRO))
    ),
    "JSON events": json.dumps(
        {"payload": readings(ACC, name="accelerometer") + readings(GYRO, name="gyroscope")}
    ),
    "JSON with arrays for readings": json.dumps(
        [{"t": row[0], "acc": row[1:4], "gyro": row[4:]} for row in ROWS]
    ),
    "JSON rows": json.dumps(ROWS),
    "JSON rows with fields and a period": json.dumps(
        {
            "payload": {
                "interval_ms": 20,
                "sensors": [{"name": name, "units": ""} for name in NAMES[1:]],
                "values": [row[1:] for row in ROWS],
            }
        }
    ),
    "JSON columns": json.dumps(FRAME.to_dict("list")),
    "JSON columns of arrays": json.dumps(
        {"time": TIME_S.tolist(), "acc": ACC.tolist(), "gyro": dict(zip("xyz", GYRO.T.tolist(), strict=True))}
    ),
    **{
        f"JSON as pandas writes {orient}": FRAME.to_json(orient=orient)
        for orient in ("columns", "split", "table", "index")
    },
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_motion(name, read):
    assert_is_the_motion(read(LAYOUTS[name]))


@pytest.mark.parametrize(
    "columns",
    [
        (ACC, GYRO, ACC[::-1]),
        (ACC, 4 * ACC[:, ::-1]),
        (ACC, logs.LINEAR),
        (logs.LINEAR, GYRO),
        (ACC, GYRO[:, 0]),
        (ACC[:, :2],),
    ],
    ids=["nine axes", "a compass", "linear acceleration", "no gravity", "four axes", "two axes"],
)
def test_a_table_without_names_that_is_not_plain_asks_for_them(columns, read):
    with pytest.raises(ReadError, match=r"walk\.csv: no column names.*--columns"):
        read(headerless(TIME_S, *columns))


def test_a_gyroscope_file_that_is_not_plain_is_not_skipped(read):
    with pytest.raises(ReadError, match=r"gyro\.txt: no column names"):
        read(PER_SENSOR | {"gyro.txt": headerless(TIME_S, GYRO, GYRO[:, 0])})


def test_a_bad_cell_in_a_table_without_names_is_placed(read):
    with pytest.raises(ReadError, match=r"walk\.csv, line 52: 'oops"):
        read("# a walk\n" + BARE.replace("\n1.000000,", "\n1.000000,oops"))


@pytest.mark.parametrize(
    "title",
    [
        "// Update Rate: 50.0Hz",
        "OutputRate:,50Hz",
        "--- Wristband v6.13.3 at 50 Hz  Filter Normal ---\nEpoch Period (hh:mm:ss) 00:00:00",
        "Sample rate (Hz),50",
        "# fs=50",
        "Abtastrate: 50,0 Hz",
        "Sampling period: 0.02 s",
        "50 samples/s, low-pass filter 20 Hz",
        "Low-pass cutoff frequency: 20 Hz\nSampling frequency: 0.05 kHz\nHeart rate: 80",
    ],
)
@pytest.mark.parametrize("stamps", [[""] * 300, range(300)], ids=["empty", "counting"])
def test_a_rate_in_the_title_stands_in_for_stamps(title, stamps, read):
    assert_is_the_motion(read(f"{title}\n" + table(PLAIN_HEADER, stamps, ACC, GYRO)))


@pytest.mark.parametrize("title", ["Accelerometer 50 Hz, gyroscope 200 Hz", "Filter: 20 Hz", "Walk 50"])
def test_a_title_without_one_rate_does_not(title, read):
    with pytest.raises(ReadError, match=r"no time column.*--rate-hz"):
        read(f"{title}\n" + table(PLAIN_HEADER, [""] * 300, ACC, GYRO))


def test_a_packet_counter_shows_lost_rows_and_ticks_follow_the_rate(read):
    kept = np.delete(np.arange(300), [40, 41, 200])
    for name, stamps in (("PacketCounter", (65_500 + kept) % 2**16), ("SampleTimeFine", 200 * kept)):
        text = "// Update Rate: 50Hz\n" + table(f"{name},{axes('Acc_{}')}", stamps, ACC[kept])
        assert_is_the_motion(read(text), gyro=False, time_s=TIME_S[kept])


def test_a_header_alone_blames_the_logger(read):
    with pytest.raises(ReadError, match=r"wrote no rows.*background") as caught:
        read("timestamp,accuracy,x,y,z\n")
    assert "linear" not in str(caught.value)


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.set_index("time"),
        FRAME[NAMES[1:]].set_index(DATES),
        FRAME[NAMES[1:]].set_index(pd.to_timedelta(TIME_S, "s")),
        FRAME.assign(time=DATES, note="pocket").set_index(np.arange(300)[::-1]),
        FRAME.convert_dtypes(),
        FRAME.astype(str),
        FRAME.astype(object),
        pd.DataFrame(ROWS),
        FRAME.set_axis(
            pd.MultiIndex.from_tuples([("time", ""), *((s, a) for s in ("acc", "gyro") for a in "xyz")]),
            axis=1,
        ),
    ],
)
def test_a_data_frame_reads_as_its_file_would_and_is_left_as_it_was(frame):
    before = frame.copy()
    recording = read_recording(frame)
    assert_is_the_motion(recording)
    assert not np.shares_memory(recording.time_s, frame.to_numpy())
    pd.testing.assert_frame_equal(frame, before)


def test_a_data_frames_fault_names_its_row():
    frame = FRAME.astype(object)
    frame.iloc[12, 2] = "oops"
    with pytest.raises(ReadError, match="the DataFrame, row 12: 'oops' in column 'ay'"):
        read_recording(frame)
    with pytest.raises(ReadError, match="the DataFrame: "):
        read_recording(pd.DataFrame())
    with pytest.raises(InputError, match="a path or a DataFrame"):
        read_recording(ACC)


def test_part_of_a_table_or_of_an_archive_reads_too(tmp_path):
    text = table(
        f"person,{PLAIN_HEADER}",
        ["a"] * 300 + ["b"] * 300,
        np.tile(TIME_S, 2),
        np.vstack([-ACC, ACC]),
        np.vstack([GYRO] * 2),
    )
    (whole,) = read_tables(Member.from_bytes(text.encode(), "study.csv"))
    assert_is_the_motion(read_recording(whole.select(np.array(whole.texts(0)) == "b", "b")))
    path = logs.save(
        tmp_path, {"study.zip": logs.zipped({f"b/{name}": text for name, text in PER_SENSOR.items()})}
    )
    recording = read_recording(list_members(path))
    assert_is_the_motion(recording)
    assert recording.source == f"{path}/b"
    assert_is_the_motion(read_recording([read_tables(member)[0] for member in list_members(path)]))
