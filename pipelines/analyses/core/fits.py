"""What the analyses that search among hidden Markov and mixture models share."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from learnmap.pipelines.analyses.core.analysis import Analysis
from learnmap.pipelines.analyses.core.definition import Definition, Given, Result, Saved
from learnmap.pipelines.analyses.core.settings import LARGEST_SAVED_MODEL
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.models.naming import numbered_if_alike

if TYPE_CHECKING:
    from learnmap.pipelines.models.data.dataset import Dataset
    from learnmap.pipelines.models.model import Model
    from learnmap.pipelines.models.results.fitted import Criterion, Fit, Selection

APPLIED = "A saved model was applied to this log, and nothing was fitted."


class Reusable(Definition[Given, Result]):
    """An analysis whose model can be saved, and applied to another log as the `model` of its settings."""

    is_job = True
    is_portable = True

    def saved_model(self, text: str) -> "Model":
        """Read a saved model, or refuse one of another kind."""
        raise NotImplementedError

    def model_to_save(self, result: Result) -> "Model":
        """Return the model that is shown, with the user's names in it."""
        raise NotImplementedError


class ModelSearch(Reusable[Given, Result]):
    """An analysis that finds a `Selection`."""

    def run(self, settings: Any, analysis: Analysis) -> "Selection":
        if settings.model:
            return applied(self.saved_model(settings.model), analysis.sessions)
        return self.search(settings, analysis)

    def search(self, settings: Any, analysis: Analysis) -> "Selection":
        raise NotImplementedError

    def save(self, found: "Selection") -> Saved:
        return saved_fits(found)

    def load(self, saved: Saved, sessions: Sequences) -> "Selection":
        return loaded_fits(saved, sessions)


def model_text(content: bytes) -> str:
    """Return a saved model's file as the text that settings hold."""
    if len(content) > LARGEST_SAVED_MODEL:
        raise LearnmapError(
            f"A saved model of over {LARGEST_SAVED_MODEL >> 20} MB can only be applied in Python. "
            "Check that this is the right file."
        )
    return content.decode("utf-8-sig", "replace") or "empty"


def applied(model: "Model", sessions: Sequences) -> "Selection":
    """Return a saved model's scores as the only fit of a selection. What it never saw counts as missing."""
    from learnmap.pipelines.models.search.racing import SearchReport

    nothing = dict.fromkeys(("starts", "perturbed", "starts_at_best", "iterations"), 0)
    report = SearchReport(converged=True, timed_out=False, sampled=False, **nothing)
    scored = model.score(sessions)
    if not np.isfinite(scored.loglik):
        raise LearnmapError(
            "The saved model's fixed zeros rule out some sessions of this log. Fit a new one."
        )
    return _selection([scored.model], scored.data, [{"search": asdict(report)}], "bic", 0.0)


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
        | ({"soundness": asdict(soundness)} if (soundness := getattr(one, "soundness", None)) else {})
        for one in found.fits
    ]
    return Saved({"fits": fits, "criterion": found.criterion, "seconds": found.seconds})


def loaded_fits(saved: Saved, sessions: Sequences) -> "Selection":
    """Apply stored models to the sessions that they were fitted to."""
    from learnmap.pipelines.models.building import model_from_json
    from learnmap.pipelines.models.data.channels import ACTION

    records = saved.data["fits"]
    models = [model_from_json(record["model"]) for record in records]
    # Through a read-only link, the model may name an action whose name is hidden from the sessions.
    for channel in models[0].channels if records[0]["search"]["starts"] else ():
        if channel.columns == (ACTION,) and channel.symbols != sessions.actions:
            raise LearnmapError("The model has other actions than the sessions.")
    data = models[0].score(sessions).data
    return _selection(models, data, records, saved.data["criterion"], saved.data["seconds"])


def _selection(
    models: "list[Model]", data: "Dataset", records: list[Any], criterion: "Criterion", seconds: float
) -> "Selection":
    from learnmap.pipelines.models.results.fitted import Fit, Selection
    from learnmap.pipelines.models.search.racing import SearchReport
    from learnmap.pipelines.models.tactics.model import Soundness, TacticFit, TacticModel, TacticSelection

    def fit(model: "Model", record: Any) -> Any:
        parts = {"data": data, "search": SearchReport(**record["search"]), "seconds": seconds}
        if isinstance(model, TacticModel):
            soundness = Soundness(**record["soundness"]) if "soundness" in record else None
            return TacticFit(model=model, soundness=soundness, **parts)  # type: ignore[arg-type]
        return Fit(model=model, held_out=record.get("held_out"), **parts)  # type: ignore[arg-type]

    kind = TacticSelection if isinstance(models[0], TacticModel) else Selection
    return kind(fits=tuple(map(fit, models, records)), criterion=criterion, seconds=seconds)


def fingerprint(fit: "Fit") -> str:
    """Return what names are kept under, so that they never label another model's states."""
    return hashlib.blake2b(fit.model.to_json().encode(), digest_size=8).hexdigest()


def renamed(proposed: tuple[str, ...], own: Mapping[str, str]) -> tuple[str, ...]:
    return numbered_if_alike([own.get(name, name) for name in proposed])


def moves_table(initial: pd.Series, transitions: pd.DataFrame) -> pd.DataFrame:
    """Put the starts above the transitions. A state that is never left has no data."""
    moves = pd.concat([initial.to_frame("(start)").T, transitions])
    return moves.mask(moves.sum(axis="columns") == 0, axis="index")
