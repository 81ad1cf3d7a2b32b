"""Names that were made from a log's labels, such as those of groups and patterns, as others may see them."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from learnmap.pipelines.privacy.disclosure import group_letter, is_text
from learnmap.pipelines.privacy.labels import FEWEST_LEARNERS, SHORTEST_PIECE, made_names
from learnmap.pipelines.privacy.mask import Mask
from learnmap.pipelines.privacy.private_words import HIDDEN
from learnmap.pipelines.text.names import told_apart


def group_names(mask: Mask, values: pd.Series, names: Sequence[str], smallest: int) -> tuple[str, ...] | None:
    """Return the names of groups that were made from an attribute, or None if the attribute stays hidden.

    The name of a group of under five would tell its members' grades, and its neighbour's would too.
    """
    real = str(values.name)
    if real not in mask.attributes or (smallest < FEWEST_LEARNERS and not is_text(values)):
        return None
    parts = [name.removeprefix(f"{real} ") for name in names]
    levels = mask.levels(real) if is_text(values) else dict(zip(parts, parts, strict=True))
    if not levels.keys() >= set(parts):
        return None
    return tuple(f"{mask.attribute(real)} {levels[part]}" for part in parts)


def phase_names(mask: Mask, column: str, names: Sequence[str]) -> tuple[str, ...]:
    """Return the names of groups that were made from a column of the events, or letters if any is private."""
    parts = [name.removeprefix(f"{column} ") for name in names]
    changed = {label.strip() for label, shown in mask.labels(column).items() if shown != label}
    return lettered_groups(names) if changed.intersection(parts) else tuple(told_apart(map(mask.hide, names)))


def lettered_groups(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(f"Group {group_letter(position)}" for position in range(len(names)))


def pattern_names(mask: Mask, names: Iterable[str]) -> dict[str, str]:
    """Return what stands for each pattern's name. One that holds a piece of a masked action gets a number."""
    return made_names(names, "Pattern", mask.actions, mask.words)


def quoting(mask: Mask, text: str, names: Mapping[str, str]) -> str:
    """Return a caption with `names` replaced, also where it cuts one short, and without people's names."""
    names = {real.replace("_", " "): shown for real, shown in names.items() if real != shown} | dict(names)
    changed = sorted((real for real, shown in names.items() if real != shown), key=len, reverse=True)
    for real in changed:
        if HIDDEN in text and real not in text:
            ends = range(len(real), SHORTEST_PIECE - 1, -1)
            cuts = (real[:end] + HIDDEN for end in ends)
            if cut := next((one for one in cuts if one in text), None):
                text = text.replace(cut, real)
    if not (quoted := [real for real in names if real in text]):
        return mask.hide(text)
    longest_first = "|".join(map(re.escape, sorted(quoted, key=len, reverse=True)))
    parts = re.split(rf"(?<!\w)({longest_first})(?!\w)", text)
    return "".join(names[part] if at % 2 else mask.hide(part) for at, part in enumerate(parts))


def seal(mask: Mask, *names: Mapping[str, Any]) -> str:
    """Return a digest of the log's learners and of what stands for some labels.

    Without the list of the class, it cannot be checked against a guess at the labels.
    """
    content = json.dumps([list(mask.real.learners.index), names], sort_keys=True)
    return hashlib.blake2b(content.encode(), digest_size=16).hexdigest()
