"""Moved; this goes when its last importer has followed."""

from typing import Any

from learnmap.pipelines.inference.timelines import row_order
from learnmap.pipelines.inference.timelines.row_order import *  # noqa: F403


def sorted_rows(sequences: Any, track: Any, **options: Any) -> Any:  # type: ignore[no-redef]
    return row_order.sorted_rows(sequences, track.codes, **options)
