"""Tactics and strategies in plain sentences. Names are the user's text: escape them for a page."""

import numpy as np
import pandas as pd

from learnmap.pipelines.inference.comparison.sentences import p_text
from learnmap.pipelines.inference.intervals import FEWEST_LEARNERS
from learnmap.pipelines.inference.tactics.clusters import SMALLEST_SHARE, Clusters
from learnmap.pipelines.inference.tactics.strategies import Strategies, StrategyGrades
from learnmap.pipelines.logs.navigation import is_navigation, navigation_actions
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.models.markov import MarkovModel
from learnmap.pipelines.models.naming import marking_actions, marking_step
from learnmap.pipelines.text.phrases import listed
from learnmap.pipelines.text.shares import percent

WORTH_NAMING = 0.1  # an action's share of what a tactic's sessions do


def about_clusters(clusters: Clusters) -> str:
    """Say what kinds of session, or of learner, there are."""
    shares, unit, apart = clusters.sizes["share"], clusters.unit, clusters.look_ins
    working = shares if apart is None else shares.drop(shares.index[apart])
    kinds = [f"“{name}” ({percent(share)})" for name, share in working.sort_values(ascending=False).items()]
    if not clusters.by_purpose:
        if len(shares) == 1:
            return f"The model describes all {unit}s by one map, with no separate kinds."
        what = "ways of studying, or tactics" if clusters.are_tactics else "clusters"
        return f"A model sorts the {unit}s into {len(shares)} {what}: {listed(kinds)}."
    if len(shares) == 1:
        return f"The sessions do not fall into separate kinds. {_work(clusters.sequences)}".strip()
    sentence = f"Sessions are of {len(kinds)} kinds: {listed(kinds)}."
    if len(kinds) == 1:
        sentence = f"The sessions in which something is done are all of one kind, {kinds[0]}."
    if apart is None:
        return sentence
    return f"{sentence} In the other {percent(shares.iloc[apart])}, learners only look in and open nothing."


def about_cluster(clusters: Clusters, cluster: int, everyone: MarkovModel) -> str:
    """Say what marks one cluster out."""
    profile = clusters.profiles.iloc[cluster]
    if not profile["count"]:
        return "Nothing is most likely to belong here."
    members = MarkovModel(clusters.members(cluster))
    if not clusters.by_purpose:
        return " ".join(filter(None, [_marking_action(members, everyone), _marking_step(members, everyone)]))
    minutes = profile.get("median minutes", 0)
    length = counted(round(profile["median events"]), "event") + f" in {minutes:.0f} min" * bool(minutes >= 1)
    who = f"Typically {length}; {profile['learners']:,.0f} of {counted(len(clusters.mix), 'learner')}."
    if cluster == clusters.look_ins:
        return (
            f"Nothing but {listed([f'“{one}”' for one in navigation_actions(clusters.sequences)[:3]])}. {who}"
        )
    step = _marking_step(members, everyone) if "→" in clusters.names[cluster] else ""
    return " ".join(filter(None, [_work(members.sequences), step, who]))


def _work(members: Sequences) -> str:
    """Say what the average session does apart from navigation, such as 80% “Quiz” and 15% “Grades”."""
    works = ~is_navigation(members) & (members.codes != MISSING)
    session = np.repeat(np.arange(len(members)), members.lengths)[works]
    shares = np.bincount(members.codes[works], 1 / np.bincount(session)[session], len(members.actions))
    if not shares.any():
        return ""
    top = pd.Series(shares / shares.sum(), members.actions).nlargest(3)
    named = top[top >= min(WORTH_NAMING, top.max())]
    return f"What they do: {listed([f'{percent(share)} “{action}”' for action, share in named.items()])}."


def _marking_action(members: MarkovModel, everyone: MarkovModel) -> str:
    for code in marking_actions(members.frequencies.to_numpy(), everyone.frequencies.to_numpy())[:1]:
        here, usual = (percent(model.frequencies.iloc[code] / model.n) for model in (members, everyone))
        return f"“{members.actions[code]}” is {here} of its events (class: {usual})."
    return ""


def _marking_step(members: MarkovModel, everyone: MarkovModel) -> str:
    if not (codes := marking_step(members.counts.to_numpy(), everyone.counts.to_numpy())):
        return ""
    step = members.actions[codes[0]], members.actions[codes[1]]
    here, usual = (percent(model.probabilities.loc[step]) for model in (members, everyone))
    return f"After “{step[0]}”, {here} of steps go to “{step[1]}” (class: {usual})."


