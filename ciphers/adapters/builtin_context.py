"""A context over compiled kernels. They trust their arguments, so the checks are here."""

import ctypes
from collections.abc import Callable

import numpy as np

from ciphers.adapters.base import Context
from ciphers.catalogue import Suite
from ciphers.kernels.calling import bound
from ciphers.kernels.library import Recipe, expanded

_Chain = ctypes.c_char * 16


class KernelContext(Context):
    def __init__(self, recipe: Recipe, suite: Suite, key: bytes, iv: bytes) -> None:
        self._unit = suite.unit
        self._schedule = expanded(recipe.setup, suite, key, recipe.inverse)
        self._chain = _Chain()
        self._chain.raw = iv
        self._chain_at = ctypes.addressof(self._chain) if iv else 0
        self._run = recipe.mode.load().address
        self._ecb = recipe.ecb.load().address if recipe.ecb else 0

    def bind(self, source: memoryview, target: memoryview) -> Callable[[], object]:
        given, made = np.frombuffer(source, np.uint8), np.frombuffer(target, np.uint8)
        if given.size % self._unit or made.size < given.size or not made.flags.writeable:
            raise ValueError("A context takes whole units, and a writable target as long.")
        schedule, chain = ctypes.addressof(self._schedule), self._chain_at
        arguments = schedule, given.ctypes.data, made.ctypes.data, given.size, chain, self._ecb
        return bound(self._run, arguments, owners=(self, given, made))

    def set_counter(self, counter: bytes) -> None:
        self._chain.raw = counter
