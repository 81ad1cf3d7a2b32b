"""A class in a few plain sentences. Names are the user's text: escape them for a page.

Counts are stated as they are. Anything that compares is said only when its test supports it.
"""

import numpy as np
import pandas as pd

from learnmap.pipelines.inference.comparison.compared_maps import Comparison
from learnmap.pipelines.inference.comparison.sentences import about_transitions, p_text, without_p
from learnmap.pipelines.inference.intervals import FEWEST_LEARNERS
from learnmap.pipelines.inference.tactics.clusters import SMALLEST_SHARE, Clusters
from learnmap.pipelines.inference.tactics.strategies import Strategies, StrategyGrades
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.report import BLANK
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.models.markov import MarkovModel
from learnmap.pipelines.models.naming import marking_actions, marking_step
from learnmap.pipelines.text.shares import percent

MOST_NAMED = 3
WORTH_TELLING = 0.05  # of a difference in probability
SLIGHT = 0.1  # of an effect


def about_clusters(clusters: Clusters) -> str:
    shares, unit = clusters.sizes["share"], clusters.unit
    if len(shares) == 1:
        return f"The model describes all {unit}s by one map, with no separate kinds."
    kinds = [f"“{name}” ({percent(share)})" for name, share in shares.sort_values(ascending=False).items()]
    what = "ways of studying, or tactics" if clusters.are_tactics else "clusters"
    return f"A model sorts the {unit}s into {len(shares)} {what}: {_listed(kinds)}."


def about_cluster(members: MarkovModel, everyone: MarkovModel) -> str:
    """What marks one cluster out."""
    if not members.n:
        return "Nothing is most likely to belong here."
    parts = [
        f"“{action}” is {percent(members.frequencies[action] / members.n)} of its events "
        f"(class: {percent(everyone.frequencies[action] / everyone.n)})."
        for code in marking_actions(members.frequencies.to_numpy(), everyone.frequencies.to_numpy())[:1]
        for action in [members.actions[code]]
    ]
    if codes := marking_step(members.counts.to_numpy(), everyone.counts.to_numpy()):
        step = members.actions[codes[0]], members.actions[codes[1]]
        here, usual = (percent(model.probabilities.loc[step]) for model in (members, everyone))
        parts.append(f"After “{step[0]}”, {here} of steps go to “{step[1]}” (class: {usual}).")
    return " ".join(parts)


def about_number(table: pd.DataFrame, proposed: int) -> str:
    """Why a number of clusters is proposed. `table` is a selection's, indexed by that number."""
    if len(table) == 1:
        return f"Only the model with {counted(proposed, 'cluster')} was fitted."
    lowest, clusters = int(table["bic"].idxmin()), counted(proposed, "cluster")
    tried = f"Of {table.index.min()} to {table.index.max()} clusters"
    if table.loc[proposed, "smallest"] < SMALLEST_SHARE:
        return f"{tried}, every model has a cluster under {SMALLEST_SHARE:.0%}, so the simplest is proposed."
    sentences = [f"{tried}, the model with {clusters} best balances fit against complexity."]
    if lowest != proposed:
        sentences = [
            f"{tried}, the model with {clusters} best balances fit against complexity, among those with no "
            f"cluster under {SMALLEST_SHARE:.0%}. That with {lowest} does better, but has such a cluster."
        ]
    if "held_out" in table:
        best = int(table["held_out"].idxmax())
        sentences.append(
            "It also predicts unseen learners best."
            if best == proposed
            else f"Unseen learners are predicted best with {best}."
        )
    if proposed == table.index.max():
        sentences.append("More clusters than were tried may fit better still.")
    return " ".join(sentences)


def about_effects(effects: pd.DataFrame, reference: str) -> str:
    """Of `Clusters.effects`."""
    found, tested = effects[effects["significant"]], int(effects["q"].count())
    if not tested:
        return "There is too little data to tell who tends to be in which cluster."
    if found.empty:
        return f"Nothing chosen here reliably shifts the odds of a cluster against “{reference}”."
    surest = found.loc[found["p"].idxmin()]
    return (
        f"Reliable effects: {len(found)} of {tested}. The surest is that “{surest['term']}” goes with "
        f"{'higher' if surest['estimate'] > 0 else 'lower'} odds of “{surest['cluster']}” "
        f"against “{reference}”. This does not show why."
    )


