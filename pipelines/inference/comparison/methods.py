"""How a comparison was made, in the words of a paper's methods section."""

from collections.abc import Iterator

from learnmap.pipelines.inference.comparison.compared_maps import Comparison
from learnmap.pipelines.inference.comparison.design import ACTIVITY
from learnmap.pipelines.inference.comparison.groups import Grouping
from learnmap.pipelines.inference.comparison.pair_tests import slow_draws
from learnmap.pipelines.inference.comparison.permutation import ALPHA


def methods_of(comparison: Comparison) -> Iterator[str]:
    grouping = comparison.grouping
    groups = ", ".join(f"“{one.name}” (n = {one.size:,})" for one in comparison.groups)
    yield f"The maps of {groups} were compared, with {comparison.weight} weighted equally."
    yield from _about_design(grouping)
    if not any(pair.tested for pair in comparison.pairs):
        yield "There was too little data to test them."
        return
    units = "units" if grouping.design.unit else "learners"
    shuffled = f"swaps of the {units}' own two maps" if grouping.paired else f"permutations of {units}"
    yield f"Each transition was tested by {comparison.draws:,} {shuffled} (seed {comparison.seed})."
    if grouping.whole_test == "likeness" or grouping.is_regression:
        yield (
            f"The whole map was tested in {slow_draws(grouping, comparison.draws):,} such draws, by the "
            f"likeness between different {units}' departures from the common map and by the largest single "
            "difference. Its effect size is Cramér's V, corrected for chance."
        )
    else:
        yield "So was the whole map, whose p is the larger of that test's and a wild bootstrap's."
    if len(comparison.pairs) > 1:
        yield "Its p was corrected for the number of pairs (Holm, 1979)."
    yield (
        f"A transition was taken to differ when the whole map's p and its own q were at most {ALPHA} "
        "(Benjamini & Hochberg, 1995)."
    )


def _about_design(grouping: Grouping) -> Iterator[str]:
    design = grouping.design
    if design.unit:
        yield f"The unit of analysis was each “{design.unit}”, whose members' events were pooled."
    if grouping.event_column:
        yield "Sessions were cut where the task changed, and each two tasks were paired by learner."
    if not grouping.is_regression or grouping.paired:
        return
    outcome = "probability"
    if grouping.is_change:
        outcome = "change in probability (“{}” minus “{}”)".format(*grouping.occasions)
    terms = ["the group" if grouping.trend is None else "the compared number itself, with no cut"]
    terms += [
        "the logarithm of the number of events" if one == ACTIVITY else f"“{one}”" for one in design.adjust
    ]
    strata = f", with an intercept for each “{design.within}”" if design.within else ""
    yield f"Each unit's {outcome} was regressed by weighted least squares on {' and '.join(terms)}{strata}."
