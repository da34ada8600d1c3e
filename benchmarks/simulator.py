"""Every figure of docs/simulator.md as Markdown, from the BB-MAS test people, and the README's picture.

python -m benchmarks.simulator DATA --write   # puts both in place; without --write it only prints
"""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import gaitauth
from firmware_sim import sweep
from firmware_sim.output.playback import Outputs, play
from firmware_sim.output.summary import Summary
from firmware_sim.scenario.gaze import GazeTracker
from firmware_sim.scenario.participants import Participants, gather_participants
from firmware_sim.scenario.script import Scenario, make_scenario, read_scenario
from firmware_sim.scenario.sources import Walker, from_first_steps
from firmware_sim.simulation import Simulation
from gaitauth import Reason, State
from gaitauth.datasets.dataset import Activity
from gaitauth.datasets.loading import load_dataset
from gaitauth.datasets.splits import Role, role_of
from gaitauth.evaluation.protocols.experiment import enrol_all
from gaitauth.evaluation.reporting.page import markdown_table, percent
from gaitauth.gaze import GazeRecogniser, GazeTrial
from gaitauth.gaze.protocols import assign_folds
from gaitauth.gaze.study import read_studies

DOCS = Path(__file__).parents[1] / "docs"
THIEVES_PER_OWNER = 2
HOURS = 2  # of the day, whose hours are alike
ANDROIDS = ("flagship", "midrange", "budget")
SLOW_WAKE_S = 10
RUNS_A_WEEK, USES_A_RUN = 3, 2  # assumed: to start a timer, and at one pause
SEATED = [("owner", "walk", 20), ("owner", "look", 30), ("thief", "look", 60)]
THROUGHOUT = {"at_s": 0, "for_s": 30}
NOW_AND_THEN = {"at_s": 6, "every_s": 10}
FAULTS: dict[str, dict[str, Any]] = {
    "drop-outs": {"kind": "dropout", "for_s": 2, **NOW_AND_THEN},
    "duplicates": {"kind": "duplicates", **THROUGHOUT},
    "late batches": {"kind": "late", "for_s": 3, **NOW_AND_THEN},
    "suspensions": {"kind": "suspend", "for_s": 6, **NOW_AND_THEN},
    "clock jumps": {"kind": "clock_jump", "by_s": -3600, **NOW_AND_THEN},
    "a stuck accelerometer": {"kind": "stuck", "sensor": "accelerometer", **THROUGHOUT},
    "a stuck gyroscope": {"kind": "stuck", "sensor": "gyroscope", **THROUGHOUT},
    "a saturated accelerometer": {"kind": "saturated", "sensor": "accelerometer", **THROUGHOUT},
    "a saturated gyroscope": {"kind": "saturated", "sensor": "gyroscope", **THROUGHOUT},
}

Steps = Iterable[tuple[Any, ...]]  # who, does, and then for_s and screen


class Subjects:
    """The test people: enrolled on walk 1, and replayed from the first steady steps of walk 2."""

    def __init__(self, data: Path, bundle: Path | None) -> None:
        self.data, self.model = data, gaitauth.load_model(bundle)
        self.dataset = load_dataset("bbmas", data, lambda person: role_of("bbmas", person) is Role.TEST)
        people = self.dataset.people
        self.profiles, _ = enrol_all(self.model, {name: takes[0].recording for name, takes in people.items()})
        self.walks = {name: from_first_steps(people[name][-1].recording) for name in self.profiles}
        names = list(self.walks)
        self.pairs = [
            (owner, names[(index + later) % len(names)])
            for index, owner in enumerate(names)
            for later in range(1, THIEVES_PER_OWNER + 1)
        ]

    def participants(self, owner: str, thief: str, **more: Any) -> Participants:
        walks: dict[str, Walker] = {"owner": self.walks[owner], "thief": self.walks[thief]}
        return Participants(self.model, walks, {"owner": self.profiles[owner]}, **more)

    def thefts(self, steps: Steps, **phone: Any) -> list[Summary]:
        played = scenario(steps, **phone)
        return [Simulation(played, self.participants(*pair)).run() for pair in self.pairs]

    def owners(self, steps: Steps, **phone: Any) -> list[Summary]:
        played = scenario(steps, **phone)
        return [Simulation(played, self.participants(owner, owner)).run() for owner in self.walks]


