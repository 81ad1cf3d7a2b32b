"""The result of a job: a JSON file, and a Parquet file beside it if it has arrays."""

import hashlib
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as parquet
from numpy.typing import NDArray

from learnmap.dashboard.storage.disk import content_of, move, replacing
from learnmap.pipelines.logs.sequences import Sequences


@dataclass(frozen=True, eq=False, kw_only=True)
class StoredResult:
    task: str
    settings: dict[str, Any]  # all of them, since a later release may have other defaults
    sessions: str  # a digest of those that it was computed from
    data: Any
    arrays: Mapping[str, NDArray[Any]]

    @property
    def size(self) -> int:
        return len(orjson.dumps(self.data)) + sum(array.nbytes for array in self.arrays.values())


def write_result(path: Path, result: StoredResult) -> None:
    """A job is run again only if its result was not understood, so that one is kept under another name."""
    arrays, old = path.with_suffix(".parquet"), f"{path.stem}-{secrets.token_hex(4)}"
    for file in filter(Path.exists, (path, arrays)):
        move(file, file.with_stem(old))
    if result.arrays:
        with replacing(arrays) as target:
            columns = {
                name: pa.LargeListArray.from_arrays([0, array.size], array.ravel())
                for name, array in result.arrays.items()
            }
            parquet.write_table(pa.table(columns), target, compression="zstd", write_page_checksum=True)
    with replacing(path) as target:
        shapes = {name: array.shape for name, array in result.arrays.items()}
        target.write(orjson.dumps(vars(result) | {"arrays": shapes}))


def sessions_digest(sessions: Sequences) -> str:
    """Returns the digest by which a stored result is known to come from these sessions."""
    found = hashlib.blake2b(digest_size=16)
    for array in (sessions.codes, sessions.offsets, sessions.learner):
        found.update(np.ascontiguousarray(array, "<i8").data)
    return found.hexdigest()


def stored_settings(files: Iterable[Path], task: str, sessions: str | None) -> dict[str, dict[str, Any]]:
    """Returns, by key, the settings of this task's readable results. `sessions` is a digest, or any."""
    found = {}
    for file in files:
        with suppress(OSError, ValueError, TypeError, KeyError):
            plain = orjson.loads(content_of(file))
            if plain["task"] == task and sessions in (None, plain["sessions"]):
                found[file.stem] = dict(plain["settings"])
    return found


def read_result(path: Path) -> StoredResult:
    plain = orjson.loads(content_of(path))
    arrays = {}
    if plain["arrays"]:
        with parquet.ParquetFile(path.with_suffix(".parquet"), page_checksum_verification=True) as file:
            table = file.read()
        arrays = {
            name: np.array(table[name][0].values).reshape(shape) for name, shape in plain["arrays"].items()
        }
    if any(array.dtype.kind not in "biuf" for array in arrays.values()):
        raise ValueError("not an array of numbers")
    return StoredResult(
        task=plain["task"],
        settings=plain["settings"],
        sessions=plain["sessions"],
        data=plain["data"],
        arrays=arrays,
    )
