"""Kernels work on raw addresses, so nothing but their own logic keeps them inside a buffer."""

import ctypes
import gc
import mmap
import sys
from dataclasses import replace

import pytest

from ciphers.adapters import open_context
from ciphers.catalogue import BLOCK_CIPHERS, CIPHERS, DIRECTIONS, Suite
from ciphers.errors import UnsupportedError
from ciphers.kernels.library import SCHEDULE_BYTES, SHORT_STRIP, STRIP, algorithm_name, setup_kernel
from tests.ciphers.cases import BLOCK_SUITES, kernels_of, keyed, label, message

ROOM = 64 * 1024
needs_guard_pages = pytest.mark.skipif(sys.platform == "win32", reason="no mprotect")


def address(view):
    return ctypes.addressof(ctypes.c_char.from_buffer(view))


def fenced():
    """Memory between two pages that end the process when touched."""
    page = mmap.PAGESIZE
    whole = memoryview(mmap.mmap(-1, ROOM + 2 * page))
    for start in (0, page + ROOM):
        fence = ctypes.c_void_p(address(whole) + start)
        assert ctypes.CDLL(None).mprotect(fence, ctypes.c_size_t(page), 0) == 0
    return whole[page:-page]


@needs_guard_pages
@pytest.mark.parametrize("suite", [s for s in BLOCK_SUITES if s.mode.name != "cts"], ids=label)
def test_no_kernel_reads_or_writes_outside_its_buffers(suite):
    source, target, unit = fenced(), fenced(), suite.unit
    lengths = [*range(0, 70 * unit, unit)]
    for edge in (4096, SHORT_STRIP, STRIP) if suite.mode.parallel else ():
        lengths += range(edge - 2 * unit, edge + 24 * unit, unit)
    source[:] = message(ROOM)
    for name in kernels_of(suite):
        for direction in DIRECTIONS:
            context = open_context(name, *keyed(suite), direction)
            for length in lengths:
                context.process(source[ROOM - length :], target[ROOM - length :])
                target[length : length + 64] = bytes(64)
                context.process(source[:length], target)
                assert target[length : length + 64] == bytes(64)
    assert source == message(ROOM)


@needs_guard_pages
@pytest.mark.parametrize("cipher", BLOCK_CIPHERS)
def test_key_setup_stays_inside_the_key_and_the_schedule(cipher):
    keys, schedule = fenced(), fenced()[-SCHEDULE_BYTES:]
    for bits in CIPHERS[cipher].key_bits:
        setup = setup_kernel(algorithm_name(Suite.named(cipher, "ecb", bits))).load()
        schedule[:] = bytes(SCHEDULE_BYTES)
        keys[-bits // 8 :] = message(bits // 8)
        setup.call(address(keys[-bits // 8 :]), bits // 8, bits, 1, address(schedule))
        assert any(schedule)


@pytest.mark.parametrize("offset", [1, 2, 7])
def test_buffers_need_no_alignment(offset):
    keys, data = keyed(Suite.named("des", "ctr")), message(4096)
    source, target = memoryview(bytes(offset) + data), memoryview(bytearray(4096 + offset))
    open_context("builtin", *keys, "encrypt").process(source[offset:], target[offset:])
    assert target[offset:] == open_context("pycryptodome", *keys, "encrypt").transform(data)


@pytest.mark.parametrize(
    ("source", "target"),
    [(bytes(17), bytearray(99)), (bytes(32), bytearray(31)), (bytes(16), bytes(99))],
    ids=["part of a block", "short target", "read-only target"],
)
def test_buffers_that_do_not_fit_never_reach_a_kernel(source, target):
    context = open_context("builtin", *keyed(Suite.named("rc6", "ecb")), "encrypt")
    with pytest.raises(ValueError, match="whole units"):
        context.bind(memoryview(source), memoryview(target))


@pytest.mark.parametrize(("cipher", "bits"), [("rc2", 0), ("rc2", 1032), ("rc6", 8), ("des", 128)])
def test_keys_that_do_not_fit_never_reach_a_kernel(cipher, bits):
    suite = replace(Suite.named(cipher, "ecb"), key_bits=bits)
    with pytest.raises(UnsupportedError, match="takes"):
        open_context("builtin", *keyed(suite), "encrypt")


def test_a_bound_call_keeps_its_context_and_buffers_alive():
    keys, target = keyed(Suite.named("rc6", "cbc")), memoryview(bytearray(2**20))
    call = open_context("builtin", *keys, "encrypt").bind(memoryview(message(2**20)), target)
    gc.collect()
    others = [open_context("builtin", *keyed(BLOCK_SUITES[1]), "encrypt") for _ in range(9)]
    others[0].transform(bytes(2**20))
    call()
    assert target == open_context("builtin", *keys, "encrypt").transform(message(2**20))
