"""A discovered process as files for other process-mining tools."""

from dataclasses import replace
from itertools import pairwise

from learnmap.pipelines.errors import LearnmapError
from learnmap.pipelines.figures.maps.flowchart import flowchart_picture
from learnmap.pipelines.figures.maps.svg import escape
from learnmap.pipelines.logs.event_log import EventLog
from learnmap.pipelines.mining.blocks import Point, lay_out
from learnmap.pipelines.mining.discovery import Discovery
from learnmap.pipelines.mining.flowchart import Kind
from learnmap.pipelines.mining.tree import Tree
from learnmap.pipelines.privacy.mask import Mask

FORMATS = {"svg": "SVG picture", "bpmn": "BPMN diagram", "pnml": "PNML Petri net"}
TAGS: dict[Kind, str] = {
    "start": "startEvent",
    "end": "endEvent",
    "task": "task",
    "choice": "exclusiveGateway",
    "parallel": "parallelGateway",
}
SPECIFICATIONS = "http://www.omg.org/spec"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
ONE_TOKEN = "<initialMarking><text>1</text></initialMarking>"
SILENT = '<toolspecific tool="ProM" version="6.4" activity="$invisible$"/>'


def bpmn_text(tree: Tree) -> str:
    """BPMN 2.0 with a layout, without which editors show nothing."""
    drawing = lay_out(tree)
    chart, process, diagram = drawing.chart, [], []
    for node, (kind, name, box) in enumerate(zip(chart.kinds, chart.names, drawing.boxes, strict=True)):
        ins, outs = ([n for n, flow in enumerate(chart.flows) if flow[end] == node] for end in (1, 0))
        # ProM needs to be told which way a gateway faces.
        way = f' gatewayDirection="{"Diverging" if outs[1:] else "Converging"}"' * TAGS[kind].endswith(
            "Gateway"
        )
        process.append(
            f'<{TAGS[kind]} id="node{node}" name="{escape(name)}"{way}>'
            + "".join(f"<incoming>flow{flow}</incoming>" for flow in ins)
            + "".join(f"<outgoing>flow{flow}</outgoing>" for flow in outs)
            + f"</{TAGS[kind]}>"
        )
        marker = ' isMarkerVisible="true"' * (kind == "choice")
        diagram.append(
            f'<bpmndi:BPMNShape id="shape{node}" bpmnElement="node{node}"{marker}>'
            f'<dc:Bounds x="{box.x - box.half_width:g}" y="{box.y - box.half_height:g}" '
            f'width="{2 * box.half_width:g}" height="{2 * box.half_height:g}"/></bpmndi:BPMNShape>'
        )
    for flow, ((source, target), route) in enumerate(zip(chart.flows, drawing.routes, strict=True)):
        process.append(f'<sequenceFlow id="flow{flow}" sourceRef="node{source}" targetRef="node{target}"/>')
        points = "".join(f'<di:waypoint x="{x:g}" y="{y:g}"/>' for x, y in route)
        diagram.append(
            f'<bpmndi:BPMNEdge id="edge{flow}" bpmnElement="flow{flow}">{points}</bpmndi:BPMNEdge>'
        )
    return "\n".join(
        [
            DECLARATION,
            f'<definitions xmlns="{SPECIFICATIONS}/BPMN/20100524/MODEL" '
            f'xmlns:bpmndi="{SPECIFICATIONS}/BPMN/20100524/DI" xmlns:dc="{SPECIFICATIONS}/DD/20100524/DC" '
            f'xmlns:di="{SPECIFICATIONS}/DD/20100524/DI" id="definitions" targetNamespace="urn:learnmap">',
            '<process id="process" isExecutable="false">',
            *process,
            '</process><bpmndi:BPMNDiagram id="diagram"><bpmndi:BPMNPlane id="plane" bpmnElement="process">',
            *diagram,
            "</bpmndi:BPMNPlane></bpmndi:BPMNDiagram></definitions>\n",
        ]
    )


def pnml_text(tree: Tree) -> str:
    """The same process as a workflow net. Tasks and parallel gateways are its transitions."""
    drawing = lay_out(tree)
    chart, nodes, arcs = drawing.chart, [], []
    is_place = [kind not in ("task", "parallel") for kind in chart.kinds]
    for node, (kind, name, box) in enumerate(zip(chart.kinds, chart.names, drawing.boxes, strict=True)):
        nodes.append(_net_node(f"node{node}", is_place[node], (box.x, box.y), name, marked=kind == "start"))
    for flow, ((source, target), route) in enumerate(zip(chart.flows, drawing.routes, strict=True)):
        stops = [f"node{source}", f"node{target}"]
        if is_place[source] == is_place[target]:
            (x, y), (other_x, other_y) = route[(len(route) - 1) // 2], route[len(route) // 2]
            stops.insert(1, f"flow{flow}")
            nodes.append(_net_node(stops[1], not is_place[source], ((x + other_x) / 2, (y + other_y) / 2)))
        arcs += [
            f'<arc id="{one}-{other}" source="{one}" target="{other}"/>' for one, other in pairwise(stops)
        ]
    return "\n".join(
        [
            DECLARATION,
            '<pnml><net id="net" type="http://www.pnml.org/version-2009/grammar/pnmlcoremodel">',
            '<page id="page">',
            *nodes,
            *arcs,
            f'</page><finalmarkings><marking><place idref="node{chart.kinds.index("end")}"><text>1</text>'
            "</place></marking></finalmarkings></net></pnml>\n",
        ]
    )


def _net_node(key: str, is_place: bool, at: Point, action: str = "", *, marked: bool = False) -> str:
    tag = "place" if is_place else "transition"
    return (
        f'<{tag} id="{key}"><name><text>{escape(action) or key}</text></name>'
        f'<graphics><position x="{at[0]:g}" y="{at[1]:g}"/></graphics>'
        f"{ONE_TOKEN * marked}{SILENT * (not is_place and not action)}</{tag}>"
    )


def process_file(found: Discovery, kind: str, log: EventLog, *, names: bool = False) -> bytes:
    """Without `names`, those of people are taken out of the actions."""
    if kind not in FORMATS:
        raise LearnmapError(
            "A flowchart is saved as SVG, BPMN or PNML. End its name in .svg, .bpmn or .pnml."
        )
    if not names:
        shown = Mask(log).actions
        found = replace(found, tree=found.tree.renamed(shown), actions=tuple(shown.values()))
    if kind == "svg":
        return flowchart_picture(found).svg.encode()
    return (bpmn_text if kind == "bpmn" else pnml_text)(found.tree).encode()
