"""Which kernels a suite needs. Naming them imports no cipher and no Numba."""

import ctypes
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from ciphers.catalogue import Direction, Suite
from ciphers.errors import UnsupportedError
from ciphers.kernels.cache import Kernel
from ciphers.kernels.keys import why_not_key

if TYPE_CHECKING:
    from ciphers.kernels.algorithm import Algorithm

#: Room for the largest expanded key, which is Blowfish's.
SCHEDULE_BYTES = 4 * (18 + 4 * 256)
_Schedule = ctypes.c_uint32 * (SCHEDULE_BYTES // 4)
#: CTR writes its counters a strip at a time, which holds a whole number of any cipher's batches.
STRIP = 12 * 1024
#: AES instructions outrun the second-level cache, so their strip must never leave the first.
SHORT_STRIP = 2 * 1024


def algorithm_name(suite: Suite) -> str:
    """Rounds are unrolled, so AES is another algorithm at each key size."""
    return f"aes{suite.key_bits}" if suite.cipher.name == "aes" else suite.cipher.name


@cache
def algorithm_named(name: str) -> "Algorithm":
    """After a hyphen, a name may have a module with other rounds for the same key schedule."""
    name, _, variant = name.partition("-")
    module = variant or ("aes" if name.startswith("aes") else name.removeprefix("3"))
    algorithm: Algorithm = import_module(f"ciphers.kernels.{module}").ALGORITHMS[name]
    return algorithm


@dataclass(frozen=True)
class Recipe:
    #: (key, its length, effective bits, inverse, schedule)
    setup: Kernel
    #: Whether the cipher runs backwards, as it does only to decrypt ECB and CBC.
    inverse: bool
    #: (schedule, source, target, size), then the chaining value or 0, then the address of `ecb`.
    mode: Kernel
    ecb: Kernel | None = None

    @property
    def kernels(self) -> list[Kernel]:
        return [kernel for kernel in (self.setup, self.mode, self.ecb) if kernel]


def setup_kernel(cipher: str) -> Kernel:
    return Kernel("modes", "setup", (cipher.partition("-")[0],), arity=5)


def expanded(
    setup: Kernel, suite: Suite, key: bytes, inverse: bool
) -> ctypes.Array[ctypes.c_uint32]:
    """The key's schedule. A kernel trusts its arguments, so the key is checked here."""
    if reason := why_not_key(suite, key):
        raise UnsupportedError(reason)
    schedule = _Schedule()
    setup.load().call(
        bytes(key), len(key), suite.effective_bits or suite.key_bits, inverse, schedule
    )
    return schedule


@cache
def recipe(cipher: str, block: int, mode: str, direction: Direction, lanes: str) -> Recipe:
    setup = setup_kernel(cipher)
    inverse = direction == "decrypt" and mode in ("ecb", "cbc")
    ecb = Kernel("modes", "ecb", (cipher, "decrypt" if inverse else "encrypt", lanes), arity=5)
    match mode, direction:
        case "ecb", _:
            return Recipe(setup, inverse, ecb)
        case "ctr", _:
            strip = SHORT_STRIP if cipher.endswith("-aesni") else STRIP
            return Recipe(setup, inverse, Kernel("modes", "ctr", (block, strip), arity=6), ecb)
        case "cbc" | "cfb", "decrypt":
            outer = Kernel("modes", f"{mode}_decrypt", (block,), arity=6)
            return Recipe(setup, inverse, outer, ecb)
        case "cfb8", _:
            return Recipe(setup, inverse, Kernel("modes", "cfb8", (cipher, direction), arity=5))
        case _:
            return Recipe(setup, inverse, Kernel("modes", "chained", (cipher, mode), arity=5))
