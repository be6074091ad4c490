"""Words of many blocks at once. Calculating with them writes the code that does so.

A cipher's rounds are ordinary Python over these words. They run once, while a kernel is being
compiled, and each operator adds its instruction for every lane.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Self

from llvmlite import ir

from ciphers.kernels.emit import (
    LANE,
    POINTER,
    constant,
    declared,
    element_at,
    permuted,
    register_type,
    shuffle,
)
from ciphers.kernels.target import target


def _settled(builder: Any, value: Any) -> Any:
    """Pass a value through an empty piece of assembly, which the optimiser cannot see into."""
    kind = ir.FunctionType(value.type, [value.type])
    empty = ir.InlineAsm(kind, "", "=r,0", side_effect=False)
    return builder.call(empty, [value], attrs=("readnone", "nounwind"))


def _operator(name: str) -> Callable[["Lanes", "Lanes | int"], "Lanes"]:
    def apply(self: "Lanes", other: "Lanes | int") -> "Lanes":
        return self.combine(other, getattr(self.builder, name))

    return apply


class Lanes:
    """One unsigned word from each of several blocks, in registers that hold one lane or many.

    A plain number, or a word of a single lane such as a round key, stands for itself in every lane.
    """

    def __init__(self, builder: Any, registers: Sequence[Any]) -> None:
        self.builder = builder
        self.registers = list(registers)
        self._type = self.registers[0].type
        self._vector = isinstance(self._type, ir.VectorType)
        self.bits: int = (self._type.element if self._vector else self._type).width

    __add__ = _operator("add")
    __sub__ = _operator("sub")
    __mul__ = _operator("mul")
    __and__ = _operator("and_")
    __or__ = _operator("or_")
    __xor__ = _operator("xor")
    __lshift__ = _operator("shl")
    __rshift__ = _operator("lshr")

    def __invert__(self) -> "Lanes":
        return self ^ -1

    def rotl(self, count: "Lanes | int") -> "Lanes":
        """Rotate left by `count` modulo the word's size."""
        return self.combine(count, lambda x, n: declared(self.builder, "fshl", x.type, (x, x, n)))

    def rotr(self, count: "Lanes | int") -> "Lanes":
        return self.combine(count, lambda x, n: declared(self.builder, "fshr", x.type, (x, x, n)))

    def below(self, other: "Lanes | int") -> "Lanes":
        """All ones in the lanes that are less than `other`, and zero in the rest."""
        builder = self.builder
        return self.combine(
            other, lambda a, b: builder.sext(builder.icmp_unsigned("<", a, b), a.type)
        )

    def byte(self, position: int) -> "Lanes":
        """Byte 0 is the least significant."""
        return (self >> 8 * position) & 0xFF

    def byte_swapped(self) -> "Lanes":
        return self._map(lambda x: declared(self.builder, "bswap", x.type, (x,)))

    def read_as(self, kind: Any) -> "Lanes":
        """The same bits, in registers of another type."""
        return self._map(lambda x: self.builder.bitcast(x, kind))

    def settled(self) -> "Lanes":
        """The same value, which the compiler must work out as written and not regroup."""
        return self if self._vector else self._map(lambda x: _settled(self.builder, x))

    def pick_from(self, tables: Sequence[Sequence[int]], which: int) -> "Lanes":
        """For each lane, the entry of `tables[which]` at that lane's value."""
        builder, word = self.builder, ir.IntType(self.bits)
        entries = tuple(chain(*tables))
        name = f"tables.{hash(entries):x}"
        if name not in builder.module.globals:
            constant(builder, name, ir.ArrayType(word, len(entries))(list(entries)))
        # Settled, one register serves all the tables; else each look-up loads its own address.
        base = _settled(builder, builder.bitcast(builder.module.globals[name], POINTER))
        size = len(tables[0])
        return self.gather(Table(element_at(builder, base, word, which * size), size))

    def gather(self, table: "Table") -> "Lanes":
        """For each lane, the table's entry at that lane's value."""
        builder, word = self.builder, ir.IntType(self.bits)
        if self._vector and self.bits in target().permuted_bits:
            return self._map(partial(permuted, builder, table.base, table.entries))

        def fetch(index: Any) -> Any:
            return builder.load(element_at(builder, table.base, word, index), typ=word)

        def fetch_each(indices: Any) -> Any:
            found = indices
            for lane in map(LANE, range(indices.type.count)):
                entry = fetch(builder.extract_element(indices, lane))
                found = builder.insert_element(found, entry, lane)
            return found

        return self._map(fetch_each if self._vector else fetch)

    def combine(self, other: "Lanes | int", emit: Callable[[Any, Any], Any]) -> Self:
        pairs = zip(self.registers, self._spread(other), strict=True)
        return type(self)(self.builder, [emit(left, right) for left, right in pairs])

    def _map(self, emit: Callable[[Any], Any]) -> "Lanes":
        return Lanes(self.builder, [emit(register) for register in self.registers])

    def _spread(self, other: "Lanes | int") -> list[Any]:
        """`other`, in as many registers of the same type."""
        if isinstance(other, int):
            value = self._type([other] * self._type.count if self._vector else other)
        elif other._type != self._type and other._vector:
            word, halves = other.registers[0], [0, 1] * (self._type.count // 2)
            value = shuffle(self.builder, word, word, halves)
        elif other._type != self._type:
            first = self.builder.insert_element(self._type(None), other.registers[0], LANE(0))
            value = shuffle(self.builder, first, first, [0] * self._type.count)
        elif len(other.registers) == 1:
            value = other.registers[0]
        else:
            return other.registers
        return [value] * len(self.registers)


def exchange(upper: Lanes, lower: Lanes, distance: int, mask: int) -> tuple[Lanes, Lanes]:
    """Swap the bits of `lower` under the mask with those of `upper` that are `distance` higher."""
    moved = ((upper >> distance) ^ lower) & mask
    return upper ^ (moved << distance), lower ^ moved


class Schedule:
    """The words of an expanded key."""

    def __init__(self, builder: Any, base: Any, bits: int) -> None:
        self._builder, self.base, self._word = builder, base, register_type(bits)

    def __getitem__(self, index: int) -> Lanes:
        word = self._builder.load(self._place(index), typ=self._word, align=1)
        return Lanes(self._builder, [word])

    def table(self, start: int, entries: int) -> "Table":
        return Table(self._place(start), entries)

    def _place(self, index: int) -> Any:
        return element_at(self._builder, self.base, self._word, index)


@dataclass(frozen=True)
class Table:
    """Words in memory, which each lane indexes by its own value."""

    base: Any
    entries: int

    def __getitem__(self, index: Lanes) -> Lanes:
        return index.gather(self)
