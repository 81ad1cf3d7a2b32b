"""`learnmap report`: one HTML file, and on request the tables and figures behind it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from learnmap.cli.analysing import given
from learnmap.cli.design_options import Adjust, Unit, Within
from learnmap.cli.options import Inputs, Split, output_option, with_inputs
from learnmap.cli.output import print_json, print_lines
from learnmap.pipelines.disk import write_file
from learnmap.pipelines.errors import LearnmapError

if TYPE_CHECKING:
    from learnmap.api.reports import Analysis

PANEL = "More files"
Width = Literal["screen", "single", "one-and-a-half", "double"]


@with_inputs()
def command(
    inputs: Inputs,
    output: Annotated[Path, output_option("The HTML file to write.")] = Path("report.html"),
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Also compare the groups of this attribute.")
    ] = None,
    split: Split = None,
    unit: Unit = None,
    within: Within = None,
    adjust: Adjust = None,
    names: Annotated[bool, Option("--names", help="Show learners' names in place of pseudonyms.")] = False,
    show: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Also include this attribute of the learners. Repeatable."),
    ] = None,
    show_levels: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Include this attribute with its own text, in place of Group A."),
    ] = None,
    tables: Annotated[
        list[Path] | None,
        Option(
            help="A workbook (.xlsx), LaTeX (.tex) or a folder of CSV. Repeatable.", rich_help_panel=PANEL
        ),
    ] = None,
    sequences: Annotated[
        Path | None, Option(help="A wide CSV for TraMineR, seqHMM and tna.", rich_help_panel=PANEL)
    ] = None,
    graphml: Annotated[Path | None, Option(help="The class's map as a graph.", rich_help_panel=PANEL)] = None,
    maps: Annotated[
        Path | None, Option(help="A folder for every map as SVG, PDF and PNG.", rich_help_panel=PANEL)
    ] = None,
    charts: Annotated[
        Path | None,
        Option(help="A folder for every chart likewise. Needs Chrome or Chromium.", rich_help_panel=PANEL),
    ] = None,
    width: Annotated[Width | None, Option(help="Of the figures, in columns.", rich_help_panel=PANEL)] = None,
    greyscale: Annotated[
        bool, Option("--greyscale", help="Figures without colour.", rich_help_panel=PANEL)
    ] = False,
) -> None:
    """A report that works offline: the map, clusters, hidden states, and all that a recipe asks for."""
    written = [path for path in (output, *(tables or ()), sequences, graphml, maps, charts) if path]
    inputs.check_outputs(*written)
    if output.suffix.lower() not in (".html", ".htm"):
        raise LearnmapError("A report is an HTML file: end its name in .html. A browser prints it to PDF.")

    from rich.console import Console

    from learnmap.api.reports import Analysis, table_ending
    from learnmap.pipelines.analyses.compare import COMPARE
    from learnmap.pipelines.analyses.core.plan import read_recipe
    from learnmap.pipelines.analyses.core.running import run
    from learnmap.pipelines.analyses.outcomes import OUTCOMES
    from learnmap.pipelines.reports import graphs
    from learnmap.pipelines.reports.result_tables import model_tables

    for path in tables or ():
        table_ending(path)
    plan = read_recipe(inputs.recipe_file)[1]
    if design := given(unit=unit, within=within, adjust=adjust):
        plan = plan.asking(COMPARE, **design).asking(OUTCOMES, **design)
    style = {"width": width or plan.figures.width, "greyscale": greyscale or plan.figures.greyscale}
    plan = replace(plan, figures=plan.figures.model_copy(update=style))
    with Console(stderr=True).status("Reading the log") as status:
        reading = inputs.carried()
        analysis = run(
            reading, plan, Analysis, by=by, split=split, seed=inputs.given_seed, progress=status.update
        )
        analysis = _showing(analysis, show or [], show_levels or [])
        status.update("Writing")
        analysis.save_report(output, names=names)
        for path in tables or ():
            analysis.save_tables(path, names=names)
        if sequences:
            analysis.save_sequences(sequences, names=names)
        if maps:
            analysis.save_maps(maps, names=names)
        shown = analysis.shown(names=names)
        if graphml:
            write_file(graphml, graphs.graphml(shown.map))
        if charts:  # last, so that a missing browser costs no other file
            analysis.save_charts(charts, names=names)
    if analysis.cautions:
        print_lines(analysis.cautions, to_stderr=True)
    if inputs.as_json:
        numbers = {
            name: {
                "columns": list(map(str, table.frame)),
                "rows": table.frame.astype(object).to_numpy().tolist(),
            }
            for name, table in model_tables(shown).items()
        }
        files = list(map(str, written))
        print_json({"files": files, "findings": shown.findings, "notes": shown.cautions, "tables": numbers})
    else:
        privacy = "with learners' names" if names else "with pseudonyms (--names shows the real ones)"
        lines = [f"{title}: {sentence}" for title, sentence in shown.findings.items()]
        print_lines([*lines, "", f"Saved {', '.join(map(str, written))}, {privacy}."])
        if not names:
            print_lines(_about_mask(analysis))


def _showing(analysis: "Analysis", attributes: list[str], levels: list[str]) -> "Analysis":
    from learnmap.pipelines.privacy.disclosure import Disclosure
    from learnmap.pipelines.reports.masking import disclosure_of
    from learnmap.pipelines.text.names import find_column

    def found(names: list[str]) -> list[str]:
        return [
            find_column(analysis.sessions.log.learners, name, "the learners' attributes") for name in names
        ]

    if not (attributes or levels):
        return analysis
    usual = disclosure_of(analysis)
    shown = Disclosure(
        attributes=(*usual.attributes, *found(attributes)), levels=(*usual.levels, *found(levels))
    )
    return replace(analysis, plan=replace(analysis.plan, shown=shown))


def _about_mask(analysis: "Analysis") -> Iterator[str]:
    from learnmap.pipelines.privacy.disclosure import is_text
    from learnmap.pipelines.privacy.mask import Mask
    from learnmap.pipelines.reports.masking import disclosure_of
    from learnmap.pipelines.text.names import quoted

    mask = Mask(analysis.sessions.log, disclosure_of(analysis))
    learners = mask.real.learners
    if len(learners.columns) > len(mask.attributes):
        yield f"Attributes included: {quoted(mask.attributes) or 'none'} (--show adds one)."
    if lettered := [
        one for one in mask.attributes if is_text(learners[one]) and one not in mask.disclosure.levels
    ]:
        yield f"The groups of {quoted(lettered)} are called Group A, B and so on (--show-levels names them)."
