"""Tactics get short names from their own probabilities, so that no later log changes them."""

from collections.abc import Sequence

import numpy as np

from learnmap.pipelines.models.kernels.lanes import Floats
from learnmap.pipelines.models.naming import EVERYTHING, marking_step, tidy_names
from learnmap.pipelines.models.tactics.distinctness import CLEAR_DIFFERENCE
from learnmap.pipelines.models.tactics.traits import DOUBLINGS, Traits

LOOK_INS = "Look-ins"
LEADS, ACCOMPANIES = 0.35, 0.18  # shares of a tactic's actions
CLEARLY_LONGER = 1.3  # doublings
CLEARLY_MORE = 0.1


def tactic_names(traits: Traits, actions: Sequence[str], rows: Floats) -> tuple[str, ...]:
    """Name each tactic after its leading action, and after its length or order where another is like it.

    `rows` has the probabilities of each tactic, laid out as `Traits.rows` says.
    """
    if len(rows) == 1:
        return (EVERYTHING,)
    working, words = rows[:, 0] < 0.5, [action.replace("_", " ") for action in actions]
    _, mixes, lengths, steps = np.split(rows[working], np.cumsum([2, traits.actions, 2]), axis=1)
    leads, names = mixes.argmax(axis=1), []
    for own, (mix, lead) in enumerate(zip(mixes, leads, strict=True)):
        others = np.arange(len(mixes)) != own
        same_purpose = others & (np.abs(mixes - mix).sum(axis=1) / 2 < CLEAR_DIFFERENCE)
        alike = same_purpose | (others & (leads == lead))
        name = _by_purpose(words, mixes, own)
        if alike.any():
            subject = words[lead] if mix[lead] >= LEADS else "sessions"
            more = np.where(np.arange(len(mix)) == lead, 0, mix - mixes[alike].max(axis=0))
            longer = DOUBLINGS * (lengths[own, 0] - lengths[alike, 0]) if lengths.size else np.zeros(1)
            if more.max() >= CLEARLY_MORE:
                name = f"{words[lead]} with {words[more.argmax()]}"
            elif longer.min() >= CLEARLY_LONGER or longer.max() <= -CLEARLY_LONGER:
                name = f"{'Long' if longer[0] > 0 else 'Quick'} {subject}"
            elif steps.size and same_purpose.any() and (step := _own_step(traits, mixes, steps, own, alike)):
                name = " → ".join(words[one] for one in step)
        names.append(name)
    found = iter(names)
    return tidy_names([next(found) if works else LOOK_INS for works in working])


def _by_purpose(words: Sequence[str], mixes: Floats, own: int) -> str:
    mix, lead = mixes[own], int(mixes[own].argmax())
    # An action that another tactic has more of is only background here.
    says_more = [word != "Other" and not f"{word} ".startswith(f"{words[lead]} ") for word in words]
    company = np.where((mixes.argmax(axis=0) == own) & says_more, mix, 0)
    if company.max() >= ACCOMPANIES:
        return f"{words[lead]} with {words[int(company.argmax())]}"
    return words[lead] if mix[lead] >= LEADS else f"{words[lead]} and more"


def _own_step(traits: Traits, mixes: Floats, steps: Floats, own: int, alike: np.ndarray) -> list[int] | None:
    ordered = list(traits.ordered)
    onward = steps.reshape(len(steps), traits.kinds, -1)[:, :-1, :-1] * mixes[:, ordered, None]
    step = marking_step(onward[own], onward[own] + onward[alike].sum(axis=0))
    return [ordered[kind] for kind in step] if step else None
