"""Asking the system for full speed, on its performance cores where it has several kinds."""

import contextlib
import ctypes
import os
import struct
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import psutil

#: Cores of one kind differ a little in the speed that Linux states for them.
_SAME_KIND = 0.85
_POWER_THROTTLING, _EXECUTION_SPEED = 4, 1
_USER_INTERACTIVE = 0x21


class Cores(NamedTuple):
    """Logical cores, by the system's numbers."""

    allowed: tuple[int, ...]
    #: The cores that the worker keeps to. It is empty if the worker may use all the allowed cores.
    performance: tuple[int, ...]


def ask_for_full_speed(threads: int) -> Cores:
    """Ask for full speed for the calling thread, and for the threads that it starts later."""
    if sys.platform == "darwin":
        # macOS lets no program choose cores, but it gives this class the performance cores.
        ctypes.CDLL(None).pthread_set_qos_class_self_np(_USER_INTERACTIVE, 0)
        return Cores(tuple(range(os.cpu_count() or 1)), ())
    else:  # noqa: RET505  The type checker needs the branch to know the system.
        process = psutil.Process()
        allowed = tuple(process.cpu_affinity())
        if sys.platform == "win32":
            _forbid_throttling()
            speeds = windows_speeds(_cpu_sets())
        else:
            speeds = linux_speeds(Path("/sys/devices"))
        if chosen := performance_cores(speeds, allowed, threads):
            with contextlib.suppress(psutil.Error, OSError):
                process.cpu_affinity(list(chosen))
                return Cores(allowed, chosen)
        return Cores(allowed, ())


def performance_cores(
    speeds: Mapping[int, int], allowed: tuple[int, ...], threads: int
) -> tuple[int, ...]:
    """Pick the allowed cores of the fastest kind, unless all are alike or they are too few."""
    least = _SAME_KIND * max(speeds.get(core, 0) for core in allowed)
    fast = tuple(core for core in allowed if speeds.get(core, 0) >= least)
    return fast if threads <= len(fast) < len(allowed) else ()


def linux_speeds(devices: Path) -> dict[int, int]:
    """Rate each core. Linux lists Intel's performance cores, and states a capacity for others."""
    if (listed := devices / "cpu_core" / "cpus").exists():
        spans = [span.split("-") for span in listed.read_text().strip().split(",") if span]
        return {core: 1 for span in spans for core in range(int(span[0]), int(span[-1]) + 1)}
    capacities = devices.glob("system/cpu/cpu[0-9]*/cpu_capacity")
    return {int(each.parent.name[3:]): int(each.read_text()) for each in capacities}


def windows_speeds(cpu_sets: bytes) -> dict[int, int]:
    """The class of each core in the first processor group, from `SYSTEM_CPU_SET_INFORMATION`."""
    speeds, place = {}, 0
    while place < len(cpu_sets):
        size, group, core, speed = struct.unpack_from("<I8xHB3xB", cpu_sets, place)
        if group == 0:
            speeds[core] = speed
        place += size
    return speeds


if sys.platform == "win32":
    _KERNEL, _THIS_PROCESS = ctypes.WinDLL("kernel32"), ctypes.c_void_p(-1)

    def _forbid_throttling() -> None:
        """Stop Windows from slowing this process when its window is covered or its user is idle."""
        state = struct.pack("<3I", 1, _EXECUTION_SPEED, 0)
        _KERNEL.SetProcessInformation(_THIS_PROCESS, _POWER_THROTTLING, state, len(state))

    def _cpu_sets() -> bytes:
        reply, size = ctypes.create_string_buffer(2**16), ctypes.c_ulong()
        query = _KERNEL.GetSystemCpuSetInformation
        filled = query(reply, len(reply), ctypes.byref(size), _THIS_PROCESS, 0)
        return reply.raw[: size.value] if filled else b""