def about_strategies(strategies: Strategies) -> str:
    if not strategies.clusters.are_tactics:
        return "Each learner is in just one cluster here, so the clusters are their strategies."
    if len(strategies.names) == 1:
        return "A strategy is a learner's mix of tactics. These learners do not fall into separate ones."
    return f"A strategy is a learner's mix of tactics. A model finds {len(strategies.names)} of them."


def about_grades(comparison: Comparison) -> str:
    """Return the verdict and the surest difference, if there is one that is more than a trifle."""
    verdict, pair = without_p(comparison.sentences[0]), comparison.main
    if not pair.tested:
        return verdict
    if not any(one.differs for one in comparison.pairs):
        return f"{verdict} A small difference could go unseen."
    surest = about_transitions(pair, pair.edges[pair.edges["difference"].abs() >= WORTH_TELLING])[:1]
    if not surest and size_of(comparison) < SLIGHT:
        return f"{verdict.removesuffix('.')}, but only slightly."
    return " ".join([verdict, *surest, "This shows how they differ, not why."])


def size_of(comparison: Comparison) -> float:
    """Return the largest effect among the pairs that differ reliably, or 0."""
    return max((pair.effect for pair in comparison.pairs if pair.differs and pair.effect > 0), default=0.0)


def about_strategy_grades(grades: StrategyGrades, noun: str = "strategies") -> str:
    column = f"“{grades.column}”"
    if grades.circular:
        return f"Covariates helped to form these clusters, so {column} is described and not tested."
    if np.isnan(grades.p):
        return f"A test takes two {noun} of {FEWEST_LEARNERS} learners each, with grades that vary."
    if not grades.differs:
        return f"There is no reliable difference in {column} between the {noun} ({p_text(grades.p)})."
    medians = grades.tested["median"]
    return (
        f"{column} differs between the {noun} ({p_text(grades.p)}). Its median runs from {medians.min():.4g} "
        f"for “{medians.idxmin()}” to {medians.max():.4g} for “{medians.idxmax()}”. This does not show why."
    )


def never_seen(log: EventLog) -> list[str]:
    """Those in the gradebook whom the log does not know. A row may be unmatched for other reasons, too."""
    rows = log.report.match.only_in_table if log.report.match else ()
    staff = (one.person for one in log.report.staff)
    known = [BLANK, *log.learners.index, *log.identities.to_numpy().ravel(), *staff]
    # Staff and namesakes are in the log, though their rows match no learner.
    seen = {_words(name) for name in known} if rows else set()
    return [name for name in rows if _words(name) not in seen]


def _words(name: object) -> frozenset[str]:
    return frozenset(str(name).casefold().replace(",", " ").split())


def mostly_unmatched(log: EventLog) -> bool:
    return log.report.match is not None and len(never_seen(log)) > len(log.report.match.matched)


def about_never_seen(log: EventLog) -> str:
    """It names people who have no pseudonym, so it is for the owner alone. Empty if there are none."""
    names, match = never_seen(log), log.report.match
    if not names or match is None:
        return ""
    if mostly_unmatched(log):
        return (
            f"Most people in the gradebook ({len(names):,}, against {len(match.matched):,} found) match "
            "nobody in the log, so it cannot tell who never came. It may cover other classes, or write "
            "names differently."
        )
    sentence = (
        f"The gradebook has {counted(len(names), 'name')} that the log does not: {_some(names)}. "
        "They may never have opened the course, or the log may spell them differently."
    )
    if rowless := len(match.only_in_log):
        sentence += f" Check the spelling first: the log has {counted(rowless, 'learner')} with no grades."
    return sentence


def _some(names: list[str]) -> str:
    others = [f"{len(names) - MOST_NAMED:,} more"] if len(names) > MOST_NAMED else []
    return _listed([*names[:MOST_NAMED], *others])


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
