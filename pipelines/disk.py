"""Files at paths that a user named. What goes wrong with one is theirs to put right."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from learnmap.pipelines.errors import LearnmapError


@contextmanager
def opening() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LearnmapError(
            f"Cannot open {error.filename or 'the file'}: {error.strerror or error}."
        ) from error


@contextmanager
def writing(path: str | PathLike[str]) -> Iterator[Path]:
    try:
        yield Path(path)
    except OSError as error:
        raise LearnmapError(f"Cannot write “{path}”: {error.strerror}. Choose another place.") from error


def write_file(path: str | PathLike[str], content: bytes) -> None:
    with writing(path) as target:
        target.write_bytes(content)
