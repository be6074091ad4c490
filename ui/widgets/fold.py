"""Settings that are seldom changed, folded away behind one link."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QScrollArea, QWidget

from ui.widgets.forms import Part, button, column, frame, paragraph, row


class Fold(QWidget):
    """A closed fold names the settings inside it that differ from the usual ones."""

    def __init__(self, title: str, tip: str, *parts: Part) -> None:
        super().__init__()
        self._title = title
        self.toggle = button("", self._toggle, tip, "link")
        self.toggle.setAccessibleName(title)
        self.summary = paragraph(role="muted")
        self.body = frame(column(*parts, spacing=12))
        self.setLayout(column(row(self.toggle, None), self.summary, self.body, spacing=4))
        self.set_open(False)

    def set_open(self, unfolded: bool) -> None:
        self.body.setVisible(unfolded)
        self.summary.setVisible(bool(self.summary.text()) and not unfolded)
        self.toggle.setText(f"{'▾' if unfolded else '▸'} {self._title}")
        self.toggle.setAccessibleDescription("Unfolded" if unfolded else "Folded")

    def summarise(self, unusual: Sequence[str]) -> None:
        self.summary.setText(" · ".join(unusual))
        self.set_open(not self.body.isHidden())

    def _toggle(self) -> None:
        self.set_open(self.body.isHidden())
        # The area learns of its new height only after the layouts have run.
        QTimer.singleShot(30, self, self._scroll_into_view)

    def _scroll_into_view(self) -> None:
        area = self.parentWidget()
        while area and not isinstance(area, QScrollArea):
            area = area.parentWidget()
        if isinstance(area, QScrollArea) and (page := area.widget()):
            area.verticalScrollBar().setValue(self.mapTo(page, self.rect().topLeft()).y())
