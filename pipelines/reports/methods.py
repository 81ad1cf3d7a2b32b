"""A methods section from the settings that were really used, for a researcher to adapt.

It counts the recipe's rules, names and filters, and never quotes them: they may name people.
"""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from platform import python_version
from typing import TYPE_CHECKING

import numpy as np

from learnmap.pipelines.activity.hidden import HiddenActivity
from learnmap.pipelines.activity.labelling import Labels
from learnmap.pipelines.activity.rules import read_rules
from learnmap.pipelines.activity.sentences import about_choice
from learnmap.pipelines.analyses.analysis import Analysis
from learnmap.pipelines.inference.comparison.compared_maps import Comparison
from learnmap.pipelines.inference.comparison.permutation import ALPHA
from learnmap.pipelines.inference.fading import Fading
from learnmap.pipelines.inference.tactics.strategies import Strategies, StrategyGrades
from learnmap.pipelines.logs.recipe import Coding, Filters
from learnmap.pipelines.logs.sequences import MISSING, Sequences, parse_gap
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.models.markov import MarkovModel
from learnmap.pipelines.reports.model_methods import Modelling, about_model
from learnmap.pipelines.text.names import quoted

if TYPE_CHECKING:
    from learnmap.pipelines.mining.conformance import Conformance
    from learnmap.pipelines.mining.discovery import Discovery
    from learnmap.pipelines.models.results.scored import Scored
    from learnmap.pipelines.patterns.results import Patterns

REFERENCES = {
    "Benjamini & Hochberg, 1995": "Benjamini, Y., & Hochberg, Y. (1995). Controlling the false discovery "
    "rate: A practical and powerful approach to multiple testing. Journal of the Royal Statistical Society, "
    "Series B, 57(1), 289–300.",
    "Dempster et al., 1977": "Dempster, A. P., Laird, N. M., & Rubin, D. B. (1977). Maximum likelihood from "
    "incomplete data via the EM algorithm. Journal of the Royal Statistical Society, Series B, 39(1), 1–38.",
    "Helske et al., 2024": "Helske, J., Helske, S., Saqr, M., López-Pernas, S., & Murphy, K. (2024). A "
    "modern approach to transition analysis and process mining with Markov models in education. In M. Saqr & "
    "S. López-Pernas (Eds.), Learning analytics methods and tutorials (pp. 381–427). Springer. "
    "https://doi.org/10.1007/978-3-031-54464-4_12",
    "Hochreiter & Schmidhuber, 1997": "Hochreiter, S., & Schmidhuber, J. (1997). Long short-term memory. "
    "Neural Computation, 9(8), 1735–1780.",
    "Holm, 1979": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
    "Journal of Statistics, 6(2), 65–70.",
    "Leemans et al., 2013": "Leemans, S. J. J., Fahland, D., & van der Aalst, W. M. P. (2013). Discovering "
    "block-structured process models from event logs: A constructive approach. In Application and theory of "
    "Petri nets and concurrency (pp. 311–329). Springer.",
    "Leemans et al., 2014": "Leemans, S. J. J., Fahland, D., & van der Aalst, W. M. P. (2014). Discovering "
    "block-structured process models from event logs containing infrequent behaviour. In Business process "
    "management workshops: BPM 2013 (pp. 66–78). Springer. https://doi.org/10.1007/978-3-319-06257-0_6",
    "Rabiner, 1989": "Rabiner, L. R. (1989). A tutorial on hidden Markov models and selected applications in "
    "speech recognition. Proceedings of the IEEE, 77(2), 257–286.",
    "Schwarz, 1978": "Schwarz, G. (1978). Estimating the dimension of a model. The Annals of Statistics, "
    "6(2), 461–464.",
}


def methods(analysis: Analysis) -> tuple[list[str], list[str]]:
    """The paragraphs, and the works that they cite."""
    data = about_data(analysis.sessions, analysis.recipe.coding, simulated=analysis.simulated)
    parts = (data, _maps(analysis), _clusters(analysis), _states(analysis), _others(analysis))
    return completed(map(" ".join, parts))


def completed(paragraphs: Iterable[str]) -> tuple[list[str], list[str]]:
    """With one on the software, and the works that they cite."""
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "pandas", "Numba"))
    software = f"The software was learnmap {version('learnmap')} (Python {python_version()}, {libraries})."
    texts = [*filter(None, paragraphs), software]
    return texts, [work for key, work in REFERENCES.items() if any(key in text for text in texts)]


