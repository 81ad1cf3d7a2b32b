"""Choosing what others will see of the learners, with a list of what that comes to."""

from typing import Any

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, callback, ctx, html

from learnmap.dashboard import address
from learnmap.dashboard.components.parts import aria, folded, hint
from learnmap.dashboard.scope import Scope
from learnmap.pipelines.logs.wording import counted
from learnmap.pipelines.privacy.disclosure import Disclosure, is_text
from learnmap.pipelines.privacy.mask import Mask
from learnmap.pipelines.text.names import quoted

MOST_LEVELS, MOST_LABELS = 12, 2_000


def control(part: str, place: Any, project: Any) -> dict[str, Any]:
    """The id of "attributes" or "levels", for the callback that saves the choice."""
    return {"type": f"shown-{part}", "place": place, "project": project}


def chooser(place: str, project_id: str, shown: Disclosure) -> html.Div:
    """`place` says which of the project's choices this is, such as "link"."""
    mask = _mask(project_id, shown)
    names = list(map(str, mask.real.learners))
    attributes = dmc.MultiSelect(
        id=control("attributes", place, project_id),
        data=names,
        value=list(mask.attributes),
        label="What to include about each learner",
        placeholder="Add",
        searchable=True,
        maw=520,
        display=None if names else "none",
    )
    levels = dmc.CheckboxGroup(
        _level_boxes(mask),
        id=control("levels", place, project_id),
        value=[name for name in shown.levels if name in names],
    )
    preview = html.Div(_preview(mask), id=control("preview", place, project_id), className="stack")
    return html.Div([attributes, levels, preview], className="stack disclosure")


def chosen(attributes: list[str] | None, levels: list[str] | None) -> Disclosure:
    """Return the choice that the values of the two controls stand for."""
    names = tuple(attributes or ())
    return Disclosure(attributes=names, levels=tuple(name for name in levels or () if name in names))


def _mask(project_id: str, shown: Disclosure) -> Mask:
    scope = Scope(address.query_of(project_id))
    return scope.cached(Mask, lambda: Mask(scope.whole)).showing(shown)


def _level_boxes(mask: Mask) -> list[dmc.Checkbox]:
    return [
        dmc.Checkbox(value=name, label=f"Show the real names of the groups in “{name}”", mb=6)
        for name in mask.attributes
        if is_text(mask.real.learners[name])
    ]


def _preview(mask: Mask) -> list[Any]:
    lines = ["Learners as “Learner P01” and so on, with what they did and when."]
    lines += [_about_attribute(mask, name) for name in mask.attributes]
    others = [name for name in mask.real.learners if name not in mask.attributes]
    labels = {real: shown for column in mask.label_columns for real, shown in mask.labels(column).items()}
    kept = [shown for real, shown in labels.items() if real == shown]
    changed = [f"{shown}  (was {real})" for real, shown in labels.items() if real != shown]
    parts: list[Any] = [html.B("Others will see"), html.Ul([html.Li(line) for line in lines])]
    if kept:
        parts.append(_listing(f"{counted(len(kept), 'name')} of actions and items, unchanged", kept))
    if changed:
        parts.append(
            _listing(f"{counted(len(changed), 'name')} masked, which could point to a person", changed)
        )
    if others:
        parts.append(hint(f"Left out: {quoted(others)}."))
    return parts


def _about_attribute(mask: Mask, name: str) -> str:
    values = mask.real.learners[name]
    if not is_text(values):
        return f"{mask.attribute(name)}: the real values."
    levels = list(mask.levels(name).items())
    listed = [
        shown if shown == real else f"{shown} in place of “{real}”" for real, shown in levels[:MOST_LEVELS]
    ]
    more = f" and {len(levels) - MOST_LEVELS:,} more" if levels[MOST_LEVELS:] else ""
    return f"{mask.attribute(name)}: {', '.join(listed)}{more}."


def _listing(title: str, labels: list[str]) -> html.Details:
    more = [f"and {len(labels) - MOST_LABELS:,} more"] if labels[MOST_LABELS:] else []
    text = "\n".join([*labels[:MOST_LABELS], *more])
    return folded(title, html.Div(text, className="shown-labels", tabIndex=0, role="group", **aria(title)))


@callback(
    Output(control("levels", MATCH, MATCH), "children"),
    Output(control("preview", MATCH, MATCH), "children"),
    Input(control("attributes", MATCH, MATCH), "value"),
    Input(control("levels", MATCH, MATCH), "value"),
    prevent_initial_call=True,
)
def show_choice(attributes: list[str] | None, levels: list[str] | None) -> tuple[list[Any], list[Any]]:
    mask = _mask(ctx.inputs_list[0]["id"]["project"], chosen(attributes, levels))
    return _level_boxes(mask), _preview(mask)
