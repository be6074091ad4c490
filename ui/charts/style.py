"""What all charts share: the figure with its title and caption, colours, and hover tips."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from ui.charts.look import ChartLook
from ui.charts.typesetting import LINE, fonts, height_of, wrap
from ui.colours import MORE_SERIES, SERIES

#: A cipher's place here decides its ink, which users have in published charts: only ever append.
_INKED = (
    *("aes", "des", "3des", "rc2", "rc6", "blowfish", "chacha20"),
    *("hpke-p256", "hpke-x25519", "rsa-hybrid", "rsa-blocks"),
    *("ascon", "speck64", "speck128", "simon64", "simon128", "present", "xtea"),
    *("twofish", "serpent", "camellia", "sm4", "cast5", "idea"),
    *("hpke-mlkem768", "hpke-mlkem768-x25519", "rc4"),
)
_COLOURS = (*SERIES, *MORE_SERIES)
#: A marker is a letter of matplotlib's, or a star as (points, 1, degrees turned).
Marker = str | tuple[int, Literal[1], int]
#: Their number shares no factor with that of the greys, so that 60 pairs of the two differ.
_MARKERS: tuple[Marker, ...] = (*"osD^vPX<>ph*d", (4, 1, 0), (3, 1, 0))
GREYS = ("#3a3a3a", "#c4c4c4", "#808080", "#f0f0f0")
_HATCHES = ("", "////", "....", "xxxx", "\\\\" * 2, "||||", "----", "++++")
#: Only plug-ins have these, so that none of them looks like a built-in cipher.
_OWN_MARKERS: tuple[Marker, ...] = (
    *((3, 1, 180), (3, 1, 90), (3, 1, 270), (4, 1, 45), (5, 1, 180), (6, 1, 0), (8, 1, 0)),
)
_OWN_HATCHES = ("oo", "//", "xx", "\\\\", "||", "++", "**", "//..", "||..")
#: A mode's dashes and gaps, in widths of the line. Users have these in published charts too.
_DASHES: dict[str, tuple[float, ...]] = {
    "cbc": (),
    "ctr": (4, 1.6),
    "gcm": (1, 1.3),
    "ecb": (5, 1.4, 1, 1.4),
    "ccm": (9, 2),
    "cfb": (5, 1.2, 1, 1.2, 1, 1.2),
    "cfb8": (1, 3),
    "ofb": (2.4, 2.4),
    "cts": (7, 1.4, 2.6, 1.4),
    "xts": (1, 1.2, 1, 4),
}
#: In ems: the empty edge of a figure, and the size of its title.
MARGIN, _TITLE = 0.4, 1.15


@contextmanager
def styled(look: ChartLook) -> Iterator[None]:
    """Matplotlib's settings for a look. Figures are both made and drawn inside it."""
    tokens = look.tokens
    text, muted, border, grid = tokens.text, tokens.muted, tokens.border, tokens.grid
    settings: dict[Any, Any] = {
        "font.family": fonts(look.serif),
        "font.size": look.font_points,
        "text.parse_math": False,  # A file may be called a$$b.
        "text.usetex": False,
        "text.color": text,
        # In an export, text then has the same width at every resolution and in every format.
        "text.hinting": "default" if look.on_screen else "no_hinting",
        "figure.facecolor": tokens.surface,
        "figure.constrained_layout.h_pad": look.font_points / 160,
        "figure.constrained_layout.w_pad": look.font_points / 140,
        "axes.facecolor": tokens.surface,
        "axes.edgecolor": border,
        "axes.labelcolor": muted,
        "axes.titlesize": "medium",
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": grid,
        "xtick.color": border,
        "ytick.color": border,
        "xtick.labelcolor": muted,
        "ytick.labelcolor": muted,
        "legend.frameon": False,
        "hatch.linewidth": 0.5,
        "pdf.fonttype": 42,
        "savefig.bbox": None,
    }
    with matplotlib.rc_context(settings):
        yield


class Words(NamedTuple):
    """The text around a chart."""

    title: str = ""
    caption: str = ""
    #: The note stays below the chart when the caption is left out.
    note: str = ""

    def wrapped(self, look: ChartLook) -> tuple[str, str]:
        """The text above the chart and the text below it, as the look wants them."""
        width = 72 * look.width - 2 * MARGIN * look.font_points
        title = self.title if look.title is None else look.title
        return (
            wrap(title, width, look, _TITLE * look.font_points, bold=True),
            wrap(look.below(self.caption, self.note), width, look, look.small),
        )

    def heights(self, look: ChartLook) -> tuple[float, float]:
        """The points of height that go to the text above and below, with their margins."""
        above, below = self.wrapped(look)
        em = look.font_points
        return (
            height_of(above, _TITLE * em) + (MARGIN + 0.3 * bool(above)) * em,
            height_of(below, look.small) + (MARGIN + 0.5 * bool(below)) * em,
        )


