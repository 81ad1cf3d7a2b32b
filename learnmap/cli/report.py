"""`learnmap report`: one HTML file, and on request the tables and figures behind it."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from learnmap.cli.options import Inputs, Split, output_option, with_inputs
from learnmap.cli.output import print_json, print_lines
from learnmap.pipelines.disk import write_file
from learnmap.pipelines.errors import LearnmapError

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
    names: Annotated[bool, Option("--names", help="Show learners' names in place of pseudonyms.")] = False,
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
    from learnmap.pipelines.analyses.core.plan import read_recipe
    from learnmap.pipelines.analyses.core.running import run
    from learnmap.pipelines.reports import graphs
    from learnmap.pipelines.reports.result_tables import model_tables

    for path in tables or ():
        table_ending(path)
    plan = read_recipe(inputs.recipe_file)[1]
    style = {"width": width or plan.figures.width, "greyscale": greyscale or plan.figures.greyscale}
    plan = replace(plan, figures=plan.figures.model_copy(update=style))
    with Console(stderr=True).status("Reading the log") as status:
        reading = inputs.carried()
        analysis = run(
            reading, plan, Analysis, by=by, split=split, seed=inputs.given_seed, progress=status.update
        )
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
