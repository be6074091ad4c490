"""A JPEG of any size. It shows the scene at a fitting scale, or many tiles of it if it is large.

Each band of 16 pixel rows ends in a restart marker, and so decodes without its neighbours.
Bands can therefore be laid side by side and one below another without encoding them again.
"""

import io
import math
import re
import struct
from collections.abc import Iterator
from itertools import chain, cycle, islice

from samples.scene import Landscape

_BAND = 16
_MAX_WIDTH = 1024
_MAX_SIDE = 65_500
#: Neighbouring tiles differ in grain and waves, so that the file compresses as little as a photo.
_VARIANTS = 5
#: This is a little under what the scene takes, so that one tile is cropped rather than repeated.
_BYTES_PER_PIXEL = 0.3
_FRAME, _SCAN, _COMMENT, _END = b"\xff\xc0", b"\xff\xda", b"\xff\xfe", b"\xff\xd9"
_RESTARTS = [bytes([0xFF, 0xD0 + n]) for n in range(8)]


def _tile(scene: Landscape, phase: float) -> tuple[bytes, list[bytes]]:
    """The headers of the encoded scene, and its bands."""
    buffer = io.BytesIO()
    scene.at(phase).save(buffer, "JPEG", quality=95, restart_marker_rows=1)
    data = buffer.getvalue()
    scan = data.index(_SCAN) + 2
    start = scan + int.from_bytes(data[scan : scan + 2])
    return data[:start], re.split(b"|".join(_RESTARTS), data[start : -len(_END)])


def _comments(size: int) -> Iterator[bytes]:
    """Yield blank comments of `size` bytes in all. A marker may have spare FF bytes in front."""
    while size >= 4:
        length = min(size - 2, 0xFFFF)
        yield _COMMENT + length.to_bytes(2) + b" " * (length - 2)
        size -= length + 2
    yield b"\xff" * size


def jpeg(size: int) -> Iterator[bytes]:
    fitting = math.sqrt(1.5 * size / _BYTES_PER_PIXEL)
    width = min(_MAX_WIDTH, (int(fitting) // _BAND + 1) * _BAND)
    scene = Landscape(width, math.ceil(width * 2 / 3 / _BAND) * _BAND)
    headers, bands = _tile(scene, 0)
    across = min(_MAX_SIDE // width, max(1, round(math.sqrt(size / sum(map(len, bands))))))
    others = [_tile(scene, n / _VARIANTS)[1] for n in range(1, min(across, _VARIANTS))]
    columns = list(islice(cycle([bands, *others]), across))

    spare, rows = size - len(headers), list[tuple[bytes, ...]]()
    for row in cycle(zip(*columns, strict=True)):
        if (needed := sum(len(band) + 2 for band in row)) > spare and rows:
            break
        rows.append(row)
        spare -= needed

    frame = headers.index(_FRAME)
    yield headers[:frame]
    yield from _comments(spare)
    sides = struct.pack(">HH", len(rows) * _BAND, across * width)
    yield headers[frame : frame + 5] + sides + headers[frame + 9 :]
    count = len(rows) * across
    for place, band in enumerate(chain.from_iterable(rows)):
        yield band + (_RESTARTS[place % 8] if place + 1 < count else _END)
