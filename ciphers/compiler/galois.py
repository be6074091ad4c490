"""Polynomials in GF(2^128), with the bit order of SP 800-38D, evaluated at a fixed point H.

With carry-less multiplication, a group of blocks is multiplied by descending powers of H, and the
sum is reduced once. Elsewhere each block is multiplied by H, four bits at a time, from a table.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import cast

from ciphers.compiler import emit, wide
from ciphers.compiler.grouping import together
from ciphers.compiler.kernel import Kernel, compiled
from ciphers.compiler.lanes import Lanes
from ciphers.compiler.memory import Memory, stack
from ciphers.compiler.wide import BLOCK

Words = Sequence[Lanes]
#: The registers in a group.
GROUP = 8
#: Where the XOR of each power's halves lies, counted from that power.
_FOLDED = GROUP * 64
#: The field's polynomial, as it lies in the high half of a mirrored block.
_POLYNOMIAL = 0xC2 << 56


def table_bytes(vectors: bool) -> int:
    """The room for what `prepare` writes, and for a register that is loaded from its end."""
    return 2 * _FOLDED + 64 if vectors else 16 * BLOCK


def register_bytes(vectors: bool) -> int:
    """The bytes that one carry-less multiplication takes, or 0 if the table must be used."""
    widths = (emit.target().vector_bits // 8, BLOCK) if vectors else ()
    return next(filter(wide.multiplies, widths), 0)


def prepare(vectors: bool, point: Memory, table: Memory) -> None:
    """Fill the table for the block H at `point`."""
    if width := register_bytes(vectors):
        _write_powers(width, point, table)
    else:
        _write_multiples(point, table)


def horner(vectors: bool) -> Kernel:
    """The kernel `(table, digest, data, size)`. For each block X, the digest Y becomes (Y + X)·H.

    A last block that is not full is filled with zeros.
    """
    return Kernel("horner" if vectors else "horner-scalar", absorb, vectors)


def absorb(vectors: bool, table: Memory, digest: Memory, data: Memory, size: int) -> None:
    if width := register_bytes(vectors):
        _by_powers(width, table, digest, data, size)
    else:
        _by_multiples(table, digest, data, size)


# With carry-less multiplication. A block is mirrored, so that its bits lie in the order of their
# degrees. That order is backwards, which H makes up for by being shifted one place.


def element(source: Memory) -> Lanes:
    return wide.mirrored(wide.load(source, BLOCK))


def store(target: Memory, value: Lanes) -> None:
    wide.store(target, wide.mirrored(value))


def _products(x: Lanes, power: Lanes, folded: Lanes) -> Words:
    """Work out the three products of Karatsuba's multiplication."""
    middle = wide.carry_less(x ^ wide.swapped(x), folded, 0)
    return wide.carry_less(x, power, 0), middle, wide.carry_less(x, power, 1)


def _added(sums: Words, x: Lanes, powers: Memory) -> Words:
    width = wide.width_of(x)
    products = _products(x, wide.load(powers, width), wide.load(powers + _FOLDED, width))
    return [a ^ b for a, b in zip(sums, products, strict=True)]


def _reduced(sums: Words) -> Lanes:
    """Montgomery's reduction, half a block at a time."""
    low, middle, high = sums
    polynomial = Lanes.numbers([_POLYNOMIAL] * 2, 64)
    middle ^= low ^ high ^ wide.swapped(low) ^ wide.carry_less(low, polynomial, 0)
    return wide.summed(high ^ wide.swapped(middle) ^ wide.carry_less(middle, polynomial, 0))


