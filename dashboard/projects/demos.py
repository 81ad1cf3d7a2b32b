"""The simulated projects that everyone has."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from pandas.util import hash_pandas_object

from learnmap.dashboard.projects.opened import Project, Upload, digest
from learnmap.pipelines.logs.demo.camp import camp_tables
from learnmap.pipelines.logs.demo.course import demo_tables
from learnmap.pipelines.logs.demo.essay import ESSAY_RECIPE, essay_tables
from learnmap.pipelines.logs.files.containers import Tables
from learnmap.pipelines.logs.recipe import Recipe

DEMO = "demo"
CAMP = "camp"


@dataclass(frozen=True)
class Demo:
    """Calling it gives its project, which is simulated once in a process."""

    id: str
    name: str
    simulate: Callable[[], tuple[Tables, Tables | None]]
    recipe: Recipe = field(default_factory=Recipe)

    def __call__(self) -> Project:
        return self._project

    @cached_property
    def _project(self) -> Project:
        log, grades = self.simulate()
        learners = (_upload("Demo grades", grades),) if grades else ()
        return Project(
            id=self.id, log=_upload(self.name, log), learners=learners, recipe=self.recipe, simulated=True
        )


def _upload(name: str, opened: Tables) -> Upload:
    """Its id follows its content, so that results are found again until the simulation changes."""
    sums = [int(hash_pandas_object(table.cells).to_numpy().sum()) for table in opened.tables]
    return Upload(name, opened, digest(sums))


DEMOS = {
    demo.id: demo
    for demo in (
        Demo(DEMO, "Demo course", demo_tables),
        Demo(CAMP, "Demo robotics camp", lambda: (camp_tables(), None)),
        Demo("essay", "Demo essay task", essay_tables, ESSAY_RECIPE),
    )
}
