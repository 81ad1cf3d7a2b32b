"""Runs of actions as a ranked list, each with a bar for its share. assets/pages/map.css styles it."""

from collections.abc import Iterable, Mapping, Sequence

from dash import html

from learnmap.pipelines.figures.palette import NEUTRAL

MOST_STEPS = 40


def path_list(
    paths: Iterable[Sequence[str]],
    shares: Sequence[float],
    amounts: Iterable[str],
    colours: Mapping[str, str],
) -> html.Ol:
    """`amounts` says in words how often each path was taken."""

    def item(path: Sequence[str], share: float, amount: str) -> html.Li:
        steps = [
            html.Span(html.Span(action, style={"--action": colours.get(action, NEUTRAL)}))
            for action in path[:MOST_STEPS]
        ]
        if len(path) > MOST_STEPS:
            steps.append(html.Span(f"{len(path) - MOST_STEPS:,} more", className="hint"))
        bar = {"--share": f"{share / max(shares):.1%}"}
        return html.Li(
            [
                html.Div(steps, className="path-steps"),
                html.Div(f"{share:.1%} · {amount}", className="path-amount", style=bar),
            ]
        )

    return html.Ol([item(*one) for one in zip(paths, shares, amounts, strict=True)], className="path-list")
