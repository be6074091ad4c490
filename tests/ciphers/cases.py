"""Suites and seeded inputs for the tests of this folder."""

from random import Random

from ciphers.adapters import implementations_of
from ciphers.catalogue import BLOCK_CIPHERS, BLOCK_MODES, SYMMETRIC_CIPHERS, Suite

BLOCK_SUITES = [Suite.named(cipher, mode) for cipher in BLOCK_CIPHERS for mode in BLOCK_MODES]
SUITES = [
    Suite.named(name, mode) for name, cipher in SYMMETRIC_CIPHERS.items() for mode in cipher.modes
]


def label(value):
    return value.label if isinstance(value, Suite) else None


def keyed(suite):
    """The suite with a key and an IV, as `crypt` and `open_context` take them."""
    random = Random(suite.label)
    return suite, random.randbytes(suite.key_bytes), random.randbytes(suite.iv_bytes)


def message(length):
    return Random(length).randbytes(length)


def kernels_of(suite):
    return [name for name in implementations_of(suite) if name.startswith("builtin")]
