"""Running every analysis of a plan. One that does not suit the log is left out, with its reason."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from learnmap.pipelines.activity.hidden import HiddenActivity, hidden_activity
from learnmap.pipelines.activity.labelling import Labels, label
from learnmap.pipelines.activity.robot import robot_sessions
from learnmap.pipelines.activity.rules import parse_rules, read_rules
from learnmap.pipelines.analyses.analysis import Analysis, is_simulated, proposal_key
from learnmap.pipelines.analyses.plan import ActivityPlan, ComparePlan, HiddenActivityPlan, PatternPlan, Plan
from learnmap.pipelines.analyses.recipe_reuse import Reading
from learnmap.pipelines.analyses.settings import attributes_of
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.markov_map import markov_scene
from learnmap.pipelines.inference.comparison.compared_maps import Comparison, compare_maps
from learnmap.pipelines.inference.comparison.periods import session_days
from learnmap.pipelines.inference.comparison.splits import level_names
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.mining.conformance import conformance
from learnmap.pipelines.mining.discovery import discover
from learnmap.pipelines.models.fitting import fit
from learnmap.pipelines.models.markov import MarkovModel
from learnmap.pipelines.patterns.discovery import find_patterns
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.text.names import find_column


def run(
    reading: Reading,
    plan: Plan,
    *,
    by: str | None = None,
    split: str | None = None,
    seed: int | None = None,
    progress: Callable[[str], None] | None = None,
) -> Analysis:
    """`by` and `split` replace the plan's groups, and it is an error if they cannot be compared."""
    sessions, notes = reading.log.sessions(), list(reading.notes)
    left_out: dict[str, str] = {}

    def attempt(title: str, wanted: Any, compute: Callable[[Any], Any]) -> Any:
        if not wanted or getattr(wanted, "skip", False):
            return None
        if progress:
            progress(f"Working on {title}")
        try:
            return compute(wanted)
        except LearnmapError as error:
            left_out[title] = str(error)
            return None

    if by or split:
        saved = plan.compare or ComparePlan()
        asked = ComparePlan(by=by or saved.by, split=split, weight=saved.weight, seed=saved.seed)
        plan = plan.model_copy(update={"compare": asked})
    plan = plan if seed is None else plan.seeded(seed)
    if (by or split) and plan.compare:
        comparison = _compare(sessions, plan.compare, notes)
    else:
        comparison = attempt("the comparison", plan.compare, lambda one: _compare(sessions, one, notes))
    labels = attempt("activity states", plan.activity, lambda one: _label(sessions, one))
    analysis = Analysis(
        sessions=sessions,
        recipe=reading.recipe,
        plan=plan,
        layout=markov_scene(MarkovModel(reading.whole.sessions())).layout,
        comparison=comparison,
        cluster_fits=attempt(
            "clusters", plan.clusters, lambda one: fit(sessions, **one.fit_options(sessions))
        ),
        state_fits=attempt(
            "hidden states", plan.states, lambda one: fit(sessions, **one.fit_options(sessions))
        ),
        activity=labels,
        hidden_activity=attempt(
            "the hidden states of activity",
            labels and plan.activity and plan.activity.hidden,
            lambda one: _hidden_activity(labels, one, notes),
        ),
        patterns=attempt("patterns", plan.patterns, lambda one: _patterns(sessions, one, notes)),
        conformance=attempt(
            "the intended path",
            plan.intended,
            lambda one: conformance(sessions, one.chart or one.path, allow=one.allow, per=one.per),
        ),
        flowchart=attempt("the flowchart", plan.flowchart, lambda one: discover(sessions, **dict(one))),
        left_out=left_out,
        simulated=is_simulated(sessions),
    )
    if found := analysis.described_clusters:
        notes += _unused(plan.clusters.names, found.names, "cluster")
        if analysis.reference != plan.clusters.reference and plan.clusters.covariates:
            notes.append("The recipe's reference cluster was not found, so odds are against the first.")
    if analysis.state_fits:
        notes += _unused(plan.states.names, analysis.described_states, "hidden state")
    return replace(analysis, notes=tuple(notes))


def _compare(sessions: Sequences, chosen: ComparePlan, notes: list[str]) -> Comparison:
    attributes, update = attributes_of(sessions), dict[str, Any]()
    if chosen.periods:
        days = session_days(sessions) if sessions.log.clock == "calendar" else None
        if days is None:
            raise LearnmapError(
                "This log has no dates, so it has no periods. Compare by an attribute instead."
            )
        first, last = days.min().item(), days.max().item()
        ranges = filter(None, (chosen.first_range, chosen.second_range))
        outside = any(end < first or last < start for start, end in ranges)
        if (chosen.day and not first < chosen.day <= last) if chosen.periods == "day" else outside:
            update = dict.fromkeys(("day", "first_range", "second_range"))
            notes.append("The recipe's periods lie outside this log, so its two halves are compared.")
    elif chosen.by:
        update["by"] = by = find_column(sessions.log.learners.columns, chosen.by, "the learners' attributes")
        known = level_names(attributes[by].dropna()) if chosen.levels and by in attributes else chosen.levels
        present = tuple(level for level in chosen.levels or () if level in (known or ()))
        if chosen.levels and present != chosen.levels:
            update["levels"] = present if len(present) > 1 else None
            used = "the others" if len(present) > 1 else "the largest groups"
            notes.append(f"This log lacks some of the recipe's groups, so {used} are compared.")
    grouping = chosen.model_copy(update=update).completed(sessions, attributes).grouping(sessions)
    return compare_maps(grouping, weight=chosen.weight, seed=chosen.seed)


def _label(sessions: Sequences, chosen: ActivityPlan) -> Labels:
    rules = parse_rules(chosen.rules) if chosen.rules else read_rules("robot")
    return label(robot_sessions(sessions.log, chosen.mapping), rules)


def _hidden_activity(labels: Labels, chosen: HiddenActivityPlan, notes: list[str]) -> HiddenActivity:
    hidden = hidden_activity(labels)
    hidden = hidden.with_states(chosen.count) if chosen.count else hidden
    states = {proposal_key(hidden, state): state for state in hidden.proposed.index}
    notes += _unused(chosen.names, tuple(states), "hidden state")
    return hidden.named({states[key]: names for key, names in chosen.names.items() if key in states})


def _patterns(sessions: Sequences, chosen: PatternPlan, notes: list[str]) -> Patterns:
    found = find_patterns(sessions, **vars(chosen.settings))
    notes += _unused(chosen.names, found.model.names, "pattern")
    return found.renamed({old: new for old, new in chosen.names.items() if old in found.model.names})


def _unused(names: dict[str, Any], proposed: tuple[str, ...], noun: str) -> list[str]:
    count = len(names.keys() - set(proposed))
    return [f"The recipe names {counted(count, noun)} that this log's model does not have."] if count else []
