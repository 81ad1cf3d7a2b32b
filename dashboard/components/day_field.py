"""A field for one day of a log, which is typed in any usual way or picked from a calendar."""

from datetime import date
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, callback, ctx, set_props

from learnmap.dashboard.components.parts import aria, icon
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.logs.times.typed import typed_day, written_day


def day_field(control: dict[str, str], label: str, day: date | None, log: EventLog, usual: date) -> Any:
    """`control` is the field's id, with the keys type, field and column. `usual` stands for no choice.

    Its value is text, sent on Enter or on leaving the field, which `day_in` reads.
    """
    first, last = _span(log)
    picker = dmc.DatePicker(
        id=control | {"type": "calendar", "of": control["type"]},
        minDate=first,
        maxDate=last,
        defaultDate=(day or usual).isoformat(),
    )
    button = dmc.ActionIcon(
        icon("chevron-down"), variant="subtle", color="gray", **aria(f"{label}: calendar")
    )
    return dmc.TextInput(
        id=control,
        label=label,
        value=written_day(day) if day else "",
        placeholder=written_day(usual),
        debounce=True,
        className="day-field",
        rightSection=dmc.Popover([dmc.PopoverTarget(button), dmc.PopoverDropdown(picker)], shadow="md"),
    )


def day_in(control: dict[str, str], text: str | None, log: EventLog, before: date | None) -> date | None:
    """Inside a callback: returns the field's day and writes it out there, or says why `before` stays."""
    try:
        month_first = "month-first" in log.report.time_format
        day = typed_day(text, *_span(log), month_first=month_first) if text and text.strip() else None
    except LearnmapError as error:
        set_props(control, {"error": error.on_screen})
        return before
    set_props(
        control, {"error": None} | ({"value": written_day(day)} if day and text != written_day(day) else {})
    )
    return day


def _span(log: EventLog) -> tuple[date, date]:
    assert log.first is not None and log.last is not None
    return log.first.date(), log.last.date()


@callback(
    Input({"type": "calendar", "of": ALL, "field": ALL, "column": ALL}, "value"),
    prevent_initial_call=True,
)
def pick_day(_: list[str | None]) -> None:
    if (calendar := ctx.triggered_id) and (picked := ctx.triggered[0]["value"]):
        control = {"type": calendar["of"], "field": calendar["field"], "column": calendar["column"]}
        set_props(control, {"value": written_day(date.fromisoformat(picked[:10]))})
