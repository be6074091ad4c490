"""Pieces of LLVM code that words of every form are made of. None names a processor."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from llvmlite import ir

INDEX = ir.IntType(64)
POINTER = ir.PointerType()
LANE = ir.IntType(32)
_T = TypeVar("_T")


def register_type(bits: int, lanes: int = 1) -> Any:
    """Words of 128 bits are pairs of halves, or LLVM would keep them in integer registers."""
    if bits == 128:
        return ir.VectorType(INDEX, 2 * lanes)
    return ir.VectorType(ir.IntType(bits), lanes) if lanes > 1 else ir.IntType(bits)


def declared(builder: Any, name: str, result: Any, arguments: Sequence[Any]) -> Any:
    """Call one of LLVM's own functions that exist for every integer and vector type."""
    vector = f"v{result.count}{result.element}" if isinstance(result, ir.VectorType) else result
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = builder.module.declare_intrinsic(f"llvm.{name}.{vector}", fnty=kind)
    return builder.call(function, arguments)


def shuffle(builder: Any, left: Any, right: Any, order: Sequence[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.VectorType(LANE, len(order))(list(order)))


def element_at(builder: Any, base: Any, kind: Any, index: Any) -> Any:
    """The address of item `index` in an array of `kind`."""
    index = INDEX(index) if isinstance(index, int) else builder.zext(index, INDEX)
    return builder.gep(base, [index], source_etype=kind)


def constant(builder: Any, name: str, value: Any) -> Any:
    """Read-only memory that holds the value, starting on a cache line."""
    place = ir.GlobalVariable(builder.module, value.type, name)
    place.initializer = value
    place.global_constant, place.linkage, place.align = True, "internal", 64
    return place


def fenced(builder: Any, steps: Iterable[_T]) -> Iterator[_T]:
    """The compiler moves no load from one step to another, and shares none between them."""
    for step in steps:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "~{memory}", [], side_effect=True)
        yield step


def subroutine(
    builder: Any,
    name: str,
    result: Any,
    arguments: Sequence[Any],
    body: Callable[..., Any],
    inline_late: bool = False,
) -> Any:
    """Call a function, which `body(builder, *arguments)` writes the first time.

    The call stays. With `inline_late` it stays only until the optimiser is done, so that the
    body reaches the code generator as written; such a function must not touch memory.
    """
    if name not in builder.module.globals:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = ir.Function(builder.module, kind, name)
        if inline_late:
            function.linkage = "weak"
            function.attributes.add("readnone")
            function.attributes.add("nounwind")
        else:
            function.linkage = "internal"
            function.attributes.add("noinline")
        inner = ir.IRBuilder(function.append_basic_block())
        if (value := body(inner, *function.args)) is None:
            inner.ret_void()
        else:
            inner.ret(value)
    return builder.call(builder.module.globals[name], arguments)


def permuted(builder: Any, table: Any, entries: int, indices: Any) -> Any:
    """For each lane, the entry at its index. The table fills a whole number of such registers.

    Each of them is permuted by the low bits of the indices, and the high bits choose among them.
    """
    kind = indices.type
    within = builder.and_(indices, kind([kind.count - 1] * kind.count))

    def picked(first: int) -> Any:
        part = builder.load(element_at(builder, table, kind.element, first), typ=kind, align=1)
        name = f"permute.{kind.element}"
        return subroutine(builder, name, kind, [part, within], _permute, inline_late=True)

    found = picked(0)
    for first in range(kind.count, entries, kind.count):
        reached = builder.icmp_unsigned(">=", indices, kind([first] * kind.count))
        found = builder.select(reached, picked(first), found)
    return found


def _permute(builder: Any, entries: Any, indices: Any) -> Any:
    """Written lane by lane, which the code generator knows for one instruction if there is one."""
    found = entries
    for lane in map(LANE, range(indices.type.count)):
        entry = builder.extract_element(entries, builder.extract_element(indices, lane))
        found = builder.insert_element(found, entry, lane)
    return found
