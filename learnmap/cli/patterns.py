"""`learnmap patterns`: learning processes found by an LSTM, or labelled by a saved one."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from learnmap.cli.analysing import analysis_for, plan_of, progress_bar
from learnmap.cli.options import Inputs, Names, Split, output_option, with_inputs
from learnmap.cli.output import print_json, print_lines
from learnmap.pipelines.disk import write_file
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.patterns.settings import Preset, Settings, require_extra

if TYPE_CHECKING:
    from learnmap.pipelines.patterns.results import Patterns
    from learnmap.pipelines.patterns.stretches import Stretches

Report = tuple[dict[str, Any], list[str]]


@with_inputs()
def command(
    inputs: Inputs,
    preset: Annotated[
        Preset | None,
        typer.Option(help="sized to the data (the default), or flora: 512 dimensions, 36 clusters."),
    ] = None,
    window: Annotated[int | None, typer.Option(help="Actions in a window.")] = None,
    dimensions: Annotated[int | None, typer.Option(help="The size of the LSTM and its embeddings.")] = None,
    clusters: Annotated[int | None, typer.Option(help="k. Left out, it is proposed from the data.")] = None,
    merge_repeats: Annotated[
        bool | None,
        typer.Option("--merge-repeats/--keep-repeats", help="Left out, they merge in a raw trace."),
    ] = None,
    idle: Annotated[
        float | None,
        typer.Option(help=f"The most seconds that a pause counts for: {Settings.idle:g} unless set."),
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(help=f"The most rounds of training: {Settings.rounds} unless set.")
    ] = None,
    rules: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Line the patterns up with rules, such as srl.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Test which patterns go with this attribute.")
    ] = None,
    split: Split = None,
    model: Annotated[
        Path | None, typer.Option(help="Label the log with saved patterns; train nothing.")
    ] = None,
    save: Annotated[Path | None, typer.Option(help="Write the patterns to this JSON file.")] = None,
    output: Annotated[Path | None, output_option("Write the labelled stretches to this CSV file.")] = None,
    names: Names = False,
) -> None:
    """Find learning processes: embed windows of actions with an LSTM, and cluster them."""
    require_extra()
    from learnmap.api import activity, inference, patterns
    from learnmap.pipelines.analyses.patterns import PATTERNS

    given: dict[str, Any] = {
        "preset": preset,
        "window": window,
        "dimensions": dimensions,
        "clusters": clusters,
        "merge_repeats": merge_repeats,
        "idle": idle,
        "rounds": rounds,
    }
    settings = {name: value for name, value in given.items() if value is not None}
    if model and (settings or save):
        raise LearnmapError(
            "Saved patterns bring their own settings. Leave out --model, or the training options."
        )
    inputs.check_outputs(save, output, also_read=[model])
    plan = plan_of(inputs)
    analysis = analysis_for(
        inputs, plan.asking(PATTERNS, settings=replace(plan.of(PATTERNS).settings, **settings))
    )
    sessions = analysis.sessions
    # Mistakes in these should not wait for the end of the training.
    if by:
        inference.groups(sessions, by, split=split)
    if rules:
        activity.parse_rules(activity.rules_text(rules)).check_names(sessions.actions)

    if model:
        stretches = patterns.load_patterns(model).label(sessions)
        reports = [_about_labels(stretches)]
    else:
        with progress_bar() as reporter:
            found = replace(analysis, reporter=reporter).require(PATTERNS).patterns
        stretches, reports = found.stretches, [_about_patterns(found)]
        if save:
            found.model.save(save, names=names)
    if output:
        _write(stretches, output)
    if rules:
        reports.append(_about_rules(stretches, rules))
    if by:
        reports.append(_about_groups(stretches, by, split, inputs.seed))
    if inputs.as_json:
        print_json({key: value for plain, _ in reports for key, value in plain.items()})
    else:
        print_lines(["\n\n".join("\n".join(lines) for _, lines in reports)])


def _write(stretches: "Stretches", path: Path) -> None:
    from learnmap.pipelines.reports.tables import csv_bytes

    write_file(path, csv_bytes(stretches.table))


def _about_patterns(found: "Patterns") -> Report:
    worth, model = found.worth, found.model
    plain = {
        "held_out_loss": worth.lstm,
        "markov_loss": worth.best_chain,
        "markov_losses": {str(order): loss for order, loss in enumerate(worth.chains, start=1)},
        "gain_interval": worth.interval,
        "lstm_wins": worth.wins,
        "held_out_learners": worth.learners,
        "held_out_actions": worth.actions,
        "clusters": len(model.names),
        "silhouette": found.silhouette,
        "window": model.window,
        "dimensions": model.dimensions,
        "repeats_merged": model.merge_repeats,
        "patterns": [
            {**row, "typical": [found.window(one) for one in found.typical(row["pattern"])]}
            for row in found.table.reset_index().to_dict("records")
        ],
        "candidates": [one._asdict() for one in found.candidates],
        "curve": [one._asdict() for one in found.curve],
        "sentences": found.sentences,
    }
    return plain, list(_pattern_lines(found))


def _pattern_lines(found: "Patterns") -> Iterator[str]:
    yield from [*found.sentences, "", "Held-out loss, in nats per action:"]
    yield from (f"  {row.held_out_loss:.3f}  {row.model}" for row in found.worth.table.itertuples())
    yield from [
        "",
        f"Silhouette {found.silhouette:.2f}.",
        "  share  silhouette  pattern, and a typical window",
    ]
    for row in found.table.itertuples():
        yield f"{row.share:>7.1%}  {row.silhouette:>10.2f}  {row.Index}"
        for window in found.typical(row.Index, 1):
            yield " " * 23 + " → ".join(action for action, _ in found.window(window))


def _about_labels(stretches: "Stretches") -> Report:
    counts, total = stretches.counts.sum(), len(stretches.cluster)
    rows = [{"pattern": name, "stretches": count, "share": count / total} for name, count in counts.items()]
    lines = [f"Labelled {total:,} stretches.", *(f"{row['share']:>7.1%}  {row['pattern']}" for row in rows)]
    return {"clusters": len(stretches.names), "patterns": rows}, lines


def _about_rules(stretches: "Stretches", rules: str) -> Report:
    from learnmap.pipelines.patterns.theory import line_up

    agreement = line_up(stretches, rules)
    plain = {"ami": agreement.ami, "covered": agreement.covered, "table": agreement.table.to_dict("index")}
    return {"theory": plain}, [repr(agreement) if agreement.applies else agreement.sentence]


def _about_groups(stretches: "Stretches", by: str, split: str | None, seed: int) -> Report:
    from learnmap.pipelines.patterns.sentences import about_shares

    comparison = stretches.compare(by, split=split, seed=seed)
    pair = comparison.main
    plain = {
        "first": pair.first.name,
        "second": pair.second.name,
        "p": pair.p,
        "patterns": pair.table.rename(columns={"item": "pattern"}).to_dict("records"),
    }
    return {"comparison": plain}, about_shares(comparison)
