"""Naming cases by what tells them apart, and saying once what they all share."""

from collections.abc import Sequence

from benchmark.plan.definition import OPERATIONS
from benchmark.results.dimensions import DIMENSIONS, OF_THE_INPUT
from benchmark.results.rows import CaseRow

_LONGEST_PART = 36


def shortened(text: str, most: int = _LONGEST_PART) -> str:
    text = " ".join(text.splitlines())
    tail = most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


class CaseNamer:
    def __init__(self, rows: Sequence[CaseRow], shown: Sequence[str | None] = ()) -> None:
        """`shown` holds the chart's axis and comparison. Inputs are named only if it has them."""
        asked = [name for name in OF_THE_INPUT if name in shown]
        if "input" in asked and "kind" in asked:
            asked.remove("kind")
        self._varying = [
            name
            for name in ("mode", "threads", "packet", *asked, "device", "machine")
            if DIMENSIONS[name].varies(rows)
        ]
        self._ciphers = len({(row.case.cipher, row.case.key_bits) for row in rows}) > 1
        self._first, self._axis = rows[0], next(iter(shown), None)

    def name(self, row: CaseRow, leave_out: Sequence[str | None] = ()) -> str:
        """Name the case, without its implementation."""
        parts = {n: DIMENSIONS[n].text(row) for n in self._varying if n not in leave_out}
        if "cipher" not in leave_out and "key" in leave_out:
            parts = {"cipher": DIMENSIONS["cipher"].text(row), **parts}
        elif "cipher" not in leave_out and (self._ciphers or not parts):
            parts = {"cipher": row.keyed_label, **parts}
        order = sorted(parts, key=lambda name: name != self._axis)
        return " · ".join(shortened(parts[name]) for name in order if parts[name])

    def full_name(self, row: CaseRow, leave_out: Sequence[str | None] = ()) -> str:
        return f"{self.name(row, leave_out)} ({row.case.implementation})"

    def shared(self) -> list[str]:
        """What the names leave out because every row has it."""
        case = self._first.case
        parts = []
        if self._varying and not self._ciphers:
            parts.append(self._first.keyed_label)
        if "mode" not in self._varying and case.mode:
            parts.append(f"{self._first.suite.mode.label} mode")
        if "threads" not in self._varying and case.threads > 1:
            parts.append(DIMENSIONS["threads"].text(self._first))
        if "packet" not in self._varying and case.packet_bytes:
            parts.append(DIMENSIONS["packet"].text(self._first))
        if "device" not in self._varying and self._first.device:
            parts.append(f"on {self._first.device_label}")
        return parts


def suite_name(row: CaseRow) -> str:
    """Name the suite, as in "AES-128-CBC", and add the number of threads if there are several."""
    name, threads = row.suite.label, row.case.threads
    return name if threads == 1 else f"{name}, {threads} threads"


def case_names(rows: Sequence[CaseRow]) -> list[str]:
    """Name each case, as in "AES-128-CBC (openssl), encrypt", with whatever else sets it apart."""
    varying = [DIMENSIONS[name] for name in ("input", "packet", "device", "machine")]
    varying = [dimension for dimension in varying if dimension.varies(rows)]
    if rows and rows[0].device and DIMENSIONS["device"] not in varying:
        varying.append(DIMENSIONS["device"])
    names = []
    for row in rows:
        parts = [OPERATIONS[row.case.operation].lower(), *(shortened(d.text(row)) for d in varying)]
        names.append(f"{suite_name(row)} ({row.case.implementation}), {', '.join(parts)}")
    return names
