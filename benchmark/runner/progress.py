"""How far a run has come, and how long it has left."""

import time
from dataclasses import dataclass
from itertools import accumulate

from benchmark.base.sizes import format_wait
from benchmark.plan.cases import PlannedCases
from benchmark.plan.definition import Plan
from benchmark.plan.forecast import emulation_seconds, group_seconds, metering_seconds
from benchmark.worker.protocol import Working

#: The forecast has as much weight as this many seconds of the run's real pace.
_TRUST_SECONDS = 1.0


@dataclass(frozen=True)
class Progress:
    text: str = "Starting"
    fraction: float = 0
    seconds_left: float | None = None

    @property
    def time_left(self) -> str:
        return "" if self.seconds_left is None else f"about {format_wait(self.seconds_left)} left"


class Pace:
    """Weighs each group by its forecast, and corrects the forecast by the pace so far."""

    def __init__(self, plan: Plan, layout: PlannedCases) -> None:
        shares = (seconds / plan.shifts for seconds in group_seconds(plan, layout))
        self._starts = [0, *accumulate(shares)]
        self._metering = [metering_seconds(plan, jobs) for jobs in layout.groups]
        self._emulating = emulation_seconds(plan, layout)
        self._total = self._emulating + self._starts[-1] * plan.repeat * plan.shifts
        self._shifts = plan.shifts
        self._done = self._spent = 0.0
        self._last = time.monotonic()

    def progress(self, working: Working, repeat: int, shift: int) -> Progress:
        now, before = time.monotonic(), self._done
        if working.group is not None:
            start, end = self._starts[working.group : working.group + 2]
            timed = end - self._metering[working.group]
            start, end = (timed, end) if working.metering else (start, timed)
            earlier = repeat * self._shifts + shift
            here = earlier * self._starts[-1] + start + working.fraction * (end - start)
            self._done = max(self._done, self._emulating + here)
        else:
            self._done = max(self._done, self._emulating * working.fraction)
        if self._done > before:  # Time spent in compiling says nothing of the pace.
            self._spent += now - self._last
        self._last = now
        pace = (self._spent + _TRUST_SECONDS) / (self._done + _TRUST_SECONDS)
        left = (self._total - self._done) * pace if self._done else None
        return Progress(working.text, self._done / self._total if self._total else 0, left)
