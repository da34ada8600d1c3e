"""Python's side of the JUnit tests: it supplies walks and bundles, runs graphs, and opens what Kotlin seals."""

import sys
from pathlib import Path

import numpy as np
from gaitauth.firmware_sim.scenario.participants import gather_participants
from gaitauth.firmware_sim.scenario.script import SHIPPED, read_scenario
from gaitauth.firmware_sim.scenario.walkers import SyntheticWalker
from gaitauth.firmware_sim.scenario.world import motions_of, plan_scenes

import gaitauth
from gaitauth import Profile, Reason, Recording
from gaitauth.datasets import load_dataset

KEY = bytes(range(32))
RATE_HZ = 50
WALK_S, ENROLMENT_S = 50.0, 90.0
BBMAS_TEST_PEOPLE = ("3", "15", "21", "27")


def write_motion(path: Path, walk: Recording) -> None:
    """Rows of both sensors' readings, for Motion.kt."""
    time_s = np.arange(walk.time_s[0], walk.time_s[-1], 1 / RATE_HZ)
    columns = [np.interp(time_s, walk.time_s, each) for each in np.hstack([walk.acc, walk.gyro]).T]
    np.column_stack(columns).astype(">f4").tofile(path)


def read_motion(path: Path) -> Recording:
    rows = np.fromfile(path, ">f4").reshape(-1, 6).astype(float)
    return Recording(np.arange(len(rows)) / RATE_HZ, rows[:, :3], rows[:, 3:])


def liveliest(recording: Recording, length_s: float) -> Recording:
    """The part with the least standing about."""
    time_s = recording.time_s - recording.time_s[0]
    size = np.linalg.norm(recording.acc, axis=1)
    walking = [size[time_s // 1 == second].std() > 1 for second in range(int(time_s[-1]))]
    start_s = recording.time_s[0] + np.convolve(walking, np.ones(int(length_s)), "valid").argmax()
    return recording.between(start_s, start_s + length_s)


def bbmas(folder: str, data: str) -> None:
    people = load_dataset("bbmas", Path(data, "data/gait"), BBMAS_TEST_PEOPLE.__contains__).people
    for person, (first, second) in enumerate(people.values()):
        write_motion(Path(folder, f"{person}-enrolment"), liveliest(first.recording, ENROLMENT_S))
        write_motion(Path(folder, f"{person}-walk"), liveliest(second.recording, WALK_S))


def synthetic(folder: str, _data: str) -> None:
    out = Path(folder)
    for person in range(4):
        write_motion(out / f"{person}-enrolment", SyntheticWalker(person).walk(ENROLMENT_S))
        write_motion(out / f"{person}-walk", SyntheticWalker(person).walk(WALK_S, seed=1))
    write_motion(out / "0-bag", SyntheticWalker(0).walk(WALK_S, seed=2, carry="trunk"))
    write_motion(out / "1-run", SyntheticWalker(1).run(20))
    write_demo(out)
    Path(out, "reasons").write_text(
        "\n".join(f"{each.name} {each} {each.is_fault}".lower() for each in Reason)
    )


def write_demo(out: Path) -> None:
    """The scenario that `gaitauth demo` plays: its owner's profile, its steps, and the motion of each."""
    scenario = read_scenario(SHIPPED / "theft.toml")
    participants = gather_participants(scenario)
    scenes = plan_scenes(scenario, participants)
    Path(out, "demo-profile").write_bytes(participants.profiles["owner"].to_bytes(KEY))
    Path(out, "demo-steps").write_text("\n".join(f"{scene.who} {scene.does}" for scene in scenes))
    lasting = [number for number, scene in enumerate(scenes) if scene.end_s > scene.start_s]
    for number, motion in zip(lasting, motions_of(scenes, participants, scenario.seed), strict=True):
        write_motion(out / f"demo-{number}", motion.recording)


def verdicts(profiles: str, folder: str) -> None:
    """Print how each person's walk ends under each profile, as a stream and then as a recording."""
    model = gaitauth.load_model()
    for path in sorted(Path(profiles).iterdir()):
        profile = Profile.load(path, KEY)
        for walker in range(4):
            walk, auth = read_motion(Path(folder, f"{walker}-walk")), gaitauth.Authenticator(model, profile)
            auth.push(walk.time_s, walk.acc, walk.gyro)
            print(auth.state, gaitauth.identify(model, [profile], walk).state)


def reopen(folder: str, exported: str) -> None:
    """Print what Python finds in the library's own files and in an exported profile."""
    profile, state = (
        Profile.load(Path(folder, "profile.gait"), KEY),
        Path(folder, "snapshot.gait").read_bytes(),
    )
    status = gaitauth.Session(gaitauth.load_model(), lambda: 0.0, [profile], state, key=KEY).status
    print(status.state, status.problem, Profile.load(exported, KEY[::-1]) == profile)


def engine(bundle: str) -> None:
    """Be an app's ONNX Runtime: answer each line of readings with a line of named outputs."""
    encoder = gaitauth.load_model(bundle).encoder
    for line in sys.stdin:
        outputs = encoder.encode(np.array(line.split(), np.float32).reshape(1, -1, 6))
        print(
            ";".join(" ".join([name, *map(str, each.ravel())]) for name, each in outputs.items()), flush=True
        )


if __name__ == "__main__":
    commands = (bbmas, synthetic, verdicts, reopen, engine)
    {command.__name__: command for command in commands}[sys.argv[1]](*sys.argv[2:])
