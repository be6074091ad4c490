"""The sample files that come with the program."""

import math
from dataclasses import dataclass
from pathlib import Path

_DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class SampleFile:
    kind: str
    label: str
    path: Path
    size: int
    #: The largest size that can be made. Plain AVI ends at 1 GiB, and JPEG not far beyond.
    largest: float = 10**9


SAMPLES = {
    sample.kind: sample
    for sample in (
        SampleFile("text", "Sample text", _DATA / "text.txt", 100_000, math.inf),
        SampleFile(
            "text-arabic",
            "Sample Arabic-English text",
            _DATA / "text-arabic.txt",
            140_000,
            math.inf,
        ),
        SampleFile("audio", "Sample audio", _DATA / "audio.wav", 352_844),
        SampleFile("picture", "Sample picture", _DATA / "picture.jpg", 180_000),
        SampleFile("video", "Sample video", _DATA / "video.avi", 600_000),
    )
}
