"""The core's real clock, which the system's nominal figure often misses by a third.

It is measured by timing a chain of one-cycle operations, each of which waits for the last.
"""

import time

from ciphers.compiler.cache import Compiler
from ciphers.compiler.kernel import Kernel, compiled
from ciphers.compiler.lanes import Lanes

_LINKS = 8
#: Each link is a rotation, an XOR, a rotation and an addition.
CYCLES_PER_ITERATION = 4 * _LINKS
#: A try takes about 0.2 ms, which is far above the timer's step and too short to be interrupted
#: often.
_ITERATIONS = 20_000


def _links(x: Lanes, operand: int) -> Lanes:
    for _ in range(_LINKS):
        # ARM could otherwise do a rotation and an XOR in one instruction.
        x = x.rotl(7).settled() ^ operand
        x = x.rotl(13).settled() + operand
    return x


@compiled
def _spin(iterations: int) -> int:
    x = Lanes.of(1, 64)
    for _ in range(iterations):
        x = _links(x, iterations)
    return int(x)


CHAIN = Kernel("chain", _spin)


def core_hertz(compiler: Compiler, tries: int = 5) -> float:
    """Measure the core's clock. An interruption can only slow a try, so the quickest try counts."""

    def nanoseconds(iterations: int, tries: int) -> int:
        spin, times = compiler.bind(CHAIN, iterations), []
        for _ in range(tries):
            start = time.perf_counter_ns()
            spin()
            times.append(time.perf_counter_ns() - start)
        return min(times)

    chain = nanoseconds(_ITERATIONS, tries) - nanoseconds(0, 3)
    return _ITERATIONS * CYCLES_PER_ITERATION / chain * 1e9
