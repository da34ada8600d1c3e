"""A host for a session on a scripted model: a clock, storage, and a process that can be killed."""

import numpy as np

from gaitauth import Session
from tests.runtime.scripted import HOP, HOP_S, profile, scripted_model
from tests.streams import OWNER

DATE_S = 1.8e9
_MOTION = OWNER.walk(40, rate_hz=50.0)


class App:
    """Samples are recorded as time passes, and wait in `fifo` if `holds` is set."""

    def __init__(self, enrolled=True, holds=False, **options):
        self.model, self.holds, self.options = scripted_model(), holds, options
        self.steady_s, self.wall_s, self.stamp_offset_s = 1000.0, DATE_S, 0.0
        self.profiles, self.state, self.saves, self.fifo, self._hops = [], None, 0, [], 0
        self.relaunch()
        if enrolled:
            self.session.import_profile(profile())
            self.settle()

    @property
    def now_s(self):
        return self.wall_s if self.options.get("wall_stamps") else self.steady_s

    def relaunch(self):
        def clock():
            return self.steady_s, self.wall_s

        self.session = Session(self.model, clock, self.profiles, self.state, **self.options)
        return self.settle()

    def reboot(self, off_s=60.0):
        self.steady_s, self.wall_s = 30.0, self.wall_s + off_s + 30
        return self.relaunch()

    def settle(self):
        status = self.session.status
        if status.state_due:
            self.state, self.saves = self.session.state_bytes(), self.saves + 1
        if status.profiles_due:
            self.profiles = [each.to_bytes() for each in self.session.profiles]
        self.session.saved()
        return status

    def call(self, name, *arguments, **options):
        getattr(self.session, name)(*arguments, **options)
        return self.settle()

    def wait(self, seconds):
        self.steady_s, self.wall_s = self.steady_s + seconds, self.wall_s + seconds
        return self

    def record(self, doing="walking"):
        rows = slice(self._hops % 30 * HOP, (self._hops % 30 + 1) * HOP)
        acc, gyro = _MOTION.acc[rows], _MOTION.gyro[rows]
        if doing == "rest":
            acc, gyro = np.array([0, 0, 9.8]) + acc / 1000, gyro / 1000
        time_s, self._hops = self.now_s + self.stamp_offset_s + np.arange(1, HOP + 1) / 50, self._hops + 1
        self.wait(HOP_S)
        return time_s, acc, gyro

    def play(self, hops, doing="walking", **shown):
        for _ in range(hops):
            self.fifo.append((self.record(doing), shown | {"doing": doing}))
            if not self.holds:
                self.flush()
        return self.settle()

    def flush(self):
        """Returns the decisions."""
        decisions, held, self.fifo = [], self.fifo, []
        for batch, shown in held:
            self.model.encoder.show(**shown)
            decisions += self.session.push(*batch)
            self.settle()
        return decisions

    def owner(self, hops=12, **shown):
        return self.play(hops, **shown)

    def thief(self, hops=12):
        return self.play(hops, person=1)
