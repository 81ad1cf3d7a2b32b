"""`lm.fit` as a job: running it into the saved form, and rebuilding its fits against the sessions."""

import hashlib
from typing import TYPE_CHECKING, Any

from learnmap.dashboard.jobs.task import Reporter, Saved
from learnmap.dashboard.settings import read_settings
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    from learnmap.pipelines.models.results.fitted import Fit, Selection


def fingerprint(fit: "Fit") -> str:
    """Names are kept under this, so that they never label another model's states."""
    return hashlib.blake2b(fit.model.to_json().encode(), digest_size=8).hexdigest()


def run_fit(sessions: Sequences, reporter: Reporter, **options: Any) -> Saved:
    """`options` are those of `lm.fit`, without weights."""
    from learnmap.pipelines.models.fitting import fit
    from learnmap.pipelines.models.results.fitted import Selection

    found = fit(
        sessions,
        progress=lambda step: reporter.progress(step.fraction, step.message),
        cancel=reporter.cancelled,
        cluster=read_settings().cluster,
        **options,
    )
    fits, criterion = (found.fits, found.criterion) if isinstance(found, Selection) else ((found,), "bic")
    records = [{"model": one.model.to_json(), "search": one.search, "held_out": one.held_out} for one in fits]
    return Saved({"fits": records, "criterion": criterion, "seconds": found.seconds})


def rebuild_fit(saved: Saved, sessions: Sequences) -> "Selection":
    """Always a selection, even of one model."""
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
