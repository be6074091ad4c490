"""One cipher out of many: the classic ones in front, and a folded group for each other family."""

from collections.abc import Callable, Container, Iterable
from functools import partial

from PySide6.QtWidgets import QMenu

from ciphers.suite import Cipher, Family
from ui.widgets.forms import Choice


class CipherChoice(Choice):
    """The list opens as a menu with submenus. The arrow keys still step through every cipher."""

    def __init__(self, ciphers: Iterable[Cipher]) -> None:
        super().__init__("Cipher", {})
        self.menu = QMenu(self)
        self.set_ciphers(ciphers)

    def set_ciphers(self, ciphers: Iterable[Cipher]) -> None:
        """The choice stays if it is still there. No signal is emitted."""
        self._ciphers = list(ciphers)
        self.set_options({cipher.name: cipher.label for cipher in self._ciphers})

    def showPopup(self) -> None:
        list_ciphers(self.menu, self._ciphers, [self.value()], self.set_value)
        self.menu.setMinimumWidth(self.width())
        self.menu.popup(self.mapToGlobal(self.rect().bottomLeft()))


def list_ciphers(
    menu: QMenu, ciphers: Iterable[Cipher], ticked: Container[str], pick: Callable[[str], object]
) -> None:
    """Fill the menu anew. `pick` is told the name of a cipher that is clicked."""
    for folded in menu.findChildren(QMenu):
        folded.deleteLater()
    menu.clear()
    menus = {Family.CLASSIC: menu}
    for cipher in ciphers:
        if cipher.family not in menus:
            if len(menus) == 1:
                menu.addSeparator()
            menus[cipher.family] = menu.addMenu(cipher.family.value)
        text = cipher.label.replace("&", "&&")
        action = menus[cipher.family].addAction(text, partial(pick, cipher.name))
        action.setCheckable(True)
        action.setChecked(cipher.name in ticked)
