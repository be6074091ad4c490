"""The Modes page: settings on the left, and one of five views beside them."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QTabBar, QWidget

from ui.charts.modes.scene import Scene
from ui.pages import Page
from ui.pages.modes.avalanche_view import AvalancheView
from ui.pages.modes.damage_view import DamageView
from ui.pages.modes.keys import DemoKeys
from ui.pages.modes.picture_chooser import PictureChooser
from ui.pages.modes.picture_view import PictureView
from ui.pages.modes.scene_view import SceneView
from ui.pages.modes.statistics_view import StatisticsView
from ui.pages.modes.steps_view import StepsView
from ui.pages.modes.view import ModesView, SceneJob
from ui.tasks import LatestTask
from ui.widgets.drops import FileDrops
from ui.widgets.forms import card, column, label, row
from ui.workspace import Workspace

#: A drawing that takes longer is shown unfinished, and brought up to date this often.
_MEANWHILE_MS = 200


class ModesPage(Page):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent)
        self.keys = DemoKeys(workspace.settings, workspace.catalogue)
        self.source = PictureChooser(workspace.settings)
        self.picture = PictureView(self.source)
        self.damage = DamageView()
        self.steps = StepsView()
        self.avalanche = AvalancheView()
        self.statistics = StatisticsView(workspace, self.source)
        self.views = (self.picture, self.damage, self.steps, self.avalanche, self.statistics)
        self.tabs = QTabBar(expanding=False)
        self.tabs.setAccessibleName("Views")
        for view in self.views:
            self.tabs.addTab(view.title)
        self.advice = label(wrap=True)
        self.advice.setContentsMargins(4, 0, 4, 0)
        self.canvas = SceneView(workspace)
        top = row(self.tabs, None, *self.canvas.buttons())
        main = column(top, card(self.advice, self.canvas), margin=10)
        self._sections = column(self.keys, self.source, spacing=12)
        self.lay_out(self._sections, main=main)

        self._job = SceneJob()
        self._task = LatestTask(self)
        self._task.failed.connect(self._failed)
        self._timer = QTimer(self, interval=_MEANWHILE_MS)
        self._timer.timeout.connect(self._show_meanwhile)
        self._task.idle.connect(self._timer.stop)
        for part in (self.keys, self.source, *self.views):
            part.changed.connect(self._refresh)
        self.tabs.currentChanged.connect(self._switch)
        self.canvas.picked.connect(self._pick)
        self.canvas.nudged.connect(self._nudge)
        workspace.catalogue_changed.connect(self._follow_catalogue)
        FileDrops(self).dropped.connect(self._dropped)
        self._switch()

    @property
    def view(self) -> ModesView:
        return self.views[self.tabs.currentIndex()]

    @property
    def busy(self) -> bool:
        return self._task.busy or self.source.loading.busy

    def show_view(self, view: ModesView) -> None:
        self.tabs.setCurrentIndex(self.views.index(view))

    def shut_down(self) -> None:
        self._job.outdated = True
        self._task.cancel()
        self.source.loading.cancel()
        self.statistics.key_stream.stop()
        self._timer.stop()

    def _follow_catalogue(self) -> None:
        self.keys.follow_catalogue(self.workspace.catalogue)

    def _switch(self) -> None:
        if not self.view.parent():  # Styling a view takes time, so it joins the page only now.
            self._sections.addWidget(self.view)
        for view in self.views:
            view.setVisible(view is self.view)
        self.source.setVisible(self.view.uses_picture)
        self.canvas.setAccessibleName(f"{self.view.title}: drawing")
        self.canvas.stem = self.view.title.lower().replace(" ", "-")
        self._failed("")
        self._refresh()

    def _refresh(self) -> None:
        self._job.outdated = True
        self._job = SceneJob()
        with QSignalBlocker(self.view):
            self.view.follow(self.keys.demo)
        self.advice.setText(self.view.advice())
        self._task.submit(partial(self.view.plan(self.keys.demo), self._job), self._finished)
        self._timer.start()

    def _show_meanwhile(self) -> None:
        self.canvas.show_unfinished(self._job.meanwhile())
        self.view.shown(None)

    def _finished(self, scene: Scene) -> None:
        self.canvas.show_scene(scene)
        self.view.shown(scene)

    def _failed(self, reason: str) -> None:
        self.canvas.show_message(reason)
        self.view.shown(None)

    def _pick(self, value: int) -> None:
        self.view.pick(value)

    def _nudge(self, right: int, down: int) -> None:
        self.view.nudge(right, down)

    def _dropped(self, paths: list[Path]) -> None:
        if not self.view.uses_picture:
            self.show_view(self.picture)
        self.source.open(paths[0])
