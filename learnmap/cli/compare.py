"""`learnmap compare`: where the maps of groups differ."""

from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from learnmap.cli.analysing import Of, analysis_for, given, labelled, plan_of
from learnmap.cli.design_options import Adjust, Unit, Within
from learnmap.cli.options import Inputs, Names, Split, output_option, with_inputs
from learnmap.cli.output import print_json, print_lines

if TYPE_CHECKING:
    import pandas as pd

    from learnmap.pipelines.inference.comparison.compared_maps import Comparison, MapPair
    from learnmap.pipelines.inference.comparison.groups import Grouping

MOST_ROWS = 20


@with_inputs()
def command(
    inputs: Inputs,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="A learner's attribute, or an event's column of tasks."),
    ] = None,
    split: Split = None,
    group: Annotated[
        list[str] | None, typer.Option(help="A level to compare. Repeat it to choose and order the groups.")
    ] = None,
    periods: Annotated[
        str | None,
        typer.Option(help="A day to cut at, or FIRST..LAST,FIRST..LAST. With --by, who changed more."),
    ] = None,
    unit: Unit = None,
    within: Within = None,
    adjust: Adjust = None,
    weight: Annotated[
        Literal["events", "learners"] | None,
        typer.Option(help="What counts equally within a group: events if left out."),
    ] = None,
    draws: Annotated[
        int | None, typer.Option(help="Permutations, and bootstrap draws: 10,000, or fewer for a large map.")
    ] = None,
    paths: Annotated[bool, typer.Option("--paths", help="Also test paths of 2 to 5 actions.")] = False,
    robustness: Annotated[
        bool, typer.Option("--robustness", help="Repeat under other session gaps and cuts.")
    ] = False,
    of: Of = None,
    times: Annotated[
        bool, typer.Option("--times", help="Also test the times of actions and transitions.")
    ] = False,
    centralities: Annotated[bool, typer.Option("--centralities", help="Also test the centralities.")] = False,
    output: Annotated[Path | None, output_option("Save the difference map as .svg, .png or .pdf.")] = None,
    names: Names = False,
) -> None:
    """Test whether and where groups' maps differ. A difference is the first group minus the second."""
    inputs.check_outputs(output)
    from learnmap.api import inference
    from learnmap.pipelines.analyses.compare import COMPARE
    from learnmap.pipelines.analyses.core.definition import definition
    from learnmap.pipelines.analyses.paths import PATHS
    from learnmap.pipelines.analyses.robustness import ROBUSTNESS
    from learnmap.pipelines.inference.comparison.compared_maps import compare_maps
    from learnmap.pipelines.inference.comparison.forming import groups as groups_of

    plan = plan_of(inputs)
    names_groups = bool(by or periods) or COMPARE.name not in plan.tables
    groups = (
        COMPARE.settings().model_dump(include={"by", "levels", "periods", "pair"})
        if names_groups
        else given(split=split, levels=group)
    )
    how = given(unit=unit, within=within, adjust=adjust, weight=weight, draws=draws)
    plan = plan.asking(COMPARE, **groups, **how).asking(PATHS).asking(ROBUSTNESS)
    analysis = analysis_for(inputs, plan)
    if names_groups:  # an option is taken at its word, where a recipe's groups would give way to the log's
        settings = analysis.settings(COMPARE)
        ranges: Any = (
            [part.split("..") for part in periods.split(",")] if periods and ".." in periods else periods
        )
        design = settings.model_dump(include={"unit", "within", "adjust"})
        grouping = groups_of(analysis.sessions, by, split=split, levels=group, periods=ranges, **design)
        how = settings.model_dump(include={"weight", "draws", "seed"})
        analysis.attempts[COMPARE.name] = compare_maps(
            replace(grouping, whole_test=settings.whole_test), **how
        )
    if of:  # all that follows is then about these
        analysis.require(COMPARE)
        compared = labelled(analysis, of, compared=True).comparison
        analysis = replace(analysis, attempts={COMPARE.name: compared})
    comparison, pair = analysis.require(COMPARE), COMPARE.pair(analysis)
    result, lines = _as_json(comparison, pair), list(_as_text(comparison))
    if paths:
        tested = PATHS.pair(analysis)
        result["paths"] = tested.table.to_dict("records")
        lines += [
            "",
            f"Paths, {tested.name}:",
            *_rows(tested.table, tested.table["path"].map(" → ".join)),
        ]
    if robustness:
        varied = analysis.require(ROBUSTNESS)
        tables = {"variants": varied.variants, "findings": varied.findings, "details": varied.details}
        result["robustness"] = {name: table.to_dict("records") for name, table in tables.items()}
        lines += ["", *varied.sentences]
        lines += [
            f"  {one.variant}: p = {one.p:.4f}, {one.findings} reliable"
            for one in varied.variants.itertuples()
        ]
    for name in given(**{"time-differences": times, "centrality-differences": centralities}):
        one = definition(name)
        asking = replace(analysis, plan=analysis.plan.asking(one))
        more = one.as_json(asking.require(one), asking)
        lines += ["", *more.pop("sentences")]
        result |= more
    if output:
        inference.Comparison(*(getattr(comparison, one.name) for one in fields(comparison))).save(
            output, pair=pair, names=names
        )
        lines += ["", f"Saved {output}: {pair.name}."]
    if inputs.as_json:
        print_json(result)
    else:
        print_lines(lines)


