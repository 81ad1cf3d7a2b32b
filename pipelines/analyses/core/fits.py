"""What the analyses that search among hidden Markov and mixture models share."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import pandas as pd

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.definition import Definition, Given, Result, Saved
from learnmap.pipelines.inference.tactics.cluster_names import numbered_if_alike
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.pipelines.models.results.fitted import Fit, Selection


class ModelSearch(Definition[Given, Result]):
    """An analysis that finds a `Selection`. Its settings have `fit_options(sessions)`."""

    is_job = True
    is_portable = True

    def run(self, settings: Any, analysis: Analysis) -> "Selection":
        return search(analysis.sessions, analysis, **settings.fit_options(analysis.sessions))

    def save(self, found: "Selection") -> Saved:
        return saved_fits(found)

    def load(self, saved: Saved, sessions: Sequences) -> "Selection":
        return loaded_fits(saved, sessions)


def search(sessions: Sequences, analysis: Analysis, **options: Any) -> "Selection":
    """Run `lm.fit` under the analysis's reporter. The answer is a selection, even of one model."""
    from learnmap.pipelines.models.fitting import fit
    from learnmap.pipelines.models.results.fitted import Selection

    found = fit(
        sessions,
        progress=lambda step: analysis.reporter.progress(step.fraction, step.message),
        cancel=analysis.reporter.cancelled,
        cluster=analysis.cluster,
        **options,
    )
    if isinstance(found, Selection):
        return found
    return Selection(fits=(found,), criterion="bic", seconds=found.seconds)


def saved_fits(found: "Selection") -> Saved:
    """Return the stored form of fits without weights."""
    fits = [
        {"model": one.model.to_json(), "search": asdict(one.search), "held_out": one.held_out}
        for one in found.fits
    ]
    return Saved({"fits": fits, "criterion": found.criterion, "seconds": found.seconds})


def loaded_fits(saved: Saved, sessions: Sequences) -> "Selection":
    """Apply stored models to the sessions that they were fitted to."""
    from learnmap.pipelines.models.building import model_from_json
    from learnmap.pipelines.models.data.channels import ACTION
    from learnmap.pipelines.models.results.fitted import Fit, Selection
    from learnmap.pipelines.models.search.racing import SearchReport

    records, seconds = saved.data["fits"], saved.data["seconds"]
    models = [model_from_json(record["model"]) for record in records]
    # Through a read-only link, the model may name an action whose name is hidden from the sessions.
    for channel in models[0].channels:
        if channel.columns == (ACTION,) and channel.symbols != sessions.actions:
            raise ValueError("The model has other actions than the sessions.")
    data = models[0].score(sessions).data
    fits = tuple(
        Fit(
            model=model,
            data=data,
            search=SearchReport(**one["search"]),
            seconds=seconds,
            held_out=one["held_out"],
        )
        for model, one in zip(models, records, strict=True)
    )
    return Selection(fits=fits, criterion=saved.data["criterion"], seconds=seconds)


def fingerprint(fit: "Fit") -> str:
    """Return what names are kept under, so that they never label another model's states."""
    return hashlib.blake2b(fit.model.to_json().encode(), digest_size=8).hexdigest()


def renamed(proposed: tuple[str, ...], own: Mapping[str, str]) -> tuple[str, ...]:
    return numbered_if_alike([own.get(name, name) for name in proposed])


def moves_table(initial: pd.Series, transitions: pd.DataFrame) -> pd.DataFrame:
    """Put the starts above the transitions. A state that is never left has no data."""
    moves = pd.concat([initial.to_frame("(start)").T, transitions])
    return moves.mask(moves.sum(axis="columns") == 0, axis="index")
