"""Avalanche: one flipped bit, followed through the cipher's rounds."""

from functools import lru_cache
from typing import cast

from ciphers.analysis.avalanche import FlippedInput, bit_count, flip_all, flip_one, has_rounds
from ciphers.analysis.demo import Demo
from ciphers.analysis.strict_avalanche import avalanche_matrix, why_not_flipped
from ui.charts.modes.avalanche import avalanche_scene
from ui.charts.modes.scene import Scene
from ui.charts.modes.strict_avalanche import matrix_scene
from ui.pages.modes.view import ModesView, SceneJob, SteeredChoice, Work, counter
from ui.widgets.forms import form, label, section

_spread = lru_cache(2)(flip_all)


class AvalancheView(ModesView):
    title = "Avalanche"

    def __init__(self) -> None:
        super().__init__()
        self.topic = SteeredChoice(
            "Show", {"rounds": "One bit, round by round", "matrix": "Every bit, as a matrix"}
        )
        self.target = SteeredChoice(
            "Flip a bit of", {"plaintext": "The plaintext", "key": "The key"}
        )
        self.bit = counter(128, 43)
        self._hint = label("Or click a bit in the top row of the drawing.", "muted", wrap=True)
        self._form = form({"Show": self.topic, "Of": self.target, "Bit": self.bit})
        self.setLayout(section("Flip one bit", self._form, self._hint))
        self.topic.currentIndexChanged.connect(self.changed)
        self.target.currentIndexChanged.connect(self.changed)
        self.bit.valueChanged.connect(self.changed)

    def follow(self, demo: Demo) -> None:
        unseen = f"{demo.suite().cipher.label} cannot be shown round by round."
        self.topic.steer({"rounds": None if has_rounds(demo) else unseen})
        self.target.steer({"plaintext": why_not_flipped(demo, "plaintext")})
        self.bit.setMaximum(bit_count(demo, cast(FlippedInput, self.target.value())))
        self._form.setRowVisible(self.bit, self.topic.value() == "rounds")
        self._hint.setVisible(self.topic.value() == "rounds")

    def advice(self) -> str:
        if self.topic.value() == "matrix":
            return (
                "The strict avalanche criterion asks that each flipped bit changes each bit of the "
                "ciphertext half the time. Chance alone colours one cell in twenty, so look for "
                "lines and patches. Passing proves nothing about security: broken ciphers pass too."
            )
        return (
            "One block is encrypted twice, with one bit flipped the second time. A good cipher "
            "soon changes each bit with the odds of a coin toss, so about half differ. Compare "
            "how many rounds each cipher needs to get there. That mixing is needed for security, "
            "but it is not enough: an attack can break many more rounds than mixing takes."
        )

    def plan(self, demo: Demo) -> Work:
        target = cast(FlippedInput, self.target.value())
        bit = self.bit.value() - 1

        def work(job: SceneJob) -> Scene:
            job.say(f"Preparing the rounds of {demo.label}. They need compiling the first time…")
            flip = flip_one(demo, target, bit)
            return avalanche_scene(demo, target, bit, flip, _spread(demo, target))

        def matrix(job: SceneJob) -> Scene:
            def progress(share: float) -> None:
                job.say(f"Flipping each bit in turn: {share:.0%}")

            job.say(f"Preparing {demo.label}. It may need compiling the first time…")
            return matrix_scene(demo, target, avalanche_matrix(demo, target, progress))

        return work if self.topic.value() == "rounds" else matrix

    def pick(self, value: int) -> None:
        self.bit.setValue(value + 1)

    def nudge(self, right: int, down: int) -> None:
        self.bit.stepBy(right + 8 * down)