def scenario(steps: Steps, **settings: Any) -> Scenario:
    """For participants made by `Subjects`, who bring the walks that the names here stand for."""
    people = {who: {"walk": who, "loop": True, "enrolled": who == "owner"} for who in ("owner", "thief")}
    played = [dict(zip(("who", "does", "for_s", "screen"), step, strict=False)) for step in steps]
    return make_scenario({"people": people, "step": played, "device": "flagship", **settings})


def until_rejected(simulation: Simulation) -> Summary:
    next((tick for tick in simulation.ticks if tick.status.state is State.REJECTED), None)
    return simulation.summary()


def delays_s(played: Scenario, groups: Iterable[Participants]) -> np.ndarray:
    """Infinite where the thief was missed, and NaN where the owner was rejected first."""
    runs = (until_rejected(Simulation(played, participants)).verdicts.thefts for participants in groups)
    return np.array([(thefts[0].after_s or np.inf) if thefts else np.nan for thefts in runs])


def _median_delay(thefts: list[Summary]) -> str:
    """Of those that were rejected."""
    after_s = [delay_s for run in thefts if (delay_s := run.verdicts.thefts[0].after_s) is not None]
    return f"{np.median(after_s):.0f} s" if after_s else "–"


def power(subjects: Subjects) -> Iterator[str]:
    owner, steps = (
        subjects.pairs[0][0],
        [(step.who, step.does, step.for_s) for step in read_scenario("day").step],
    )
    rows = []
    for device, mode in (*((device, "saving") for device in ANDROIDS), ("midrange", "always")):
        day = scenario(steps, device=device, power=mode, repeat=HOURS, pin_after_s=5)
        run = Simulation(day, subjects.participants(owner, owner)).run()
        usage = run.per_hour
        counts = (f"{24 * usage.inferences:,.0f}", f"{24 * usage.awake_s / 60:,.0f}")
        rows.append([f"`{device}`, `{mode}`", *counts, f"{run.battery_per_day:.2%}"])
    yield "### Power"
    yield "`day` with a real walk, the screen always off, and the default costs:"
    yield markdown_table(["A day", "Inferences", "Minutes awake", "Battery"], rows)
    yield "Google Play demotes apps that often hold a wake lock for two hours a day."


def unlocks(subjects: Subjects) -> Iterator[str]:
    """The iPhone is opened at once, and once the history holds the whole walk."""
    rows = []
    for device, wait_s in (*((device, 0) for device in ANDROIDS), ("iphone", 0), ("iphone", 180)):
        phone = {"device": device, "power": "saving", "wake_after_s": SLOW_WAKE_S}

        def steps(who: str, wait_s: int = wait_s) -> Steps:
            waiting = [(who, "rest", wait_s)] if wait_s else []
            return [("owner", "rest", 60), (who, "walk", 40), *waiting, (who, "unlock")]

        thefts = subjects.thefts(steps("thief"), **phone)
        found = (
            [run.verdicts.owner_unlocks for run in subjects.owners(steps("owner"), **phone)],
            [run.verdicts.stranger_unlocks for run in thefts],
        )
        states = (State.ACCEPTED, State.REJECTED)
        counts = [sum(each[state] for each in side) for side in found for state in states]
        rows.append(
            [
                f"`{device}`" + (f", {wait_s // 60} minutes later" if wait_s else ""),
                *counts,
                _median_delay(thefts),
            ]
        )
    yield "### At an unlock"
    yield f"The phone sleeps, is carried for 40 s, and is unlocked (`saving`, `wake_after_s = {SLOW_WAKE_S}`):"
    owners, thieves = f"Of {len(subjects.walks)} owners", f"Of {len(subjects.pairs)} thieves"
    yield markdown_table(
        ["Device", f"{owners}, accepted", "rejected", f"{thieves}, accepted", "rejected", "after (median)"],
        rows,
    )
    yield (
        "The others are unknown. The history lacks the last three minutes and an acceptance lapses in one, so "
        "on `iphone` gait can reject but never accepts."
    )


