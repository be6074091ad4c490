"""The picture and the modes that the Picture and Statistics views share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from ciphers.analysis.comparison import DEFAULT_MODES
from ciphers.analysis.demo import BLOCK_MODES, Demo
from ciphers.analysis.pixels import MAX_MEGAPIXELS, Picture, load_picture
from samples.flat import FLAT_PICTURES
from ui.charts.modes.picture import sample_picture
from ui.tasks import LatestTask
from ui.widgets.banner import Banner
from ui.widgets.chips import Chips
from ui.widgets.dialogs import ask_files
from ui.widgets.forms import Choice, button, column, frame, row, section
from ui.workspace import SettingsStore

_OWN = "own"


class PictureChooser(QWidget):
    changed = Signal()
    #: The user's own picture has been read.
    opened = Signal()

    def __init__(self, settings: SettingsStore) -> None:
        super().__init__()
        self._settings = settings
        self._own: Picture | None = None
        self.choice = Choice("Picture", {name: name for name in FLAT_PICTURES})
        self.choice.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        tip = f"Open a picture of up to {MAX_MEGAPIXELS} megapixels, or drop one on this page."
        self.open_button = button("Open…", self._ask, tip)
        self.open_button.setAccessibleName("Open a picture")
        self.banner = Banner()
        self.chips = Chips("Modes", {name: mode.label for name, mode in BLOCK_MODES.items()}, 5)
        self.chips.set_values(DEFAULT_MODES)
        picture = section("Picture", row(self.choice, self.open_button, spacing=6), self.banner)
        self._modes = frame(section("Modes", self.chips))
        self.setLayout(column(picture, self._modes, spacing=12))
        self.loading = LatestTask(self)
        self.loading.failed.connect(self.banner.error)
        self.choice.currentIndexChanged.connect(self._chosen)
        self.chips.changed.connect(self.changed)

    def follow(self, *demos: Demo) -> None:
        """Offer the modes that any of these ciphers has."""
        ciphers = [demo.suite().cipher for demo in demos]
        for name, mode in BLOCK_MODES.items():
            possible = any(mode in cipher.modes for cipher in ciphers)
            tip = mode.summary if possible else f"{ciphers[0].label} has no {mode.label} mode."
            self.chips.explain(name, tip, possible=possible)
        self._modes.setVisible(any(len(cipher.modes) > 1 for cipher in ciphers))

    def picture(self) -> Callable[[], Picture]:
        """Return a function to call in the background, since a sample may have to be drawn."""
        own = self._own
        if own and self.choice.value() == _OWN:
            return lambda: own
        return partial(sample_picture, self.choice.value())

    def open(self, path: Path) -> None:
        self.banner.say(f"Opening '{path.name}'…")
        self.loading.submit(partial(load_picture, path), self._opened)

    def _ask(self) -> None:
        for path in ask_files(self, self._settings, "Open a picture", several=False):
            self.open(path)

    def _opened(self, picture: Picture) -> None:
        self._own = picture
        self.opened.emit()
        self.choice.set_options({**{name: name for name in FLAT_PICTURES}, _OWN: picture.name})
        self.choice.set_value(_OWN)
        self._chosen()

    def _chosen(self) -> None:
        self.loading.cancel()
        self.banner.say("")
        self.changed.emit()
