"""The learners and raw events behind one transition."""

from typing import Any

import pandas as pd
from dash import html

from learnmap.dashboard.components.parts import card
from learnmap.dashboard.components.table import table
from learnmap.dashboard.pages.map.class_map import THROUGH_MAP, class_flow, class_model
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.inference.intervals import edge_interval
from learnmap.pipelines.inference.maps.edge_evidence import EdgeEvidence, edge_evidence
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.models.markov import MarkovModel

MOST_TRANSITIONS = 250
TITLES = {
    "learner": "Learner",
    "transitions": "Times",
    "probability": "Own probability",
    "median_seconds": "Median seconds",
    "transition": "No.",
    "step": "Step",
    "time": "Time",
    "action": "Action",
}


def edge_details(scope: Scope, selection: dict[str, Any]) -> Any:
    model = class_flow(scope).model if selection["map"] == THROUGH_MAP else class_model(scope)
    return model_edge_details(model, selection["source"], selection["target"])


def model_edge_details(model: MarkovModel, source: str, target: str) -> Any:
    evidence = edge_evidence(model.sequences, source, target, limit=MOST_TRANSITIONS)
    title = f"{source} → {target}"
    if not evidence.transitions:
        return card(title=title, about="Nobody took this step.")
    share = model.probabilities.loc[source, target]
    low, high = edge_interval(model.sequences, source, target)
    interval = (
        f" (95% interval {low:.1%} to {high:.1%})"
        if low <= high
        else ", with too few learners for an interval"
    )
    events = table(
        _events(evidence, model),
        "edge-events",
        total=2 * evidence.transitions,
        whole=lambda: _events(edge_evidence(model.sequences, source, target), model),
        rows_shown=8,
    )
    return card(
        html.H3("Learners"),
        table(evidence.learners.rename(columns=TITLES), "edge-learners", digits=2, rows_shown=6),
        html.H3("Events"),
        events,
        title=title,
        about=f"{counted(len(evidence.learners), 'learner')} took this step, "
        f"{counted(evidence.transitions, 'time')} in all: "
        f"{share:.1%} of the steps that follow “{source}”{interval}, or "
        f"{evidence.transitions / model.frequencies[source]:.1%} of all visits to it.",
    )


def _events(evidence: EdgeEvidence, model: MarkovModel) -> pd.DataFrame:
    events = evidence.events
    # Empty columns go, such as the name columns of an export without names.
    events = events.loc[:, ~(events.isna() | (events == "-")).all()]
    if model.sequences.log.clock == "elapsed":
        events = events.assign(time=events["time"].astype("int64") / 1e6).rename(columns={"time": "Seconds"})
    return events.rename(columns=TITLES)