def as_text(paragraphs: list[str], references: list[str]) -> str:
    return "\n\n".join([*paragraphs, "\n".join(references)]).rstrip()


def _maps(analysis: Analysis) -> Iterator[str]:
    yield from about_map(analysis.map)
    if analysis.comparison:
        yield from about_comparison(analysis.comparison)
    if analysis.fading:
        yield from about_fading(analysis.fading)


def _clusters(analysis: Analysis) -> Iterator[str]:
    """Here and below the settings are the plan's, because the dashboard stores results without them."""
    from learnmap.pipelines.models.results.fitted import Request

    if not (clusters := analysis.clusters):
        return
    chosen = analysis.plan.clusters
    own = chosen.count == len(clusters.names)
    request = Request(seed=chosen.seed)
    yield from about_model(
        Modelling(clusters.fit, request, analysis.cluster_fits, "analyst" if own else "proposal")
    )
    if analysis.strategies:
        yield from about_strategies(analysis.strategies)
    if analysis.strategy_grades:
        yield from about_grades(analysis.strategy_grades)


def _states(analysis: Analysis) -> Iterator[str]:
    from learnmap.pipelines.models.results.fitted import Request

    if fit := analysis.state_fit:
        chosen = analysis.plan.states
        own = chosen.shown == len(fit.model.all_states)
        request = Request(seed=chosen.seed)
        yield from about_model(
            Modelling(fit, request, analysis.state_fits, "analyst" if own else "proposal", decoded=True)
        )


def _others(analysis: Analysis) -> Iterator[str]:
    plan = analysis.plan
    if analysis.activity:
        yield from about_labels(analysis.activity)
    if analysis.hidden_activity:
        yield from about_hidden_activity(analysis.hidden_activity)
    if analysis.patterns and plan.patterns:
        yield from about_patterns(analysis.patterns, plan.patterns.settings.seed)
    if analysis.flowchart and plan.flowchart:
        yield from about_flowchart(analysis.flowchart, plan.flowchart.noise)
    if analysis.conformance and plan.intended:
        yield from about_conformance(analysis.conformance, plan.intended.allow)


def about_data(sessions: Sequences, coding: Coding, *, simulated: bool) -> Iterator[str]:
    """`coding` is given, because a log with pseudonyms has lost its own."""
    log, report, cut = sessions.log, sessions.report, sessions.cut
    span = f", with events from {log.first:%Y-%m-%d} to {log.last:%Y-%m-%d}" if log.first else ""
    yield f"The data were {counted(report.rows, 'row')} of {report.title}{span}."
    if simulated:
        yield "They are simulated."
    if report.dropped:
        reasons = "; ".join(f"{reason}, {count:,}" for reason, count in report.dropped.items())
        yield f"These were excluded, by reason and number: {reasons}."
    if limits := [limit for filters in dict.fromkeys(log.filters) for limit in _limits(filters)]:
        yield f"The analysis was restricted to {', '.join(limits)}."
    edits = [
        counted(len(entries), noun)
        for entries, noun in ((coding.rules, "coding rule"), (coding.rename, "renaming"))
        if entries
    ]
    level = f" at the {coding.level} level" if coding.level in report.levels else ""
    yield (
        f"Events were coded as {counted(len(sessions.actions), 'action')}{level}"
        + (f", with {' and '.join(edits)}" if edits else "")
        + ("; a run of one action counted once." if coding.collapse_repeats else ".")
    )
    yield (
        "Pauses did not end a session."
        if parse_gap(cut.gap) is None
        else f"A pause of over {cut.gap} ended a session."
    )
    if cut.min_length > 1:
        yield f"Sessions of fewer than {cut.min_length} events were left out."
    if cut.max_length:
        yield f"Sessions were cut after {counted(cut.max_length, 'event')}."
    if len(sessions) < cut.sessions:
        yield f"Of the {cut.sessions:,} sessions, only a selection was analysed."
    events, learners = int((sessions.codes != MISSING).sum()), len(np.unique(sessions.learner))
    yield (
        f"That left {counted(events, 'event')} of {counted(learners, 'learner')} "
        f"in {counted(len(sessions), 'session')}."
    )


