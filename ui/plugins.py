"""Asking for the researcher's own cipher. Its code never runs in the window's process."""

from functools import partial

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from ciphers.plugins.description import LIBRARY_SUFFIXES, Plugin
from ciphers.plugins.probe import probe
from ui.tasks import LatestTask
from ui.widgets.banner import Banner
from ui.widgets.dialogs import ask_files
from ui.widgets.forms import button, column, label, row
from ui.workspace import Workspace

_ABOUT = (
    "Choose a Python file with your cipher's rounds, a compiled library with an api.h beside it, "
    "or a module that follows PEP 272. Your cipher is checked, timed and charted like the others "
    "until you quit. Load it again after you change it."
)
_CAUTION = "A plug-in is a program and runs with your rights. Load only one that you trust."
_FILES = f"Plug-ins ({' '.join(f'*{suffix}' for suffix in ('.py', *LIBRARY_SUFFIXES))})"


class PluginDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle("Load your own cipher")
        self.setMinimumWidth(520)
        self._workspace = workspace
        self.source = QLineEdit(workspace.settings.get("plugin.source", ""))
        self.source.setPlaceholderText("mine.py, mine.so or Crypto.Cipher.CAST")
        self.source.setAccessibleName("File or module")
        self.banner = Banner()
        self.load = button("Load", self._probe, role="primary")
        self.load.setDefault(True)
        self._probing = LatestTask(self)
        self._probing.failed.connect(self.banner.error)
        self._probing.idle.connect(self._refresh)
        self.source.textChanged.connect(self._refresh)
        self.rejected.connect(self._probing.cancel)
        layout = column(
            label(_ABOUT, wrap=True),
            row(self.source, button("Browse…", self._browse)),
            label(_CAUTION, "muted", wrap=True),
            self.banner,
            None,
            row(None, button("Cancel", self.reject), self.load),
            margin=14,
        )
        self.setLayout(layout)
        self._refresh()

    def _refresh(self) -> None:
        self.load.setEnabled(bool(self.source.text().strip()) and not self._probing.busy)

    def _browse(self) -> None:
        settings = self._workspace.settings
        for path in ask_files(self, settings, "Choose a plug-in", _FILES, several=False):
            self.source.setText(str(path))

    def _probe(self) -> None:
        source = self.source.text().strip()
        self._workspace.settings.set("plugin.source", source)
        self.banner.say("Loading and checking…")
        self._probing.submit(partial(probe, source), self._take)
        self._refresh()

    def _take(self, plugin: Plugin) -> None:
        cipher = self._workspace.add_plugin(plugin)
        self._workspace.status.emit(f"Loaded {cipher.label} (SHA-256 {plugin.digest}).")
        self.accept()
