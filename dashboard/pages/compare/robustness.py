"""Whether the findings hold under other session gaps and cuts."""

from typing import Any

from learnmap.dashboard.components.analysis_section import with_result
from learnmap.dashboard.components.chart import chart
from learnmap.dashboard.components.parts import card, folded, lead
from learnmap.dashboard.components.table import table
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.analyses.robustness import ROBUSTNESS
from learnmap.pipelines.figures.charts.comparison_charts import MOST_FINDINGS, finding_labels, robustness_grid
from learnmap.pipelines.inference.comparison.robustness import Robustness

VARIANTS = {
    "variant": "Setting",
    "p": "p",
    "differs": "Maps differ",
    "findings": "Reliable findings",
    "first": "First group",
    "first_learners": "Learners in the first",
    "second": "Second group",
    "second_learners": "Learners in the second",
}
DETAILS = ["variant", "difference", "low", "high", "q", "outcome"]


def _section(scope: Scope, varied: Robustness) -> list[Any]:
    parts: list[Any] = [lead(" ".join(varied.sentences))]
    if len(varied.details):
        parts.append(_findings(varied, scope.dark))
    if len(varied.variants):
        settings = varied.variants.assign(differs=varied.variants["differs"].map({True: "Yes", False: "No"}))
        settings = settings[list(VARIANTS)].rename(columns=VARIANTS)
        parts.append(
            card(
                table(settings.drop(columns="p"), "other-settings"),
                folded("With p-values", table(settings, "other-settings-tests", digits=4)),
                title="The whole map under each setting",
                about="A gap is the pause that ends a session. A split of 25% compares the top and bottom "
                "25%.",
            )
        )
    return parts


def _findings(varied: Robustness, dark: bool) -> Any:
    details = varied.details[DETAILS].rename(columns={"variant": "setting"}).rename(columns=str.capitalize)
    details.insert(0, "Finding", finding_labels(varied.details))
    return card(
        chart(robustness_grid(varied, dark=dark), "robustness"),
        folded("All the numbers", table(details.rename(columns={"Q": "q"}), "robustness", digits=4)),
        title="Does each finding hold?",
        about=f"The comparison again, with one setting changed at a time, for up to {MOST_FINDINGS} "
        "findings. Smaller groups give less certainty, so a hollow dot does not refute a finding.",
    )


render = with_result(ROBUSTNESS, _section, "The comparison is repeated with other gaps and cuts.")
