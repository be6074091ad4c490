"""A file of any kind of sample, at any size."""

from collections.abc import Callable, Iterator
from pathlib import Path

from samples import audio, picture, text, video
from samples.catalogue import SAMPLES

#: Each maker yields exactly the size asked for, or more if its shortest valid file is longer.
_MAKERS: dict[str, Callable[[int], Iterator[bytes]]] = {
    "text": text.english,
    "text-arabic": text.arabic_english,
    "audio": audio.wav,
    "picture": picture.jpeg,
    "video": video.avi,
}


def write_sized(kind: str, size: int, path: Path) -> None:
    """Write exactly `size` bytes, the same each time.

    If that is too short for a valid file, the start of one is written.
    """
    if not 0 <= size <= (largest := SAMPLES[kind].largest):
        raise ValueError(f"A sample has 0 to {largest:,.0f} bytes, not {size:,}.")
    pieces = _MAKERS[kind](size)
    with path.open("wb") as file:
        for piece in pieces:
            size -= file.write(piece[:size])
