"""The short trial that settles what `fastest` stands for. Its timings are not kept."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from statistics import geometric_mean

from benchmark.cases import Case, contenders, kept_choices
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
    chosen = kept_choices(plan)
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
    seconds: dict[str, list[float]] = {}
    for name in names:
        entry = Case("", suite.cipher.name, suite.key_bits, suite.mode.name, name, "encrypt")
        if entry in channel.failed:
            continue
        with channel.working(Working(announcement("Trying", name, suite), (entry,))):
            calls = _calls(name, suite, buffers)
            seconds[name] = [min(loop_seconds(call, 1) for _ in range(_ROUNDS)) for call in calls]
    # If all failed, the first is run, and its cases fail with the reason.
    return quickest(seconds) if seconds else names[0]


def quickest(seconds: Mapping[str, Sequence[float]]) -> str:
    """By each direction's time. A sum would let slow encryption hide a gap in decryption."""
    scores = {name: geometric_mean(times) for name, times in seconds.items()}
    return next(name for name in scores if scores[name] <= _NEAR_TIE * min(scores.values()))