def _as_json(comparison: "Comparison", shown: "MapPair") -> dict[str, Any]:
    pairs = [_pair_as_json(pair) for pair in comparison.pairs]
    return {
        "groups": [{"name": group.name, "learners": group.size} for group in comparison.groups],
        **pairs[comparison.pairs.index(shown)],
        "p": comparison.p,
        **({"pairs": pairs} if len(pairs) > 1 else {}),
        "design": _design_as_json(comparison.grouping),
        "without_value": len(comparison.grouping.without_value),
        "left_out": len(comparison.grouping.left_out),
        "weight": comparison.weight,
        "draws": comparison.draws,
        "sentences": comparison.sentences,
    }


def _design_as_json(grouping: "Grouping") -> dict[str, Any]:
    design = grouping.design
    kind = "paired" if grouping.paired else grouping.kind
    return {"kind": kind, "unit": design.unit or "learner", "within": design.within, "adjust": design.adjust}


def _pair_as_json(pair: "MapPair") -> dict[str, Any]:
    return {
        "first": pair.first.name,
        "second": pair.second.name,
        "p": pair.p,
        "effect": pair.effect,
        "edges": pair.edges.to_dict("records"),
        "initial": pair.initial.to_dict("records"),
        "frequencies": pair.frequencies.to_dict("records"),
    }


def _as_text(comparison: "Comparison") -> Iterator[str]:
    from learnmap.pipelines.logs.wording import counted

    for group in comparison.groups:
        yield f"{group.name}: {counted(group.size, 'learner')}, " + group.sequences.log.worded(
            counted(len(group.sequences), "session")
        )
    yield from ["", *comparison.sentences]
    for pair in comparison.pairs:
        names = pair.edges["from"] + " → " + pair.edges["to"]
        if pair.edges["significant"].any():
            yield from ["", f"Transitions, {pair.name}:", *_rows(pair.edges, names)]
        elif not pair.tested and pair is comparison.main:
            yield from ["", f"The commonest transitions, not tested ({pair.first.name}; {pair.second.name}):"]
            for at in (pair.edges["first_count"] + pair.edges["second_count"]).nlargest(MOST_ROWS).index:
                shares = (
                    f"{share:>8.3f}".replace("    nan", "no data")
                    for share in pair.edges.loc[at, ["first", "second"]]
                )
                yield f"{'  '.join(shares)}  {names[at]}"


def _rows(table: "pd.DataFrame", names: "pd.Series") -> Iterator[str]:
    """The reliable differences, largest first."""
    found = table[table["significant"]].sort_values("difference", key=abs, ascending=False)
    yield f"{'difference':>12}  {'95% interval':^18}  {'q':>6}" if len(found) else "  None differs reliably."
    for row in found.head(MOST_ROWS).itertuples():
        yield f"{row.difference:>+12.4f}  {row.low:+.4f} to {row.high:+.4f}  {row.q:.4f}  {names[row.Index]}"
    if len(found) > MOST_ROWS:
        yield f"  and {len(found) - MOST_ROWS:,} more; --json lists them all."
