"""`learnmap fit`: hidden Markov models and mixtures."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from learnmap.cli.analysing import analysis_for, given, plan_of, progress_bar, show
from learnmap.cli.options import Inputs, Names, output_option, with_inputs
from learnmap.cli.output import print_json, print_lines
from learnmap.pipelines.errors import LearnmapError

if TYPE_CHECKING:
    from learnmap.pipelines.models.results.fitted import Fit


@with_inputs()
def command(
    inputs: Inputs,
    clusters: Annotated[
        str | None,
        Option(metavar="K|2-6", help="Clusters, or a range. With no --states either: the recipe's, or 1-6."),
    ] = None,
    states: Annotated[
        str | None, Option(metavar="S|2-9", help="Hidden states, a range, or one number per cluster: 2,3,3.")
    ] = None,
    covariates: Annotated[
        str | None, Option(metavar="FORMULA", help='What explains cluster membership: "GPA + Gender".')
    ] = None,
    initial_by: Annotated[
        str | None, Option(metavar="FORMULA", help="What explains where a sequence starts.")
    ] = None,
    transitions_by: Annotated[
        str | None, Option(metavar="FORMULA", help='What explains the transitions: "GPA + step".')
    ] = None,
    channels: Annotated[
        str | None, Option(metavar="A,B", help="action (the default), pace, or columns of the log.")
    ] = None,
    combine: Annotated[bool, Option("--combine", help="Make one alphabet of the channels.")] = False,
    pace: Annotated[str, Option(help="The limits of the Fast and the Regular pace.")] = "1min,5min",
    per: Annotated[
        str | None,
        Option(metavar="sequence|learner", help="What a cluster belongs to: a sequence by default."),
    ] = None,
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
    matching: Annotated[
        Literal["ward", "pam"] | None,
        Option(help="Fit no model, but cluster by optimal-matching distances. --clusters may give a number."),
    ] = None,
    output: Annotated[Path | None, output_option("Save the model as JSON.")] = None,
    names: Names = False,
) -> None:
    """Find clusters of sequences, hidden states, or both."""
    inputs.check_outputs(output)
    if matching:
        if (
            output
            or states
            or covariates
            or initial_by
            or transitions_by
            or channels
            or per
            or weights
            or not (clusters or "0").isdecimal()
        ):
            raise LearnmapError(
                "--matching has no model to set or save. It takes only one number of --clusters."
            )
        show(inputs, "matching", method=matching, count=clusters and int(clusters))
        return
    options = given(
        clusters=_counts(clusters, "--clusters"),
        covariates=covariates,
        channels=channels and _names(channels),
        combine=combine,
        pace=tuple(_names(pace)),
        per=per,
        weights=weights,
        left_to_right=left_to_right,
        one_start_state=one_start_state,
        starts=starts,
        folds=int(folds) if folds and folds.isdecimal() else folds,
        criterion=criterion or (folds and "held_out"),
        time_limit=time_limit,
        workers=workers,
    )
    if states and re.fullmatch(r"\d{1,6}(,\d{1,6})+", states):
        options |= {"states": None, "states_per_cluster": [int(count) for count in states.split(",")]}
    elif states:
        options["states"] = _counts(states, "--states")
    if initial_by or transitions_by:
        if output:
            raise LearnmapError("A model with these covariates cannot be saved. --json prints its numbers.")
        _with_covariates(
            inputs, options | {"initial_by": initial_by, "transitions_by": transitions_by, "cluster": cluster}
        )
        return

    from learnmap.pipelines.analyses.clusters import CLUSTERS
    from learnmap.pipelines.analyses.core.fits import search
    from learnmap.pipelines.analyses.states import STATES

    plan = plan_of(inputs)
    only_states = STATES.name in plan.tables and (CLUSTERS.name not in plan.tables or plan.of(CLUSTERS).skip)
    one: Any = STATES if not clusters and (states or only_states) else CLUSTERS
    in_recipe = one.name in plan.tables
    analysis = analysis_for(inputs, plan)
    settings = analysis.settings(one)
    if in_recipe and one is CLUSTERS and settings.settled(analysis.sessions).kind == "tactics":
        print_lines(["This fits chains. For the recipe's tactics, run learnmap tactics."], to_stderr=True)
    usual = settings.fit_options(analysis.sessions)
    if not in_recipe:  # the page's held-out scores choose nothing, and take most of the time
        usual.pop("folds", None)
    with progress_bar() as reporter:
        found = search(
            analysis.sessions, replace(analysis, reporter=reporter, cluster=cluster), **usual | options
        )

    is_range = len(found.fits) > 1 or "-" in f"{clusters}{states}"
    page = one.choose(found, settings, analysis).fit if is_range and not (clusters and states) else found.best
    fit = page if in_recipe and "criterion" not in options else found.best
    if inputs.as_json:
        choice = {"candidates": found.table.to_dict("records"), "shown": _size(page)}
        print_json(_described(fit) | (choice if is_range else {}))
    else:
        lines = [str(found.summary()), *_about_choice(found.best, page, fit), ""] if is_range else []
        print_lines([*lines, str(fit.summary())])
    if output:
        fit.model.save(output, names=names)


def _with_covariates(inputs: Inputs, options: dict[str, Any]) -> None:
    from learnmap.pipelines.models.fitting import fit

    sessions = analysis_for(inputs, plan_of(inputs)).sessions
    sessions.log.require_order()
    with progress_bar() as bar:
        found: Any = fit(
            sessions,
            seed=inputs.given_seed or 0,
            progress=lambda step: bar.progress(step.fraction, step.message),
            **options,
        )
    if not inputs.as_json:
        print_lines([str(found.summary())])
        return
    figures = ("loglik", "df", "n", "aic", "bic", "converged", "seconds")
    print_json(
        {name: getattr(found, name) for name in figures}
        | {
            "starts": found.search.starts,
            "starts_at_best": found.search.starts_at_best,
            "clusters": 1,
            "states": [len(found.states)] if found.hidden else None,
            "notes": found.sentences,
            "names": found.states,
            "initial": found.initial().tolist(),
            "transitions": found.transitions().to_numpy().tolist(),
            "emissions": found.emissions().to_dict("records") if found.hidden else None,
            "effects": found.effects.to_dict("records"),
        }
    )


def _size(fit: "Fit") -> dict[str, int | None]:
    states = len(fit.model.all_states) if fit.model.hidden else None
    return {"clusters": len(fit.model.clusters), "states": states}


def _about_choice(best: "Fit", page: "Fit", printed: "Fit") -> list[str]:
    if page is best:
        return []
    name = "clusters" if (page.model.clusters + best.model.clusters)[2:] else "states"
    count = _size(page)[name]
    return [
        "",
        f"Of these, the dashboard and the report would show the model with {count} "
        f"{name if count != 1 else name[:-1]}: "
        "the recipe's number, or else the proposal, which passes over tiny clusters and nearly equal states.",
        "That model follows."
        if printed is page
        else f"The best model follows. For the other, give --{name} {count}.",
    ]


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _counts(text: str | None, option: str) -> int | range | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", text.strip())
    if not found or (found[2] and int(found[2]) < int(found[1])):
        raise LearnmapError(f"{option} takes a number such as 3 or a range such as 2-6, not “{text}”.")
    return range(int(found[1]), int(found[2]) + 1) if found[2] else int(found[1])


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
        "states": model.shape.states if model.hidden else None,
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
