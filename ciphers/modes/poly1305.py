"""The authenticator Poly1305 (RFC 8439, section 2.5): h = (h + block) × r, modulo 2^130 - 5.

Between calls h is less than 5 × 2^128, and need not be less than the prime.
"""

from collections.abc import Sequence
from functools import reduce
from operator import add, or_
from typing import Any

from ciphers.compiler import emit
from ciphers.compiler.kernel import Kernel, compiled
from ciphers.compiler.lanes import Lanes
from ciphers.compiler.memory import Memory, stack

#: A number in several words or limbs, the least significant first.
Number = Sequence[Lanes]

BLOCK = 16
CLAMP = 0x0FFFFFFC0FFFFFFC0FFFFFFC0FFFFFFF
#: Where r, s and h lie in the state.
_R, _S, _H, STATE_BYTES = 0, 16, 32, 56


def begin(state: Memory, key: Memory) -> None:
    """Start from a one-time key of 32 bytes."""
    for n, mask in enumerate((CLAMP, CLAMP >> 64, -1, -1)):
        state.aligned(64)[n] = key.aligned(64)[n] & mask
    (state + _H).fill(0, STATE_BYTES - _H)


def finish(state: Memory, tag: Memory) -> None:
    """Write the tag.

    If h + 5 reaches 2^130, then h is at least the prime, and the low 128 bits of its remainder are
    those of h + 5.
    """
    h, _ = resumed(state)
    excess = 5 * (_sum(h, [Lanes.of(5, h[0].bits)])[-1] >> 2)
    for n, word in enumerate(_sum(_sum(h[:-1], [excess]), _words(state + _S))):
        tag.words(word.bits)[n] = word


def absorber(batched: bool) -> Kernel:
    """The kernel `(state, data, size)`. As in the AEAD, zeros fill a last, partial block."""
    scalar = Kernel("poly1305-scalar", _absorb)
    return Kernel("poly1305", _absorb_in_lanes, scalar) if batched else scalar


# One block at a time, in words as wide as the processor's.


