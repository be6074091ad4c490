"""The scope of a plan, and the sizes that only whole messages have."""

from collections.abc import Sequence
from functools import partial
from typing import cast

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from benchmark.base.sizes import parse_size, parse_sizes
from benchmark.plan.definition import SCOPES, Plan, Scope
from ciphers.suite import Suite
from ui.widgets.fields import read_field
from ui.widgets.forms import Choice, plain_tip, set_variant

_SCOPE_TIP = (
    "Whole messages: the IV or nonce, the padding and the tag are on the clock.\n"
    "Cipher only: an endless stream, without them.\n"
    "File to file: key set-up, reading and writing are on the clock too."
)
_USUAL_TAG = "The usual length"


def _field(name: str, placeholder: str, tip: str) -> QLineEdit:
    field = QLineEdit(placeholderText=placeholder)
    field.setAccessibleName(name)
    field.setToolTip(plain_tip(tip))
    return field


class ScopeForm(QObject):
    """A field is shown, and counts, only where it has an effect."""

    edited = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.scope = Choice("Scope", SCOPES)
        self.scope.setToolTip(plain_tip(_SCOPE_TIP))
        self.packets = _field(
            "Packets",
            "None: inputs stay whole",
            "Cut each input into messages of this size. Several sizes, such as 64, 512, 1500, "
            "make a sweep.",
        )
        self.aad = _field(
            "Associated data",
            "No associated data",
            "The bytes of associated data in each message, such as a header. The tag covers "
            "them, but they are not encrypted.",
        )
        self.tag = Choice("Tag", {"": _USUAL_TAG})
        self._tagged = False
        for choice in (self.scope, self.tag):
            choice.activated.connect(self.edited)
        for field in (self.packets, self.aad):
            field.textEdited.connect(self.edited)

    def fields(self) -> dict[str, QWidget]:
        """Return every field except `packets`, which stands among the usual choices."""
        return {"Scope": self.scope, "AAD": self.aad, "Tag": self.tag}

    def unusual(self) -> list[str]:
        """Describe those of `fields` that have an effect and are not as usual."""
        if not self._whole:
            return [self.scope.currentText()]
        sizes = {"AAD": self.aad.text().strip(), "Tag": self.tag.value()}
        return [f"{name}: {size}" for name, size in sizes.items() if size and self._tagged]

    @property
    def _whole(self) -> bool:
        return self.scope.value() == "message"

    @property
    def has_packets(self) -> bool:
        return self._whole and bool(self.packets.text().strip())

    def applied_to(self, plan: Plan) -> Plan:
        plan = replace(plan, scope=cast(Scope, self.scope.value()))
        if self._whole:
            plan = replace(plan, packet_bytes=tuple(read_field(self.packets, parse_sizes) or ()))
        if self._whole and self._tagged:
            aad = read_field(self.aad, partial(parse_size, least=0)) or 0
            plan = replace(plan, aad_bytes=aad, tag_bytes=int(self.tag.value() or 0) or None)
        return plan

    def show_plan(self, plan: Plan) -> None:
        self.scope.set_value(plan.scope)
        self.packets.setText(", ".join(map(str, plan.packet_bytes)))
        self.aad.setText(str(plan.aad_bytes or ""))
        for field in (self.packets, self.aad):
            set_variant(field, "invalid", False)
        self._offer_tags({plan.tag_bytes or 0})
        self.tag.set_value(str(plan.tag_bytes or ""))

    def _offer_tags(self, sizes: set[int]) -> None:
        lengths = {str(size): f"{size} bytes" for size in sorted(sizes, reverse=True) if size}
        self.tag.set_options({"": _USUAL_TAG, **lengths})

    def show_what_applies(
        self, suites: Sequence[Suite], usual: QFormLayout, further: QFormLayout
    ) -> None:
        """The first layout holds `packets`, and the second holds `fields`."""
        self._tagged = any(suite.mode.authenticated for suite in suites)
        sizes = {size for suite in suites for size in suite.mode.tag_sizes}
        self._offer_tags(sizes | {int(self.tag.value() or 0)})
        usual.setRowVisible(self.packets, self._whole)
        for field in (self.aad, self.tag):
            further.setRowVisible(field, self._whole and self._tagged)
