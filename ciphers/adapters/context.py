"""A keyed cipher, whichever implementation is behind it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cache

from ciphers.suite import Suite

#: Bytes that a target buffer must have to spare; OpenSSL asks for a block more than it writes.
SLACK = 64
TAG_MISMATCH = "The authentication tag does not match: the data or the key is wrong."


class Context(ABC):
    """A keyed cipher in one mode and direction. It keeps its chaining state between calls.

    It takes multiples of `Suite.unit` bytes and writes as many as it reads. If the mode's
    `Ending` is `in_context`, the last call may have any length. Other endings work outside it.
    """

    @abstractmethod
    def bind(self, source: memoryview, target: memoryview) -> Callable[[], object]:
        """Return a call that transforms `source` into `target`, and does no other work.

        This is what the benchmark times. The buffers must not overlap, and `target` must be
        at least `SLACK` bytes longer than `source`.
        """

    def process(self, source: memoryview, target: memoryview) -> None:
        self.bind(source, target)()

    def transform(self, data: bytes) -> bytes:
        target = memoryview(bytearray(len(data) + SLACK))
        self.process(memoryview(data), target)
        return bytes(target[: len(data)])

    def first_counter(self, iv: bytes) -> bytes:
        """The counter or the tweak with which a message starts under that IV."""
        return iv

    def set_counter(self, counter: bytes) -> None:
        """Go on from this counter block or tweak.

        Call it only if `Adapter.sets_counters` is set.
        """
        raise NotImplementedError

    def tag(self) -> bytes:
        """End an encryption, and return its tag. The tag is empty in a mode that has none."""
        return b""

    def verify(self, tag: bytes) -> None:  # noqa: B027
        """End a decryption. Raise `IntegrityError` if the mode has a tag and `tag` is wrong."""


#: A function that takes a message's IV and associated data, and returns a context under a key that
#: is already set. The context from the previous call must no longer be used.
Opener = Callable[[bytes, bytes], Context]


def opener_for(suite: Suite, new: Opener) -> Opener:
    """Make an opener of `new`, which keys a context. A mode without state reuses its first one."""
    return cache(new) if suite.mode.stateless else new
