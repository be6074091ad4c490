"""A kernel and its arguments as a built-in function of Python.

A call through ctypes takes longer than most kernels need for 100 bytes, and the libraries that
they are timed against do not pay it. All that is used here is in Python's stable ABI.
"""

import ctypes
import struct
from collections.abc import Callable

import llvmlite.binding as llvm

from ciphers.kernels.target import target

_ARGUMENTS = 6
_METH_NOARGS = 4
_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


class _Job(bytes):
    """A kernel's address and its arguments."""

    owners: object


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def _python(name: str) -> str:
    address = ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value
    return f"inttoptr (i64 {address} to ptr)"


def _definition() -> int:
    """Defines a function that runs a job without the interpreter's lock; returns the address."""
    numbers = range(1, _ARGUMENTS + 1)
    kind = f"{{ptr{', i64' * _ARGUMENTS}}}"
    module = llvm.parse_assembly(f"""
        define ptr @run(ptr %job, ptr %nothing) nounwind {{
            %place = call ptr {_python("PyBytes_AsString")}(ptr %job)
            %all = load {kind}, ptr %place, align 1
            {" ".join(f"%a{n} = extractvalue {kind} %all, {n}" for n in (0, *numbers))}
            %thread = call ptr {_python("PyEval_SaveThread")}()
            %value = call i64 %a0({", ".join(f"i64 %a{n}" for n in numbers)})
            call void {_python("PyEval_RestoreThread")}(ptr %thread)
            %result = call ptr {_python("PyLong_FromSsize_t")}(i64 %value)
            ret ptr %result
        }}""")
    engine = llvm.create_mcjit_compiler(module, target().machine())
    engine.finalize_object()
    definition = _MethodDef(b"kernel", engine.get_function_address("run"), _METH_NOARGS)
    # Never freed: it must outlive every function made of it, even while Python shuts down.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object((definition, engine)))
    return ctypes.addressof(definition)


_DEFINITION = _definition()


def bound(kernel: int, arguments: tuple[int, ...], owners: object) -> Callable[[], int]:
    """It keeps `owners` alive. A kernel of fewer than six arguments ignores the rest."""
    job = _Job(struct.pack(f"{1 + _ARGUMENTS}P", kernel, *arguments))
    job.owners = owners
    function: Callable[[], int] = _new_function(_DEFINITION, job, None)
    return function
