"""How much input is accepted. Each limit is far above a real course's needs."""

from learnmap.pipelines.errors import LearnmapError

MEGABYTE = 1_000_000

MAX_BYTES = 2_000 * MEGABYTE  # all files together, and again once unpacked
MAX_DOCUMENT_BYTES = 500 * MEGABYTE  # spreadsheets, JSON and XES take many times their size in memory
MAX_CELLS = 400_000_000
MAX_COLUMNS = 10_000
MAX_FILES = 5_000
MAX_ARCHIVE_DEPTH = 2
MAX_JSON_DEPTH = 1_024  # the parser's own
MAX_ACTIONS = 500


def lower(*, size: int, cells: int) -> None:
    """For the rest of this process, which reads one visitor's files."""
    global MAX_BYTES, MAX_DOCUMENT_BYTES, MAX_CELLS
    MAX_BYTES, MAX_DOCUMENT_BYTES = min(MAX_BYTES, size), min(MAX_DOCUMENT_BYTES, size)
    MAX_CELLS = min(MAX_CELLS, cells)


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise LearnmapError(
            f"Export a shorter period or fewer columns, as CSV: {what} is larger than the limit of "
            f"{limit // MEGABYTE:,} MB."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise LearnmapError(
            f"Export a shorter period or fewer columns: {name} is past the limit of {MAX_COLUMNS:,} columns "
            f"or {MAX_CELLS:,} cells."
        )
