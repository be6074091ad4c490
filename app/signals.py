"""Ctrl+C, `kill` and a closing terminal all ask a command to stop, and are treated alike."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_HANG_UP: int | None = getattr(signal, "SIGHUP", None)  # Windows has none.


def interrupt() -> None:
    raise KeyboardInterrupt


@contextmanager
def on_stop(act: Callable[[], object]) -> Iterator[None]:
    """Call `act` on a request to stop. An ignored signal, as under `nohup`, stays ignored."""
    terminals = [
        stream.fileno() for stream in (sys.stdout, sys.stderr) if stream and stream.isatty()
    ]

    def handle(number: int, _frame: object) -> None:
        if number == _HANG_UP:
            # The shell and the system each send one; the second must not interrupt the cleaning.
            signal.signal(number, lambda *_: None)
            # Printing to a closed terminal fails, which would stop the files from being written.
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                for terminal in terminals:
                    os.dup2(nowhere.fileno(), terminal)
        act()

    with ExitStack() as restore:
        for number in filter(None, (signal.SIGINT, signal.SIGTERM, _HANG_UP)):
            if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT:
                restore.callback(signal.signal, number, signal.signal(number, handle))
        yield