def _limits(filters: Filters) -> list[str]:
    return [
        *([f"days from {filters.start}"] if filters.start else []),
        *([f"days up to {filters.end}"] if filters.end else []),
        *([counted(len(filters.learners), "chosen learner")] if filters.learners else []),
        *(
            f"learners chosen by {one.column}"
            + f" ({quoted(one.values)})" * bool(one.values)
            + f" from {one.low}" * (one.low is not None)
            + f" up to {one.high}" * (one.high is not None)
            for one in filters.attributes
        ),
    ]


def about_map(model: MarkovModel) -> Iterator[str]:
    yield (
        "Transitions within sessions were described by a first-order Markov model (Helske et al., 2024), "
        f"estimated from their counts (log-likelihood {model.loglik:,.1f}, df {model.df:,}, n {model.n:,})."
    )


def about_comparison(comparison: Comparison) -> Iterator[str]:
    groups = ", ".join(f"“{one.name}” (n = {one.size:,})" for one in comparison.groups)
    shuffled = "swaps of each learner's periods" if comparison.grouping.paired else "permutations of learners"
    yield f"The maps of {groups} were compared, with {comparison.weight} weighted equally."
    if not any(pair.tested for pair in comparison.pairs):
        yield "There was too little data to test them."
    else:
        yield (
            f"The whole map and each transition were tested by {comparison.draws:,} {shuffled} (seed "
            f"{comparison.seed}); the whole map's p is the larger of that test's and a wild bootstrap's."
        )
        if len(comparison.pairs) > 1:
            yield "It was corrected for the number of pairs (Holm, 1979)."
        yield (
            f"A transition was taken to differ when that p and its own q were at most {ALPHA} "
            "(Benjamini & Hochberg, 1995)."
        )


def about_fading(fading: Fading) -> Iterator[str]:
    yield (
        f"Each learner's share of sessions since {fading.since} was tested against the class's "
        "by a beta-binomial test, with the false discovery rate controlled (Benjamini & Hochberg, 1995)."
    )


def about_scoring(scored: "Scored") -> Iterator[str]:
    yield (
        f"An existing model ({scored.model.title}) was applied without fitting "
        f"(log-likelihood {scored.loglik:,.1f}, n {scored.n:,.0f})."
    )


def about_strategies(strategies: Strategies) -> Iterator[str]:
    if strategies.clusters.are_tactics:
        yield "Learners were grouped into strategies by a multinomial mixture over their clusters."


def about_grades(grades: StrategyGrades) -> Iterator[str]:
    if not np.isnan(grades.p):
        yield f"“{grades.column}” was compared between the strategies by a Kruskal-Wallis test."


def about_labels(labels: Labels) -> Iterator[str]:
    shipped = {"robot": "learnmap’s set for robot logs", "srl": "learnmap’s set for self-regulated learning"}
    whose = next((text for name, text in shipped.items() if read_rules(name) == labels.rules), None)
    yield (
        f"Events were given activity states by {counted(len(labels.rules.rules), 'rule')} "
        f"({whose or 'the analyst’s own'}), with pace limits of {' and '.join(labels.rules.pace)}."
    )


def about_hidden_activity(hidden: HiddenActivity) -> Iterator[str]:
    yield f"They were set beside a hidden Markov model (Rabiner, 1989) of {len(hidden.names)} states."
    if len(hidden.table) > 1:
        yield f"Of the numbers of states tried, {about_choice(hidden)}"


def about_patterns(patterns: "Patterns", seed: int) -> Iterator[str]:
    yield (
        f"Windows of {patterns.model.window} actions were embedded in {patterns.model.dimensions} "
        "dimensions by an LSTM (Hochreiter & Schmidhuber, 1997) trained to predict the next action (seed "
        f"{seed}), and grouped into {len(patterns.model.names)} clusters."
    )


def about_flowchart(found: "Discovery", noise: float) -> Iterator[str]:
    paper = "Leemans et al., 2014" if noise else "Leemans et al., 2013"
    yield (
        f"A flowchart of the {found.considered} most frequent actions was found by the "
        f"inductive miner ({paper}; pm4py {version('pm4py')}) with a noise threshold of {noise}, "
        f"from the commonest variants, which held {found.mined / found.sessions:.0%} of sessions."
    )


def about_conformance(conformance: "Conformance", allow: str) -> Iterator[str]:
    yield (
        f"Each {conformance.per} was aligned with an intended process of "
        f"{counted(len(conformance.tasks), 'action')}, allowing “{allow}” between its steps."
    )
