"""Found patterns as JSON data and arrays, to be put together again beside the same sessions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray
from pydantic import TypeAdapter

from learnmap.pipelines.logs.sequences import Sequences
from learnmap.pipelines.patterns.against_markov import Round, Worth
from learnmap.pipelines.patterns.clustering import Candidate
from learnmap.pipelines.patterns.model import model_from_json
from learnmap.pipelines.patterns.results import Patterns
from learnmap.pipelines.patterns.stretches import Stretches
from learnmap.pipelines.patterns.trace import Windows, trace_of


def to_parts(patterns: Patterns) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    data = {
        "model": patterns.model.to_json(),
        "curve": [list(one) for one in patterns.curve],
        "candidates": [list(one) for one in patterns.candidates],
        "worth": vars(patterns.worth),
    }
    arrays = {
        "cluster": patterns.stretches.cluster,
        "start": patterns.sample.start,
        "length": patterns.sample.length,
        "embeddings": patterns.embeddings,
        "points": patterns.points,
    }
    return data, arrays


def from_parts(data: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]], sessions: Sequences) -> Patterns:
    model = replace(model_from_json(data["model"]), log=sessions.log)
    trace = trace_of(sessions, idle=model.idle, merge_repeats=model.merge_repeats)
    return Patterns(
        model=model,
        stretches=Stretches(
            trace=trace, windows=trace.stretches(model.window), cluster=arrays["cluster"], names=model.names
        ),
        sample=Windows(arrays["start"], arrays["length"]),
        embeddings=arrays["embeddings"],
        points=arrays["points"],
        curve=tuple(Round(*one) for one in data["curve"]),
        candidates=tuple(Candidate(*one) for one in data["candidates"]),
        worth=TypeAdapter(Worth).validate_python(data["worth"]),
    )
