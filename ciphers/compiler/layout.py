"""Between blocks in memory and words in lanes."""

from collections.abc import Sequence
from typing import Any, cast

from ciphers.compiler.bytewise import WORD_BYTES, Bytewise
from ciphers.compiler.emit import builder, element_at, register_type, shuffle, target
from ciphers.compiler.lanes import Lanes
from ciphers.compiler.memory import Memory
from ciphers.compiler.rounds import ONE_BLOCK, Batch, Block, Rounds
from ciphers.compiler.sliced import Sliced
from ciphers.compiler.striped import Striped

# Processors shuffle cheaply only within each 128 bits of a register.
_GROUP_BITS = 128
#: The forms whose words are made by moving bits between the registers of a word.
_TRANSPOSED: dict[str, type[Sliced | Striped]] = {"bits": Sliced, "stripes": Striped}


class BatchLayout:
    """Loads and stores a batch. Callers must not depend on which lane a block gets."""

    def __init__(self, rounds: Rounds, batch: Batch = ONE_BLOCK) -> None:
        self._rounds = rounds
        self._form = batch.form
        # To slice by bytes is to take each byte for a word.
        bits = 8 if batch.form == "bytes" else rounds.word_bits
        self._words = 8 * rounds.block_bytes // bits
        self._registers = batch.registers
        # Every processor that we compile for is little-endian.
        self._swapped = rounds.byte_order == "big"
        self._group = _GROUP_BITS // bits
        self._lanes = 1 if batch.form == "words" else target().vector_bits // bits
        self._type = register_type(bits, self._lanes)
        self._align = min(target().buffer_alignment, bits // 8)
        self.bytes = rounds.block_bytes * self._lanes * batch.registers

    def load(self, address: Memory) -> Block:
        rows = []
        for first in range(0, self._registers * self._words, self._words):
            row = [self._read(address, first + n) for n in range(self._words)]
            rows.append(self._interleave(row, self._group))
        words = [Lanes(word) for word in zip(*rows, strict=True)]
        return self._rounds.enter(self._in_form(words))

    def store(self, address: Memory, block: Block, mask: Memory | None = None) -> None:
        """With a `mask`, the bytes at that address are XORed in."""
        words = self._as_stored(self._rounds.leave(block))
        rows = zip(*(word.registers for word in words), strict=True)
        values = (each for row in rows for each in self._interleave(list(row), self._words))
        for n, value in enumerate(values):
            masked = value if mask is None else builder().xor(value, self._read(mask, n))
            builder().store(masked, element_at(address.base, self._type, n), self._align)

    def _in_form(self, stored: Block) -> Block:
        """From words as they lie in memory to those that the rounds take."""
        if self._form == "bytes":
            words = (stored[n : n + WORD_BYTES] for n in range(0, len(stored), WORD_BYTES))
            return [cast(Lanes, Bytewise(self._ordered_planes(word))) for word in words]
        block = [self._ordered(word) for word in stored]
        if kind := _TRANSPOSED.get(self._form):
            return [cast(Lanes, kind.from_lanes(word)) for word in block]
        return block

    def _as_stored(self, block: Block) -> Block:
        if self._form == "bytes":
            words = (self._ordered_planes(cast(Bytewise, word).planes) for word in block)
            return [plane for word in words for plane in word]
        if self._form in _TRANSPOSED:
            block = [cast(Sliced | Striped, word).to_lanes() for word in block]
        return [self._ordered(word) for word in block]

    def _ordered_planes(self, planes: Sequence[Lanes]) -> Sequence[Lanes]:
        return planes[::-1] if self._swapped else planes

    def _ordered(self, word: Lanes) -> Lanes:
        return word.byte_swapped() if self._swapped else word

    def _read(self, address: Memory, n: int) -> Any:
        place = element_at(address.base, self._type, n)
        return builder().load(place, typ=self._type, align=self._align)

    def _interleave(self, row: list[Any], ways: int) -> list[Any]:
        """Transpose by log2(ways) perfect shuffles, each of which rotates an index by one bit."""
        if self._lanes == 1:
            return row
        lanes, group, half = self._lanes, self._group, len(row) // 2
        low = [n - n % group + n % group // 2 + n % 2 * lanes for n in range(lanes)]
        high = [index + group // 2 for index in low]
        for _ in range(ways.bit_length() - 1):
            pairs = zip(row[:half], row[half:], strict=True)
            row = [shuffle(*pair, order) for pair in pairs for order in (low, high)]
        return row
