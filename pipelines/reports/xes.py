"""Sessions as an XES event log (IEEE 1849)."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from learnmap.pipelines.figures.maps.svg import escape
from learnmap.pipelines.logs.sequences import MISSING, Sequences
from learnmap.pipelines.logs.sources.xes import LEARNER, POSITION, SECONDS, SESSION
from learnmap.pipelines.privacy.mask import Mask

NO_ACTION = "(missing)"  # leaving the event out would join its neighbours
EVENTS_PER_PIECE = 20_000
DATE_LENGTH = len("2024-01-31")
HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1.0" xmlns="http://www.xes-standard.org/">
<extension name="Concept" prefix="concept" uri="http://www.xes-standard.org/concept.xesext"/>
<extension name="Time" prefix="time" uri="http://www.xes-standard.org/time.xesext"/>
<global scope="trace"><string key="concept:name" value=""/></global>
<global scope="event"><string key="concept:name" value=""/></global>
<classifier name="Action" keys="concept:name"/>
"""


def xes_pieces(sessions: Sequences, *, names: bool = False) -> Iterator[bytes]:
    """A trace for each session, with actions and times and nothing else of the log."""
    log = sessions.log
    learners, actions, order = list(log.learners.index), list(sessions.actions), np.arange(len(sessions))
    if not names:
        mask = Mask(log)
        learners, actions = [mask.learners[one] for one in learners], list(mask.actions.values())
        order = np.argsort(np.argsort(np.argsort(learners))[sessions.learner], kind="stable")
    written_learners, written_actions = (
        pa.array(map(escape, texts), pa.string()) for texts in (learners, [NO_ACTION, *actions])
    )
    ends = sessions.lengths[order].cumsum()
    yield HEAD.encode()
    for start in range(0, len(sessions.codes), EVENTS_PER_PIECE):
        places = np.arange(start, min(start + EVENTS_PER_PIECE, len(sessions.codes)))
        trace = np.searchsorted(ends, places, side="right")
        session, left = order[trace], ends[trace] - places
        events = sessions.offsets[session + 1] - left
        position = events - sessions.offsets[session] + 1
        openings = _openings(sessions, session[position == 1], written_learners)
        lines = _joined(
            pc.replace_with_mask(pa.repeat("", len(events)), pa.array(position == 1), openings),
            '<event><string key="concept:name" value="',
            written_actions.take(sessions.codes[events] - MISSING),
            '"/>',
            _time_tags(sessions, events),
            f'<int key="{POSITION}" value="',
            _numbers(position),
            pc.if_else(left == 1, '"/></event>\n</trace>\n', '"/></event>\n'),
        )
        yield pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer().to_pybytes()
    yield b"</log>\n"


def _openings(sessions: Sequences, chosen: NDArray[np.intp], names: pa.Array) -> pa.Array:
    learner, number = names.take(sessions.learner[chosen]), _numbers(sessions.numbers[chosen])
    return _joined(
        *('<trace><string key="concept:name" value="', learner, " #", number),
        *(f'"/><string key="{LEARNER}" value="', learner),
        *(f'"/><int key="{SESSION}" value="', number, '"/>\n'),
    )


def _time_tags(sessions: Sequences, events: NDArray[np.intp]) -> pa.Array | str:
    if sessions.log.clock == "steps":
        return ""
    times = sessions.times[events].astype("datetime64[us]")
    written = pc.utf8_replace_slice(pa.array(times).cast(pa.string()), DATE_LENGTH, DATE_LENGTH + 1, "T")
    tags = _joined('<date key="time:timestamp" value="', written, '+00:00"/>')
    if sessions.log.clock == "calendar":
        return tags
    seconds = pa.array([f"{one:.6f}" for one in (times.view(np.int64) / 1e6).tolist()])
    return _joined(tags, f'<float key="{SECONDS}" value="', seconds, '"/>')


def _numbers(values: NDArray[np.integer]) -> pa.Array:
    return pa.array(values).cast(pa.string())


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
