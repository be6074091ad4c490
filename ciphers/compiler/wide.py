"""Blocks of 128 bits that stay whole: one, two or four of them fill a vector register."""

from collections.abc import Iterator, Sequence
from itertools import islice

from llvmlite import ir

from ciphers.compiler import emit
from ciphers.compiler.emit import BYTE, builder, register_type, shuffle
from ciphers.compiler.kernel import compiled
from ciphers.compiler.lanes import Lanes
from ciphers.compiler.memory import Memory
from ciphers.compiler.rounds import States, with_output

BLOCK = 16


def load(source: Memory, width: int, registers: int = 1) -> Lanes:
    """So many registers, each of `width` bytes."""
    kind = register_type(8 * BLOCK, width // BLOCK)
    places = (source + n * width for n in range(registers))
    return Lanes([builder().load(place.base, typ=kind, align=1) for place in places])


def store(target: Memory, blocks: Lanes) -> None:
    for n, register in enumerate(blocks.registers):
        builder().store(register, (target + n * width_of(blocks)).base, align=1)


def store_words(target: Memory, words: Sequence[Lanes]) -> None:
    """Write one aligned block, in one store if possible.

    A vector load soon after several small stores would have to wait for them.
    """
    if emit.target().hosted:
        target.store(Lanes.side_by_side(words))
    else:
        for n, word in enumerate(words):
            Memory(target.base, word.bits, align=4)[n] = word


def width_of(blocks: Lanes) -> int:
    """The bytes in each register."""
    return int(blocks.kind.count) * blocks.bits // 8


def shuffled(blocks: Lanes, order: Sequence[int]) -> Lanes:
    """Each block with its bytes in that order. A position outside the block gives zero."""
    width = width_of(blocks)
    kind = ir.VectorType(BYTE, width)
    picked = [at + n if 0 <= n < BLOCK else width for at in range(0, width, BLOCK) for n in order]
    registers = blocks.read_as(kind).registers
    return Lanes([shuffle(each, kind(None), picked) for each in registers]).read_as(blocks.kind)


def mirrored(blocks: Lanes) -> Lanes:
    """Each block with its last byte first."""
    return shuffled(blocks, range(BLOCK)[::-1])


def swapped(blocks: Lanes) -> Lanes:
    """Each block with its halves exchanged."""
    return shuffled(blocks, [n ^ 8 for n in range(BLOCK)])


def resized(blocks: Lanes, width: int) -> Lanes:
    """The first register, cut to `width` bytes or filled up with zeros."""
    register, halves = blocks.registers[0], blocks.kind.count
    order = [n if n < halves else halves + n % halves for n in range(width // 8)]
    return Lanes([shuffle(register, register.type(None), order)])


def summed(blocks: Lanes) -> Lanes:
    """The XOR of all the blocks in one register."""
    (register,) = blocks.registers
    while half := register.type.count // 4 * 2:
        low, high = (shuffle(register, register, range(n, n + half)) for n in (0, half))
        register = builder().xor(low, high)
    return Lanes([register])


def multiplies(width: int) -> bool:
    """Whether the processor has carry-less multiplication for registers of so many bytes."""
    return emit.target().x86_has("pclmul" if width == BLOCK else "vpclmulqdq")


def carry_less(left: Lanes, right: Lanes, half: int) -> Lanes:
    """For each block, the carry-less product of the low halves (0) or of the high halves (1)."""
    bits = 8 * width_of(left)
    name = "llvm.x86.pclmulqdq" + (f".{bits}" if bits > 128 else "")
    return left.combine(right, lambda a, b: emit.call(name, a.type, (a, b, BYTE(0x11 * half))))


def pinned(blocks: Lanes) -> Lanes:
    """The same value. The compiler must work out such values in the order of these calls."""
    kind = ir.FunctionType(blocks.kind, [blocks.kind])
    empty = ir.InlineAsm(kind, "", "=v,0" if width_of(blocks) == 64 else "=x,0", side_effect=True)
    return Lanes([builder().call(empty, [each]) for each in blocks.registers])


def interleaved(rounds: States, steps: Iterator[Lanes]) -> tuple[Lanes, list[Lanes]]:
    """Write a step of other work after each round, to fill the units that the rounds leave idle.

    Returns the output of the rounds, and what each step gave.
    """
    results: list[Lanes] = []
    for (state,) in emit.fenced(with_output(rounds)):
        # The next round goes on from the pinned registers.
        state.registers = pinned(state).registers
        results += islice(steps, 1)
    return state, [*results, *steps]


@compiled
def padded(data: Memory, size: int, spare: Memory) -> Memory:
    """The first block of `size` bytes. If they do not fill it, it is a copy that ends in zeros."""
    if size >= BLOCK:
        return data
    spare.fill(0, BLOCK)
    data.copy_to(spare, size)
    return spare
