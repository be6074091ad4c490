"""One cipher, in one mode, at one key size."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from ciphers.catalogue import MODES, Catalogue
from ciphers.suite import Suite
from ui.widgets.cipher_choice import CipherChoice
from ui.widgets.forms import Choice, form


class SuitePicker(QWidget):
    changed = Signal()

    def __init__(self, suite: Suite, catalogue: Catalogue) -> None:
        super().__init__()
        self._catalogue = catalogue
        self.cipher = CipherChoice(catalogue.symmetric_ciphers.values())
        self.mode = Choice("Mode", {name: mode.label for name, mode in MODES.items()})
        self.key = Choice("Key size", {})
        self.setLayout(form({"Cipher": self.cipher, "Mode": self.mode, "Key": self.key}))
        self.set_suite(suite)
        self.cipher.currentIndexChanged.connect(self._cipher_changed)
        self.mode.currentIndexChanged.connect(self.changed)
        self.key.currentIndexChanged.connect(self.changed)

    def suite(self) -> Suite:
        return self._catalogue.suite(self.cipher.value(), self.mode.value(), int(self.key.value()))

    def set_suite(self, suite: Suite) -> None:
        """This emits no signal."""
        cipher = suite.cipher
        with QSignalBlocker(self.cipher), QSignalBlocker(self.mode), QSignalBlocker(self.key):
            self.cipher.set_value(cipher.name)
            for name, mode in MODES.items():
                self.mode.forbid(name, Suite(cipher, mode, suite.key_bits).why_not())
            self.mode.set_value(suite.mode.name)
            sizes = {str(bits): f"{cipher.key_label(bits)} bits" for bits in cipher.key_bits}
            self.key.set_options(sizes)
            self.key.set_value(str(suite.key_bits))

    def _cipher_changed(self) -> None:
        cipher = self._catalogue.cipher(self.cipher.value())
        mode = self._catalogue.mode_for(cipher, self.mode.value())
        self.set_suite(cipher.suite(mode if mode in cipher.modes else None))
        self.changed.emit()
