"""Named colours, shared by the window and the charts."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Tokens:
    window: str
    surface: str
    raised: str
    border: str
    grid: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_soft: str
    on_accent: str
    good: str
    good_soft: str
    warning: str
    warning_soft: str
    danger: str
    danger_soft: str


LIGHT = Tokens(
    window="#f3f4f7",
    surface="#ffffff",
    raised="#eceef3",
    border="#d5d9e1",
    grid="#e7e9ee",
    text="#1b2230",
    muted="#596275",
    faint="#a3aab8",
    accent="#2159c9",
    accent_soft="#e3ecfc",
    on_accent="#ffffff",
    good="#16703f",
    good_soft="#e1f4e8",
    warning="#8a5600",
    warning_soft="#fdf2d9",
    danger="#b3261e",
    danger_soft="#fce8e6",
)
DARK = Tokens(
    window="#16191f",
    surface="#1f232b",
    raised="#2b303b",
    border="#3a414f",
    grid="#303642",
    text="#e7eaf0",
    muted="#a2aaba",
    faint="#626b7c",
    accent="#7aa7ff",
    accent_soft="#263755",
    on_accent="#10192b",
    good="#6fd39a",
    good_soft="#1d382a",
    warning="#f0c060",
    warning_soft="#3b3119",
    danger="#ff9189",
    danger_soft="#452322",
)
GREY = replace(
    LIGHT, text="#000000", muted="#444444", faint="#a0a0a0", border="#bbbbbb", grid="#e6e6e6"
)

#: These are safe for colour-blind readers: the Okabe-Ito set, then some of Paul Tol's colours.
SERIES = (
    *("#0f7fc0", "#e69f00", "#d55e00", "#cc79a7", "#009e73", "#56b4e9"),
    *("#8a7fd6", "#999933", "#aa4499", "#44aa99", "#b07550", "#8c8c8c"),
    *("#cc6677", "#6b8e23"),
)
#: Further ciphers take these. So many colours cannot all be told apart, so markers differ too.
MORE_SERIES = (
    *("#5a4fcf", "#c9b400", "#e8384f", "#00b8c4", "#8f5fa8", "#2e9e2e", "#ff8c69", "#5f7f99"),
    *("#e060d0", "#9ac44d", "#a8552a", "#2a7f7f", "#b8a0e8", "#c2185b", "#c8a878", "#3f6fff"),
)
