"""What a cipher's module gives the kernels."""

from collections.abc import Callable, Generator, Iterator, MutableSequence, Sequence
from dataclasses import dataclass
from typing import Literal

from ciphers.kernels.lanes import Lanes, Schedule

Block = Sequence[Lanes]
#: Yields the state after each round, and returns the output block.
Rounds = Generator[Block, None, Block]
Transform = Callable[[Block, Schedule], Rounds]
Words = MutableSequence[int]


@dataclass(frozen=True)
class Batch:
    """How many blocks go through the rounds together, where none waits for another."""

    #: Each word in a register of its own, side by side in vector registers, or sliced: one byte or
    #: one bit a register.
    form: Literal["words", "vectors", "bytes", "bits"] = "words"
    #: Registers for each word. Independent ones hide one another's latency.
    registers: int = 1
    #: A batch takes about as long as this many single blocks; a shorter tail goes one by one.
    cost: int = 1
    #: For "bytes": the word at which each table starts. They fill the rest of the schedule.
    tables: range = range(0)
    #: Each register does a whole round before the next starts it, which spills fewer of them.
    in_turns: bool = False


@dataclass(frozen=True)
class Algorithm:
    word_bits: int
    block_words: int
    byte_order: Literal["little", "big"]
    #: (key, its length, RC2's effective bits, whether for `decrypt`, schedule), for Numba.
    expand: Callable[[Words, int, int, int, Words], None]
    encrypt: Transform
    decrypt: Transform
    batch: Batch
    #: A permutation of a block's bits before the rounds, and its inverse after them. It commutes
    #: with XOR, so a chained mode keeps its feedback permuted and never waits for it.
    enter: Callable[[Block], Block] = tuple
    leave: Callable[[Block], Block] = tuple

    @property
    def block_bytes(self) -> int:
        return self.word_bits // 8 * self.block_words


def with_output(rounds: Rounds) -> Iterator[Block]:
    """The state after each round, and then the output block."""
    yield (yield from rounds)


def output(rounds: Rounds) -> Block:
    """Run all the rounds."""
    *_, block = with_output(rounds)
    return block
