"""What the three file formats have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from ciphers.adapters import each_implementation, open_context
from ciphers.catalogue import DIRECTIONS, Suite
from ciphers.errors import UnsupportedError
from ciphers.files.source import Source

#: Each piece is valid until the next is asked for.
Pieces = Iterator[bytes | memoryview]

FAILED_CHECK = "The ciphertext did not decrypt back to the input, so nothing was saved."


@dataclass(frozen=True)
class Work:
    """A file's transformation, with its key derived and the data still to come."""

    suite: Suite
    implementation: str
    pieces: Pieces
    #: What the user must know about the result.
    caveat: str = ""


class Format(ABC):
    """A file format, with the secret and the settings to use it."""

    name: ClassVar[str]
    label: ClassVar[str]
    suffix: ClassVar[str]
    #: Only such output can be trusted enough to replace an existing file.
    authenticated: ClassVar[bool] = False

    suite: Suite

    @abstractmethod
    def encrypt(self, source: Source) -> Work: ...

    @abstractmethod
    def decrypt(self, source: Source) -> Work: ...


def chunk_bytes(suite: Suite) -> int:
    """Enough to hide the cost of a call; little enough that the slowest suite cancels at once."""
    return 1 << 20 if suite.mode.authenticated else 1 << 18


def ready_implementation(suite: Suite, key: bytes) -> str:
    """The first implementation that takes the key, libraries first, loaded and compiled."""
    refusal = UnsupportedError(f"No implementation has {suite.label}.")
    for name in each_implementation(suite):
        try:
            for direction in DIRECTIONS:
                context = open_context(name, suite, key, bytes(suite.iv_bytes), direction)
                context.transform(bytes(suite.unit))
        except UnsupportedError as error:
            refusal = error
        else:
            return name
    raise refusal
