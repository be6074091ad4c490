"""The button that starts and cancels a run, with what is coming or how far it is."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from benchmark.runner.progress import Progress
from ui.run_control import RunControl
from ui.widgets.forms import button, column, label, plain_tip, row, set_variant

_STEPS = 1000  # A bar counts in 32 bits, so it never counts bytes.


class RunPanel(QWidget):
    def __init__(self, control: RunControl, start: Callable[[], object], verb: str = "Run") -> None:
        super().__init__()
        self._control, self._start, self._verb = control, start, verb
        self._outlook, self._possible = "", True
        self.summary = label(wrap=True)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.doing = label(role="muted")
        self.doing.setMinimumWidth(1)
        self.bar = QProgressBar(maximum=_STEPS)
        self.bar.setAccessibleName("Progress")
        self.button = button(verb, self._clicked, role="primary")
        self.button.setMinimumWidth(96)
        line = row(self.summary, self.button)
        line.setStretch(0, 1)
        self.setLayout(column(self.doing, self.bar, line, spacing=6))
        control.workspace.running_changed.connect(self._refresh)
        control.started.connect(self._begin)
        control.progressed.connect(self._show_progress)
        self._refresh()

    def set_outlook(self, text: str, *, possible: bool = True) -> None:
        """Show what a run would do, or why no run is possible."""
        self._outlook, self._possible = text, possible
        self._refresh()

    def _clicked(self) -> None:
        if self._control.running:
            self._control.cancel()
        else:
            self._start()

    def _refresh(self) -> None:
        running = self._control.running
        elsewhere = self._control.workspace.running and not running
        self.bar.setVisible(running)
        self.doing.setVisible(running)
        self.button.setText("Cancel" if running else self._verb)
        self.button.setEnabled(running or (self._possible and not elsewhere))
        self.button.setToolTip(plain_tip("Stop, and keep what was measured" if running else ""))
        set_variant(self.summary, "role", "muted" if self._possible or running else "danger")
        if not running:
            self.summary.setText("Another run is under way." if elsewhere else self._outlook)

    def _begin(self) -> None:
        self._show_progress(Progress())

    def _show_progress(self, progress: Progress) -> None:
        self.bar.setValue(int(progress.fraction * _STEPS))
        self.summary.setText(
            ", ".join(filter(None, (f"{progress.fraction:.0%}", progress.time_left)))
        )
        elided = self.fontMetrics().elidedText(
            progress.text, Qt.TextElideMode.ElideRight, self.width()
        )
        self.doing.setText(elided)
