"""The short trial that settles what `fastest` stands for. Its timings are not kept."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from statistics import geometric_mean

from benchmark.plan.cases import Case, aad_bytes, contenders, cuts_of, kept_choices
from benchmark.plan.definition import FASTEST, Plan
from benchmark.worker.channel import Channel
from benchmark.worker.input_reader import CHUNK_BYTES, Buffers
from benchmark.worker.protocol import Working
from benchmark.worker.stopwatch import loop_seconds
from ciphers.adapters.base import Adapter
from ciphers.adapters.messages import Packets
from ciphers.catalogue import Catalogue
from ciphers.public_key.interface import PublicKeyCipher
from ciphers.suite import DIRECTIONS, Suite
from ciphers.verify import check_implementation

_TRIAL_BYTES, _TRIAL_MESSAGES = 2**15, 2**7
#: A message that takes this long hides the cost of its start and its ending, so trials need no
#: longer one.
_LONGEST_SECONDS = 5e-4
_TURNS, _TRIES = 5, 3
#: Within this factor of the best, the earlier implementation wins, so that runs agree.
_NEAR_TIE = 1.1


def announcement(verb: str, adapter: Adapter, suite: Suite) -> str:
    if any(adapter.needs_compiling(suite, each) for each in DIRECTIONS):
        return f"Compiling {suite.label}, this once only"
    return f"{verb} {suite.label} ({adapter.name})"


def choose_fastest(
    plan: Plan, buffers: Buffers, channel: Channel, catalogue: Catalogue
) -> dict[str, str]:
    trials = _open_trials(plan, catalogue)
    won = {key: _winner(plan, *trial, buffers, channel) for key, trial in trials.items()}
    return kept_choices(plan, catalogue) | won


def trial_entries(plan: Plan, catalogue: Catalogue) -> list[tuple[Adapter, Suite]]:
    """List every implementation and suite that the trials will run."""
    trials = _open_trials(plan, catalogue).values()
    return [(adapter, suite) for suite, able in trials for adapter in able]


def _open_trials(plan: Plan, catalogue: Catalogue) -> dict[str, tuple[Suite, list[Adapter]]]:
    if FASTEST not in plan.implementations:
        return {}
    kept = kept_choices(plan, catalogue)
    return {key: trial for key, trial in contenders(plan, catalogue).items() if key not in kept}


def _raced_sizes(plan: Plan, suite: Suite, able: Sequence[Adapter]) -> list[int]:
    """The plan's shortest, middle and longest message, each cut down to what a trial can afford."""
    speed = min(each.rough_speed(suite, "encrypt") for each in able)
    most = min(CHUNK_BYTES, max(_TRIAL_BYTES // 8, int(speed * _LONGEST_SECONDS)))
    sizes = [min(most, cut.size) for cut in cuts_of(plan)]
    sizes = [size for size in sizes if not suite.why_not_length(size)] or [most]
    return list(dict.fromkeys([sizes[0], sizes[len(sizes) // 2], sizes[-1]]))


def _message_calls(
    adapter: Adapter, suite: Suite, size: int, aad: bytes, buffers: Buffers
) -> list[Callable[[], object]]:
    """Bind a call for each direction. The first makes the ciphertext that the second takes."""
    count = max(1, min(_TRIAL_MESSAGES, _TRIAL_BYTES // size))
    key, ivs = os.urandom(suite.key_bytes), memoryview(os.urandom(count * suite.iv_bytes))
    sides = (memoryview(os.urandom(count * size)), buffers.encrypted, buffers.decrypted)
    return [
        adapter.messages(suite, key, each).bind(Packets(size, count, source, target, ivs, aad))
        for each, (source, target) in zip(DIRECTIONS, pairwise(sides), strict=True)
    ]


def _calls(
    plan: Plan, adapter: Adapter, suite: Suite, sizes: Sequence[int], buffers: Buffers
) -> list[Callable[[], object]]:
    """Check the implementation, and bind calls like the plan's. They must be timed in order."""
    if isinstance(suite.cipher, PublicKeyCipher):
        pair = adapter.key_pair(suite)
        return [partial(pair.encrypt, b"key"), partial(pair.decrypt, pair.encrypt(b"key"))]
    check_implementation(adapter, suite)
    if plan.scope == "message":
        aad = os.urandom(aad_bytes(plan, suite))
        return [call for n in sizes for call in _message_calls(adapter, suite, n, aad, buffers)]
    # A mode that takes less than a block at a time still runs the cipher as often.
    length = _TRIAL_BYTES * suite.unit // (suite.cipher.block_size or suite.unit)
    # Random data: on zeros, ECB would look up the same table entries for every block.
    data = memoryview(os.urandom(length))
    key, iv = os.urandom(suite.key_bytes), os.urandom(suite.iv_bytes)
    contexts = [adapter.open(suite, key, iv, each) for each in DIRECTIONS]
    return [context.bind(data, buffers.encrypted) for context in contexts]


def _winner(
    plan: Plan, suite: Suite, able: list[Adapter], buffers: Buffers, channel: Channel
) -> str:
    """Hold one trial. The implementations take turns, so a disturbance falls on all of them."""
    sizes = _raced_sizes(plan, suite, able)
    names = suite.cipher.name, suite.key_bits, suite.mode.name
    entries = {adapter: Case("", *names, adapter.name, "encrypt") for adapter in able}
    calls: dict[Adapter, list[Callable[[], object]]] = {}
    turns: dict[Adapter, list[list[float]]] = {}
    for adapter in able * _TURNS if len(able) > 1 else ():
        if entries[adapter] in channel.failed:
            continue
        with channel.working(Working(announcement("Trying", adapter, suite), (entries[adapter],))):
            if adapter not in calls:
                calls[adapter] = _calls(plan, adapter, suite, sizes, buffers)
            times = [min(loop_seconds(call, 1) for _ in range(_TRIES)) for call in calls[adapter]]
            turns.setdefault(adapter, []).append(times)
    seconds = {
        adapter.name: [min(times) for times in zip(*turns[adapter], strict=True)]
        for adapter in turns
        if entries[adapter] not in channel.failed
    }
    # If all failed, the first is run, and its cases fail with the reason.
    return quickest(seconds) if seconds else able[0].name


def quickest(seconds: Mapping[str, Sequence[float]]) -> str:
    """Pick the winner by the geometric mean of its times.

    With a sum, slow encryption would hide a difference in decryption.
    """
    scores = {name: geometric_mean(times) for name, times in seconds.items()}
    return next(name for name in scores if scores[name] <= _NEAR_TIE * min(scores.values()))
