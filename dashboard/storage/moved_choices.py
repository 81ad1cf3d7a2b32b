"""Where the choices that pages kept in format 1 are now, as (old place, new place), in order.

A page kept its search, its view of the result and its typed names together. Now an analysis's settings
are stored under its name, the typed names under "names", and the rest under the page's.
"""


def _apart(name: str, search: str | None, settings: tuple[str, ...]) -> list[tuple[str, str]]:
    page = f"choices.{name} page"
    return [
        (f"choices.{name}", page),
        *([(f"{page}.{search}", f"choices.{name}")] if search else []),
        *((f"{page}.{field}", f"choices.{name}.{field}") for field in settings),
        (f"{page}.names", f"choices.names.given.{name}"),
    ]


MOVED_CHOICES = (
    *_apart("clusters", "mixture", ("count", "view", "reference", "grade")),
    *_apart("states", "search", ("shown", "combine_below", "view", "sort")),
    *_apart("patterns", None, ("settings",)),
    ("choices.activity hidden states.names", "choices.names.given.activity-hidden"),
    ("choices.activity hidden states", "choices.activity-hidden"),
    ("choices.flowchart.mining", "choices.flowchart"),
    ("choices.intended.intended", "choices.conformance"),
)
