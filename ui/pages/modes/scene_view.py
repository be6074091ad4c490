"""A scene on the screen: scaled to fit, clickable, and exported like any other chart."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QTransform

from ui import theme
from ui.charts.modes.figure import SceneDrawing
from ui.charts.modes.scene import HEIGHT, WIDTH, Scene
from ui.pages.modes.painting import paint
from ui.widgets.figure_view import FigureView
from ui.workspace import Workspace

_MARGIN = 4
_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class SceneView(FigureView):
    #: The number that a clicked cell stands for.
    picked = Signal(int)
    #: An arrow key: steps to the right, and down.
    nudged = Signal(int, int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Drawing")
        self.scene: Scene | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_scene(self, scene: Scene) -> None:
        self.show_drawing(SceneDrawing(scene))
        self._adopt(scene)

    def show_unfinished(self, scene: Scene) -> None:
        """Show a scene that cannot be exported yet."""
        self.show_message("")
        self._adopt(scene)

    def show_message(self, text: str) -> None:
        self.scene = None
        self.setAccessibleDescription(text)
        super().show_message(text)

    def _adopt(self, scene: Scene) -> None:
        self.scene = scene
        self.setAccessibleDescription(" ".join(scene.findings))
        self.update()

    def redraw(self) -> None:
        self.update()

    def placement(self) -> QTransform:
        """Map the scene's units to the widget's pixels."""
        width, height = self.width(), self.height()
        scale = min((width - 2 * _MARGIN) / WIDTH, (height - 2 * _MARGIN) / HEIGHT)
        left, top = (width - scale * WIDTH) // 2, (height - scale * HEIGHT) // 2
        return QTransform(scale, 0, 0, scale, left, top)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.scene is None:
            super().paintEvent(event)
            return
        tokens = theme.tokens()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.setPen(tokens.accent)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            painter.setTransform(self.placement())
            for mark in self.scene.marks:
                paint(painter, mark, tokens)
        self.drawn.emit()

    def _value_at(self, position: QPointF) -> int | None:
        point = self.placement().inverted()[0].map(position)
        return self.scene.value_at(point.x(), point.y()) if self.scene else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        clickable = self._value_at(event.position()) is not None
        self.setCursor(Qt.CursorShape.CrossCursor if clickable else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        value = self._value_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and value is not None:
            self.picked.emit(value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ARROWS:
            self.nudged.emit(*_ARROWS[event.key()])
        else:
            super().keyPressEvent(event)
