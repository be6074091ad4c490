"""Step through: a short text on its way through a mode's block diagram."""

from typing import cast

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QSlider

from ciphers.analysis.demo import BLOCK_MODES, TAUGHT_MODES, Demo
from ciphers.analysis.steps import walk
from ciphers.analysis.worksheet import worksheet
from ciphers.modes import CBC, ECB
from ciphers.suite import DIRECTIONS, Direction
from ui.charts.modes.scene import Scene
from ui.charts.modes.steps import steps_scene
from ui.charts.modes.worksheet import worksheet_scene
from ui.pages.modes.view import ModesView, SceneJob, SteeredChoice, Work, mode_reasons
from ui.widgets.forms import Choice, button, column, form, label, row, section

#: Two equal blocks of 16 bytes, and a rest that fills no block.
TEXT = "Attack at dawn. Attack at dawn. Or not."


class StepsView(ModesView):
    title = "Step through"

    def __init__(self) -> None:
        super().__init__()
        self.text = QLineEdit(TEXT)
        self.text.setAccessibleName("Text to encrypt")
        self.text.setCursorPosition(0)
        labels = {name: mode.label for name, mode in BLOCK_MODES.items()}
        self.mode = SteeredChoice("Mode", labels, CBC.name)
        self.direction = Choice("Direction", {way: way.capitalize() for way in DIRECTIONS})
        self.position = QSlider(Qt.Orientation.Horizontal)
        self.position.setAccessibleName("Step")
        self.position.setPageStep(2)
        self._counter = label(role="muted")
        self.back = button("Back", lambda: self.nudge(-1, 0), "Go back a step")
        self.next = button("Next", self._advance, "Go on a step", "primary")
        self._form = form({"Mode": self.mode, "Direction": self.direction})
        #: The mode of the walk, which is the cipher's own if it has only one.
        self._mode = CBC.name
        self.setLayout(
            column(
                section("Text", self.text),
                self._form,
                section("Walk", self.position, row(self.back, self.next), actions=(self._counter,)),
                spacing=12,
            )
        )
        self.text.textChanged.connect(self.changed)
        self.position.valueChanged.connect(self.changed)
        self.mode.currentIndexChanged.connect(self._restart)
        self.direction.currentIndexChanged.connect(self._restart)

    def follow(self, demo: Demo) -> None:
        self.mode.steer(mode_reasons(demo, BLOCK_MODES.values()))
        (mode,) = demo.modes([self.mode.value()])
        if mode != self._mode:
            self._mode = mode
            self.position.setValue(0)
        self._form.setRowVisible(self.mode, len(demo.suite().cipher.modes) > 1)
        self._form.setRowVisible(self.direction, mode in TAUGHT_MODES)

    def advice(self) -> str:
        if self._mode not in TAUGHT_MODES:
            return (
                "Press Next to follow the encryption line by line; ⊕ is XOR. A result keeps its "
                "name when a later line uses it. The first text repeats itself, so compare C1 "
                "and C2."
            )
        return (
            "Press Next to follow the bytes through the diagram; ⊕ is XOR. The first text repeats "
            "itself, so compare the ciphertext of equal blocks in ECB and in the other modes. A "
            "wire from one block's result to the next block's cipher makes that block wait."
        )

    def plan(self, demo: Demo) -> Work:
        text, mode = self.text.text().encode(errors="replace"), self._mode
        direction, position = cast(Direction, self.direction.value()), self.position.value()

        def work(job: SceneJob) -> Scene:
            job.announce_compiling(demo, demo.modes((mode, ECB.name)))
            if mode not in TAUGHT_MODES:
                return worksheet_scene(worksheet(demo, mode, text), position)
            return steps_scene(walk(demo, mode, direction, text), position)

        return work

    def shown(self, scene: Scene | None) -> None:
        if scene:
            with QSignalBlocker(self.position):
                self.position.setMaximum(scene.last_step)
        at, last = self.position.value(), self.position.maximum()
        self._counter.setText("" if not scene else f"Step {at} of {last}" if at else "Overview")
        self.next.setText("Start again" if at == last else "Next")

    def _restart(self) -> None:
        with QSignalBlocker(self.position):
            self.position.setValue(0)
        self.changed.emit()

    def _advance(self) -> None:
        self.position.setValue((self.position.value() + 1) % (self.position.maximum() + 1))

    def nudge(self, right: int, down: int) -> None:
        self.position.setValue(self.position.value() + right + down)
