"""The project's font: measuring text in it, and embedding it."""

import unicodedata
from base64 import b64encode
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path

from fontTools.ttLib import TTFont

ASSETS = Path(__file__).parents[2] / "assets"
FONTS = ASSETS / "fonts"
FAMILY = "Inter, system-ui, sans-serif"
REGULAR, BOLD = 400, 600
_FILES = {REGULAR: FONTS / "Inter-Regular.ttf", BOLD: FONTS / "Inter-SemiBold.ttf"}


def text_width(text: str, size: float, weight: int = REGULAR) -> float:
    advances = _advances(weight)
    return size * sum(advances[letter] if letter in advances else _guess(letter) for letter in text)


def wrap(text: str, width: float, size: float, weight: int = REGULAR) -> list[str]:
    """Split the text into lines no wider than `width`. A word is broken only when it fills a line alone."""
    lines = [""]
    for word in text.split():
        joined = f"{lines[-1]} {word}".lstrip()
        if text_width(joined, size, weight) <= width:
            lines[-1] = joined
            continue
        if lines[-1]:
            lines.append("")
        for letter in word:
            if text_width(lines[-1] + letter, size, weight) > width:
                lines.append("")
            lines[-1] += letter
    return lines


def font_faces(text: str) -> str:
    """Return CSS that carries the font, cut down to the letters of `text`."""
    letters = "".join(sorted(set(text)))
    return "".join(
        f"@font-face{{font-family:Inter;font-weight:{weight};"
        f"src:url(data:font/woff;base64,{_subset(weight, letters)})}}"
        for weight in _FILES
    )


@cache
def _advances(weight: int) -> dict[str, float]:
    with TTFont(_FILES[weight]) as font:
        widths, em = font["hmtx"], font["head"].unitsPerEm
        return {chr(code): widths[glyph][0] / em for code, glyph in font.getBestCmap().items()}


def _guess(letter: str) -> float:
    """Return a generous width for a letter that some other font will draw."""
    return 1.2 if unicodedata.east_asian_width(letter) in "WF" else 0.75


@lru_cache(maxsize=16)
def _subset(weight: int, letters: str) -> str:
    from fontTools import subset

    subsetter = subset.Subsetter()
    subsetter.populate(text=letters)
    with TTFont(_FILES[weight], recalcTimestamp=False) as font:
        # Kerning would be most of the file and of the time, and text is measured without it.
        for table in ("GPOS", "GSUB", "GDEF"):
            del font[table]
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(content := BytesIO())
    return b64encode(content.getvalue()).decode()
