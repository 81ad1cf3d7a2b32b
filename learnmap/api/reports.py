"""Running a whole recipe, and saving what it found: a report, tables, maps and charts."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import fields
from functools import cached_property
from os import PathLike
from pathlib import Path

import pandas as pd

from learnmap.api.inference import Comparison
from learnmap.api.maps import MarkovMap
from learnmap.api.tactics import Clusters
from learnmap.api.timelines import HiddenStates
from learnmap.pipelines.analyses import analysis
from learnmap.pipelines.analyses.plan import GivenRecipe, Plan, read_recipe
from learnmap.pipelines.analyses.recipe_reuse import Reading, cut_anew, read_carried
from learnmap.pipelines.analyses.running import run
from learnmap.pipelines.disk import write_file, writing
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.reading import Input
from learnmap.pipelines.reports import files
from learnmap.pipelines.reports.masking import anonymous
from learnmap.pipelines.reports.methods import as_text, methods
from learnmap.pipelines.reports.page import report_html
from learnmap.pipelines.reports.result_tables import wide_sequences, wide_table
from learnmap.pipelines.reports.tables import csv_bytes

__all__ = ["Analysis", "analyse", "wide_sequences"]

File = str | PathLike[str]


class Analysis(analysis.Analysis):
    """Its results hold real names. What it saves holds pseudonyms, the same in each file, unless `names`."""

    @cached_property
    def map(self) -> MarkovMap:
        return MarkovMap(self.sessions)

    @cached_property
    def clusters(self) -> Clusters | None:
        found = super().clusters
        proposed = found and self.plan.clusters.count != len(found.names)
        return Clusters(found.fit, found.names, self.cluster_fits if proposed else None) if found else None

    @cached_property
    def states(self) -> HiddenStates | None:
        if not (self.state_fit and self.decoded):
            return None
        proposed = self.plan.states.shown != len(self.state_names)
        return HiddenStates(self.state_fit, self.decoded, self.state_fits if proposed else None)

    def save_report(self, path: File, *, names: bool = False) -> None:
        """One HTML file that works offline."""
        write_file(path, report_html(self.shown(names=names)).encode())

    def save_tables(self, path: File, *, names: bool = False) -> None:
        """A workbook (.xlsx), the models' tables in LaTeX (.tex), or a folder of CSV files (no ending)."""
        ending, shown = table_ending(path), self.shown(names=names)
        if ending:
            write_file(path, files.workbook(shown) if ending == ".xlsx" else files.latex_file(shown))
        else:
            _write_folder(path, files.csv_files(shown))

    def save_sequences(self, path: File, *, names: bool = False) -> None:
        """The CSV of `wide_sequences`."""
        write_file(path, csv_bytes(wide_table(self.shown(names=names)).frame))

    def save_maps(self, folder: File, *, names: bool = False) -> None:
        """Every map as SVG, PDF and PNG, in the recipe's arrangement and style."""
        _write_folder(folder, files.map_files(self.shown(names=names)))

    def save_charts(self, folder: File, *, names: bool = False) -> None:
        """The report's charts as SVG, PDF and PNG, in the recipe's style. See `save_chart`."""
        _write_folder(folder, files.chart_files(self.shown(names=names)))

    def tables(self) -> dict[str, pd.DataFrame]:
        """By the names of their sheets."""
        return {name: table.frame for name, table in files.all_tables(self).items()}

    @property
    def methods(self) -> str:
        """Paragraphs for a paper, from the settings that were used, and the works that they cite."""
        return as_text(*methods(self))

    def shown(self, *, names: bool = False) -> analysis.Analysis:
        """As its files show it."""
        return self if names else self._anonymous

    @cached_property
    def _anonymous(self) -> analysis.Analysis:
        return anonymous(self, secrets.token_hex())


def analyse(
    log: Input | EventLog,
    *,
    learners: Input | None = None,
    recipe: GivenRecipe = None,
    by: str | None = None,
    split: str | None = None,
    seed: int | None = None,
) -> Analysis:
    """Make the map, clusters and hidden states, the comparison if `by` is given, and all that a recipe asks.

    `recipe` is a TOML file from the dashboard, or its content as a dictionary. `by`, `split` and `seed`
    win over it. A log that has been read already takes the recipe's filters, sessions and analyses.
    """
    reading_recipe, plan = read_recipe(recipe)
    if not isinstance(log, EventLog):
        reading = read_carried(log, learners, reading_recipe, reading_recipe)
    elif learners is None:
        reading = cut_anew(log, reading_recipe)
    else:
        raise LearnmapError("This log has been read already. Give the table of learners to lm.read_log.")
    return analysed(reading, plan, by=by, split=split, seed=seed)


def analysed(
    reading: Reading,
    plan: Plan,
    *,
    by: str | None,
    split: str | None,
    seed: int | None,
    progress: Callable[[str], None] | None = None,
) -> Analysis:
    found = run(reading, plan, by=by, split=split, seed=seed, progress=progress)
    results = {field.name: getattr(found, field.name) for field in fields(found)}
    results["comparison"] = found.comparison and Comparison(**vars(found.comparison))
    return Analysis(**results)


def table_ending(path: File) -> str:
    if (ending := Path(path).suffix.lower()) not in (".xlsx", ".tex", ""):
        raise LearnmapError("End the tables' name in .xlsx or .tex, or name a folder for CSV files.")
    return ending


def _write_folder(folder: File, contents: Mapping[str, bytes]) -> None:
    with writing(folder) as target:
        target.mkdir(exist_ok=True)
    for name, content in contents.items():
        write_file(Path(folder, name), content)
