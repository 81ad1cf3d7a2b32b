"""The query of a page's address: which project is open, and how it is filtered."""

import hashlib
from collections.abc import Iterable
from urllib.parse import parse_qs, urlencode

from learnmap.dashboard.projects.owned import DEMO
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.recipe import Filters
from learnmap.pipelines.logs.recipe_files import from_plain

BOUNDS = {"min": "low", "max": "high"}


def learner_token(project_id: str, learner: str) -> str:
    """Stands for a learner in addresses, which end up in browser histories and in links."""
    return hashlib.blake2b(learner.encode(), key=project_id.encode(), digest_size=6).hexdigest()


def learners_by_token(project_id: str, learners: Iterable[str], tokens: Iterable[str]) -> tuple[str, ...]:
    wanted = set(tokens)
    found = tuple(name for name in learners if learner_token(project_id, name) in wanted) if wanted else ()
    if len(found) < len(wanted):
        raise LearnmapError("A chosen learner is no longer in the log. Clear the filters.")
    return found


def project_in(query: str) -> str:
    return parse_qs(query.lstrip("?")).get("project", [DEMO])[0]


def filters_in(query: str, learners: Iterable[str]) -> Filters:
    fields = parse_qs(query.lstrip("?"))
    attributes: dict[str, dict[str, object]] = {}
    for key, values in fields.items():
        test, _, column = key.partition(".")
        if column and (test == "is" or test in BOUNDS):
            condition = {"values": values} if test == "is" else {BOUNDS[test]: values[0]}
            attributes.setdefault(column, {"column": column}).update(condition)
    return from_plain(
        Filters,
        {
            "start": fields.get("from", [None])[0],
            "end": fields.get("to", [None])[0],
            "learners": learners_by_token(project_in(query), learners, fields.get("learner", [])),
            "attributes": list(attributes.values()),
        },
    )


def query_of(project_id: str, filters: Filters | None = None) -> str:
    filters = filters or Filters()
    fields: list[tuple[str, object]] = [("project", project_id), ("from", filters.start), ("to", filters.end)]
    fields += [("learner", learner_token(project_id, name)) for name in filters.learners]
    for one in filters.attributes:
        fields += [(f"is.{one.column}", value) for value in one.values]
        fields += [(f"{test}.{one.column}", getattr(one, bound)) for test, bound in BOUNDS.items()]
    return "?" + urlencode([(key, value) for key, value in fields if value is not None])


def refiltered(query: str, filters: Filters) -> str:
    """Returns the query under other filters. It stays on the same learner's page, if it was on one."""
    who = parse_qs(query.lstrip("?")).get("who", [])
    return query_of(project_in(query), filters) + "".join(f"&{urlencode({'who': token})}" for token in who)
