"""Whether a published claim holds in a run. Each test asks if an interval lies within a range."""

import math
from dataclasses import dataclass
from enum import Enum

from benchmark.results import marks
from benchmark.results.dimensions import DIMENSIONS
from benchmark.results.metrics import METRICS
from benchmark.results.rows import CaseRow
from benchmark.results.statistics import TIE_MARGIN, Estimate
from benchmark.studies.definition import Claim, Pick, Study
from benchmark.studies.selection import Lineup, picked
from energy.profiles import Profile

SIZE_TOLERANCE = 0.25
SAME_TOLERANCE = 0.10
RULES = (
    "A claim holds when our whole 95% interval lies in the accepted range, and does not hold when "
    "none of it does. Otherwise the run cannot tell. Direction accepts a difference of over "
    f"{TIE_MARGIN:.0%} the way the paper says, or one of under {SAME_TOLERANCE:.0%} where it says "
    f"there is none. Size accepts the published ratio ± {SIZE_TOLERANCE:.0%} of that ratio or of "
    f"its distance from 1, whichever is less, and at least ± {TIE_MARGIN:g}. A claim about several "
    "comparisons must hold in each, and shows the least favourable. A ratio of modelled energies "
    "is a ratio of cycles: no energy is measured for it. An emulated ratio is one of counted "
    "cycles, so it has no interval and is judged as it is."
)

Range = tuple[float, float]


class Verdict(Enum):
    """The verdicts, in order from the most favourable to the least."""

    HOLDS = "holds"
    CANNOT_TELL = "cannot tell"
    FAILS = "does not hold"


def direction_range(claim: Claim) -> Range:
    if claim.direction == "same":
        return claim.than / (1 + SAME_TOLERANCE), claim.than * (1 + SAME_TOLERANCE)
    if claim.direction == "lower":
        return 0, claim.than * (1 - TIE_MARGIN)
    return claim.than * (1 + TIE_MARGIN), math.inf


def size_range(claim: Claim) -> Range | None:
    """Give the range in which the claim's size holds.

    For example, "8% more" accepts 6% to 10% more, and "16% of" accepts 12% to 20%.
    """
    if claim.published is None or claim.direction == "same":
        return None
    reach = max(TIE_MARGIN, SIZE_TOLERANCE * min(claim.published, abs(claim.published - 1)))
    return claim.published - reach, claim.published + reach


def within(ratio: Estimate, accepted: Range) -> Verdict:
    if bounds := ratio.reach:
        if accepted[0] <= bounds[0] and bounds[1] <= accepted[1]:
            return Verdict.HOLDS
        if bounds[1] < accepted[0] or accepted[1] < bounds[0]:
            return Verdict.FAILS
    return Verdict.CANNOT_TELL


@dataclass(frozen=True)
class Judgement:
    """The comparison that decides a claim."""

    ratio: Estimate
    direction: Verdict
    #: None if the paper gives no figure.
    size: Verdict | None
    top: list[CaseRow]
    bottom: list[CaseRow]


def _one_case(lineup: Lineup, pick: Pick, study: Study) -> list[CaseRow]:
    """Pick the rows of one case. If an edited plan has more modes, take the study's own mode."""
    rows = picked(lineup.rows, pick, study)
    if DIMENSIONS["mode"].varies(rows):
        return [row for row in rows if row.case.mode == study.plan["modes"][0]]
    return rows


def _compare(
    claim: Claim, top: list[CaseRow], bottom: list[CaseRow], study: Study, profile: Profile
) -> Judgement | None:
    ratio = marks.ratio(top, bottom, METRICS[claim.metric], study.summary, profile)
    if ratio is None:
        return None
    size = size_range(claim)
    direction = within(ratio, direction_range(claim))
    return Judgement(ratio, direction, within(ratio, size) if size else None, top, bottom)


def judge(claim: Claim, lineup: Lineup, study: Study, profile: Profile) -> Judgement | None:
    """Judge a claim. Return None unless the run has every case that the claim is about."""
    if lineup.emulated and claim.needs_content:
        return None
    found = []
    for each in claim.each:
        shared = claim.where | each
        top = _one_case(lineup, shared | claim.top, study)
        for pick in claim.bottom:
            bottom = _one_case(lineup, shared | pick, study)
            if not (top and bottom and (result := _compare(claim, top, bottom, study, profile))):
                return None
            found.append(result)

    def disfavour(judgement: Judgement) -> tuple[int, float]:
        distance = math.log(judgement.ratio.value / claim.than)
        against = {"lower": distance, "higher": -distance, "same": abs(distance)}
        return list(Verdict).index(judgement.direction), against[claim.direction]

    return max(found, key=disfavour)
