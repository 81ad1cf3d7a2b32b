"""XES, read by pm4py."""

import shutil
import tempfile
import warnings
from pathlib import Path

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.files.pm4py_extra import load_pm4py
from learnmap.pipelines.logs.files.table import Table, table_from_frame


def read_xes(name: str, path: Path, encoding: str) -> list[Table]:
    with path.open(encoding=encoding) as text:
        prolog, root, _ = text.read(50_000).partition("<log")
    if not root or "<!DOCTYPE" in prolog or prolog.count("<!--") != prolog.count("-->"):
        raise LearnmapError(
            f"Export the log as CSV, XLSX or XES: {name} is a web page or XML, but not a plain XES log (one "
            "with no DOCTYPE or entities)."
        )
    pm4py = load_pm4py("Reading XES")
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        named = Path(folder) / "log.xes"  # pm4py goes by the ending, and reads every file as UTF-8
        with path.open(encoding=encoding) as text, named.open("w", encoding="utf-8") as copy:
            shutil.copyfileobj(text, copy)
        try:
            frame = pm4py.read_xes(str(named), variant="iterparse", show_progress_bar=False)
        except (SyntaxError, ValueError) as error:
            cause = str(error).partition(" (")[0]
            raise LearnmapError(f"Export it again: {name} is not valid XES ({cause}).") from error
    return [table_from_frame(name, frame)]
