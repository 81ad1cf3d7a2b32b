"""Files at paths that a user named. What goes wrong with one is theirs to put right.

Every output is written through here, so none replaces an input and none is left half written.
"""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import IO

from learnmap.pipelines.errors import LearnmapError

File = str | PathLike[str]
UNFINISHED = ".unfinished"

_inputs: set[Path] = set()
# With each one's size and time. A program may write again what it wrote and then read back.
_outputs: dict[Path, tuple[int, int]] = {}


@contextmanager
def opening(*inputs: File) -> Iterator[None]:
    """Explain a failure to read. No later output of this process may replace one of `inputs`."""
    try:
        for path in map(Path, map(os.path.realpath, inputs)):
            if path not in _outputs or _outputs[path] != _stamp(path):
                _inputs.add(path)
        yield
    except OSError as error:
        raise LearnmapError(
            f"Cannot open {error.filename or 'the file'}: {error.strerror or error}."
        ) from error


def is_same_file(one: File, other: File) -> bool:
    """Whether two paths lead to one file: by a link, or in another letter case where the disk ignores it."""
    with suppress(OSError):
        return Path(one).samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def check_output(path: File) -> None:
    """Refuse a path at which a file was read."""
    with _explained(path):
        if Path(path).is_file() and any(is_same_file(path, one) for one in tuple(_inputs)):
            raise LearnmapError(f"Writing {path} would replace a file that was read. Give another name.")


@contextmanager
def output_file(path: File) -> Iterator[IO[bytes]]:
    """Open an output. The file at `path` changes only once the block has ended without an error."""
    check_output(path)
    with _explained(path):
        if Path(path).exists() and not Path(path).is_file():  # such as /dev/stdout
            with Path(path).open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        if target.exists():
            target.open("ab").close()  # a file that was made read-only is not replaced either
        with atomically(target) as file:
            yield file
        _outputs[target] = _stamp(target)


def write_file(path: File, content: bytes) -> None:
    with output_file(path) as file:
        file.write(content)


def write_folder(folder: File, contents: Mapping[str, bytes]) -> None:
    """Write files by their names, or none of them if one would replace an input."""
    for name in contents:
        check_output(Path(folder, name))
    with _explained(folder):
        Path(folder).mkdir(exist_ok=True)
    for name, content in contents.items():
        write_file(Path(folder, name), content)


@contextmanager
def atomically(path: Path, move: Callable[[Path, Path], object] = os.replace) -> Iterator[IO[bytes]]:
    """Write beside `path` and then swap, so that a kill or a full disk leaves the old content or the new."""
    unfinished = path.with_name(secrets.token_hex(8) + UNFINISHED)
    try:
        with unfinished.open("wb") as file:
            with suppress(OSError):
                shutil.copymode(path, unfinished)  # a private file stays private
            yield file
            file.flush()
            os.fsync(file.fileno())
        move(unfinished, path)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def _explained(path: File) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LearnmapError(f"Cannot write “{path}”: {error.strerror}. Choose another place.") from error


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
