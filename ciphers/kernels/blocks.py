"""A cipher's rounds, and the handling of its blocks, as functions for Numba."""

from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba import types

from ciphers.kernels.algorithm import Algorithm, Batch, Block, Transform, output, with_output
from ciphers.kernels.bytewise import sliced_copy
from ciphers.kernels.emit import INDEX, element_at, fenced, register_type
from ciphers.kernels.intrinsics import Intrinsic, emitting, pointer, word_type
from ciphers.kernels.lanes import Lanes, Schedule
from ciphers.kernels.layout import Layout


class OneBlock:
    """For the chained modes, where a block is a tuple of words that stays in registers."""

    def __init__(self, algorithm: Algorithm) -> None:
        self._algorithm = algorithm
        self._layout = Layout(algorithm)
        word = word_type(algorithm.word_bits)
        block, address = types.UniTuple(word, algorithm.block_words), types.intp
        self.load = self._define(self._load, block, address)
        self.store = self._define(self._store, types.none, address, block)
        self.xor = self._define(self._xor, block, block, block)
        self.encrypt = self._define(self._encrypt, block, address, block)
        self.first_byte = self._define(self._first_byte, types.uint8, block)
        self.shift_in = self._define(self._shift_in, block, block, types.uint8)

    def _define(self, emit: Callable[..., Any], result: Any, *parameters: Any) -> Intrinsic:
        count = self._algorithm.block_words

        @emitting(result, *parameters)
        def call(builder: Any, *values: Any) -> Any:
            def unpacked(value: Any) -> Any:
                if not isinstance(value.type, ir.ArrayType):
                    return value
                return [Lanes(builder, [builder.extract_value(value, n)]) for n in range(count)]

            made = emit(builder, *map(unpacked, values))
            if not isinstance(result, types.UniTuple):
                return made
            packed = ir.ArrayType(made[0].registers[0].type, count)(None)
            for n, word in enumerate(made):
                packed = builder.insert_value(packed, word.registers[0], n)
            return packed

        return call

    def _load(self, builder: Any, address: Any) -> Block:
        return self._layout.load(builder, pointer(builder, address))

    def _store(self, builder: Any, address: Any, block: Block) -> None:
        self._layout.store(builder, pointer(builder, address), block)

    def _xor(self, _builder: Any, left: Block, right: Block) -> Block:
        return [a ^ b for a, b in zip(left, right, strict=True)]

    def _encrypt(self, builder: Any, schedule: Any, block: Block) -> Block:
        return output(self._algorithm.encrypt(block, _keys(self._algorithm, builder, schedule)))

    def _first_byte(self, builder: Any, block: Block) -> Any:
        first, little = self._as_integers(block)[0], self._algorithm.byte_order == "little"
        byte = first.byte(0 if little else first.bits // 8 - 1)
        return builder.trunc(byte.registers[0], ir.IntType(8))

    def _shift_in(self, builder: Any, block: Block, byte: Any) -> Block:
        """Drop the block's first byte, and append another."""
        algorithm, bits = self._algorithm, self._algorithm.word_bits
        last = Lanes(builder, [builder.zext(byte, ir.IntType(bits))])
        words, rest = self._as_integers(block), bits - 8
        if algorithm.byte_order == "little":
            shifted = [a >> 8 | b << rest for a, b in zip(words, [*words[1:], last], strict=True)]
        else:
            following = [*(word >> rest for word in words[1:]), last]
            shifted = [a << 8 | b for a, b in zip(words, following, strict=True)]
        return algorithm.enter([word.read_as(register_type(bits)) for word in shifted])

    def _as_integers(self, block: Block) -> Block:
        kind = ir.IntType(self._algorithm.word_bits)
        return [word.read_as(kind) for word in self._algorithm.leave(block)]


def batch_of(algorithm: Algorithm, transform: Transform, batch: Batch) -> tuple[Intrinsic, int]:
    """`run(schedule, source, target, mask)` for one batch, in place or not, and its bytes."""
    layout = Layout(algorithm, batch)

    @emitting(types.none, *[types.intp] * 4)
    def run(builder: Any, schedule: Any, source: Any, target: Any, mask: Any) -> None:
        block = layout.load(builder, pointer(builder, source))
        keys = _keys(algorithm, builder, schedule)
        if batch.in_turns:
            block = _in_turns(builder, transform, block, keys)
        else:
            block = output(transform(block, keys))
        layout.store(builder, pointer(builder, target), block, pointer(builder, mask))

    return run, layout.bytes


def _in_turns(builder: Any, transform: Transform, batch: Block, keys: Schedule) -> Block:
    def turns(registers: tuple[Any, ...]) -> Iterator[Block]:
        return with_output(transform([Lanes(builder, [each]) for each in registers], keys))

    blocks = zip(*(word.registers for word in batch), strict=True)
    *_, made = zip(*(fenced(builder, turns(each)) for each in blocks), strict=True)
    return [Lanes(builder, [w.registers[0] for w in word]) for word in zip(*made, strict=True)]


def schedule_for(batch: Batch) -> Intrinsic:
    """From a schedule to the one that such batches take: itself, or a copy with sliced tables."""

    @emitting(types.intp, types.intp)
    def prepare(builder: Any, schedule: Any) -> Any:
        return sliced_copy(builder, schedule, batch.tables) if batch.tables else schedule

    return prepare


def recorder(algorithm: Algorithm) -> Intrinsic:
    """`record(schedule, source, target)` stores the state after each round, and counts them."""
    layout = Layout(algorithm)

    @emitting(types.intp, types.intp, types.intp, types.intp)
    def record(builder: Any, schedule: Any, source: Any, target: Any) -> Any:
        block = layout.load(builder, pointer(builder, source))
        rounds = algorithm.encrypt(block, _keys(algorithm, builder, schedule))
        # What follows the last round, such as whitening, counts as part of it.
        *states, _, ciphertext = with_output(rounds)
        row = ir.ArrayType(ir.IntType(8), layout.bytes)
        for n, state in enumerate([*states, ciphertext]):
            layout.store(builder, element_at(builder, pointer(builder, target), row, n), state)
        return INDEX(len(states) + 1)

    return record


def _keys(algorithm: Algorithm, builder: Any, address: Any) -> Schedule:
    return Schedule(builder, pointer(builder, address), algorithm.word_bits)