def new_figure(
    look: ChartLook, title: str = "", caption: str = "", note: str = "", *, automatic: bool = True
) -> Figure:
    """An empty figure with its title above and its caption below.

    Matplotlib lays out what is added to it, unless `automatic` is off.
    """
    figure = Figure(
        (look.width, look.height), look.dpi, layout="constrained" if automatic else None
    )
    FigureCanvasAgg(figure)
    words = Words(title, caption, note)
    vars(figure)["words"] = words
    above, below = words.wrapped(look)
    margin = MARGIN * look.font_points / 72
    left: dict[str, Any] = {"x": margin / look.width, "ha": "left", "linespacing": LINE}
    if above:
        place = {} if automatic else {"y": 1 - margin / look.height}
        figure.suptitle(above, size=_TITLE * look.font_points, weight="bold", **left, **place)
    if below:
        place = {} if automatic else {"y": margin / look.height}
        figure.supxlabel(below, size=look.small, color=look.tokens.muted, **left, **place)
    return figure


def words_of(figure: Figure) -> Words:
    """The title, the caption and the note that a figure was given, whether it shows them or not."""
    words: Words = vars(figure)["words"]
    return words


def message_figure(look: ChartLook, message: str) -> Figure:
    """A figure that only says why there is nothing to draw."""
    figure = new_figure(look)
    size = look.font_points * 1.2
    text = wrap(message, 0.85 * 72 * look.width, look, size)
    figure.text(0.5, 0.5, text, ha="center", va="center", color=look.tokens.muted, size=size)
    return figure


@dataclass(frozen=True)
class Ink:
    """How one series is told from the others."""

    colour: str
    marker: Marker
    hatch: str

    @property
    def hatch_colour(self) -> str:
        return "white" if self.colour == GREYS[0] else "black"


def _ink(index: int, look: ChartLook, colours: Sequence[str]) -> Ink:
    marker = _MARKERS[index % len(_MARKERS)]
    if look.greyscale:
        hatch = _HATCHES[index // len(GREYS) % len(_HATCHES)]
        return Ink(GREYS[index % len(GREYS)], marker, hatch)
    return Ink(colours[index % len(colours)], marker, "")


def series_ink(index: int, look: ChartLook) -> Ink:
    return _ink(index, look, SERIES)


def cipher_ink(cipher: str, look: ChartLook) -> Ink:
    """One colour, marker and hatch for each cipher, whatever else is on the chart.

    A plug-in's are picked by a hash of its name.
    """
    if cipher in _INKED:
        return _ink(_INKED.index(cipher), look, _COLOURS)
    colour, marker, hatch, *_ = hashlib.sha256(cipher.encode(errors="replace")).digest()
    colours = GREYS if look.greyscale else MORE_SERIES
    return Ink(
        colours[colour % len(colours)],
        _OWN_MARKERS[marker % len(_OWN_MARKERS)],
        _OWN_HATCHES[hatch % len(_OWN_HATCHES)],
    )


def mode_dash(mode: str) -> tuple[float, tuple[float, ...]] | Literal["-"]:
    """One line style for each mode. The mode that a cipher brings with it is a solid line."""
    return (0, dashes) if (dashes := _DASHES.get(mode)) else "-"


_Place = Artist | tuple[Axes, float, float]


def add_tip(figure: Figure, place: _Place, text: str) -> None:
    """Text to show on hovering over an artist, or near `(axes, x, y)`."""
    vars(figure).setdefault("hover_tips", []).append((place, text))


def tips_of(figure: Figure) -> list[tuple[Bbox, str]]:
    """The tips of a figure that has been drawn, with their boxes in pixels."""

    def box(place: _Place) -> Bbox:
        if isinstance(place, Artist):
            return place.get_window_extent()
        axes, x, y = place
        point = axes.transData.transform([(x, y), (x, y)])
        return Bbox(point).padded(figure.dpi / 12)

    return [(box(place), text) for place, text in vars(figure).get("hover_tips", [])]
