"""A rail of pages. Each page is imported and built when it is first shown."""

from dataclasses import dataclass
from functools import partial
from importlib import import_module

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QToolButton

from ui import theme
from ui.pages import Page
from ui.widgets.forms import column, frame, row
from ui.workspace import Workspace


@dataclass(frozen=True)
class PageEntry:
    """The class `<title>Page` in `ui/pages/<title>/page.py`, with the icon `<title>.svg`."""

    title: str
    purpose: str

    def load(self) -> type[Page]:
        module = import_module(f"ui.pages.{self.title.lower()}.page")
        page: type[Page] = getattr(module, f"{self.title}Page")
        return page


PAGES = {
    entry.title: entry
    for entry in (
        PageEntry("Benchmark", "Measure ciphers on your files"),
        PageEntry("Modes", "See why the modes differ"),
        PageEntry("Energy", "Profiles, meters, battery, traces, and energy against security"),
        PageEntry("Studies", "Rerun five published studies"),
        PageEntry("Files", "Encrypt and decrypt files with a password"),
    )
}


class RailWindow(QMainWindow):
    def __init__(self, workspace: Workspace, first_page: str) -> None:
        super().__init__()
        self.workspace = workspace
        self.pages: dict[str, Page] = {}
        self.rail = {title: self._rail_button(entry) for title, entry in PAGES.items()}
        self._stack = QStackedWidget()
        rail = frame(column(*self.rail.values(), None, spacing=4, margin=5), "rail")
        self.setCentralWidget(frame(row(rail, self._stack, spacing=0)))
        self.set_theme(workspace.settings.get("theme", "system"))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        workspace.page_wanted.connect(self.show_page)
        self.show_page(first_page)

    def _rail_button(self, entry: PageEntry) -> QToolButton:
        widget = QToolButton()
        widget.setText(entry.title)
        widget.setCheckable(True)
        widget.setAutoExclusive(True)
        widget.setProperty("role", "rail")
        widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        widget.setIconSize(QSize(22, 22))
        widget.setFixedWidth(72)
        widget.setToolTip(entry.purpose)
        widget.clicked.connect(partial(self._rail_clicked, entry.title))
        return widget

    def _rail_clicked(self, title: str, _checked: bool = False) -> None:
        self.show_page(title)

    def page(self, title: str) -> Page:
        if title not in self.pages:
            self.pages[title] = PAGES[title].load()(self.workspace, self._stack)
            self._stack.addWidget(self.pages[title])
        return self.pages[title]

    def show_page(self, title: str) -> Page:
        self.current = self.page(title)
        self._stack.setCurrentWidget(self.current)
        self.rail[title].setChecked(True)
        if self.focusWidget() in self.rail.values():
            self.rail[title].setFocus()
        return self.current

    def set_theme(self, name: str) -> None:
        self.workspace.settings.set("theme", name)
        theme.apply_theme(name)
        for title, widget in self.rail.items():
            widget.setIcon(theme.icon(title.lower()))

    def _follow_system_theme(self) -> None:
        self.set_theme(self.workspace.settings.get("theme", "system"))