def about_stability(clusters: Clusters) -> str:
    """Say how far the tactics can be relied on. It is empty for other clusters, and for a single tactic."""
    from learnmap.pipelines.models.tactics.model import HALF_STABLE, STABLE

    soundness = getattr(clusters.fit, "soundness", None)
    if soundness is None or soundness.difference is None:
        return ""
    caution = "" if soundness.distinct else "Some of these kinds are tiny or much like another. "
    if (stability := soundness.stability) is None:
        return caution.strip()
    verdict = (
        "the same" if stability >= STABLE else "roughly the same" if stability >= HALF_STABLE else "other"
    )
    return f"{caution}Random halves of the class give {verdict} kinds (agreement {stability:.2f}, out of 1)."


def about_number(table: pd.DataFrame, proposed: int) -> str:
    """Say why a number of clusters is proposed. `table` is a selection's, indexed by that number."""
    if len(table) == 1:
        return f"Only the model with {counted(proposed, 'cluster')} was fitted."
    tried = f"Of {table.index.min()} to {table.index.max()} clusters"
    reasons = _by_bic(table, proposed, tried) if "bic" in table else _by_soundness(table, proposed, tried)
    if proposed == table.index.max():
        reasons.append("More clusters than were tried may fit better still.")
    return " ".join(reasons)


def _by_soundness(table: pd.DataFrame, proposed: int, tried: str) -> list[str]:
    if np.isnan(table.loc[proposed, "difference"]):
        return [f"{tried}, none sorts what learners do into kinds that really differ and are found again."]
    sentences = [
        f"{tried}, {proposed} is the most that really differ and are found again in half the class.",
        "Any look-ins count as one.",
    ]
    if proposed + 1 in table.index:
        more = table.loc[proposed + 1]
        reason = "two are much alike, or one is tiny" if not more["distinct"] else "the halves agree less"
        sentences.append(f"With {proposed + 1}, {reason}.")
    return sentences


def _by_bic(table: pd.DataFrame, proposed: int, tried: str) -> list[str]:
    if table.loc[proposed, "smallest"] < SMALLEST_SHARE:
        return [
            f"{tried}, every model has a cluster under {SMALLEST_SHARE:.0%}, so the simplest is proposed."
        ]
    lowest = int(table["bic"].idxmin())
    best = f"{tried}, the model with {counted(proposed, 'cluster')} best balances fit against complexity"
    sentences = [f"{best}."]
    if lowest != proposed:
        sentences = [
            f"{best}, among those with no cluster under {SMALLEST_SHARE:.0%}. "
            f"That with {lowest} does better, but has such a cluster."
        ]
    if "held_out" in table:
        predicts = int(table["held_out"].idxmax())
        sentences.append(
            "It also predicts unseen learners best."
            if predicts == proposed
            else f"Unseen learners are predicted best with {predicts}."
        )
    return sentences


def about_effects(effects: pd.DataFrame, reference: str) -> str:
    """Sum up the table of `Clusters.effects`."""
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
    """Say whether learners fall into groups, and otherwise how far they vary."""
    if not strategies.clusters.are_tactics:
        return "Each learner is in just one cluster here, so the clusters are their strategies."
    groups = listed([f"“{name}” ({size:,})" for name, size in strategies.sizes.items()])
    if not strategies.apart:
        return f"These {len(strategies.names)} groups only cut a continuum into pieces: {groups}."
    if len(strategies.names) > 1:
        return f"By how much and how they study, learners fall into {len(strategies.names)} groups: {groups}."
    mix = strategies.clusters.mix
    if len(mix) < 2 * FEWEST_LEARNERS:
        return f"It takes {2 * FEWEST_LEARNERS} learners to look for groups with different strategies."
    totals, middle = mix.sum(axis="columns"), [0.25, 0.75]
    shares = mix.div(totals, axis="index").quantile(middle)
    widest = shares.diff().iloc[-1].idxmax()
    (few, many), (low, high) = totals.quantile(middle), shares[widest]
    spread = f", of which “{widest}” makes up {low:.0%} to {high:.0%}" * bool(high > low)
    return (
        "Learners form a continuum, with no separate strategies. "
        f"The middle half have {few:,.0f} to {many:,.0f} sessions{spread}."
    )


def about_strategy_grades(grades: StrategyGrades, noun: str = "strategies") -> str:
    """Say whether the grade differs between the strategies."""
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
