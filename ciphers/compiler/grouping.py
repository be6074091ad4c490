"""Keeps a microcontroller's loads side by side.

On a Cortex-M4 a load takes two cycles, or one straight after another load, or three if its
address has only just been calculated. LLVM does not know that, and would spread the loads out.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from ciphers.compiler import emit
from ciphers.compiler.lanes import Lanes
from ciphers.compiler.memory import Constants, Memory

#: A schedule with more words than this holds tables, whose addresses take up registers.
_MOST_KEYS = 256


def together(words: Sequence[Lanes]) -> list[Lanes]:
    """Return the same single words, all of which are worked out before any is used."""
    return [Lanes([each]) for each in emit.pinned([word.registers[0] for word in words])]


def looked_up(places: Iterable[tuple[Constants | Memory, Lanes | int]]) -> list[Lanes]:
    """The entry of each table at its index."""
    if not emit.target().overlaps_loads:
        return [table[index] for table, index in places]
    tables, indices = zip(*places, strict=True)
    known = iter(together([index for index in indices if isinstance(index, Lanes)]))
    pairs = zip(tables, indices, strict=True)
    return together([table[i if isinstance(i, int) else next(known)] for table, i in pairs])


class RoundKeys(Memory):
    """A schedule that is only read. The first use of a round key loads its neighbours too."""

    def __init__(self, schedule: Memory) -> None:
        super().__init__(schedule.base, schedule.bits, align=schedule.align, count=schedule.count)
        self._loaded: dict[tuple[Any, int], Lanes] = {}

    def __getitem__(self, index: Lanes | int) -> Lanes:
        if not (isinstance(index, int) and self.count and 0 <= index < self.count):
            return super().__getitem__(index)
        # A word that was loaded in another basic block may not be at hand in this one.
        block, at_once = emit.builder().block, 2 if self.count > _MOST_KEYS else 4
        if (block, index) not in self._loaded:
            group = range(self.count)[index - index % at_once :][:at_once]
            words = together([Memory.__getitem__(self, n) for n in group])
            self._loaded.update(zip(((block, n) for n in group), words, strict=True))
        return self._loaded[block, index]