def _nothing(width: int) -> Lanes:
    return Lanes.numbers([0] * (width // 8), 64)


def _no_sums(width: int) -> Words:
    return [_nothing(width)] * 3


@compiled
def _write_powers(width: int, point: Memory, table: Memory) -> None:
    high, low = point.words(64, "big")[0], point.words(64, "big")[1]
    carry = -(high >> 63)
    h = Lanes.side_by_side((low << 1 | carry & 1, (high << 1 | low >> 63) ^ carry & _POLYNOMIAL))
    power = h
    for at in range(GROUP * width - BLOCK, -1, -BLOCK):
        wide.store(table + at, power)
        wide.store(table + _FOLDED + at, power ^ wide.swapped(power))
        power = _reduced(_products(power, h, h ^ wide.swapped(h)))


@compiled
def _by_powers(width: int, table: Memory, digest: Memory, data: Memory, size: int) -> None:
    group, y, at = GROUP * width, element(digest), 0
    while at < size:
        end = min(at + group, size)
        powers = table + (group - (end - at)) // BLOCK * BLOCK
        carried, sums = wide.resized(y, width), _no_sums(width)
        while at < end:
            if end - at >= width:
                x, step = wide.load(data + at, width), width
            else:
                x, step = wide.resized(_last_block(data + at, end - at), width), BLOCK
            sums = _added(sums, wide.mirrored(x) ^ carried, powers)
            carried, powers, at = _nothing(width), powers + step, at + step
        y = _reduced(sums)
    store(digest, y)


@compiled
def _last_block(data: Memory, size: int) -> Lanes:
    """What `wide.padded` gives, but put together in registers, which is quicker."""
    if size >= BLOCK:
        return wide.load(data, BLOCK)
    low = high = Lanes.of(0, 64)
    if size >= 8:
        low, high = data.words(64)[0], (data + size - 8).words(64)[0] >> 8 >> 8 * (15 - size)
    else:
        for at in range(size):
            low |= Lanes.of(data[at], 64) << 8 * at
    return Lanes.side_by_side((low, high))


def group_in_steps(table: Memory, y: Lanes, data: Memory, width: int) -> Iterator[Lanes]:
    """Take in one whole group, with a pause after each register. The last value is the digest.

    The first register comes last, because only that one must wait for the digest so far.
    """
    sums = _no_sums(width)
    for at in range(0, GROUP * width, width)[::-1]:
        x = wide.mirrored(wide.load(data + at, width))
        x = x if at else x ^ wide.resized(y, width)
        sums = [wide.pinned(each) for each in _added(sums, x, table + at)]
        yield y
    yield _reduced(sums)


# With a table. A block is big-endian words as wide as addresses, so a right shift multiplies by x.


def _words(block: Memory) -> Memory:
    return block.words(emit.target().address_bits, "big")


def _entry(table: Memory, index: int) -> Memory:
    return (table + BLOCK * index).aligned(emit.target().address_bits)


def _read(words: Memory) -> Words:
    return [words[n] for n in range(8 * BLOCK // words.bits)]


def _write(words: Memory, values: Words) -> None:
    for n, value in enumerate(values):
        words[n] = value


def _xor(left: Words, right: Words) -> Words:
    return [a ^ b for a, b in zip(left, right, strict=True)]


def _shifted(words: Words, distance: int) -> list[Lanes]:
    pairs = pairwise(words)
    return [words[0] >> distance, *(a << a.bits - distance | b >> distance for a, b in pairs)]


def _times_x(words: Words) -> Words:
    first, *rest = _shifted(words, 1)
    return [first ^ -(words[-1] & 1) & 0xE1 << first.bits - 8, *rest]


@compiled
def _write_multiples(point: Memory, table: Memory) -> None:
    """Entry n is H times the polynomial of four bits n, whose highest bit is the constant."""
    table.fill(0, BLOCK)
    multiple, bit = _read(_words(point)), 8
    while bit:
        for known in range(0, 16, 2 * bit):
            _write(_entry(table, known + bit), _xor(_read(_entry(table, known)), multiple))
        multiple, bit = _times_x(multiple), bit >> 1


@compiled
def _by_multiples(table: Memory, digest: Memory, data: Memory, size: int) -> None:
    y, spare = _read(_words(digest)), stack(BLOCK)
    for at in range(0, size, BLOCK):
        x = _xor(y, _read(_words(wide.padded(data + at, size - at, spare))))
        y = _remainder(_product(table, x))
    _write(_words(digest), y)


def _product(table: Memory, x: Words) -> Words:
    return (_from_the_stack if emit.target().microcontroller else _from_registers)(table, x)


@compiled
def _from_registers(table: Memory, x: Words) -> Words:
    product = _no_product(x)
    for _ in range(emit.target().address_bits // 4):
        product, x = _combed(table, product, x)
    return product


@compiled
def _from_the_stack(table: Memory, x: Words) -> Words:
    """Multiply on a microcontroller, whose registers hold the product and little more."""
    kept, product, bit = stack(BLOCK, 4).aligned(32), _no_product(x), 0
    _write(kept, x)
    while bit < 32:
        product = _combed_in_place(table, product, kept, bit)
        bit += 4
    return product


def _combed_in_place(table: Memory, product: Words, x: Memory, bit: int) -> Words:
    words = list(product)
    for n in reversed(range(len(words))):
        (words[n],) = together([_shifted(words, 4)[n]])
    for n in range(4):
        multiple = Memory.at(_entry(table, cast(int, x[n] >> bit & 15)).address.settled())
        for k in (0, 2):
            pair = [multiple.aligned(32)[k + each] for each in range(2)]
            words[n + k : n + k + 2] = together(_xor(words[n + k : n + k + 2], pair))
    return words


def _no_product(x: Words) -> Words:
    return [Lanes.of(0, x[0].bits)] * (2 * len(x))


def _combed(table: Memory, product: Words, x: Words) -> tuple[Words, Words]:
    """Add the multiples for the lowest four bits of each word of x, and drop those bits."""
    product = _shifted(product, 4)
    for n, word in enumerate(x):
        multiple = _read(_entry(table, cast(int, word & 15)))
        product[n : n + len(x)] = _xor(product[n : n + len(x)], multiple)
    return product, [word >> 4 for word in x]


def _remainder(product: Words) -> Words:
    """Reduce a product, using x^128 = 1 + x + x^2 + x^7."""
    words, count = list(product), len(product) // 2
    for n in reversed(range(count)):
        word, bits = words.pop(), product[0].bits
        words[n] ^= word ^ word >> 1 ^ word >> 2 ^ word >> 7
        words[n + 1] ^= word << bits - 1 ^ word << bits - 2 ^ word << bits - 7
    return words
