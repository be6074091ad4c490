"""Our own kernels, on all the lanes that the processor has, on one, or on its AES instructions."""

from typing import TYPE_CHECKING

from ciphers.adapters.base import Adapter, Context
from ciphers.catalogue import BLOCK_CIPHERS, Direction, Suite

if TYPE_CHECKING:
    from ciphers.kernels.library import Recipe


class Builtin(Adapter):
    name = "builtin"
    summary = "CipherBench's own kernels, compiled for this processor"
    can_set_counter = True
    _lanes = "many"
    _variant = ""

    def why_not(self, suite: Suite) -> str | None:
        if suite.cipher.name not in BLOCK_CIPHERS:
            return self.lacks(suite.cipher.label)
        if suite.mode.authenticated:
            return self.lacks(f"{suite.mode.label} mode")
        return None

    def needs_compiling(self, suite: Suite, direction: Direction) -> bool:
        if self.why_not(suite):
            return False
        return not all(kernel.is_compiled() for kernel in self.recipe(suite, direction).kernels)

    def open(self, suite: Suite, key: bytes, iv: bytes, direction: Direction) -> Context:
        from ciphers.adapters.builtin_context import KernelContext

        return KernelContext(self.recipe(suite, direction), suite, key, iv)

    def version(self) -> str:
        from importlib.metadata import version

        from ciphers.kernels.target import target

        return f"CipherBench {version('cipherbench')} (Numba {version('numba')}, {target().cpu})"

    def recipe(self, suite: Suite, direction: Direction) -> "Recipe":
        from ciphers.kernels.library import algorithm_name, recipe

        mode = "cbc" if suite.mode.name == "cts" else suite.mode.name
        algorithm = algorithm_name(suite) + self._variant
        return recipe(algorithm, suite.cipher.block_bytes, mode, direction, self._lanes)


class BuiltinAesni(Builtin):
    name = "builtin-aesni"
    summary = "CipherBench's own AES on an x86 processor's AES instructions"
    _variant = "-aesni"

    def why_not(self, suite: Suite) -> str | None:
        if suite.cipher.name != "aes":
            return f"{self.name} is for AES only."
        if not self.runs_here():
            return f"{self.name} needs an x86 processor with AES instructions."
        return super().why_not(suite)

    def runs_here(self) -> bool:
        from ciphers.kernels.target import target

        return target().has_aes_ni


class BuiltinScalar(Builtin):
    name = "builtin-scalar"
    summary = "The same kernels, one block at a time: all six ciphers like for like"
    _lanes = "one"