def snatches(subjects: Subjects) -> Iterator[str]:
    profile = next(iter(subjects.profiles.values()))
    jogs = {
        (name, take.person): take.recording.between(span.start_s, span.end_s)
        for name in ("motionsense", "wisdm")
        for take in load_dataset(name, subjects.data).takes
        for span in take.spans
        if take.device == "phone" and span.activity is Activity.JOGGING
    }

    def is_snatched(played: Scenario, participants: Participants) -> bool:
        reasons = (tick.status.reason for tick in Simulation(played, participants).ticks)
        return Reason.SNATCHED in reasons

    def snatched_joggers(wait_s: float) -> int:
        steps = [("owner", "unlock"), ("owner", "handle", 5), ("owner", "handle", wait_s, False)]
        played = scenario([*steps, ("thief", "walk", 15)], device="midrange", power="saving")
        return sum(
            is_snatched(
                played, Participants(subjects.model, {"owner": jog, "thief": jog}, {"owner": profile})
            )
            for jog in jogs.values()
        )

    in_use = scenario([("owner", "unlock"), ("owner", "walk", 120, True)], device="midrange", power="saving")
    walkers = sum(is_snatched(in_use, subjects.participants(owner, owner)) for owner in subjects.walks)
    soon, later = snatched_joggers(1), snatched_joggers(15)
    weekly = RUNS_A_WEEK * USES_A_RUN * soon / len(jogs)
    yield "### Snatches"
    yield (
        f"Of {len(jogs)} joggers (MotionSense and WISDM, which trained the model), {soon} are rejected if they set off "
        f"1 s after use, and {later} after 15 s. So an owner who runs {RUNS_A_WEEK} times a week, and sets off "
        f"straight from the screen {USES_A_RUN} times a run, meets about {weekly:.0f} rejections a week. "
        f"Of {len(subjects.walks)} owners who walk for 2 minutes during use, {walkers} meet one."
    )


def faults(subjects: Subjects) -> Iterator[str]:
    def outcomes(*chosen: dict[str, Any]) -> tuple[int, int, int]:
        thieves = subjects.thefts([("thief", "walk", 30)], fault=chosen)
        owners = subjects.owners([("owner", "walk", 30)], fault=chosen)
        return (
            sum(run.verdicts.false_acceptances > 0 for run in thieves),
            sum(run.final_state is State.REJECTED for run in thieves),
            sum(run.final_state is State.REJECTED for run in owners),
        )

    delay = _median_delay(subjects.thefts([("thief", "walk", 30)]))
    sound, killed = outcomes(), outcomes({"kind": "restart", "at_s": 5, "every_s": 5})
    broken = {name: outcomes(fault) for name, fault in FAULTS.items()}
    accepted, _, rejected = np.max([sound, killed, *broken.values()], axis=0)
    yield "### Under faults"
    yield (
        f"In 30 s on `flagship` with `always`, {sound[1]} of {len(subjects.pairs)} thieves are rejected, after a "
        f"median of {delay}; so are {killed[1]} who kill the app every 5 s. Under the worst of {len(FAULTS)} other "
        f"faults, {accepted} thieves are accepted, and {rejected} of {len(subjects.walks)} owners rejected. "
        f"A stuck accelerometer lets {len(subjects.pairs) - broken['a stuck accelerometer'][1]} thieves go unrejected."
    )


