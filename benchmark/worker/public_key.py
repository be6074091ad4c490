"""Sampling the public-key ciphers. Every message has its own public-key work on the clock."""

import tempfile
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from benchmark.plan.cases import Job
from benchmark.plan.definition import Operation
from benchmark.worker.sampler import Call, GroupTools, Pulse, Sampler, SymmetricSampler
from benchmark.worker.stopwatch import Timing, call_seconds, loop_seconds
from ciphers.suite import DIRECTIONS, Direction

#: The public-key calls that are timed between two reports of progress.
_KEY_CALLS = 32


class _PublicKeySampler(Sampler):
    def __init__(self, job: Job, tools: GroupTools) -> None:
        super().__init__(job, tools)
        self.pair = job.adapter.key_pair(job.suite)
        self.key_work = self.pair.generate

    def guess_key_work(self) -> float:
        """Guess from a single call, because finding an RSA key takes long."""
        return loop_seconds(self.key_work, 1)


class HybridSampler(_PublicKeySampler):
    """Samples a hybrid cipher. It wraps a key for each message, and AES encrypts the data."""

    def __init__(
        self, job: Job, tools: GroupTools, symmetric: Callable[[Job, GroupTools], SymmetricSampler]
    ) -> None:
        super().__init__(job, tools)
        suite = job.adapter.hybrid_carrier
        self._data = symmetric(replace(job, suite=suite, operations=DIRECTIONS), tools)
        self._wrapped = self.pair.encrypt(self._data.key)
        self._key_calls: dict[Direction, Call] = {
            "encrypt": partial(self.pair.encrypt, self._data.key),
            "decrypt": partial(self.pair.decrypt, self._wrapped),
        }

    def guess_round_trip(self) -> dict[Operation, float]:
        data, messages = self._data.guess_round_trip(), self.job.cut.messages
        return {
            each: data[each] + messages * call_seconds(self._key_calls[each]) for each in DIRECTIONS
        }

    def time_round_trip(self, timings: dict[Operation, Timing], pulse: Pulse) -> None:
        if self.pair.decrypt(self.pair.encrypt(self._data.key)) != self._data.key:
            raise self.round_trip_failed()
        for half, (direction, call) in enumerate(self._key_calls.items()):
            timing = timings[direction]
            calls = timing.passes * self.job.cut.messages
            for done in range(0, calls, _KEY_CALLS):
                self.tools.stopwatch.time(call, timing, min(_KEY_CALLS, calls - done))
                pulse((half + done / calls) / 3)
            timing.public_key_seconds = timing.own_seconds
        self._data.time_round_trip(timings, lambda done: pulse((2 + done) / 3))

    def steady_pass(self, direction: Direction) -> tuple[Call, int]:
        data_call, covered = self._data.steady_call(direction)
        job, key_call = self.job, self._key_calls[direction]
        calls = max(1, round(job.cut.size / covered))
        keys = max(1, round(calls * covered * job.cut.messages / job.input.size))

        def call() -> None:
            for _ in range(keys):
                key_call()
            for _ in range(calls):
                data_call()

        return call, calls * covered

    def ciphertext_bytes(self) -> int:
        return self.job.cut.messages * len(self._wrapped) + self._data.ciphertext_bytes()


class BlockwiseSampler(_PublicKeySampler):
    """RSA-OAEP on each piece of the input, which is small enough to hold whole."""

    def __init__(self, job: Job, tools: GroupTools, piece_bytes: int, *, on_disk: bool) -> None:
        super().__init__(job, tools)
        self._on_disk, whole, message = on_disk, job.input.size, job.cut.size
        #: No piece reaches over the end of its message.
        self._pieces = [
            slice(at, min(at + piece_bytes, start + message))
            for start in range(0, whole, message)
            for at in range(start, min(start + message, whole), piece_bytes)
        ]
        self._plain = bytes(tools.reader.load(0))
        self._encrypted = self._transform("encrypt", self._plain)
        self._decrypted = b""
        self._encrypted_path = tools.scratch / f"{job.label}.bin"
        if on_disk:
            self._encrypted_path.write_bytes(self._encrypted)

    def _transform(self, direction: Direction, data: bytes) -> bytes:
        if direction == "encrypt":
            return b"".join([self.pair.encrypt(data[piece]) for piece in self._pieces])
        call, size = self.pair.decrypt, self.job.suite.key_bytes
        return b"".join([call(data[at : at + size]) for at in range(0, len(data), size)])

    def _pass(self, direction: Direction) -> None:
        encrypting = direction == "encrypt"
        if self._on_disk:
            path = self.tools.reader.path if encrypting else self._encrypted_path
            output = self._transform(direction, path.read_bytes())
            with tempfile.TemporaryFile(dir=self.tools.scratch) as file:
                # As many bytes as the plaintext has, which itself must not reach the disk.
                file.write(output if encrypting else self._encrypted[: len(output)])
        else:
            output = self._transform(direction, self._plain if encrypting else self._encrypted)
        if encrypting:
            self._encrypted = output
        else:
            self._decrypted = output

    def guess_round_trip(self) -> dict[Operation, float]:
        block = self.job.suite.key_bytes
        blocks = len(self._encrypted) // block
        return {
            "encrypt": blocks * call_seconds(partial(self.pair.encrypt, b"")),
            "decrypt": blocks * call_seconds(partial(self.pair.decrypt, self._encrypted[:block])),
        }

    def time_round_trip(self, timings: dict[Operation, Timing], pulse: Pulse) -> None:
        for direction in DIRECTIONS:
            self.tools.stopwatch.time(partial(self._pass, direction), timings[direction])
            if self._on_disk:
                self._encrypted_path.write_bytes(self._encrypted)
        if self._decrypted != self._plain:
            source = self.tools.reader
            edited = self._on_disk and source.path.read_bytes() != self._plain
            raise source.changed() if edited else self.round_trip_failed()
        pulse(1)

    def steady_pass(self, direction: Direction) -> tuple[Call, int]:
        return partial(self._pass, direction), len(self._plain)

    def ciphertext_bytes(self) -> int:
        return len(self._encrypted)
