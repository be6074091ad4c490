"""A cipher's key stream as a file of bare bytes, for an outside suite of randomness tests."""

from collections.abc import Iterator

import numpy as np

from ciphers.analysis.bulk import OnProgress, bulk_adapter, encrypted_pieces, pieces_of, unwatched
from ciphers.analysis.demo import Demo

#: The default size holds 100 sequences of a million bits.
USUAL_BYTES = 12_500_000
MOST_BYTES = 4 * 10**9


def key_stream(
    demo: Demo, size: int, implementation: str | None = None, progress: OnProgress = unwatched
) -> Iterator[bytes]:
    """The ciphertext of so many zeros in the cipher's `stream_mode`, in pieces, without a tag."""
    mode, left = demo.stream_mode, size
    zeros = np.broadcast_to(np.uint8(0), size)
    pieces = (memoryview(bytes(len(piece))) for piece in pieces_of(zeros, progress))
    for piece in encrypted_pieces(demo, mode, bulk_adapter(demo, mode, implementation), pieces):
        yield bytes(piece[:left])
        left = max(0, left - len(piece))