def _words(place: Memory, extra: int = 0) -> Number:
    bits = emit.target().address_bits
    return [place.aligned(bits)[n] for n in range(128 // bits + extra)]


def resumed(state: Memory) -> tuple[Number, Number]:
    """Load h and r, for a loop that keeps them in registers and ends with `keep`."""
    return _words(state + _H, 1), _words(state + _R)


def absorbed(h: Number, r: Number, data: Memory, size: int) -> Number:
    """Return h after whole blocks, whose size is known while compiling."""
    for at in range(0, size, BLOCK):
        h = _step(h, r, data + at)
    return h


def keep(state: Memory, h: Number) -> None:
    for n, word in enumerate(_folded(h)):
        (state + _H).aligned(word.bits)[n] = word


def _sum(left: Number, right: Number) -> Number:
    """Add two numbers as long integers, so that the carry flag is used.

    The sum is as long as `left`.
    """
    bits = left[0].bits
    a, b = (
        reduce(or_, (word.resized(bits * len(left)) << bits * n for n, word in enumerate(number)))
        for number in (left, right)
    )
    total = a.combine(b, _as_written)
    return [(total >> bits * n).resized(bits).settled() for n in range(len(left))]


def _as_written(a: Any, b: Any) -> Any:
    """Add out of the optimiser's sight, or it would give each word its own chain of carries."""
    return emit.subroutine(f"sum.{a.type}", a.type, [a, b], lambda *x: emit.builder().add(*x), True)


def _folded(h: Number, block: Number = ()) -> Number:
    """Return h + block. The bits above 2^130 are ready last, and count five times at the bottom."""
    *low, top = h
    rest = [*low, top & 3]
    return _sum(_sum(rest, block) if block else rest, [(top & ~3) + (top >> 2)])


def _step(h: Number, r: Number, data: Memory) -> Number:
    bits, count = r[0].bits, len(r)
    *low, top = _folded(h, [*(data.words(bits)[n] for n in range(count)), Lanes.of(1, bits)])
    # 2^128 stands for 5/4, and clamping has made the upper words of r multiples of 4.
    wrapped = [word + (word >> 2) for word in r]
    product, carried = [], Lanes.of(0, 2 * bits)
    for i in range(count):
        factors = [*r[i::-1], *wrapped[:i:-1]]
        terms = [a.whole_product(b) for a, b in zip(low, factors, strict=True)]
        terms += [(top * wrapped[i]).resized(2 * bits)] if i else []
        column = reduce(add, terms) + carried
        product.append(column.resized(bits))
        carried = column >> bits
    return [*product, top * r[0] + carried.resized(bits)]


@compiled
def _absorb(state: Memory, data: Memory, size: int) -> None:
    h, r = resumed(state)
    whole, last = size - size % BLOCK, stack(BLOCK, 8)
    if whole < size:
        last.fill(0, BLOCK)
        (data + whole).copy_to(last, size - whole)
    for at in range(0, size, BLOCK):
        h = _step(h, r, data + at if at < whole else last + 0)
    keep(state, h)


# Many blocks at once. Each lane sums every n-th block, in five limbs of 26 bits.

_LIMB = 26
_MASK = 2**_LIMB - 1
#: So many vectors of blocks are multiplied, each by its own power of r, before the carries.
_GROUP = 2
#: A shorter message does not repay working out the powers of r.
_LEAST_BYTES = 384


def _lanes() -> int:
    return emit.target().vector_bits // 64


def _limbs(low: Lanes, high: Lanes, top: Lanes | int) -> Number:
    middle = (low >> 52 | high << 12) & _MASK
    return [low & _MASK, low >> 26 & _MASK, middle, high >> 14 & _MASK, high >> 40 | top << 24]


def _order() -> list[int]:
    """The block that each lane takes. Processors shuffle cheaply only within each 128 bits."""
    return [n // 2 + n % 2 * _lanes() // 2 for n in range(_lanes())]


def _blocks(data: Memory) -> Number:
    first, second = ((data.words(64) + n * _lanes()).load(_lanes()) for n in range(2))
    low, high = (first.shuffled(second, [2 * n + half for n in _order()]) for half in range(2))
    return _limbs(low, high, 1)


def _plus(a: Number, b: Number) -> Number:
    return [x + y for x, y in zip(a, b, strict=True)]


def _times(a: Number, b: Number) -> Number:
    """The product's limbs before their carries. 2^130 stands for 5."""
    factors = [*b, *((limb << 2) + limb for limb in b[1:])]
    return [
        reduce(add, (a[j].times_low_halves(factors[i - j]) for j in range(5))) for i in range(5)
    ]


def _carried(limbs: Number, order: Sequence[int] = (0, 3, 1, 4, 2, 0, 3)) -> Number:
    """Carry between the limbs.

    The usual order is two chains side by side, which leave each limb a little over 26 bits.
    """
    h = list(limbs)
    for n in order:
        carry, h[n] = h[n] >> _LIMB, h[n] & _MASK
        h[(n + 1) % 5] += (carry << 2) + carry if n == 4 else carry
    return h


def _powers(state: Memory) -> tuple[Number, list[Number]]:
    """The power of r that each lane lacks at the end, and those that skip 1, 2, ... vectors."""
    lanes, words = _lanes(), (state + _R).aligned(64)
    low, high = (Lanes.side_by_side([words[n]], lanes) for n in range(2))
    # Lane n of the ladder has r^(n % known + 1), and each product doubles the known powers.
    ladder, known = _limbs(low, high, 0), 1
    while known < lanes:
        highest = [limb.shuffled(limb, [known - 1] * lanes) for limb in ladder]
        upper = [n + lanes * bool(n & known) for n in range(lanes)]
        pairs = zip(ladder, _carried(_times(ladder, highest)), strict=True)
        ladder, known = [old.shuffled(new, upper) for old, new in pairs], 2 * known
    skips: list[Number] = [[limb.shuffled(limb, [lanes - 1] * lanes) for limb in ladder]]
    while len(skips) < _GROUP:
        skips.append(_carried(_times(skips[-1], skips[0])))
    return [limb.shuffled(limb, [lanes - 1 - n for n in _order()]) for limb in ladder], skips


def _entered(state: Memory, data: Memory) -> Number:
    """The first vector of blocks, with h added to the first block."""
    words, first = (state + _H).aligned(64), Lanes.numbers([1, *[0] * (_lanes() - 1)], 64)
    return _plus(_blocks(data), [-first & limb for limb in _limbs(words[0], words[1], words[2])])


def _advanced(h: Number, skips: list[Number], data: Memory) -> Number:
    total = _blocks(data + (_GROUP - 1) * BLOCK * _lanes())
    for n in range(1, _GROUP):
        total = _plus(total, _times(_blocks(data + (n - 1) * BLOCK * _lanes()), skips[-1 - n]))
    return _carried(_plus(total, _times(h, skips[-1])))


def _leave(state: Memory, h: Number, lacking: Number) -> None:
    sums = [reduce(add, map(limb.lane, range(_lanes()))) for limb in _times(h, lacking)]
    a, b, c, d, e = _carried(sums, (3, 4, 0, 1, 2, 3))
    for n, word in enumerate((a | b << 26 | c << 52, c >> 12 | d << 14 | e << 40, e >> 24)):
        (state + _H).aligned(64)[n] = word


@compiled
def _absorb_in_lanes(scalar: Kernel, state: Memory, data: Memory, size: int) -> None:
    at, vector = 0, BLOCK * _lanes()
    if size >= _LEAST_BYTES:
        lacking, skips = _powers(state)
        h, at = _entered(state, data), vector
        while size - at >= _GROUP * vector:
            h = _advanced(h, skips, data + at)
            at += _GROUP * vector
        _leave(state, h, lacking)
    scalar(state, data + at, size - at)
