"""From a Python function, through Numba, to an LLVM module that stands alone."""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba

from ciphers.kernels.cache import ENTRY
from ciphers.kernels.target import target

# Nothing that needs Numba's runtime: no exceptions, no reference counts, no Python wrapper.
OPTIONS = {
    "error_model": "numpy",
    "boundscheck": False,
    "_nrt": False,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


def optimised(function: Callable[..., object], arity: int) -> Any:
    """A module that exports only the function, in C's calling convention."""
    signature = (numba.intp,) * arity
    compiled = numba.njit(numba.intp(*signature), **OPTIONS)(function)
    module = llvm.parse_assembly(compiled.inspect_llvm(signature))
    module.link_in(_entry(compiled.overloads[signature].fndesc.mangled_name, arity, module))
    mark_for_inlining(module)
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != ENTRY:
            symbol.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_always_inliner_pass()
    passes.add_global_dead_code_eliminate_pass()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    passes.run(module, llvm.create_pass_builder(target().machine(), tuning))
    # An unknown symbol would end the process when the code is loaded.
    for symbol in module.functions:
        if symbol.is_declaration and not symbol.name.startswith("llvm."):
            raise RuntimeError(f"{function.__qualname__} needs {symbol.name} from outside")
    return module


def mark_for_inlining(module: Any) -> None:
    """Weak linkage is how `emit.subroutine` kept these functions from being inlined until now."""
    for function in module.functions:
        if function.linkage == llvm.Linkage.weak_any:
            function.add_function_attribute("alwaysinline")


def _entry(inner: str, arity: int, beside: Any) -> Any:
    """Numba's functions take places for their result and their exception first."""
    arguments = ", ".join(f"i64 %a{n}" for n in range(arity))
    return llvm.parse_assembly(f"""
        target triple = "{beside.triple}"
        target datalayout = "{beside.data_layout}"
        declare i32 @"{inner}"(ptr, ptr, {arguments})
        define i64 @{ENTRY}({arguments}) nounwind {{
            %result = alloca i64
            %exception = alloca ptr
            call i32 @"{inner}"(ptr %result, ptr %exception, {arguments})
            %value = load i64, ptr %result
            ret i64 %value
        }}""")
