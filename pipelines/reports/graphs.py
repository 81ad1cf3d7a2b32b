"""A map as a graph for other network tools."""

from io import BytesIO

import networkx as nx
import numpy as np

from learnmap.pipelines.models.markov import MarkovModel
from learnmap.pipelines.models.naming import numbered_if_alike
from learnmap.pipelines.reports.tables import printable


def map_graph(model: MarkovModel) -> nx.DiGraph:
    """Nodes have their `events` and `initial` probability. An edge's `weight` is its probability."""
    graph, actions = nx.DiGraph(), model.actions
    for action, events, initial in zip(actions, model.frequencies, model.initial, strict=True):
        graph.add_node(action, events=events, initial=initial)
    counts, probabilities = model.counts.to_numpy(), model.probabilities.to_numpy()
    for cell in zip(*np.nonzero(counts), strict=True):
        source, target = (actions[code] for code in cell)
        graph.add_edge(source, target, weight=float(probabilities[cell]), count=int(counts[cell]))
    return graph


def graphml(model: MarkovModel) -> bytes:
    names = numbered_if_alike([printable(action) for action in model.actions])
    graph = nx.relabel_nodes(map_graph(model), dict(zip(model.actions, names, strict=True)))
    nx.write_graphml(graph, content := BytesIO(), named_key_ids=True)
    return content.getvalue()
