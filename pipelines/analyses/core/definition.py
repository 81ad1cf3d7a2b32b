"""What learnmap knows of one analysis. The recipe, the commands, the jobs and the report read only this."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar

from numpy.typing import NDArray

from learnmap.pipelines.analyses.core.blocks import Block, Chart, Finding, Folded, ResultTable, Words
from learnmap.pipelines.analyses.core.settings import Settings
from learnmap.pipelines.catalogue import ANALYSES
from learnmap.pipelines.logs.sequences import Sequences

if TYPE_CHECKING:
    import pandas as pd

    from learnmap.pipelines.analyses.core.analysis import Analysis
    from learnmap.pipelines.figures.maps.scene import Scene

Given = TypeVar("Given", bound=Settings)
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Saved:
    """What a job found, in a form that can be stored without pickle."""

    data: Any  # anything that orjson writes; it comes back as plain lists and dictionaries
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)


class Reporter(Protocol):
    def progress(self, fraction: float, message: str, payload: Any = None) -> None:
        """`payload` is a little JSON data for the task's `sketch`. Raises `Cancelled` after a cancel."""

    def cancelled(self) -> bool:
        """A task that never asks and never reports is stopped by replacing the worker."""


class Definition(Generic[Given, Result]):
    """A subclass needs `name`, `title`, `settings` and `run`. Everything else has a default.

    `run` finds something, and `choose` turns that into the result, under the user's number and names.
    """

    name: ClassVar[str]  # as in the catalogue; projects store settings and results under it
    title: ClassVar[str]  # for a teacher
    settings: type[Given]
    called: ClassVar[str] = ""  # within a sentence, if that is not the title in lower case
    part_of: ClassVar[str] = ""  # the title of the report's section, if it shares another's
    always: ClassVar[bool] = True  # False runs it only for a recipe that has its table
    on_request: ClassVar[bool] = False  # the dashboard runs it only after a click on its card
    needs_order: ClassVar[bool] = True  # False if daily totals will do
    needs: ClassVar[tuple["Definition[Any, Any]", ...]] = ()  # whose results `run` asks for
    result_type: ClassVar[type | None] = None  # by which `lm.methods` knows a result
    references: ClassVar[Mapping[str, str]] = {}  # the works that `methods` may cite, by their citations

    # A job runs in the dashboard's worker, and is stored with the project. It needs `save` and `load`.
    is_job: ClassVar[bool] = False
    time_limit: ClassVar[float | None] = None  # seconds
    is_quick_when_small: ClassVar[bool] = False  # on a small log it takes under a second, and is no job
    megabytes: ClassVar[float] = 0  # a host with less to spare refuses the job before it starts
    is_portable: ClassVar[bool] = False  # whether `load` suits a log whose learners are in another order
    question_type: ClassVar[type[Settings] | None] = None  # if `question` has another than `settings`

    def why_not(self, settings: Given, analysis: "Analysis") -> str | None:
        """Say in one sentence why this does not apply, if that can be told without running it."""
        return None

    def carried(self, settings: Given, sessions: Sequences) -> tuple[Given, list[str]]:
        """Fit a recipe's settings to a log that they were not written for, with a note on each change."""
        return settings, []

    def question(self, settings: Given, analysis: "Analysis") -> Any:
        """Return the settings that `run` gets. What it found is cached and stored under them."""
        return settings.without_shown()

    def run(self, settings: Any, analysis: "Analysis") -> Any:
        """Analyse `analysis.sessions`, or raise a `LearnmapError` that says in one sentence why not."""
        raise NotImplementedError

    def save(self, found: Any) -> Saved:
        raise NotImplementedError

    def load(self, saved: Saved, sessions: Sequences) -> Any:
        raise NotImplementedError

    def choose(self, found: Any, settings: Given, analysis: "Analysis") -> Result:
        """Apply the `Shown` settings. Every request calls this, so slow parts go in `analysis.cached`."""
        return found

    def proposed_names(self, result: Result) -> tuple[str, ...]:
        """Return learnmap's own names for the parts that the user can rename."""
        return ()

    def mixes(self, result: Result) -> "pd.DataFrame | None":
        """Return each such part's share of each action, by which its name passes to a refitted model."""
        return None

    def fingerprint(self, result: Result) -> str | None:
        """Tell this model from others, if the user's names for it should outlive a change of settings."""
        return None

    def for_recipe(self, settings: Given, analysis: "Analysis") -> Given:
        """Return a page's settings as a recipe should hold them."""
        return settings

    def notes(self, result: Result, analysis: "Analysis") -> Iterable[str]:
        """Say which `Shown` settings of a recipe did not apply. A note names nobody."""
        return ()

    def findings(self, result: Result, analysis: "Analysis") -> Iterable[Finding]:
        """Return what the Overview and the report lead with."""
        return ()

    def sentences(self, result: Result, analysis: "Analysis") -> list[str]:
        """Say what was found, the main thing first."""
        return [one.sentence for one in self.findings(result, analysis)]

    def tables(self, result: Result, analysis: "Analysis") -> Iterable[ResultTable]:
        """Return the tables that list no learner. Their names are unique among all analyses."""
        return ()

    def learner_tables(self, result: Result, analysis: "Analysis") -> Iterable[ResultTable]:
        """Return the tables whose first column is the learner."""
        return ()

    def maps(self, result: Result, analysis: "Analysis") -> "dict[str, Scene]":
        """Return the maps by the names of their files."""
        return {}

    def charts(self, result: Result, analysis: "Analysis") -> Iterable[Chart]:
        return ()

    def section(self, result: Result, analysis: "Analysis") -> Iterator[Block]:
        """Lay out its part of the report: by default the sentences, the charts and the folded tables."""
        if sentences := self.sentences(result, analysis):
            if self.part_of:
                yield Words(" ".join(sentences), self.title)
            else:
                yield Words(sentences[0], role="lead")
                yield from (Words(one, role="fact") for one in sentences[1:])
        yield from self.charts(result, analysis)
        yield from map(Folded, analysis.tables_of(self).values())

    def methods(self, result: Result) -> Iterable[str]:
        """Say how the result was made, for a paper. The report adds the seed if this leaves it out."""
        return ()

    def as_json(self, result: Result, analysis: "Analysis") -> dict[str, Any]:
        """Return what its command prints with --json: by default the sentences and each table's rows."""
        tables = (*self.tables(result, analysis), *self.learner_tables(result, analysis))
        rows = {table.name: table.frame.to_dict("records") for table in tables}
        return {"sentences": self.sentences(result, analysis)} | rows

    def as_text(self, result: Result, analysis: "Analysis") -> Iterator[str]:
        """Return the lines that its command prints: by default the sentences and the first table."""
        yield from self.sentences(result, analysis)
        for table in list(analysis.tables_of(self).values())[:1]:
            shown = table.cut(rows=40, columns=10)
            yield from ("", shown.caption, shown.frame.to_string(index=False, float_format="{:.3f}".format))

    def folded(self, analysis: "Analysis", *names: str) -> Iterator[Block]:
        """Return those of its tables that exist, folded away, for `section`."""
        tables = analysis.tables_of(self)
        return (Folded(tables[name]) for name in names if name in tables)

    def __repr__(self) -> str:
        return f"<the analysis “{self.name}”>"


AnyDefinition = Definition[Any, Any]


@cache
def definition(name: str) -> AnyDefinition:
    """Return one of the catalogue's analyses, and import no other."""
    module = ANALYSES[ANALYSES.index(name)].replace("-", "_")
    return getattr(import_module(f"learnmap.pipelines.analyses.{module}"), module.upper())


def definitions() -> list[AnyDefinition]:
    return [definition(name) for name in ANALYSES]
