"""Sentences and tables that print well in a terminal and in a notebook."""

import re
from dataclasses import dataclass
from html import escape

import pandas as pd

# Labels come from users' files, and a terminal would obey the escape codes in them.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
LINE_WIDTH = 110
MOST_SHOWN = 40


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """A summary holds sentences and tables that print well in a terminal and in a notebook."""

    title: str
    lines: tuple[str, ...]
    tables: tuple[tuple[str, pd.DataFrame], ...]  # each under its caption

    def __repr__(self) -> str:
        parts = ["\n".join([self.title, *self.lines])]
        for caption, table in self.tables:
            text = table.to_string(line_width=LINE_WIDTH, max_rows=MOST_SHOWN, max_cols=MOST_SHOWN, **_FORMAT)
            parts.append(f"{caption}\n{text}")
        return _CONTROL_CHARACTERS.sub(" ", "\n\n".join(parts))

    def _repr_html_(self) -> str:
        parts = [f"<h4>{escape(self.title)}</h4>", f"<p>{'<br>'.join(map(escape, self.lines))}</p>"]
        for caption, table in self.tables:
            html = table.to_html(max_rows=MOST_SHOWN, max_cols=MOST_SHOWN, **_FORMAT)
            parts.append(f"<p><b>{escape(caption)}</b></p>{html}")
        return "\n".join(parts)


_FORMAT = {"float_format": "{:.3f}".format, "na_rep": "no data"}
