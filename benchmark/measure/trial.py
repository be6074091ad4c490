"""The short trial that settles what `fastest` stands for. Its timings are not kept."""

import os
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean

from benchmark.cases import Case, contenders
from benchmark.measure.channel import Channel
from benchmark.measure.source import Buffers
from benchmark.measure.stopwatch import loop_seconds
from benchmark.plan import FASTEST, Plan
from benchmark.protocol import Working
from ciphers import adapters
from ciphers.catalogue import DIRECTIONS, Suite
from ciphers.public_key import checked_key_pair
from ciphers.verify import check_implementation

_TRIAL_BYTES = 2**15
_ROUNDS = 5
#: Within this factor of the best, the earlier implementation wins, so that runs agree.
_NEAR_TIE = 1.1


def announcement(verb: str, implementation: str, suite: Suite) -> str:
    if any(adapters.ADAPTERS[implementation].needs_compiling(suite, each) for each in DIRECTIONS):
        return f"Compiling {suite.cipher.label}-{suite.mode.label}, this once only"
    return f"{verb} {suite.label} ({implementation})"


def choose_fastest(plan: Plan, buffers: Buffers, channel: Channel) -> dict[str, str]:
    chosen = dict(plan.fastest)
    if FASTEST in plan.implementations:
        for key, (suite, names) in contenders(plan).items():
            if key not in chosen:
                chosen[key] = (
                    names[0] if len(names) == 1 else _winner(suite, names, buffers, channel)
                )
    return chosen


def _calls(name: str, suite: Suite, buffers: Buffers) -> list[Callable[[], object]]:
    """One for each direction, of an implementation that has been checked."""
    if suite.cipher.public_key:
        pair = checked_key_pair(name, suite)
        return [partial(pair.encrypt, b"key"), partial(pair.decrypt, pair.encrypt(b"key"))]
    check_implementation(name, suite)
    length = _TRIAL_BYTES // (suite.cipher.block_bytes if suite.mode.name == "cfb8" else 1)
    # Random data: on zeros, ECB would look up the same table entries for every block.
    data = memoryview(os.urandom(length))
    key, iv = os.urandom(suite.key_bytes), os.urandom(suite.iv_bytes)
    contexts = [adapters.open_context(name, suite, key, iv, each) for each in DIRECTIONS]
    return [context.bind(data, buffers.encrypted) for context in contexts]


def _winner(suite: Suite, names: list[str], buffers: Buffers, channel: Channel) -> str:
    seconds: dict[str, float] = {}
    for name in names:
        entry = Case("", suite.cipher.name, suite.key_bits, suite.mode.name, name, "encrypt")
        if entry in channel.failed:
            continue
        with channel.working(Working(announcement("Trying", name, suite), (entry,))):
            calls = _calls(name, suite, buffers)
            # A sum would let slow CBC encryption hide a twofold gap in decryption.
            seconds[name] = geometric_mean(
                min(loop_seconds(call, 1) for _ in range(_ROUNDS)) for call in calls
            )
    # If all failed, the first is run, and its cases fail with the reason.
    return next((n for n in seconds if seconds[n] <= _NEAR_TIE * min(seconds.values())), names[0])
