"""The time for which this process has run, on the finest clock that the system has."""

import ctypes
import platform
import sys
import time
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

_SPIN_NANOSECONDS, _SPINS = 500_000, 20


class CpuClock(NamedTuple):
    #: The total of all threads so far.
    nanoseconds: Callable[[], int]
    #: The clock's real step, which on Windows is not the one that it claims.
    step_seconds: float


@cache
def cpu_clock() -> CpuClock:
    ticks = _windows_ticks()
    read = in_nanoseconds(ticks) if ticks else time.process_time_ns
    steps = []
    for _ in range(3):
        start = read()
        while (now := read()) == start:
            pass
        steps.append(now - start)
    return CpuClock(read, min(steps) / 1e9)


def _windows_ticks() -> Callable[[], int] | None:
    """Give Windows's count of time-stamp ticks for this process, which avoids its 15.6 ms step.

    The ticks have a constant rate only on x86, and Wine does not count them.
    """
    if sys.platform == "win32" and platform.machine() == "AMD64":
        query = ctypes.WinDLL("kernel32").QueryProcessCycleTime
        this_process, count = ctypes.c_void_p(-1), ctypes.c_uint64()
        place = ctypes.byref(count)

        def ticks() -> int:
            query(this_process, place)
            return count.value

        if ticks() < ticks():
            return ticks
    return None


def in_nanoseconds(
    ticks: Callable[[], int], wall: Callable[[], int] = time.perf_counter_ns
) -> Callable[[], int]:
    """Turn a count that grows evenly while the process runs into a clock.

    An interruption lowers the rate that a short spin shows, so the highest rate is the true one.
    """

    def rate() -> float:
        start, first = wall(), ticks()
        while wall() < start + _SPIN_NANOSECONDS:
            pass
        return (ticks() - first) / (wall() - start)

    a_nanosecond = max(rate() for _ in range(_SPINS))
    return lambda: round(ticks() / a_nanosecond)
