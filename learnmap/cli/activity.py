"""`learnmap activity`: the activity state of every event."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from learnmap.cli.analysing import analysis_for, given, plan_of
from learnmap.cli.options import Inputs, Names, output_option, with_inputs
from learnmap.cli.output import print_json, print_lines
from learnmap.pipelines.disk import write_file
from learnmap.pipelines.errors import LearnmapError

if TYPE_CHECKING:
    import pandas as pd

    from learnmap.pipelines.activity.hidden import HiddenActivity


@with_inputs()
def command(
    inputs: Inputs,
    rules: Annotated[
        str | None, Option(metavar="NAME|FILE", help="A shipped set (robot by default), or a TOML file.")
    ] = None,
    mapping: Annotated[
        Path | None, Option(help="A TOML file that maps the log's actions onto the nine robot actions.")
    ] = None,
    prompts: Annotated[Path | None, Option(help="A TOML file of what to say in each state.")] = None,
    follow: Annotated[
        bool, Option("--follow", help="Label a growing file's events as they come, until Ctrl+C.")
    ] = False,
    hidden: Annotated[
        bool, Option("--hidden", help="Also fit 2 to 9 hidden states, and compare them with the rules.")
    ] = False,
    codes: Annotated[
        list[Path] | None, Option(help="A CSV file of human codes, for Krippendorff's alpha. Repeatable.")
    ] = None,
    diagram: Annotated[
        str | None,
        Option(
            metavar="LEARNER", help="Draw this learner's sequence diagram, with -o NAME.svg, .png or .pdf."
        ),
    ] = None,
    output: Annotated[
        Path | None, output_option("Save the labelled events as .csv, or a diagram as .svg, .png or .pdf.")
    ] = None,
    names: Names = False,
) -> None:
    """Label each event of a robot log with an activity state and its reason."""
    inputs.check_outputs(output, also_read=codes or ())
    from learnmap.pipelines.activity.robot import read_mapping
    from learnmap.pipelines.activity.rules import rules_text
    from learnmap.pipelines.analyses.activity import ACTIVITY
    from learnmap.pipelines.analyses.activity_hidden import ACTIVITY_HIDDEN

    options = given(rules=rules and rules_text(rules), mapping=mapping and read_mapping(mapping))
    plan = plan_of(inputs).asking(ACTIVITY, **options)
    if follow:
        if hidden or codes or diagram or output or len(inputs.logs) != 1:
            raise LearnmapError("--follow takes one file, and no --hidden, --codes, --diagram or --output.")
        _follow(inputs, rules=plan.of(ACTIVITY).rule_set, mapping=plan.of(ACTIVITY).mapping, prompts=prompts)
        return
    endings = (".svg", ".png", ".pdf") if diagram else (None, ".csv")
    if (output.suffix.lower() if output else None) not in endings:
        raise LearnmapError("Give -o NAME.csv for the events, or --diagram LEARNER with -o NAME.svg.")

    from learnmap.pipelines.activity.export import events_table
    from learnmap.pipelines.activity.human_codes import coder_agreement, read_codes
    from learnmap.pipelines.activity.interventions import read_prompts
    from learnmap.pipelines.activity.sentences import about_states, cautions
    from learnmap.pipelines.figures.timelines.sequence_diagram import sequence_diagram
    from learnmap.pipelines.reports.tables import csv_bytes

    coded, wording = read_codes(*codes or ()), read_prompts(prompts)
    analysis = analysis_for(inputs, plan.asking(ACTIVITY_HIDDEN) if hidden else plan)
    labels, model = analysis.require(ACTIVITY), analysis.require(ACTIVITY_HIDDEN) if hidden else None
    alphas = coder_agreement(labels, coded) if codes else None
    if output and diagram:
        sequence_diagram(labels, diagram, codes=coded).save(output, names=names, **dict(plan.figures))
    elif output:
        write_file(output, csv_bytes(events_table(labels, wording, model)))
    if inputs.as_json:
        print_json(
            {
                "events": _records(events_table(labels, wording, model)),
                "shares": labels.shares.to_dict(),
                "dropped": labels.sessions.report.dropped,
                "notes": labels.notes,
            }
            | ({"hidden": _described(model)} if model else {})
            | ({} if alphas is None else {"coders": _records(alphas)})
        )
        return
    lines = [about_states(labels), "", *(f"{share:7.1%}  {state}" for state, share in labels.shares.items())]
    lines += ["", *cautions(labels), *(_about(model) if model else ())]
    if alphas is not None:
        lines += ["Krippendorff's alpha", alphas.to_string(index=False, float_format="%.3f"), ""]
    print_lines(
        [*lines, f"Saved {output}." if output else "Add -o events.csv for each event and its reason."]
    )


def _records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """Several times quicker than pandas' own. A missing value is NaN, which JSON gets as null."""
    names = list(table)
    return [
        dict(zip(names, row, strict=True))
        for row in zip(*(table[name].tolist() for name in names), strict=True)
    ]


def _described(model: "HiddenActivity") -> dict[str, Any]:
    from learnmap.pipelines.activity.hidden import FLATTERY

    agreement = model.agreement
    return {
        "states": len(model.names),
        "candidates": _records(model.table.reset_index()),
        "seconds": model.selection.seconds,
        "names": model.names.to_dict("index"),
        "agreement": agreement.overall,
        "kappa": agreement.kappa,
        "agreement_by_state": agreement.by_state.to_dict(),
        "confusion": agreement.confusion.to_dict("index"),
        "left_to_rules": model.unnamed,
        "note": FLATTERY,
    }


def _about(model: "HiddenActivity") -> Iterator[str]:
    from learnmap.pipelines.activity.hidden import FLATTERY
    from learnmap.pipelines.activity.sentences import about_hidden

    yield from (about_hidden(model), FLATTERY, "")
    for table in (model.table, model.names, model.agreement.by_state.to_frame(), model.agreement.confusion):
        yield table.to_string(float_format="%.2f", na_rep="-") + "\n"


def _follow(inputs: Inputs, **settings: Any) -> None:
    """With --json, one object a line."""
    from contextlib import suppress

    from learnmap.pipelines.activity.following import Follower

    def warn(message: str) -> None:
        print_lines([f"learnmap: {message}"], to_stderr=True)

    with suppress(KeyboardInterrupt):
        for event in Follower(inputs.logs[0], recipe=inputs.recipe, warn=warn, **settings):
            if inputs.as_json:
                print_json(event._asdict())
            else:
                when = "" if event.time is None else f"{event.time}  "
                line = f"{when}{event.learner}  {event.action}  {event.state}: {event.reason}"
                print_lines([line, *([f"    Say: {event.prompt}"] if event.prompt else [])])
