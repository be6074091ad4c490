"""The interface behind which every implementation stands."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from ciphers.catalogue import Direction, Suite

#: Bytes that a target buffer must have to spare; OpenSSL asks for a block more than it writes.
SLACK = 64

TAG_MISMATCH = "The authentication tag does not match: the data or the key is wrong."


class Context(ABC):
    """A keyed cipher in one mode and direction. It keeps its chaining state between calls.

    It takes multiples of `Suite.unit` bytes and writes as many as it reads. Padding, ciphertext
    stealing and partial blocks belong to `ciphers.stream`.
    """

    @abstractmethod
    def bind(self, source: memoryview, target: memoryview) -> Callable[[], object]:
        """A call that transforms `source` into `target`, with nothing else left to do in it.

        This is what the benchmark times. The buffers must not overlap, and `target` must be
        at least `SLACK` bytes longer than `source`.
        """

    def process(self, source: memoryview, target: memoryview) -> None:
        self.bind(source, target)()

    def transform(self, data: bytes) -> bytes:
        target = memoryview(bytearray(len(data) + SLACK))
        self.process(memoryview(data), target)
        return bytes(target[: len(data)])

    def set_counter(self, counter: bytes) -> None:
        """In CTR mode, go on from that counter block. Only if `Adapter.can_set_counter`."""
        raise NotImplementedError

    def tag(self) -> bytes:
        """End an encryption: its authentication tag, empty in modes that have none."""
        return b""

    def verify(self, tag: bytes) -> None:  # noqa: B027
        """End a decryption; raises `IntegrityError` if the mode has a tag and this is not it."""


class Adapter(ABC):
    """One implementation. It never sees `cts`, which is built on its `cbc`."""

    name: str
    summary: str
    #: Threads need this to share out CTR mode.
    can_set_counter = False

    @abstractmethod
    def why_not(self, suite: Suite) -> str | None:
        """Why this implementation lacks the suite, if it does. Quick: imports nothing heavy."""

    @abstractmethod
    def open(self, suite: Suite, key: bytes, iv: bytes, direction: Direction) -> Context:
        """Key a context; raises `UnsupportedError` for a key that the library refuses."""

    @abstractmethod
    def version(self) -> str:
        """The library behind it, with its version."""

    def runs_here(self) -> bool:
        """Whether this processor can run it at all."""
        return True

    def needs_compiling(self, suite: Suite, direction: Direction) -> bool:
        """Whether `open` would first have to compile code, which takes a second or so."""
        return False

    def lacks(self, what: str) -> str:
        return f"{self.name} has no {what}."
