"""`learnmap fit`: hidden Markov models and mixtures."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from learnmap.cli.options import Inputs, output_option, with_inputs
from learnmap.cli.output import print_json, print_lines
from learnmap.pipelines.errors import LearnmapError

if TYPE_CHECKING:
    from learnmap.pipelines.models.results.fitted import Fit
    from learnmap.pipelines.models.search.running import Progress

DEFAULT_CLUSTERS = "1-6"


@with_inputs()
def command(
    inputs: Inputs,
    clusters: Annotated[
        str | None,
        Option(metavar="K|2-6", help=f"Clusters, or a range. With no --states either: {DEFAULT_CLUSTERS}."),
    ] = None,
    states: Annotated[
        str | None, Option(metavar="S|2-9", help="Hidden states, a range, or one number per cluster: 2,3,3.")
    ] = None,
    covariates: Annotated[
        str | None, Option(metavar="FORMULA", help='What explains cluster membership: "GPA + Gender".')
    ] = None,
    channels: Annotated[str, Option(metavar="A,B", help="action, pace, or columns of the log.")] = "action",
    combine: Annotated[bool, Option("--combine", help="Make one alphabet of the channels.")] = False,
    pace: Annotated[str, Option(help="The limits of the Fast and the Regular pace.")] = "1min,5min",
    per: Annotated[str, Option(metavar="sequence|learner", help="What a cluster belongs to.")] = "sequence",
    weights: Annotated[
        str | None, Option(metavar="COLUMN", help="How many times each learner counts.")
    ] = None,
    left_to_right: Annotated[bool, Option("--left-to-right", help="No return to an earlier state.")] = False,
    one_start_state: Annotated[bool, Option("--one-start-state", help="Always start in state 1.")] = False,
    starts: Annotated[int | None, Option(help="Run exactly this many starts, all to convergence.")] = None,
    folds: Annotated[
        str | None, Option(metavar="K|leave-one-out", help="Score held-out learners, and choose by that.")
    ] = None,
    criterion: Annotated[
        str | None, Option(metavar="bic|aic|held_out", help="What chooses in a range.")
    ] = None,
    time_limit: Annotated[
        float | None, Option(help="Seconds after which the best fit so far is taken.")
    ] = None,
    workers: Annotated[int | None, Option(help="Threads to use. Every core by default.")] = None,
    cluster: Annotated[
        str | None, Option(metavar="tcp://HOST:8786", help="A Dask scheduler to run on. It must be trusted.")
    ] = None,
    output: Annotated[Path | None, output_option("Save the best model as JSON.")] = None,
) -> None:
    """Find clusters of sequences, hidden states, or both."""
    inputs.check_outputs(output)
    settings: dict[str, Any] = {
        "clusters": _counts(clusters or (None if states else DEFAULT_CLUSTERS), "--clusters"),
        "pace": tuple(_names(pace)),
        "per": per,
        "folds": int(folds) if folds and folds.isdecimal() else folds,
        "criterion": criterion,
    }
    if states and re.fullmatch(r"\d{1,6}(,\d{1,6})+", states):
        settings["states_per_cluster"] = [int(count) for count in states.split(",")]
    else:
        settings["states"] = _counts(states, "--states")

    from learnmap.pipelines.models.fitting import fit
    from learnmap.pipelines.models.results.fitted import Selection

    sessions = inputs.read().sessions()
    with _progress_bar() as progress:
        result = fit(
            sessions,
            covariates=covariates,
            channels=_names(channels),
            combine=combine,
            weights=weights,
            left_to_right=left_to_right,
            one_start_state=one_start_state,
            starts=starts,
            seed=inputs.seed,
            time_limit=time_limit,
            workers=workers,
            cluster=cluster,
            progress=progress,
            **settings,
        )
    is_range = isinstance(result, Selection)
    if inputs.as_json:
        print_json(
            _described(result.best) | ({"candidates": result.table.to_dict("records")} if is_range else {})
        )
    else:
        print_lines([*([str(result.summary()), ""] if is_range else []), str(result.best.summary())])
    if output:
        result.best.model.save(output)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _counts(text: str | None, option: str) -> int | range | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", text.strip())
    if not found or (found[2] and int(found[2]) < int(found[1])):
        raise LearnmapError(f"{option} takes a number such as 3 or a range such as 2-6, not “{text}”.")
    return range(int(found[1]), int(found[2]) + 1) if found[2] else int(found[1])


@contextmanager
def _progress_bar() -> Iterator[Callable[["Progress"], None]]:
    from rich.console import Console
    from rich.progress import Progress as Bar

    from learnmap.pipelines.models.search.compiling import COMPILING

    console = Console(stderr=True)
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Fitting", total=1)

        def show(progress: "Progress") -> None:
            if progress.message == COMPILING:
                console.print(COMPILING)
            else:
                bar.update(task, completed=progress.fraction, description=progress.message)

        yield show


def _described(fit: "Fit") -> dict[str, Any]:
    import orjson

    model = fit.model
    figures = (
        "loglik",
        "df",
        "n",
        "aic",
        "bic",
        "held_out",
        "converged",
        "starts",
        "starts_at_best",
        "seconds",
    )
    described: dict[str, Any] = {name: getattr(fit, name) for name in figures} | {
        "clusters": len(model.clusters),
        "states": model.layout.states if model.hidden else None,
        "learners_left_out": len(fit.left_out),
        "notes": list(fit.notes),
        "sizes": fit.sizes["count"].tolist(),
        "classification": fit.classification.to_numpy().tolist(),
        "model": orjson.loads(model.to_json()),
    }
    if model.design.covariates and model.clusters[1:]:
        described["probabilities_by_level"] = fit.probabilities_by_level().reset_index().to_dict("records")
        try:
            described["coefficients"] = fit.coefficients().reset_index().to_dict("records")
        except LearnmapError as too_large:
            described["notes"].append(str(too_large))
    return described
