"""AES on x86's AES instructions. A word is a whole block, and a round is one instruction."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from llvmlite import ir

from ciphers.kernels import aes
from ciphers.kernels.algorithm import Algorithm, Batch, Block, Rounds
from ciphers.kernels.lanes import Lanes, Schedule
from ciphers.kernels.target import target


def _round(instruction: str, state: Lanes, key: Lanes) -> Lanes:
    def emit(left: Any, right: Any) -> Any:
        bits, kind = 64 * left.type.count, ir.FunctionType(left.type, [left.type] * 2)
        name = f"llvm.x86.aesni.{instruction}" + (f".{bits}" if bits > 128 else "")
        function = state.builder.module.declare_intrinsic(name, fnty=kind)
        return state.builder.call(function, [left, right])

    return state.combine(key, emit)


def _cipher(instruction: str, rounds: Sequence[int], block: Block, w: Schedule) -> Rounds:
    first, *middle, last = rounds
    state = block[0] ^ w[first]
    for r in middle:
        state = _round(instruction, state, w[r])
        yield (state,)
    return (_round(f"{instruction}last", state, w[last]),)


def _aes(Nr: int) -> Algorithm:
    # Eight registers keep two units busy whose results take four cycles. With VAES, a register
    # holds several blocks.
    batch = Batch("vectors", 8, 12) if target().has("vaes") else Batch("words", 8, 8)
    return replace(
        aes.ALGORITHMS[f"aes{32 * (Nr - 6)}"],
        word_bits=128,
        block_words=1,
        encrypt=partial(_cipher, "aesenc", range(Nr + 1)),
        decrypt=partial(_cipher, "aesdec", range(Nr, -1, -1)),
        batch=batch,
    )


ALGORITHMS = {"aes128": _aes(10), "aes192": _aes(12), "aes256": _aes(14)}
