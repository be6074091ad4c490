"""The demonstration key and IV, and the cipher that they are used with."""

from dataclasses import dataclass, replace

from ciphers.adapters import each_implementation
from ciphers.catalogue import Direction, Suite
from ciphers.errors import CipherError
from ciphers.stream import crypt

#: Long enough for any cipher; each takes as many bytes from the front as it needs.
KEY = bytes(range(128))
IV = bytes(range(0xA0, 0xB0))


@dataclass(frozen=True)
class Demo:
    """A cipher with a public key and IV, which stay the same in every mode."""

    cipher: str = "aes"
    key_bits: int | None = None
    key_material: bytes = KEY
    iv_material: bytes = IV

    def suite(self, mode: str = "cbc") -> Suite:
        return Suite.named(self.cipher, mode, self.key_bits)

    @property
    def label(self) -> str:
        return self.suite().label.rpartition("-")[0]

    @property
    def block_bytes(self) -> int:
        return self.suite().cipher.block_bytes

    @property
    def key(self) -> bytes:
        return self.key_material[: self.suite().key_bytes]

    def iv(self, mode: str = "cbc") -> bytes:
        return self.iv_material[: self.suite(mode).iv_bytes]

    def with_key(self, key: bytes) -> "Demo":
        return replace(self, key_material=key + self.key_material[len(key) :])

    def with_iv(self, iv: bytes) -> "Demo":
        return replace(self, iv_material=iv + self.iv_material[len(iv) :])

    def implementation(self, mode: str) -> str:
        """A library where one has the suite: it needs no compiling."""
        return next(each_implementation(self.suite(mode)))

    def crypt(self, mode: str, direction: Direction, data: bytes, *, pad: bool = True) -> bytes:
        suite, implementation = self.suite(mode), self.implementation(mode)
        return crypt(implementation, suite, self.key, self.iv(mode), direction, data, pad=pad)


def parse_hex(text: str, length: int, what: str) -> bytes:
    """A key or an IV as typed, with or without spaces between its bytes."""
    try:
        data = bytes.fromhex(text)
    except ValueError:
        data = b""
    if len(data) != length:
        raise CipherError(f"The {what} needs {2 * length} hexadecimal digits (0–9, a–f).")
    return data


def flip_bit(data: bytes, bit: int) -> bytes:
    """Bits count from the left: bit 0 is the highest of the first byte."""
    changed = bytearray(data)
    changed[bit // 8] ^= 0x80 >> bit % 8
    return bytes(changed)
