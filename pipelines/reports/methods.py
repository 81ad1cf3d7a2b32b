"""A methods section from the settings that were really used, for a researcher to adapt.

It counts the recipe's rules, names and filters, and never quotes them: they may name people.
"""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from platform import python_version
from typing import TYPE_CHECKING

import numpy as np

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.definition import AnyDefinition, definitions
from learnmap.pipelines.logs.filter_wording import restrictions
from learnmap.pipelines.logs.recipe import Coding
from learnmap.pipelines.logs.sequences import MISSING, Sequences, parse_gap
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.version import __version__

if TYPE_CHECKING:
    from learnmap.pipelines.models.model import Scored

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
    """Return the paragraphs, and the works that they cite."""
    data = about_data(analysis.sessions, analysis.recipe.coding, simulated=analysis.simulated)
    parts = {"": list(data)}
    for one, result in analysis.results():
        parts.setdefault(one.part_of or one.title, []).append(_about(one, result, analysis))
    return completed(" ".join(filter(None, texts)) for texts in parts.values())


def completed(paragraphs: Iterable[str]) -> tuple[list[str], list[str]]:
    """Add a paragraph on the software, and list the works that the paragraphs cite."""
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "pandas", "Numba"))
    software = f"The software was learnmap {__version__} (Python {python_version()}, {libraries})."
    texts = [*filter(None, paragraphs), software]
    works = REFERENCES | {key: work for one in definitions() for key, work in one.references.items()}
    return texts, sorted(work for key, work in works.items() if any(key in text for text in texts))


def as_text(paragraphs: list[str], references: list[str]) -> str:
    return "\n\n".join([*paragraphs, "\n".join(references)]).rstrip()


def _about(one: AnyDefinition, result: object, analysis: Analysis) -> str:
    text, seed = " ".join(one.methods(result)), getattr(analysis.settings(one), "seed", None)
    return f"{text} The seed was {seed}." if text and seed is not None and "seed" not in text else text


def about_data(sessions: Sequences, coding: Coding, *, simulated: bool) -> Iterator[str]:
    """`coding` is given, because a log with pseudonyms has lost its own."""
    log, report, cut = sessions.log, sessions.report, sessions.cut
    if log.labelling:
        yield log.labelling.sentence
        return
    span = f", with events from {log.first:%Y-%m-%d} to {log.last:%Y-%m-%d}" if log.first else ""
    yield f"The data were {counted(report.rows, 'row')} of {report.title}{span}."
    if simulated:
        yield "They are simulated."
    if report.dropped:
        reasons = "; ".join(f"{reason}, {count:,}" for reason, count in report.dropped.items())
        yield f"These were excluded, by reason and number: {reasons}."
    if kept := restrictions(log.filters):
        yield f"The analysis was restricted to {kept}."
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


def about_scoring(scored: "Scored") -> Iterator[str]:
    yield (
        f"An existing model ({scored.model.title}) was applied without fitting "
        f"(log-likelihood {scored.loglik:,.1f}, n {scored.n:,.0f})."
    )
