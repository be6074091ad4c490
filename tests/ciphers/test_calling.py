"""Kernels as built-in functions."""

import ctypes
import threading
import weakref

from ciphers.adapters import open_context
from ciphers.catalogue import Suite
from ciphers.kernels.calling import bound
from tests.ciphers.cases import keyed

Six = ctypes.CFUNCTYPE(ctypes.c_ssize_t, *[ctypes.c_size_t] * 6)


def address(function):
    return ctypes.cast(function, ctypes.c_void_p).value


def test_all_six_arguments_arrive_and_the_result_comes_back():
    seen = []
    kernel = Six(lambda *arguments: seen.append(arguments) or -7)
    assert bound(address(kernel), (1, 2, 3, 4, 5, 2**63), None)() == -7
    assert seen == [(1, 2, 3, 4, 5, 2**63)]


def test_the_owners_go_when_the_function_goes():
    kernel, owner = Six(lambda *_: 0), set()
    call, left = bound(address(kernel), (0,) * 6, owner), weakref.ref(owner)
    del owner
    assert (call(), left()) == (0, set())
    del call
    assert left() is None


def test_python_runs_on_while_a_kernel_does():
    source, target = memoryview(bytes(2**22)), memoryview(bytearray(2**22))
    call = open_context("builtin", *keyed(Suite.named("3des", "cbc")), "encrypt").bind(
        source, target
    )
    worker, halfway = threading.Thread(target=call), False
    worker.start()
    while worker.is_alive():
        halfway |= any(target[:8]) and not any(target[-8:])
    assert halfway
