"""Small TOML files that people write by hand, checked against a model."""

from os import PathLike
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from learnmap.pipelines.checking import Kind, checked, parsed_toml
from learnmap.pipelines.disk import opening
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.sequences import parse_gap

MOST_CHARACTERS = 50_000
LONGEST_SENTENCE = 300

Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_SENTENCE)]


def microseconds(length: str) -> int:
    try:
        if (parsed := parse_gap(length)) is not None:
            return int(parsed.astype("int64"))
    except LearnmapError:
        pass
    raise LearnmapError(f"“{length}” is not a length of time; write one such as 90s, 5min or 1h")


def _checked_length(length: str) -> str:
    microseconds(length)
    return length


Length = Annotated[str, StringConstraints(max_length=30), AfterValidator(_checked_length)]


def from_text(kind: type[Kind], text: str, what: str) -> Kind:
    if len(text) > MOST_CHARACTERS:
        raise LearnmapError(f"The {what} may have at most {MOST_CHARACTERS:,} characters. Shorten the text.")
    text = text.encode(errors="replace").decode()  # half a character, as a cut emoji leaves, is no text
    return checked(kind, parsed_toml(text, what), what)


def text_of(path: str | PathLike[str]) -> str:
    try:
        with opening(path), Path(path).open(encoding="utf-8-sig") as file:
            return file.read(MOST_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise LearnmapError(f"{path} is not text in UTF-8. Save it in that encoding.") from error
