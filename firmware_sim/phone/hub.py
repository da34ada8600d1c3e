"""The sensor hub: it switches sensors on and off, queues their samples and delivers them in batches.

With the screen off it follows the Android library's schedule, or on a phone with a recorded history, iOS's.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gaitauth import Needs

from .devices import Device
from .faults import Fault, FaultKind, SensorName
from .processor import Processor
from .sensing import NO_SAMPLES, TRUE, Motion, Stillness, Transducer
from .wake import armed

WATERMARK = 0.8  # a FIFO this full is delivered, whatever latency was allowed
FLUSH_SHARE = 0.5  # of the FIFO, to which it may fill between alarms, since they can come late
SHORTEST_ALARM_S = 5.0  # Android's; a FIFO that needs flushing more often needs a wake lock
MAX_LATE_BATCHES = 256
_USUAL_RATE_HZ = 100.0  # assumed for the watermark where a recording keeps its own rate


class Batch(NamedTuple):
    """`samples` has the columns of `sensing`. An app may look at STAMP and READING only."""

    sensor: SensorName
    samples: np.ndarray


class Channel:
    """One sensor and its FIFO."""

    def __init__(self, transducer: Transducer, capacity: int) -> None:
        self.transducer, self._capacity = transducer, capacity
        self.on_s, self.overflowed = 0.0, 0  # totals so far
        self._switched_on_s = math.inf
        self.upcoming, self._queued = NO_SAMPLES, 0
        self._fifo: deque[np.ndarray] = deque()  # in pieces, since a history is too long to copy at each step
        self._late: deque[np.ndarray] = deque(maxlen=MAX_LATE_BATCHES)

    @property
    def is_on(self) -> bool:
        return self._switched_on_s < math.inf

    @property
    def rate_hz(self) -> float:
        return self.transducer.sensor.rate_hz or _USUAL_RATE_HZ

    def switch(self, on: bool, now_s: float) -> None:
        self._switched_on_s = min(self._switched_on_s, now_s) if on else math.inf

    def foresee(self, motion: Motion) -> None:
        self.upcoming = np.concatenate([self.upcoming, self.transducer.measure(motion)])

    def take(self, until_s: float) -> np.ndarray:
        """The samples up to `until_s`, as if the sensor were on."""
        count = self.upcoming[:, TRUE].searchsorted(until_s)
        taken, self.upcoming = self.upcoming[:count], self.upcoming[count:]
        return taken

    def queue(self, samples: np.ndarray, since_s: float, until_s: float) -> None:
        if self.is_on:
            self.on_s += until_s - max(since_s, self._switched_on_s)
            first = samples[:, TRUE].searchsorted(self._switched_on_s + self.transducer.sensor.startup_s)
            self._fifo.append(samples[first:])
            self._queued += len(samples[first:])
            while (excess := self._queued - self._capacity) > 0:
                lost, kept = np.split(self._fifo.popleft(), [excess])
                self._fifo.extendleft([kept] if len(kept) else [])
                self._queued, self.overflowed = self._queued - len(lost), self.overflowed + len(lost)

    def flush(self, now_s: float, late_s: float) -> list[Batch]:
        """All but the samples of the last `late_s`."""
        queued = np.concatenate([NO_SAMPLES, *self._fifo])
        ready, kept = np.split(queued, [queued[:, TRUE].searchsorted(now_s - late_s)])
        self._fifo, self._queued = deque([kept]), len(kept)
        if not len(ready):
            return []
        faults, batches = self.transducer.faults, [ready]
        if faults.at(FaultKind.DUPLICATES, now_s):
            batches *= 2
        if faults.at(FaultKind.LATE, now_s):
            self._late += batches
            return []
        batches += self._late
        self._late.clear()
        return [Batch(self.transducer.name, samples) for samples in batches]


class SensorHub:
    """Every sensor starts off, and so does the screen. `due_s` is when `deliver` should next be called.

    Args:
        wake_after_s: A sleeping accelerometer wakes only after this much walking, not at the first movement.
        flush_every_s: While the screen is off, batches may wait this long, whatever the runtime asks for.
        wakeup_s: How long each wake-up keeps the processor awake.
    """

    def __init__(
        self,
        motions: Iterator[Motion | Stillness],
        device: Device,
        faults: Sequence[Fault] = (),
        seed: int = 0,
        wake_after_s: float = 0.0,
        flush_every_s: float = 0.0,
        wakeup_s: float = 0.0,
    ) -> None:
        if device.history_late_s is not None:  # the system records it, whether the app lives or not
            faults = [fault for fault in faults if fault.kind is not FaultKind.RESTART]

        def channel(name: SensorName) -> Channel:
            return Channel(Transducer(name, getattr(device, name), faults, seed), device.fifo_samples)

        self.accelerometer = channel("accelerometer")
        self.gyroscope = channel("gyroscope") if device.gyroscope else None
        self.channels = [each for each in (self.accelerometer, self.gyroscope) if each]
        self.processor, self.screen_is_on = Processor(wakeup_s), False
        self._device, self._motions, self._flush_every_s = device, motions, flush_every_s
        self._now_s = self._foreseen_s = self._delivered_s = 0.0
        self._latency_s = math.inf
        self._skipped: Stillness | None = None  # the present motion, if no sensor has sampled it
        self._wake_after_s, self._trigger, self._wakes_at_s = wake_after_s, armed(wake_after_s), math.inf

    @property
    def due_s(self) -> float:
        records_unseen = self._device.history_late_s is not None and not self.screen_is_on
        if (
            records_unseen or not self.accelerometer.is_on
        ):  # nothing comes, so go one piece of motion at a time
            self._foresee(math.nextafter(self._now_s, math.inf))
            return min(self._wakes_at_s, self._foreseen_s if self._foreseen_s > self._now_s else math.inf)
        return max(self._delivered_s + self._period_s, self._now_s)

    @property
    def complete_s(self) -> float:
        """No sample from before this time is still queued."""
        if not self.accelerometer.is_on:
            return self._now_s
        return self._delivered_s - (self._device.history_late_s or 0.0)

    def request(self, needs: Needs) -> None:
        """A recorded history runs on, whatever is needed."""
        sleeps = needs.wake_on_motion and self._device.history_late_s is None
        self._latency_s = needs.max_latency_s
        if not sleeps:
            self._start()
        elif self.accelerometer.is_on:
            self.accelerometer.switch(False, self._now_s)
            self._trigger = armed(self._wake_after_s)
            self._watch(self.accelerometer.upcoming)
        if self.gyroscope:
            self.gyroscope.switch(needs.gyroscope, self._now_s)

    def advance(self, until_s: float) -> bool:
        """Go on to `until_s`, which is `due_s` at the latest. Returns whether motion woke the sensors then."""
        self._foresee(until_s)
        for channel in self.channels:
            channel.queue(channel.take(until_s), self._now_s, until_s)
        if not self.screen_is_on:
            self.processor.run(self._now_s, until_s, wake_lock=self._needs_wake_lock)
        self._now_s = until_s
        if woke := until_s >= self._wakes_at_s:
            self._start()
            self._wake_processor()
        return woke

    def deliver(self) -> list[Batch]:
        late_s, faults = self._device.history_late_s, self.accelerometer.transducer.faults
        if late_s is not None and not self.screen_is_on:
            return []
        self._delivered_s = self._now_s
        if faults.at(FaultKind.SUSPEND, self._now_s):
            return []
        batches = [batch for channel in self.channels for batch in channel.flush(self._now_s, late_s or 0.0)]
        if batches:
            self._wake_processor()
        return batches

    @property
    def _period_s(self) -> float:
        fastest_hz = max(channel.rate_hz for channel in self.channels)
        prompt_s = min(self._latency_s, WATERMARK * self._device.fifo_samples / fastest_hz)
        return prompt_s if self.screen_is_on or self._needs_wake_lock else max(self._flush_s, prompt_s)

    @property
    def _flush_s(self) -> float:
        """The sensors are taken to share the FIFO, which is the worse case."""
        events_hz = sum(channel.rate_hz for channel in self.channels if channel.is_on)
        return min(self._flush_every_s, FLUSH_SHARE * self._device.fifo_samples / events_hz)

    @property
    def _needs_wake_lock(self) -> bool:
        sampling = self.accelerometer.is_on
        return sampling and not self._device.wake_up_sensors and self._flush_s < SHORTEST_ALARM_S

    def _wake_processor(self) -> None:
        if not self.screen_is_on:
            self.processor.wake(self._now_s)

    def _start(self) -> None:
        if not self.accelerometer.is_on:
            self.accelerometer.switch(True, self._now_s)
            self._delivered_s, self._wakes_at_s = self._now_s, math.inf
            if self._skipped:
                self._sense(self._skipped.make())

    def _foresee(self, until_s: float) -> None:
        while self._foreseen_s < until_s and (motion := next(self._motions, None)):
            self._foreseen_s = motion.end_s
            if isinstance(motion, Motion):
                self._sense(motion)
            elif self.accelerometer.is_on:
                self._sense(motion.make())
            else:
                self._skipped = motion

    def _sense(self, motion: Motion) -> None:
        self._skipped, watched = None, len(self.accelerometer.upcoming)
        for channel in self.channels:
            channel.foresee(motion)
        if not self.accelerometer.is_on:
            self._watch(self.accelerometer.upcoming[watched:])

    def _watch(self, samples: np.ndarray) -> None:
        if self._wakes_at_s == math.inf and (time_s := self._trigger.fires_at(samples)) is not None:
            self._wakes_at_s = max(time_s, self._now_s)
