"""The one module that imports pm4py, which is AGPL and so an extra."""

import contextlib
import io
import sys
from importlib import import_module
from typing import Any

from learnmap.pipelines.errors import LearnmapError


def load_pm4py(purpose: str, part: str = "") -> Any:
    """pm4py, or the module of it that `part` names. `purpose` begins the message for when it is missing."""
    if not sys.modules.get("pm4py"):
        # It prints a banner, which must not end up in JSON on standard output.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            try:
                import pm4py  # noqa: F401
            except ImportError as error:
                raise LearnmapError(
                    f"{purpose} needs pm4py, which has its own licence (AGPL). "
                    "Install it with: pip install pm4py"
                ) from error
    return import_module(f"pm4py.{part}".rstrip("."))
