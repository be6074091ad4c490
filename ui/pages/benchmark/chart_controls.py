"""The controls that make up a `ChartSpec`."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLayout

from benchmark.results.dimensions import DIMENSIONS
from benchmark.results.marks import SCALES, SUMMARIES, ChartSpec
from ui.pages.benchmark.metric_tabs import MetricTabs
from ui.widgets.forms import Choice, row


class ChartControls(QObject):
    #: The user changed something.
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.metric = MetricTabs()
        names = {name: each.label.lower() for name, each in DIMENSIONS.items()}
        self.axis = Choice("Axis", {name: f"By {text}" for name, text in names.items()})
        compared = {name: f"and {text}" for name, text in names.items()}
        self.compare = Choice("Compared", {"": "and nothing else", **compared})
        self.baseline = Choice("Baseline", {"": "Absolute"})
        self.summary = Choice("Summary of inputs", SUMMARIES)
        self.scale = Choice("Scale", SCALES)
        self._choices = (self.axis, self.compare, self.baseline, self.summary, self.scale)
        tips = (
            "Choose what goes on the axis",
            "Choose what is compared within each group",
            "Show the figures themselves, or divide them by a cipher's",
            "Choose how a case's figures on several inputs are combined",
            "Draw bars from zero, or dots on a logarithmic axis",
        )
        for choice, tip in zip(self._choices, tips, strict=True):
            choice.setToolTip(tip)
            choice.activated.connect(self.changed)
        self.metric.changed.connect(self.changed)

    def choices(self) -> QLayout:
        return row(*self._choices, spacing=6)

    def spec(self) -> ChartSpec:
        return ChartSpec(
            metric=self.metric.value(),
            axis=self.axis.value(),
            compare=self.compare.value() or None,
            baseline=self.baseline.value() or None,
            summary=self.summary.value(),
            scale=self.scale.value(),
        )

    def take_spec(self, spec: ChartSpec) -> None:
        """Set every control, before it is known what the results offer. No signal is emitted."""
        baseline = spec.baseline or ""
        self.show_spec(spec, {baseline: baseline} if baseline else {}, {}, [spec.metric])
        self.baseline.set_value(baseline)
        self.summary.set_value(spec.summary)
        self.scale.set_value(spec.scale)

    def show_spec(
        self,
        spec: ChartSpec,
        ciphers: Mapping[str, str],
        varying: Mapping[str, bool],
        measured: Collection[str],
    ) -> None:
        """Show the spec, and disable the dimensions in which the cases on show do not differ."""
        self.axis.set_value(spec.axis)
        self.compare.set_value(spec.compare or "")
        relative = {name: f"Relative to {label}" for name, label in ciphers.items()}
        self.baseline.set_options({"": "Absolute", **relative})
        for name, varies in varying.items():
            reason = None if varies else f"These cases have one {DIMENSIONS[name].label.lower()}."
            self.axis.forbid(name, None if name == "cipher" else reason)
            self.compare.forbid(name, reason)
        self.metric.offer(measured, spec.metric)
