"""FLoRA trace data."""

from learnmap.pipelines.logs.sources.source import Source, has

SOURCE = Source(
    name="flora",
    title="FLoRA traces",
    recognise=has("userId", "actionLabel", "saveTime"),
    learner=("userId",),
    levels={"category": "actionLabel", "event": "subActionLabel", "component": "source"},
    time=("saveTime",),
    tiebreak=("id",),
    identities=("username",),
)
