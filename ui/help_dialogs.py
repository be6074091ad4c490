"""The Help menu's dialogs."""

import html
from importlib import metadata
from pathlib import Path

from PySide6.QtWidgets import QDialog, QMessageBox, QTextBrowser, QWidget

from benchmark.runner.overview import overview
from ui.export.tables import as_html
from ui.tasks import LatestTask
from ui.widgets.dialogs import message_box, run_dialog
from ui.widgets.forms import button, column, row
from ui.workspace import Workspace


def _reader(parent: QWidget, title: str) -> tuple[QDialog, QTextBrowser]:
    dialog, text = QDialog(parent), QTextBrowser()
    dialog.setWindowTitle(title)
    dialog.resize(860, 640)
    text.setAccessibleName(title)
    text.document().setDefaultStyleSheet("td, th { padding: 2px 12px 2px 0; text-align: left }")
    dialog.setLayout(column(text, row(None, button("Close", dialog.accept)), margin=12))
    return dialog, text


def show_guide(parent: QWidget) -> None:
    dialog, text = _reader(parent, "Guide")
    text.setMarkdown(Path(__file__).with_name("guide.md").read_text(encoding="utf-8"))
    run_dialog(dialog)


def show_machine(parent: QWidget, workspace: Workspace) -> None:
    def describe() -> str:
        tables = overview(workspace.folders, workspace.catalogue).items()
        return "".join(f"<h3>{html.escape(name)}</h3>{as_html(table)}" for name, table in tables)

    dialog, text = _reader(parent, "This machine")
    text.setPlainText("Looking…")
    task = LatestTask(dialog)
    task.failed.connect(text.setPlainText)
    task.submit(describe, text.setHtml)
    run_dialog(dialog)


def show_about(parent: QWidget) -> None:
    box = message_box(
        parent, f"CipherBench {metadata.version('cipherbench')}", QMessageBox.Icon.NoIcon
    )
    box.setStyleSheet("#qt_msgbox_label { font-weight: 600; min-width: 340px }")
    box.setIconPixmap(parent.windowIcon().pixmap(64, 64))
    box.setInformativeText(
        "CipherBench shows what a cipher costs, in time and in energy.\n\n"
        "It has the MIT licence. It is built on Qt for Python (LGPL), matplotlib, Numba, OpenSSL "
        "and pycryptodome."
    )
    run_dialog(box)
