"""Compiled kernels, kept on disk as object code. Loading one needs no Numba.

A file starts with a seal: a hash of its code, its name and all that the code was made from. A
stale, damaged or half-written file fails the seal and is compiled and written again under the
same name, so writers need no lock and the folder does not grow.
"""

import ctypes
import hashlib
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

import llvmlite.binding as llvm

from ciphers.kernels.target import target

FOLDER_VARIABLE = "CIPHERBENCH_KERNEL_CACHE"
ENTRY = "kernel"
_SEAL_BYTES = hashlib.sha256().digest_size


@dataclass(frozen=True)
class Native:
    call: Callable[..., int]
    address: int
    #: Owns the machine code.
    engine: object


_loaded: dict["Kernel", Native] = {}
_lock = threading.Lock()


@dataclass(frozen=True)
class Kernel:
    """The function that `ciphers.kernels.<module>.<maker>(*options)` returns, compiled.

    It takes `arity` addresses or whole numbers, and runs without the interpreter's lock.
    """

    module: str
    maker: str
    options: tuple[str | int, ...]
    arity: int

    @property
    def name(self) -> str:
        return "-".join(map(str, (self.maker, *self.options)))

    def is_compiled(self) -> bool:
        return self in _loaded or self._read() is not None

    def load(self) -> Native:
        if native := _loaded.get(self):
            return native
        with _lock:
            if self not in _loaded:
                _loaded[self] = self._link(self.object_code())
            return _loaded[self]

    def object_code(self) -> bytes:
        return self._read() or self._compile()

    def function(self) -> Callable[..., object]:
        """The Python function, not yet compiled."""
        make = getattr(import_module(f"ciphers.kernels.{self.module}"), self.maker)
        function: Callable[..., object] = make(*self.options)
        return function

    def _path(self) -> Path | None:
        folder = os.environ.get(FOLDER_VARIABLE)
        return Path(folder, _target_folder(), f"{self.name}.bin") if folder else None

    def _seal(self, code: bytes) -> bytes:
        return hashlib.sha256(_origin() + self.name.encode() + code).digest()

    def _read(self) -> bytes | None:
        if path := self._path():
            with suppress(OSError):
                stored = path.read_bytes()
                seal, code = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
                if seal == self._seal(code):
                    return code
        return None

    def _compile(self) -> bytes:
        from ciphers.kernels.compiler import optimised

        # Hash the sources before they are imported, in case one is edited meanwhile.
        _origin()
        code: bytes = target().machine().emit_object(optimised(self.function(), self.arity))
        if path := self._path():
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(self._seal(code) + code)
        return code

    def _link(self, code: bytes) -> Native:
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target().machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        address = engine.get_function_address(ENTRY)
        call = ctypes.CFUNCTYPE(ctypes.c_ssize_t, *[ctypes.c_void_p] * self.arity)(address)
        return Native(call, address, engine)


@cache
def _target_folder() -> str:
    """Machines that share a home folder each keep their own kernels."""
    return hashlib.sha256(f"{llvm.get_process_triple()} {target()}".encode()).hexdigest()[:12]


@cache
def _origin() -> bytes:
    tools = (sys.version, metadata.version("numba"), metadata.version("llvmlite"))
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    digest = hashlib.sha256(repr((tools, settings, _target_folder())).encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.digest()
