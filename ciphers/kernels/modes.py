"""Key set-up and the modes of SP 800-38A, each written once for every cipher.

Each maker returns a function for Numba. Its arguments are addresses, and a size in bytes that
is a multiple of the mode's unit. `chain` holds the IV, and is updated for the next call.
"""

from collections.abc import Callable

import numba

from ciphers.kernels.blocks import OneBlock, batch_of, schedule_for
from ciphers.kernels.compiler import OPTIONS
from ciphers.kernels.intrinsics import (
    bytes_at,
    call_ecb,
    copy,
    counter_blocks,
    load64,
    stack_space,
    words_at,
    zero_bytes,
)
from ciphers.kernels.layout import ONE_BLOCK
from ciphers.kernels.library import algorithm_named

Function = Callable[..., int]

# The bytes of counters written at once. What goes past the end of a run is overwritten or unused.
_COUNTED = 256


def setup(cipher: str) -> Function:
    algorithm = algorithm_named(cipher)
    expand = numba.njit(**OPTIONS)(algorithm.expand)
    schedule_at = words_at(algorithm.word_bits)

    def run(key: int, length: int, effective_bits: int, inverse: int, schedule: int) -> int:
        expand(bytes_at(key), length, effective_bits, inverse, schedule_at(schedule))
        return 0

    return run


def ecb(cipher: str, direction: str, lanes: str) -> Function:
    """The output is XORed with the bytes at `mask`, unless that is 0.

    The other parallel modes are made of this, so they write their output in one pass.
    """
    algorithm = algorithm_named(cipher)
    transform = getattr(algorithm, direction)
    one, block = batch_of(algorithm, transform, ONE_BLOCK)
    zero_block = zero_bytes(block)

    def one_by_one(schedule: int, source: int, target: int, size: int, mask: int) -> int:
        xored, step = (mask, block) if mask else (zero_block(), 0)
        end = source + size
        while source < end:
            one(schedule, source, target, xored)
            source, target, xored = source + block, target + block, xored + step
        return 0

    if lanes == "one" or algorithm.batch == ONE_BLOCK:
        return one_by_one

    many, batch = batch_of(algorithm, transform, algorithm.batch)
    least, tail = min(algorithm.batch.cost * block, batch), numba.njit(**OPTIONS)(one_by_one)
    spare_batch, zero_batch = stack_space(batch), zero_bytes(batch)
    prepared, xor_bytes = schedule_for(algorithm.batch), numba.njit(**OPTIONS)(_xor)

    def in_batches(schedule: int, source: int, target: int, size: int, mask: int) -> int:
        spare, at = spare_batch(), 0
        keys = prepared(schedule) if size >= least else schedule
        while size - at >= least:
            # A batch would reach past the end of a short tail, so it gets a copy.
            short = size - at < batch
            if short:
                copy(source + at, spare, size - at)
            xored = mask + at if mask and not short else zero_batch()
            many(keys, spare if short else source + at, spare if short else target + at, xored)
            if short:
                xor_bytes(spare, mask + at if mask else xored, target + at, size - at)
            at += batch
        return int(tail(schedule, source + at, target + at, size - at, mask and mask + at))

    return in_batches


def _xor(left: int, right: int, target: int, size: int) -> None:
    for at in range(size):
        bytes_at(target)[at] = bytes_at(left)[at] ^ bytes_at(right)[at]


# The chained modes: one block at a time, with the cipher's rounds inside the loop.


def chained(cipher: str, mode: str) -> Function:
    """Encryption in CBC or CFB, or OFB either way."""
    algorithm = algorithm_named(cipher)
    blocks = OneBlock(algorithm)
    load, store, xor, encrypt = blocks.load, blocks.store, blocks.xor, blocks.encrypt
    block, is_cbc, is_cfb = algorithm.block_bytes, mode == "cbc", mode == "cfb"

    def run(schedule: int, source: int, target: int, size: int, chain: int) -> int:
        feedback = load(chain)
        for at in range(0, size, block):
            if is_cbc:
                feedback = xor(feedback, load(source + at))
            feedback = encrypt(schedule, feedback)
            result = feedback if is_cbc else xor(feedback, load(source + at))
            if is_cfb:
                feedback = result
            store(target + at, result)
        store(chain, feedback)
        return 0

    return run


def cfb8(cipher: str, direction: str) -> Function:
    blocks = OneBlock(algorithm_named(cipher))
    load, store, encrypt = blocks.load, blocks.store, blocks.encrypt
    first_byte, shift_in, encrypting = blocks.first_byte, blocks.shift_in, direction == "encrypt"

    def run(schedule: int, source: int, target: int, size: int, chain: int) -> int:
        register = load(chain)
        for at in range(size):
            given = bytes_at(source)[at]
            made = given ^ first_byte(encrypt(schedule, register))
            bytes_at(target)[at] = made
            register = shift_in(register, made if encrypting else given)
        store(chain, register)
        return 0

    return run


# The parallel modes, through the ECB kernel at the address `ecb`.


def cbc_decrypt(block: int) -> Function:
    def run(schedule: int, source: int, target: int, size: int, chain: int, ecb: int) -> int:
        if size:
            call_ecb(ecb, schedule, source, target, block, chain)
            call_ecb(ecb, schedule, source + block, target + block, size - block, source)
            copy(source + size - block, chain, block)
        return 0

    return run


def cfb_decrypt(block: int) -> Function:
    def run(schedule: int, source: int, target: int, size: int, chain: int, ecb: int) -> int:
        if size:
            call_ecb(ecb, schedule, chain, target, block, source)
            call_ecb(ecb, schedule, source, target + block, size - block, source + block)
            copy(source + size - block, chain, block)
        return 0

    return run


def ctr(block: int, strip_bytes: int) -> Function:
    """The counter is the whole block. It is written in runs in which only its last byte changes."""
    store_counters = counter_blocks(block, _COUNTED)
    spare_strip = stack_space(strip_bytes + _COUNTED)

    def run(schedule: int, source: int, target: int, size: int, chain: int, ecb: int) -> int:
        counter, strip = bytes_at(chain), spare_strip()
        for at in range(0, size, strip_bytes):
            length, filled = min(strip_bytes, size - at), 0
            while filled < length:
                count = min(256 - counter[block - 1], (length - filled) // block)
                head, tail = load64(chain), load64(chain + block - 8)
                for n in range(0, count, _COUNTED // block):
                    store_counters(strip + filled + n * block, head, tail + (n << 56))
                filled += count * block
                carry, digit = count, block - 1
                while carry and digit >= 0:
                    carry += counter[digit]
                    counter[digit] = carry & 255
                    carry, digit = carry >> 8, digit - 1
            call_ecb(ecb, schedule, strip, target + at, length, source + at)
        return 0

    return run
