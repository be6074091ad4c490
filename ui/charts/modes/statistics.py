"""A picture's statistics beside those of random data, with histograms or scatter plots."""

from collections.abc import Mapping, Sequence
from functools import partial

from benchmark.results.naming import shortened
from ciphers.analysis.comparison import Change, ModeFigures
from ciphers.analysis.demo import Demo
from ciphers.analysis.pixels import Picture
from ciphers.analysis.statistics import PAIRS
from ui.charts.modes.scene import (
    HEIGHT,
    WIDTH,
    Area,
    Box,
    Dots,
    Pending,
    Polyline,
    Rect,
    Scene,
    Text,
)
from ui.charts.modes.statistics_table import CHANCE_ROWS, HEADINGS, statistics_table

#: What the drawing can show, and the figures that belong to each. The table has them all.
TOPICS = {
    "overview": "Overview",
    "neighbours": "Neighbouring pixels",
    "distances": "MSE, PSNR and key sensitivity",
}
_FIGURES = {
    "overview": ("entropy", "chi_square", "horizontal", "vertical", "npcr", "uaci"),
    "neighbours": ("horizontal", "vertical", "diagonal"),
    "distances": ("mse", "psnr", "npcr", "uaci", "key_sensitivity"),
}
_HEAD, _FOOT = 38, 70
#: Where the histograms end, and the figures start.
_FIGURES_FROM = 280
_LEAST_SHEET = 560
#: Further rows are only in the table.
_MOST_ROWS, _MOST_SCATTERS = 24, 11

Rows = Mapping[str, ModeFigures | Pending | str]


def statistics_scene(
    demos: Sequence[Demo],
    picture: Picture,
    change: Change,
    topic: str,
    rows: Rows,
    sheet: float = WIDTH,
) -> Scene:
    """A string in the place of a row says why there is none."""
    ready = {name: row for name, row in rows.items() if isinstance(row, ModeFigures)}
    table = statistics_table(demos, picture, change, ready)
    subject = f"{len(demos)} ciphers" if demos[1:] else f"each mode of {demos[0].label}"
    scene = Scene(f"Statistics of {subject}", table.caption, table=table)
    scene.width = max(sheet, _LEAST_SHEET)
    scene.reflow = partial(statistics_scene, demos, picture, change, topic, rows)
    places = [1 + list(HEADINGS).index(field) for field in _FIGURES[topic]]
    texts = {line[0]: [line[place] for place in places] for line in table.texts()}
    for name, cells in texts.items():
        pairs = (f"{table.headings[at]} {cell}" for at, cell in zip(places, cells, strict=True))
        scene.findings.append(f"{name}: {', '.join(pairs)}.")
    most = _MOST_SCATTERS if topic == "neighbours" else _MOST_ROWS
    shown = dict(list(rows.items())[:most])
    if topic == "neighbours":
        bottom = _scatters(scene, shown, texts)
    else:
        bottom = _lines(scene, _FIGURES[topic], shown, texts)
    if len(rows) > most:
        rest = f"These are the first {most} rows. The exported table has all {len(rows)}."
        scene.add(Text(scene.width, bottom + 9, rest, "warning", align="right"))
    return scene


