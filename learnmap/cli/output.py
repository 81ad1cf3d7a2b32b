"""Printing results, for programs and for people."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import typer

# Names come from users' files, and a terminal would obey the escape codes in them.
_CONTROL_CHARACTERS = dict.fromkeys([*range(10), *range(11, 32), *range(127, 160)], " ")


def print_json(result: Mapping[str, Any]) -> None:
    """Print one JSON object. Arrays become lists, times become ISO text, and NaN becomes null."""
    import orjson

    typer.echo(orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY, default=plain_value))


def plain_value(value: Any) -> Any:
    import pandas as pd

    if value is pd.NaT or value is pd.NA:
        return None
    return value.isoformat() if isinstance(value, pd.Timestamp) else value.tolist()


def print_lines(lines: Iterable[str], *, to_stderr: bool = False) -> None:
    encoding = (sys.stderr if to_stderr else sys.stdout).encoding or "utf-8"
    text = "\n".join(lines).translate(_CONTROL_CHARACTERS)
    typer.echo(text.encode(encoding, "replace").decode(encoding), err=to_stderr)
