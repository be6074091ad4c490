"""Picture: one picture encrypted in the chosen modes."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from ciphers.analysis.comparison import Panel, panel
from ciphers.analysis.demo import PLAINTEXT, Demo
from ui.charts.modes.picture import picture_scene
from ui.charts.modes.scene import Scene
from ui.pages.modes.picture_chooser import PictureChooser
from ui.pages.modes.view import ModeResults, ModesView, SceneJob, Work, first_activity
from ui.widgets.forms import Choice, column, form


class PictureView(ModesView):
    title = "Picture"
    uses_picture = True

    def __init__(self, source: PictureChooser) -> None:
        super().__init__()
        self._source = source
        self._has_blocks = True
        self._panels: ModeResults[Panel] = ModeResults()
        self.highlight = QCheckBox("Highlight repeated blocks")
        self.implementation = Choice("Implementation", {})
        self.implementation.setToolTip(
            "All implementations give the same bytes, at different speeds"
        )
        self.setLayout(column(self.highlight, form({"Implementation": self.implementation})))
        self.highlight.toggled.connect(self.changed)
        self.implementation.currentIndexChanged.connect(self.changed)

    def follow(self, demo: Demo) -> None:
        self._source.follow(demo)
        self._has_blocks = bool(demo.suite().cipher.block_size)
        names = {name: name for name in demo.catalogue.adapters}
        self.implementation.set_options({"": "Automatic", **names})

    def advice(self) -> str:
        if not self._has_blocks:
            return (
                "This cipher is not a block cipher, so it has no modes to choose from. What it "
                "mixes in changes from byte to byte, so equal parts of the picture do not stay "
                "equal. Choose AES to see a picture show through ECB."
            )
        if self.highlight.isChecked():
            return (
                "The more often a block occurs, the brighter it is; a block that occurs once is "
                "dark. ECB gives exactly the map of the plaintext, and anyone can draw it without "
                "the key. The other modes leave nothing to count."
            )
        return (
            "A block cipher turns equal blocks into equal blocks. ECB does nothing more, so flat "
            "colours become stripes and the picture shows through. Every other mode mixes in "
            "something that changes from block to block, and leaves only noise."
        )

    def plan(self, demo: Demo) -> Work:
        get_picture = self._source.picture()
        modes = [PLAINTEXT, *demo.modes(self._source.chips.values())]
        highlight, implementation = self.highlight.isChecked(), self.implementation.value() or None

        def work(job: SceneJob) -> Scene:
            picture = get_picture()
            draw = partial(picture_scene, demo, picture, highlight=highlight)
            panels = self._panels.gather(
                job,
                demo,
                (picture, implementation),
                modes,
                partial(first_activity, demo, implementation=implementation),
                lambda mode, *rest: panel(demo, picture, mode, implementation, *rest),
                draw,
            )
            return draw(panels)

        return work
