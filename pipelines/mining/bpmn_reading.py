"""A BPMN 2.0 file as a flowchart. Whatever would change its meaning by being ignored is refused."""

from os import PathLike
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from learnmap.pipelines.disk import opening
from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.mining.flowchart import Flowchart, Kind

MOST_BYTES = 1_000_000
LONGEST_NAME = 500
MODEL = "{http://www.omg.org/spec/BPMN/20100524/MODEL}"
_TASKS = ("user", "manual", "service", "script", "send", "receive", "businessRule")
KINDS: dict[str, Kind] = {
    "startEvent": "start",
    "endEvent": "end",
    "exclusiveGateway": "choice",
    "eventBasedGateway": "choice",
    "parallelGateway": "parallel",
    "intermediateCatchEvent": "event",
    "intermediateThrowEvent": "event",
    **dict.fromkeys(("task", "callActivity", *(f"{kind}Task" for kind in _TASKS)), "task"),
}
UNSUPPORTED = {
    "inclusiveGateway": "an inclusive gateway",
    "complexGateway": "a complex gateway",
    "subProcess": "a sub-process",
    "adHocSubProcess": "a sub-process",
    "transaction": "a sub-process",
    "boundaryEvent": "a boundary event",
    "terminateEventDefinition": "a terminating end",
    "linkEventDefinition": "a link event",
    "standardLoopCharacteristics": "a task marked as a loop",
    "multiInstanceLoopCharacteristics": "a task marked as multi-instance",
}


def read_bpmn(path: str | PathLike[str]) -> Flowchart:
    """The process in a BPMN file, to give to `conformance`."""
    with opening(path), Path(path).open("rb") as file:
        return parse_bpmn(file.read(MOST_BYTES + 1), Path(path).name)


def parse_bpmn(content: bytes, name: str) -> Flowchart:
    process = _process(content, name)
    for part in process.iter():
        if what := UNSUPPORTED.get(_tag(part)):
            raise _unsupported(name, what)
    nodes = [part for part in process if _tag(part) in KINDS]
    kinds, places = [KINDS[_tag(node)] for node in nodes], {node.get("id"): n for n, node in enumerate(nodes)}
    arrows = process.findall(f"{MODEL}sequenceFlow")
    chart = Flowchart(
        tuple(kinds),
        tuple(
            " ".join(node.get("name", "").split())[:LONGEST_NAME] if kind == "task" else ""
            for node, kind in zip(nodes, kinds, strict=True)
        ),
        tuple((places.get(one.get("sourceRef"), -1), places.get(one.get("targetRef"), -1)) for one in arrows),
    )
    for arrow, (source, _) in zip(arrows, chart.flows, strict=True):
        if kinds[source] != "choice" and arrow.find(f"{MODEL}conditionExpression") is not None:
            raise _unsupported(name, "a condition on an arrow that does not leave an exclusive gateway")
    entered = {target for _, target in chart.flows}
    if "start" not in kinds or any(kind != "start" and n not in entered for n, kind in enumerate(kinds)):
        raise LearnmapError(f"{name} needs a start event, and an arrow into every other shape. Add them.")
    if not chart.tasks or any(k == "task" and not n for k, n in zip(kinds, chart.names, strict=True)):
        raise LearnmapError(f"{name} needs tasks, each named after an action of the log. Name them.")
    return chart


def _process(content: bytes, name: str) -> Element:
    if len(content) > MOST_BYTES:
        raise LearnmapError(f"{name} is past the limit of 1 MB for a BPMN file. Save the one process alone.")
    try:
        root = ElementTree.fromstring(content, forbid_dtd=True)
    except DefusedXmlException as error:
        raise LearnmapError(
            f"{name} has a DOCTYPE or entities, which BPMN does not use. Export it again as BPMN 2.0."
        ) from error
    except (ParseError, ValueError, LookupError) as error:
        raise LearnmapError(f"{name} is not a BPMN file. Export the diagram as BPMN 2.0 XML.") from error
    drawn = [one for one in root.findall(f"{MODEL}process") if one.find(f"{MODEL}sequenceFlow") is not None]
    if len(drawn) != 1:
        raise LearnmapError(
            f"{name} holds {len(drawn)} BPMN 2.0 processes with arrows. Save the learners' process alone."
        )
    return drawn[0]


def _tag(element: Element) -> str:
    return element.tag.removeprefix(MODEL)


def _unsupported(name: str, what: str) -> LearnmapError:
    return LearnmapError(
        f"{name} has {what}, which learnmap cannot check. "
        "Draw that part with tasks and exclusive or parallel gateways."
    )
