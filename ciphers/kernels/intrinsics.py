"""What compiled functions can do beyond Numba's own Python: reach memory, and run traced code."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from ciphers.kernels.emit import INDEX, LANE, POINTER, constant, register_type, shuffle
from ciphers.kernels.lanes import Lanes

#: Callable only from a function that Numba compiles.
Intrinsic = Callable[..., Any]


class _WideWord(types.Type):  # type: ignore[misc]
    """Numba passes it about, and only traced code calculates with it."""


@register_model(_WideWord)
class _WideWordModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _WideWord) -> None:
        super().__init__(manager, kind, register_type(128))


def word_type(bits: int) -> Any:
    return _WideWord("word128") if bits == 128 else types.Integer(f"uint{bits}")


def emitting(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Intrinsic]:
    """Make `emit(builder, *values)`, which writes LLVM code, a function for Numba."""

    def decorate(emit: Callable[..., Any]) -> Intrinsic:
        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            value = emit(builder, *values)
            return context.get_dummy_value() if result is types.none else value

        def resolve(*_types: Any) -> Any:
            return result(*parameters), generate

        names = [f"argument{n}" for n in range(len(parameters) + 1)]
        resolve.__signature__ = Signature(  # type: ignore[attr-defined]
            [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in names]
        )
        made: Intrinsic = intrinsic(resolve)
        return made

    return decorate


def traced_integers(function: Callable[[Lanes, Lanes], Lanes]) -> Intrinsic:
    @emitting(types.intp, types.intp, types.intp)
    def call(builder: Any, *values: Any) -> Any:
        return function(*(Lanes(builder, [value]) for value in values)).registers[0]

    return call


def pointer(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, POINTER)


def words_at(bits: int) -> Intrinsic:
    """From an address to the unsigned words there, which can then be indexed."""

    @emitting(types.CPointer(word_type(bits)), types.intp)
    def cast(builder: Any, address: Any) -> Any:
        return builder.inttoptr(address, ir.IntType(bits).as_pointer())

    return cast


bytes_at = words_at(8)


@emitting(types.intp, types.CPointer(types.uint32))
def address_of(builder: Any, words: Any) -> Any:
    return builder.ptrtoint(words, INDEX)


def stack_space(size: int) -> Intrinsic:
    """The address of `size` bytes that last until the kernel returns."""

    @emitting(types.intp)
    def reserve(builder: Any) -> Any:
        with builder.goto_entry_block():
            space = builder.alloca(ir.ArrayType(ir.IntType(8), size))
            # This also fixes where the kernel's stack lies within a page. Left to chance, one
            # process in six ran bitsliced DES 30% slower on an AMD Zen 3.
            space.align = 4096
        return builder.ptrtoint(space, INDEX)

    return reserve


def zero_bytes(size: int) -> Intrinsic:
    """The address of `size` zeros."""

    @emitting(types.intp)
    def address(builder: Any) -> Any:
        name, zeros = (
            builder.module.get_unique_name("zeros"),
            ir.ArrayType(ir.IntType(8), size)(None),
        )
        return builder.ptrtoint(constant(builder, name, zeros), INDEX)

    return address


@emitting(types.none, types.intp, types.intp, types.intp)
def copy(builder: Any, source: Any, target: Any, size: Any) -> None:
    move = builder.module.declare_intrinsic("llvm.memcpy", [POINTER, POINTER, INDEX])
    builder.call(move, [pointer(builder, target), pointer(builder, source), size, ir.IntType(1)(0)])


@emitting(types.intp, types.intp)
def load64(builder: Any, address: Any) -> Any:
    return builder.load(pointer(builder, address), typ=INDEX, align=1)


def counter_blocks(block: int, size: int) -> Intrinsic:
    """`store(target, head, tail)` writes `size` bytes of blocks whose last byte counts up.

    `head` and `tail` are the first block's first and last eight bytes, as `load64` gives them.
    """
    words = block // 8
    # Read as little-endian words, the last byte is the highest.
    steps = [n // words << 56 if (n + 1) % words == 0 else 0 for n in range(size // 8)]

    @emitting(types.none, types.intp, types.intp, types.intp)
    def store(builder: Any, target: Any, head: Any, tail: Any) -> None:
        first = builder.insert_element(register_type(128)(None), head, LANE(0))
        first = builder.insert_element(first, tail, LANE(1))
        copies = shuffle(builder, first, first, [0, 1][-words:] * (size // block))
        builder.store(builder.add(copies, copies.type(steps)), pointer(builder, target), align=1)

    return store


@emitting(types.none, *[types.intp] * 6)
def call_ecb(builder: Any, ecb: Any, *arguments: Any) -> None:
    """Run the ECB kernel at the address `ecb`."""
    kernel = builder.inttoptr(ecb, ir.FunctionType(INDEX, [INDEX] * 5).as_pointer())
    builder.call(kernel, arguments)
