"""All that a cipher's rounds are written with. This module is public: see docs/plugins.md."""

from ciphers.algorithms.kinds import (
    Answer,
    Batch,
    Block,
    BlockCipher,
    Constants,
    Family,
    Key,
    Lanes,
    Memory,
    Rating,
    Rounds,
    States,
    compiled,
)

__all__ = [
    "Answer",
    "Batch",
    "Block",
    "BlockCipher",
    "Constants",
    "Family",
    "Key",
    "Lanes",
    "Memory",
    "Rating",
    "Rounds",
    "States",
    "compiled",
]
