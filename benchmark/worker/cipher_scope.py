"""The `cipher` scope: a pass feeds the input through a context that is already keyed."""

from collections.abc import Iterator
from itertools import pairwise

from benchmark.plan.cases import Job
from benchmark.plan.definition import Operation
from benchmark.worker.input_reader import same, spoil
from benchmark.worker.sampler import Call, GroupTools, Pulse, SymmetricSampler
from benchmark.worker.stopwatch import Timing, call_seconds
from ciphers.adapters.context import Context
from ciphers.modes.endings import padding
from ciphers.stream import crypt
from ciphers.suite import DIRECTIONS, Direction

_PROBE_BYTES = 2**15


class CipherSampler(SymmetricSampler):
    def __init__(self, job: Job, tools: GroupTools) -> None:
        super().__init__(job, tools)
        self._openings = {
            each: job.adapter.opening(job.suite, self.key, self.iv, each, b"", self.threads(each))
            for each in DIRECTIONS
        }
        self._check_ending()

    def threads(self, direction: Direction) -> int:
        """Count the threads for one direction. A direction that cannot be shared out gets one."""
        return self.job.threads if direction in self.job.suite.mode.parallel else 1

    def open(self, direction: Direction) -> Context:
        return self._openings[direction]()

    def _check_ending(self) -> None:
        """Check the padding or stealing at this length, which the timed contexts leave out."""
        job, block = self.job, self.job.suite.cipher.block_size or self.job.suite.unit
        length = min(job.input.size, 2 * block + job.input.size % block)
        message = bytes(self.tools.reader.load(0)[:length])
        keyed = (job.adapter, job.suite, self.key, self.iv)
        if crypt(*keyed, "decrypt", crypt(*keyed, "encrypt", message)) != message:
            raise self.round_trip_failed()

    def _filled(self, chunk: memoryview) -> memoryview:
        """Fill the input's last chunk up to the length that the cipher really works on."""
        suite = self.job.suite
        fill = padding(len(chunk), suite.unit)
        if len(fill) == suite.unit and not suite.mode.ending.added(suite, len(chunk)):
            return chunk
        filled = self.tools.reader.buffers.plain[: len(chunk) + len(fill)]
        filled[len(chunk) :] = fill
        return filled

    def _bound(self, direction: Direction, length: int) -> Call:
        """Bind a call on a new context. Its output is thrown away."""
        buffers = self.tools.reader.buffers
        data = buffers.plain if direction == "encrypt" else buffers.encrypted
        return self.open(direction).bind(data[:length], buffers.decrypted)

    def guess_round_trip(self) -> dict[Operation, float]:
        size = self.job.input.size
        probe = self.tools.reader.load(0)
        if self.job.threads == 1:
            probe = probe[:_PROBE_BYTES]
        length = len(probe) + -len(probe) % self.job.suite.unit
        return {
            direction: call_seconds(self._bound(direction, length)) * size / len(probe)
            for direction in DIRECTIONS
        }

    def time_slices(
        self,
        context: Context,
        direction: Direction,
        source: memoryview,
        target: memoryview,
        timing: Timing,
    ) -> None:
        """Take the source through the context once. The last slice also takes what is left over."""
        step = self.slice_bytes(direction)
        edges = [*range(0, max(1, len(source) - step + 1), step), len(source)]
        calls = [context.bind(source[at:end], target[at:]) for at, end in pairwise(edges)]
        self.tools.stopwatch.pieces(calls, [end - at for at, end in pairwise(edges)], timing)

    def time_round_trip(self, timings: dict[Operation, Timing], pulse: Pulse) -> None:
        """Time a round trip. A long pass is timed as it is checked, and a short one afterwards."""
        buffers, stopwatch = self.tools.reader.buffers, self.tools.stopwatch
        encryptor, decryptor = self.open("encrypt"), self.open("decrypt")
        loops = {each: self.open(each) for each in DIRECTIONS if timings[each].passes > 1}
        steps: dict[Direction, tuple[Context, memoryview]] = {
            "encrypt": (encryptor, buffers.encrypted),
            "decrypt": (decryptor, buffers.decrypted),
        }
        for chunk, done in self.tools.reader.chunks():
            plain = self._filled(chunk) if done == 1 else chunk
            data = {"encrypt": plain, "decrypt": buffers.encrypted[: len(plain)]}
            for direction, (context, target) in steps.items():
                spoil(target, plain)
                if direction in loops:
                    context.process(data[direction], target)
                else:
                    self.time_slices(
                        context, direction, data[direction], target, timings[direction]
                    )
            if not same(plain, buffers.decrypted[: len(plain)]):
                raise self.round_trip_failed()
            for direction, context in loops.items():
                stopwatch.time(context.bind(data[direction], buffers.decrypted), timings[direction])
            pulse(done)
        decryptor.verify(encryptor.tag())

    def steady_pass(self, direction: Direction) -> tuple[Call, int]:
        chunk = self.tools.reader.load(0)
        whole = len(chunk) == self.job.input.size
        length = len(self._filled(chunk) if whole else chunk)
        if most := self.job.suite.most_bytes:
            return self._endless(direction, length, most).__next__, len(chunk)
        return self._bound(direction, length), len(chunk)

    def _endless(self, direction: Direction, length: int, most: int) -> Iterator[object]:
        """Make one call at each step. Start a new message before its length limit is reached."""
        while True:
            call = self._bound(direction, length)
            for _ in range(most // length):
                yield call()

    def overhead_seconds(self, direction: Direction) -> float | None:
        return call_seconds(self._bound(direction, self.job.suite.unit))
