"""The maps of an analysis, each opening as the user arranged it."""

from dataclasses import replace

from learnmap.pipelines.analyses.analysis import Analysis
from learnmap.pipelines.analyses.plan import MapName
from learnmap.pipelines.figures.maps.cluster_maps import cluster_difference_scene, cluster_scene
from learnmap.pipelines.figures.maps.comparison_maps import group_scene, pair_scene
from learnmap.pipelines.figures.maps.markov_map import markov_scene
from learnmap.pipelines.figures.maps.scene import Scene


def result_maps(analysis: Analysis) -> dict[str, Scene]:
    """By the names of their files: class, difference, group-1, cluster-1, hidden-states and so on."""
    from learnmap.pipelines.figures.maps.state_graph import state_scene

    plan, layout = analysis.plan, analysis.layout
    whole = markov_scene(analysis.map, layout=layout)

    def arranged(scene: Scene, name: MapName) -> Scene:
        changes = plan.maps[name].model_dump(exclude_unset=True) if name in plan.maps else {}
        if changes.get("measure") not in scene.measures:
            changes.pop("measure", None)
        view = scene.view.model_copy(update=changes)
        positions = {node: point for node, point in view.positions.items() if node in scene.places}
        return replace(scene, view=view.model_copy(update={"positions": positions}))

    maps = {"class": arranged(whole, "class")}
    if analysis.comparison and analysis.pair:
        maps["difference"] = arranged(pair_scene(analysis.pair, layout=layout), "difference")
        for number, group in enumerate(analysis.comparison.groups, start=1):
            maps[f"group-{number}"] = arranged(group_scene(analysis.comparison, group, layout), "groups")
    if clusters := analysis.clusters:
        for position in range(len(clusters.names)):
            if clusters.fit.model.hidden:
                scene = state_scene(clusters.fit, position)
            elif plan.clusters.view == "difference":
                scene = arranged(
                    cluster_difference_scene(clusters, position, analysis.map, whole), "clusters"
                )
            else:
                scene = arranged(cluster_scene(clusters, position, whole), "clusters")
            maps[f"cluster-{position + 1}"] = scene
    if fit := analysis.state_fit:
        scene = state_scene(fit, names=analysis.state_names, combine_below=plan.states.combine_below / 100)
        maps["hidden-states"] = arranged(scene, "states")
    return maps
