"""Running a whole recipe, and saving what it found: a report, tables, maps and charts."""

import secrets
from dataclasses import fields
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from learnmap.api.inference import Comparison
from learnmap.api.maps import MarkovMap
from learnmap.api.tactics import Clusters
from learnmap.api.timelines import HiddenStates
from learnmap.pipelines.analyses.clusters import CLUSTERS
from learnmap.pipelines.analyses.compare import COMPARE
from learnmap.pipelines.analyses.core import analysis
from learnmap.pipelines.analyses.core.definition import AnyDefinition, definitions
from learnmap.pipelines.analyses.core.plan import GivenRecipe, read_recipe
from learnmap.pipelines.analyses.core.recipe_reuse import cut_anew, read_carried
from learnmap.pipelines.analyses.core.running import run
from learnmap.pipelines.analyses.patterns import PATTERNS
from learnmap.pipelines.analyses.states import STATES
from learnmap.pipelines.disk import write_file, write_folder
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.inference.tactics.strategies import Strategies
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.reading import Input
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.reports import files
from learnmap.pipelines.reports.masking import anonymous
from learnmap.pipelines.reports.methods import as_text, methods
from learnmap.pipelines.reports.page import report_html
from learnmap.pipelines.reports.result_tables import wide_sequences, wide_table
from learnmap.pipelines.reports.tables import csv_bytes

__all__ = ["Analysis", "analyse", "wide_sequences"]

if TYPE_CHECKING:
    from learnmap.pipelines.models.results.fitted import Fit

File = str | PathLike[str]


class Analysis(analysis.Analysis):
    """This holds every result of one recipe, under real names.

    What it saves holds pseudonyms, the same in each file, unless `names` is given.
    """

    @cached_property
    def map(self) -> MarkovMap:
        """Return the map of the whole class."""
        return MarkovMap(self.sessions)

    @cached_property
    def comparison(self) -> Comparison | None:
        """Return the comparison of groups, if one was asked for."""
        found = self.result(COMPARE)
        return Comparison(*(getattr(found, one.name) for one in fields(found))) if found else None

    @cached_property
    def clusters(self) -> Clusters | None:
        """Return the clusters, in the recipe's number and under its names."""
        if not (chosen := self.result(CLUSTERS)):
            return None
        proposed = chosen.settings.count != chosen.count
        return Clusters(chosen.fit, chosen.clusters.names, chosen.selection if proposed else None)

    @property
    def strategies(self) -> Strategies | None:
        """Return the learners' strategies, if there are several clusters."""
        chosen = self.result(CLUSTERS)
        return chosen.strategies if chosen and chosen.count > 1 else None

    @cached_property
    def states(self) -> HiddenStates | None:
        """Return the hidden states, in the recipe's number and under its names."""
        if not (chosen := self.result(STATES)):
            return None
        proposed = chosen.settings.shown != len(chosen.names)
        return HiddenStates(chosen.fit, chosen.decoded, chosen.selection if proposed else None)

    @property
    def state_fit(self) -> "Fit | None":
        """Return the model behind `states`."""
        chosen = self.result(STATES)
        return chosen.fit if chosen else None

    @property
    def patterns(self) -> Patterns | None:
        """Return the patterns, under the recipe's names."""
        chosen = self.result(PATTERNS)
        return chosen.patterns if chosen else None

    def save_report(self, path: File, *, names: bool = False) -> None:
        """Write one HTML file that works offline."""
        write_file(path, report_html(self.shown(names=names)).encode())

    def save_tables(self, path: File, *, names: bool = False) -> None:
        """Write a workbook (.xlsx), the models' tables in LaTeX (.tex), or a folder of CSV files."""
        ending, shown = table_ending(path), self.shown(names=names)
        if ending:
            write_file(path, files.workbook(shown) if ending == ".xlsx" else files.latex_file(shown))
        else:
            write_folder(path, files.csv_files(shown))

    def save_sequences(self, path: File, *, names: bool = False) -> None:
        """Write the CSV of `wide_sequences`."""
        write_file(path, csv_bytes(wide_table(self.shown(names=names)).frame))

    def save_maps(self, folder: File, *, names: bool = False) -> None:
        """Write every map as SVG, PDF and PNG, in the recipe's arrangement and style."""
        write_folder(folder, files.map_files(self.shown(names=names)))

    def save_charts(self, folder: File, *, names: bool = False) -> None:
        """Write the report's charts as SVG, PDF and PNG, in the recipe's style. See `save_chart`."""
        write_folder(folder, files.chart_files(self.shown(names=names)))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return every table, by the name of its sheet."""
        return {name: table.frame for name, table in files.all_tables(self).items()}

    @property
    def methods(self) -> str:
        """Write paragraphs for a paper from the settings that were used, with the works that they cite."""
        return as_text(*methods(self))

    def shown(self, *, names: bool = False) -> analysis.Analysis:
        """Return the analysis as its files show it."""
        return self if names else self._anonymous

    @cached_property
    def _anonymous(self) -> analysis.Analysis:
        return anonymous(self, secrets.token_hex())


def _result_of(one: AnyDefinition) -> property:
    return property(lambda self: self.result(one), doc=f"This is the result of “{one.title}”, or None.")


# Every other analysis of the catalogue is an attribute too.
for _one in definitions():
    if _one is not COMPARE and not hasattr(Analysis, _name := _one.name.replace("-", "_")):
        setattr(Analysis, _name, _result_of(_one))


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
    return run(reading, plan, Analysis, by=by, split=split, seed=seed)


def table_ending(path: File) -> str:
    if (ending := Path(path).suffix.lower()) not in (".xlsx", ".tex", ""):
        raise LearnmapError("End the tables' name in .xlsx or .tex, or name a folder for CSV files.")
    return ending