def _lines(
    scene: Scene, fields: Sequence[str], rows: Rows, texts: Mapping[str, Sequence[str]]
) -> float:
    """Draw a line for each row, with its histogram and its figures. Return where the lines end."""
    sheet = scene.width
    # On a narrow sheet the figures have a line of their own, below the name and the histogram.
    start, below = (_FIGURES_FROM, 0) if sheet == WIDTH else (0, 20)
    widths = [
        1.3 if len(HEADINGS[field][0]) > 11 or field == "chi_square" else 1 for field in fields
    ]
    ends = [
        start + (sheet - 8 - start) * sum(widths[: n + 1]) / sum(widths) for n in range(len(fields))
    ]
    left = min(190, max(88, 20 + 8 * max(map(len, rows))))
    if not below:
        scene.add(
            Text(left, 9, "Histogram", bold=True), Text(left, 25, "values 0 to 255", "muted", 11)
        )
    for field, x in zip(fields, ends, strict=True):
        name, detail = HEADINGS[field]
        scene.add(
            Text(x, 9, name, align="right", bold=True), Text(x, 25, detail, "muted", 11, "right")
        )
    pitch = 62 if below else min(90, (HEIGHT - _HEAD - _FOOT - 22) / len(rows))
    margin = min(6, pitch / 8)
    for index, (name, row) in enumerate(rows.items()):
        top = _HEAD + index * pitch
        rect = Rect(left, top + margin, _FIGURES_FROM - left, pitch - 2 * margin - below)
        y = rect.at(0, 0.5)[1]
        scene.add(Polyline([(0, top), (sheet, top)], "border"))
        scene.add(Text(8, y, shortened(name, 21), size=13, bold=True))
        if isinstance(row, ModeFigures):
            _histogram(scene, rect, row)
            _figures(scene, ends, y + 1.4 * below, texts[name], "text")
            if below and not index:
                scene.add(
                    Text(rect.right + 10, y, "Histogram of byte values 0 to 255", "muted", 11)
                )
        elif isinstance(row, Pending):
            scene.progress(Rect(rect.x, y - 2.5, rect.width, 5), row.share)
            scene.add(Text(rect.right + 20, y, row.text, "muted"))
        else:
            scene.paragraph(Rect(rect.x, y - 8, sheet - rect.x, 17), row, "warning")

    box = Rect(0, _HEAD + len(rows) * pitch + 4, sheet, _FOOT + 3 * below)
    scene.add(Box(box, "accent_soft", radius=6))
    scene.add(Text(8, box.y + 15, "Random data of this size", size=13, bold=True))
    labels = ("mean", "95 in 100 from", "to")
    for line, (name, label) in enumerate(zip(CHANCE_ROWS, labels, strict=True)):
        if name in texts:
            y = box.y + 15 + (20 + below) * line
            scene.add(Text(_FIGURES_FROM, y, label, "muted", align="right"))
            _figures(scene, ends, y + 0.85 * below, texts[name], "muted" if line else "text")
    return box.bottom


def _scatters(scene: Scene, rows: Rows, texts: Mapping[str, Sequence[str]]) -> float:
    """Draw a column of three plots for each row. Return where the plots end."""
    left, top = 64, 36
    pitch = min(138, (scene.width - left) / len(rows))
    side, size = pitch - 8, 12 if pitch > 76 else 10
    down = side + 22
    for line, field in enumerate(_FIGURES["neighbours"]):
        scene.add(Text(0, top + line * down + side / 2, HEADINGS[field][1].capitalize(), "muted"))
    for index, (name, row) in enumerate(rows.items()):
        x = left + index * pitch
        parts = name.rsplit("-", 1) if len(name) > side / 8 else [name]
        for line, part in enumerate(reversed(parts)):
            words = shortened(part, int(pitch / (0.68 * size)))
            scene.add(Text(x, top - 11 - 15 * line, words, size=size, bold=True))
        if not isinstance(row, ModeFigures):
            words = row.text if isinstance(row, Pending) else row
            scene.notice(Rect(x, top, side, 2 * down + side), words)
            continue
        for line, ((values, neighbours), r) in enumerate(zip(row.pairs, texts[name], strict=True)):
            rect = Rect(x, top + line * down, side, side)
            dots = Dots(x + values / 255 * side, rect.bottom - neighbours / 255 * side, "accent")
            scene.add(Box(rect.grown(1), "window", "border"), dots)
            r = f"r = {r or '–'}" if pitch > 76 else r or "–"
            scene.add(Text(x + side / 2, rect.bottom + 11, r, size=size, align="center"))
    note = (
        f"Each dot is one of up to {PAIRS:,} pixels: its value from 0 to 255 across, and its "
        "neighbour's up. The correlation r takes in every pixel."
    )
    if CHANCE_ROWS[2] in texts:
        note += f" Random data stays within ±{texts[CHANCE_ROWS[2]][0]}, 95 times in 100."
    scene.paragraph(Rect(0, top + 3 * down + 2, scene.width, 52), note)
    return top + 3 * down + (34 if scene.width == WIDTH else 52)


def _figures(scene: Scene, ends: Sequence[float], y: float, cells: Sequence[str], ink: str) -> None:
    for text, x in zip(cells, ends, strict=True):
        scene.add(Text(x, y, text or "–", ink, 13, "right"))


def _histogram(scene: Scene, rect: Rect, row: ModeFigures) -> None:
    """Draw a histogram to its own scale. The dashed line is the level of random data."""
    counts = row.histogram
    ceiling = max(counts.max(), 2 * counts.mean())
    tops = [
        rect.at((value + side) / 256, 1 - height)
        for value, height in enumerate((counts / ceiling).tolist())
        for side in (0, 1)
    ]
    level = 1 - float(counts.mean() / ceiling)
    scene.add(Box(rect, "window"), Area([rect.at(0, 1), *tops, rect.at(1, 1)], "accent"))
    scene.add(Polyline([rect.at(0, level), rect.at(1, level)], "text", 0.8, dashed=True))
