"""Blowfish, in the notation of Schneier's "Description of a New Variable-Length Key" paper."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from ciphers.kernels.algorithm import Algorithm, Batch, Block, Rounds, Words
from ciphers.kernels.blocks import OneBlock
from ciphers.kernels.bytewise import out_of_line
from ciphers.kernels.intrinsics import address_of
from ciphers.kernels.lanes import Lanes, Schedule
from ciphers.kernels.target import target

# The schedule is the array P, then the four S-boxes.
P_WORDS = 18
WORDS = P_WORDS + 4 * 256
S_BOXES = range(P_WORDS, WORDS, 256)


def _fraction_of_pi(bits: int) -> int:
    """The first bits after the point, by Machin's formula."""
    guard = 32

    def arctan_of_inverse(x: int) -> int:
        total, power, n = 0, (1 << bits + guard) // x, 1
        while power:
            total += power // n if n % 4 == 1 else -(power // n)
            power, n = power // (x * x), n + 2
        return total

    pi = 16 * arctan_of_inverse(5) - 4 * arctan_of_inverse(239)
    return (pi >> guard) - (3 << bits)


PI = np.frombuffer(_fraction_of_pi(32 * WORDS).to_bytes(4 * WORDS), ">u4").astype(np.uint32)


@out_of_line
def _F(x: Lanes, schedule: Schedule) -> Lanes:
    a, b, c, d = (schedule.table(S, 256)[x.byte(3 - n)] for n, S in enumerate(S_BOXES))
    return ((a + b) ^ c) + d


def _rounds(order: Iterable[int], block: Block, P: Schedule) -> Rounds:
    """Each round's key goes in a round early, while F is still being worked out."""
    first, *middle, last = order
    xL, xR = block
    xL ^= P[first]
    for i in middle:
        keyed = (xR ^ P[i]).settled()
        xL, xR = keyed ^ _F(xL, P), xL
        yield xL ^ P[i], xR
    return xR ^ P[last], xL


def expand(key: Words, length: int, _effective_bits: int, _inverse: int, P: Words) -> None:
    for i in range(WORDS):
        P[i] = PI[i]
    j = 0
    for i in range(P_WORDS):
        for shift in range(24, -8, -8):
            P[i] ^= key[j] << shift
            j = j + 1 if j + 1 < length else 0
    block = (np.uint32(0), np.uint32(0))
    for i in range(0, WORDS, 2):
        block = _encrypt_one(address_of(P), block)
        P[i], P[i + 1] = block


encrypt = partial(_rounds, range(P_WORDS))
decrypt = partial(_rounds, range(P_WORDS)[::-1])
_BATCH = (
    Batch("bytes", 1, 16, tables=S_BOXES)
    if 8 in target().permuted_bits
    else Batch("words", 6, 3, in_turns=True)
)
ALGORITHMS = {"blowfish": Algorithm(32, 2, "big", expand, encrypt, decrypt, _BATCH)}
_encrypt_one = OneBlock(ALGORITHMS["blowfish"]).encrypt
