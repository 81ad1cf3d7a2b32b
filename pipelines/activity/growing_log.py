"""A log file to which a program is still adding rows."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from learnmap.pipelines.disk import opening
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.limits import MEGABYTE, check_size
from learnmap.pipelines.logs.reading import read_log
from learnmap.pipelines.logs.recipe import Recipe
from learnmap.pipelines.logs.wording import counted

SECONDS_BETWEEN_LOOKS = 0.1
MOST_BYTES = 100 * MEGABYTE
LINES_TO_JUDGE = 20  # a shorter file that cannot be read may just not have enough in it yet


class GrowingLog:
    """Reads the whole file again when it has grown, so that it is read just as it would be afterwards."""

    def __init__(self, path: Path, *, recipe: Recipe, warn: Callable[[str], None]) -> None:
        self.path, self.warn = path, warn
        # Rows are appended, and a session cannot wait until it is long enough.
        self.recipe = replace(recipe, row_order="oldest-first", min_length=1)
        self._stamp: tuple[int, int] | None = None
        self._read = b""
        self._said: set[str] = set()

    def grown(self) -> EventLog | None:
        """Return the whole log if the file has changed since the last call, and can be read yet."""
        with opening():
            status = self.path.stat()
            if (stamp := (status.st_size, status.st_mtime_ns)) == self._stamp:
                return None
            check_size(self.path.name, status.st_size, MOST_BYTES)
            content = self.path.read_bytes()
        if b"\0" in content:
            raise LearnmapError("Only a text file in UTF-8, with a line for each event, can be followed.")
        if not content.startswith(self._read):
            raise LearnmapError(f"{self.path.name} was rewritten, not added to. Start following it again.")
        # The last line may be half written.
        self._stamp, self._read = stamp, content[: content.rfind(b"\n") + 1]
        try:
            with tempfile.TemporaryDirectory(prefix="learnmap-") as folder:
                (copy := Path(folder) / self.path.name).write_bytes(self._read)
                log = read_log(copy, recipe=self.recipe)
        except LearnmapError as error:
            self.wait_or_raise(error)
            return None
        for reason, count in log.report.unreadable.items():
            self.warn_once(f"{counted(count, 'row')} so far could not be read ({reason}).")
        return log

    def wait_or_raise(self, error: LearnmapError) -> None:
        if self._read.count(b"\n") >= LINES_TO_JUDGE:
            raise error
        self.warn_once(f"Waiting for more rows. {error}")

    def warn_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.warn(message)
