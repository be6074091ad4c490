"""The processor that kernels are compiled for."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import llvmlite.binding as llvm


@dataclass(frozen=True)
class Target:
    cpu: str
    features: str

    def has(self, feature: str) -> bool:
        return f"+{feature}" in self.features.split(",")

    @property
    def vector_bits(self) -> int:
        """The width of a vector register. It sets the number of lanes, never the result."""
        return 512 if self.has("avx512bw") else 256 if self.has("avx2") else 128

    @property
    def permuted_bits(self) -> tuple[int, ...]:
        """The sizes of the words whose tables are quicker to permute in registers than to index."""
        if self.vector_bits < 512:
            return ()
        return (8, 16) if self.has("avx512vbmi") else (16,)

    @cached_property
    def has_aes_ni(self) -> bool:
        # ARM has other instructions under the same name.
        return self.has("aes") and llvm.get_process_triple().startswith("x86")

    def machine(self) -> Any:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        native = llvm.Target.from_triple(llvm.get_process_triple())
        # The relocation and code models that Numba gives its own just-in-time code.
        reloc = {"x86": "static", "ppc": "pic"}.get(native.name[:3], "default")
        return native.create_target_machine(
            self.cpu, self.features, opt=3, reloc=reloc, codemodel="jitdefault", jit=True
        )


@cache
def target() -> Target:
    """This processor, unless Numba's `NUMBA_CPU_NAME` and `NUMBA_CPU_FEATURES` name another."""
    cpu = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name()
    features = os.environ.get("NUMBA_CPU_FEATURES")
    if features is None and cpu != "generic":
        # On some systems LLVM cannot list them, and goes by the processor's name.
        with suppress(RuntimeError):
            features = llvm.get_host_cpu_features().flatten()
    return Target(cpu, features or "")