def sensors(subjects: Subjects) -> Iterator[str]:
    conditions = sweep.conditions([25, 20], [1], [0.2, 0.4], [])
    rows = list(sweep.sweep(subjects.model, subjects.dataset, conditions))
    yield "### Against rate, noise and loss"
    rates = ", ".join(f"{percent(row.eer)} ({row.condition})" for row in rows)
    yield f"On {rows[0].probes} probes of 10 s, `gaitauth sweep` gives equal error rates of {rates}."


def gaze(subjects: Subjects) -> Iterator[str]:
    [study] = read_studies(next(subjects.data.glob("**/gazecom.zip")), folder="static", max_people=8)
    people, viewers = np.array(study.people), np.unique(study.people).tolist()
    enrols, first_day = assign_folds(study) % 2 == 0, np.array(study.sessions) == study.sessions[0]
    owners, thieves = viewers[::2], viewers[1::2]
    rows = np.flatnonzero(np.isin(people, owners) & enrols & first_day).tolist()
    looks = {name: np.flatnonzero((people == name) & ~enrols & first_day).tolist() for name in viewers}

    def look(played_by: dict[str, str], who: str, number: int) -> GazeTrial:
        own = looks[played_by[who]]
        return study.trials[own[number % len(own)]]

    def groups() -> Iterator[Participants]:
        for owner, pair in zip(owners, subjects.pairs[::THIEVES_PER_OWNER], strict=False):
            names = np.where(people[rows] == owner, "owner", people[rows])
            recogniser = GazeRecogniser().fit([study.trials[row] for row in rows], names)
            for thief in thieves:
                tracker = GazeTracker(recogniser, partial(look, {"owner": owner, "thief": thief}))
                yield subjects.participants(*pair, gaze=tracker)

    after_s = delays_s(scenario(SEATED, power="saving"), groups())
    thefts_s = after_s[~np.isnan(after_s)]
    yield "### Taken while the owner sits"
    yield (
        "With GazeCom viewers' same-day gaze, artificially paired with these walkers, 30 s of looking rejected the "
        f"owner in {np.isnan(after_s).sum()} of {len(after_s)} runs. A minute then rejected "
        f"{np.isfinite(thefts_s).sum()} thieves, after a median of {np.median(thefts_s):.0f} s."
    )


def draw(model: gaitauth.Model, path: Path) -> None:
    """The demo's, whose walkers are synthetic, so that the repository holds nobody's walk."""
    played = read_scenario("theft")
    play(Simulation(played, gather_participants(played, model)), Outputs(plot=path))


PARTS: dict[str, Callable[[Subjects], Iterator[str]]] = {
    part.__name__: part for part in (power, unlocks, snatches, faults, sensors, gaze)
}


def main(
    data: Annotated[Path, typer.Argument(help="The folder of the public sets.")],
    write: Annotated[bool, typer.Option("--write", help="Update docs/simulator.md and the picture.")] = False,
    only: Annotated[list[str] | None, typer.Option(help=f"Any of {', '.join(PARTS)}.")] = None,
    model: Path | None = None,
) -> None:
    if set(only or ()) - set(PARTS):
        raise typer.BadParameter(f"choose from {', '.join(PARTS)}", param_hint="--only")
    subjects, page = Subjects(data, model), DOCS / "simulator.md"
    for name in only or PARTS:
        text = "\n\n".join(PARTS[name](subjects))
        print(text, end="\n\n", flush=True)
        print(f"[{name}: {time.process_time():.0f} s of CPU so far]", file=sys.stderr)
        if write:
            section = re.compile(rf"^{text.splitlines()[0]}\n.*?(?=^#|\Z)", re.MULTILINE | re.DOTALL)
            updated = section.sub(f"{text}\n\n".replace("\\", r"\\"), page.read_text(encoding="utf-8"))
            page.write_text(updated.rstrip() + "\n", encoding="utf-8")
    if write:
        draw(subjects.model, DOCS / "timeline.png")


if __name__ == "__main__":
    typer.run(main)
