"""Asking for a run's name, and writing it into the run's files."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from benchmark.results.records import LONGEST_NAME, Overview, checked_name, rename_results
from ui.tasks import WORKING, once
from ui.widgets.dialogs import ask_text, complain
from ui.workspace import Workspace


def ask_to_rename(
    parent: QWidget,
    workspace: Workspace,
    run: Overview,
    files: Sequence[Path],
    done: Callable[[], object] = lambda: None,
) -> None:
    prompt = f"Name the run of {run.start_text}. The name is saved with the results."
    typed = ask_text(parent, "Name the run", prompt, "Save", run.name or "", longest=LONGEST_NAME)
    if typed is None:
        return

    def write() -> str:
        for path in files:
            rename_results(path, typed)
        return checked_name(typed)

    def show(name: str) -> None:
        workspace.show_name(run.identity, name)
        done()

    once(parent, WORKING, partial(complain, parent)).submit(write, show)
