"""The events that a robot or an editor posts, as plain JSON or as xAPI statements."""

import hashlib
import re
import secrets
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import orjson

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.logs.importing.building import NO_VALUE
from learnmap.pipelines.logs.sources.xapi import IDENTIFIERS
from learnmap.pipelines.text.names import quoted

MOST_BYTES = 256_000
MOST_AT_ONCE = 500
LONGEST_TEXT = 200
FIELDS = ("learner", "action", "time", "id", "outcome", "exercise", "sent")
CORRECT, INCORRECT = "correct", "incorrect"
EPOCH, MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
SECOND = 1_000_000
EARLIEST = 946_684_800  # the year 2000, in seconds; an earlier time comes from a clock that was never set
DAY = 86_400
LEAST_MILLISECONDS = 1e11  # as seconds, this would be past the year 5000
EXAMPLE = '{"learner": "Ada", "action": "Code run"}'


class Event(NamedTuple):
    learner: str
    time: int  # microseconds since 1970, by the sender's clock
    action: str
    outcome: str  # CORRECT, INCORRECT or empty
    exercise: str
    key: int  # the same for an event that is sent again
    happened: float  # seconds since 1970, by the receiver's clock


def read_events(body: bytes, now: float, *, given_id: str | None = None) -> tuple[list[Event], bool]:
    """Return the events of a request that arrived at `now`, and whether they came as a list.

    One faulty event refuses the whole request. `given_id` is for a lone event that has none of its own.
    """
    try:
        posted = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise LearnmapError(f"That is not JSON in UTF-8: {error.msg}. Send, for example, {EXAMPLE}") from None
    if not isinstance(posted, list):
        return [event_from(posted, now, given_id)], False
    if not 0 < len(posted) <= MOST_AT_ONCE:
        raise LearnmapError(f"A list holds 1 to {MOST_AT_ONCE} events, and this has {len(posted):,}.")
    events = []
    for number, one in enumerate(posted, start=1):
        try:
            events.append(event_from(one, now))
        except LearnmapError as error:
            raise LearnmapError(f"Event {number} of the list: {error}") from None
    return events, True


def event_from(posted: Any, now: float, given_id: str | None = None) -> Event:
    """Check one parsed event or statement. Without a time it gets `now`, in UTC."""
    if not isinstance(posted, dict):
        raise LearnmapError(f"An event is a JSON object, such as {EXAMPLE}")
    fields = _of_statement(posted) if "actor" in posted or "verb" in posted else posted
    if unknown := [name for name in fields if name not in FIELDS]:
        raise LearnmapError(f"An event has no field {quoted(unknown)}. Its fields are {quoted(FIELDS)}.")
    learner, action, exercise = (_text(fields, name) for name in ("learner", "action", "exercise"))
    for name, value in {"learner": learner, "action": action}.items():
        if not value or re.match(NO_VALUE, value):
            raise LearnmapError(f"The event names no {name}. Send, for example, {EXAMPLE}")
    outcome, own_id = _outcome(fields.get("outcome")), _text(fields, "id") or given_id
    time, sent = _time(fields, "time", now), _time(fields, "sent", now)
    identity = [learner, time, action, outcome, exercise, own_id]
    if time is None and not own_id:  # nothing tells a copy from a second event
        identity.append(secrets.token_hex(8))
    key = int.from_bytes(hashlib.blake2b(orjson.dumps(identity), digest_size=8).digest())
    age = max(sent - time, 0) / SECOND if sent and time else 0
    return Event(learner, time or round(now * SECOND), action, outcome, exercise, key, round(now - age, 2))


def _of_statement(statement: dict[str, Any]) -> dict[str, Any]:
    """Name the learner and the action as the reader of xAPI files does."""
    actor = next(filter(None, (_at(statement, f"actor.{name}") for name in IDENTIFIERS)), None)
    verb, kind = (_last_word(_at(statement, path)) for path in ("verb.id", "object.definition.type"))
    if not actor or not verb:
        raise LearnmapError("A statement needs a verb.id, and an actor with an account, an mbox or a name.")
    if verb == "voided":
        raise LearnmapError("A live class cannot take an event back, so it takes no voiding statement.")
    title = _at(statement, "object.definition.name")
    title = next(iter(title.values()), None) if isinstance(title, dict) else title
    exercise = title or _at(statement, "object.id")
    return {
        "learner": actor.removeprefix("mailto:") if isinstance(actor, str) else actor,
        "action": f"{verb} {kind}",
        "time": statement.get("timestamp") or statement.get("stored"),
        "id": statement.get("id"),
        "outcome": _at(statement, "result.success"),
        "exercise": exercise[-LONGEST_TEXT:] if isinstance(exercise, str) else None,
    }


def _at(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _last_word(identifier: Any) -> str:
    return re.split("[/#]", identifier.rstrip("/"))[-1] if isinstance(identifier, str) else ""


def _text(fields: dict[str, Any], name: str) -> str:
    if (value := fields.get(name)) is None:
        return ""
    if type(value) not in (str, int):
        raise LearnmapError(f"The event's {name} must be text or a whole number.")
    text = " ".join(str(value).split())
    if len(text) > LONGEST_TEXT or re.search(r"[\x00-\x1f\x7f-\x9f]", text):
        raise LearnmapError(f"The event's {name} may have {LONGEST_TEXT} characters, and no control codes.")
    return text


def _outcome(value: Any) -> str:
    if isinstance(value, bool):
        return CORRECT if value else INCORRECT
    if value not in (None, CORRECT, INCORRECT):
        raise LearnmapError(f'The event\'s outcome must be true or "{CORRECT}", or false or "{INCORRECT}".')
    return value or ""


def _time(fields: dict[str, Any], name: str, now: float) -> int | None:
    if (value := fields.get(name)) is None:
        return None
    try:
        if type(value) in (int, float):
            time = round(value * (1_000 if value >= LEAST_MILLISECONDS else SECOND))
        else:
            written = datetime.fromisoformat(value)
            time = (written.replace(tzinfo=written.tzinfo or UTC) - EPOCH) // MICROSECOND
    except (ValueError, TypeError, OverflowError):
        raise LearnmapError(
            f"The event's “{name}” is not a time. Write it as 2025-07-07T10:30:00, or in seconds since 1970."
        ) from None
    # One event far ahead would make all the learner's later ones late.
    if not EARLIEST * SECOND <= time <= (now + DAY) * SECOND:
        raise LearnmapError(
            f"The event's “{name}” is before 2000 or over a day ahead. Set the clock, or leave the time out."
        )
    return time
