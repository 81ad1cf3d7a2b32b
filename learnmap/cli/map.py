from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from learnmap.cli.analysing import Of, analysis_for, labelled, plan_of
from learnmap.cli.options import Inputs, Names, output_option, with_inputs
from learnmap.cli.output import print_json, print_lines
from learnmap.pipelines.errors import LearnmapError

if TYPE_CHECKING:
    from learnmap.api.drawing import Map
    from learnmap.pipelines.models.markov import MarkovModel

PANEL = "The picture"
MOST_ACTIONS_LISTED = 30
NEXT_ACTIONS_LISTED = 3


@with_inputs()
def command(
    inputs: Inputs,
    output: Annotated[Path | None, output_option("Save the map as .svg, .png or .pdf.")] = None,
    layout: Annotated[
        Literal["network", "tall", "circle"] | None,
        typer.Option(help="Where actions go: network if left out.", rich_help_panel=PANEL),
    ] = None,
    measure: Annotated[
        Literal["probability", "share", "count", "learners", "probability-width", "time"] | None,
        typer.Option(help="What edges are labelled with: probability if left out.", rich_help_panel=PANEL),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(min=1, help="Draw this many of the most frequent actions.", rich_help_panel=PANEL),
    ] = None,
    hide_below: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Hide less probable edges; 0.05 if left out.", rich_help_panel=PANEL),
    ] = None,
    loops: Annotated[
        bool | None,
        typer.Option("--loops/--no-loops", help="Draw self-loops, as by default.", rich_help_panel=PANEL),
    ] = None,
    skip_navigation: Annotated[
        bool, typer.Option("--skip-navigation", help="Count Quiz, Course page, Forum as Quiz, Forum.")
    ] = False,
    of: Of = None,
    check: Annotated[
        Literal["lag", "reliability", "centrality-stability", "times"] | None,
        typer.Option(help="Print this in place of the map. With lag or reliability, -o saves its map."),
    ] = None,
    repeats: Annotated[
        bool | None, typer.Option("--repeats/--no-repeats", help="Whether --check lag counts repeats.")
    ] = None,
    names: Names = False,
) -> None:
    """The first-order Markov map: what learners do next."""
    inputs.check_outputs(output)
    from learnmap.api.maps import markov

    if repeats is not None and check != "lag":
        raise LearnmapError("--repeats and --no-repeats are options of --check lag.")
    if output and check in ("centrality-stability", "times"):
        raise LearnmapError(f"--check {check} has no map to save. Leave out -o.")
    plan = plan_of(inputs)
    analysis = analysis_for(inputs, plan) if of or check else None
    if analysis and of:
        sessions = labelled(analysis, of, compared=False).model.sequences
    else:
        sessions = analysis.sessions if analysis else inputs.read().sessions()
    sessions.log.require_order()
    model = markov(sessions, skip_navigation=skip_navigation)
    drawn, printed = model.plot, None
    if analysis and check:
        from learnmap.pipelines.analyses.core.definition import definition

        one = definition(check)
        asked = analysis.plan.asking(one, **({} if repeats is None else {"repeats": repeats}))
        analysis = replace(analysis, sessions=model.sequences, plan=asked, attempts={})
        found = analysis.require(one)
        drawn, printed = found.plot, (one.as_json(found, analysis), one.as_text(found, analysis))
    if output:
        picture = cast("Map", drawn())
        view = plan.view_changes("class", picture._scene) | plan.figures.model_dump(exclude_defaults=True)
        options = {
            "layout": layout,
            "measure": measure,
            "actions": top,
            "hide_below": hide_below,
            "loops": loops,
        }
        if layout not in (None, view.get("layout", "network")):  # nodes were dragged in another layout
            view.pop("positions", None)
        picture.save(
            output, names=names, **view | {name: one for name, one in options.items() if one is not None}
        )
    if printed and inputs.as_json:
        print_json(printed[0])
    elif printed:
        print_lines(printed[1])
    elif inputs.as_json:
        print_json(
            {
                "actions": model.actions,
                "initial": model.initial.tolist(),
                "counts": model.counts.to_numpy().tolist(),
                "probabilities": model.probabilities.to_numpy().tolist(),
                "loglik": model.loglik,
                "df": model.df,
                "n": model.n,
                "bic": model.bic,
            }
        )
    else:
        print_lines(
            [*_describe(model), "", f"Saved {output}." if output else "Add -o map.svg for the picture."]
        )


def _describe(model: "MarkovModel") -> Iterator[str]:
    from learnmap.pipelines.figures.maps.markov_map import by_frequency, probability_text

    sessions, probabilities, initial = model.sequences, model.probabilities, model.initial
    names = [model.actions[code] for code in by_frequency(model)]
    yield (
        f"Learners {len(set(sessions.learner)):,}, sessions {len(sessions):,}, actions {len(names):,}, "
        f"transitions {len(sessions.transitions):,}"
    )
    yield f"Log-likelihood {model.loglik:.3f}, df {model.df:,}, n {model.n:,}, BIC {model.bic:.3f}"
    for name in names[:MOST_ACTIONS_LISTED]:
        yield f"\n{name}  (events {model.frequencies[name]:,}, starts {initial[name]:.1%} of sessions)"
        row = probabilities.loc[name]
        likeliest = row[row > 0].nlargest(NEXT_ACTIONS_LISTED)
        yield from (f"  {probability_text(value):>5} -> {target}" for target, value in likeliest.items())
        if likeliest.empty:
            yield "  no data on what follows"
    if len(names) > MOST_ACTIONS_LISTED:
        yield f"\nRarer actions not listed: {len(names) - MOST_ACTIONS_LISTED:,}. --json has them all."
