"""Which patterns go with which learners, in words."""

from learnmap.pipelines.inference.comparison.differences import ShareComparison
from learnmap.pipelines.inference.comparison.sentences import p_text

MOST_FINDINGS = 4


def about_shares(comparison: ShareComparison) -> list[str]:
    """The verdict first. Names are the user's text."""
    pair = comparison.main
    both = f"“{pair.first.name}” and “{pair.second.name}”"
    if not pair.tested:
        return [f"There are too few learners to test {both}, so they are only described."]
    if not pair.differs:
        return [
            f"There is no reliable difference between {both} in their use of the patterns ({p_text(pair.p)})."
        ]
    found = pair.table[pair.table["significant"]].sort_values("difference", key=abs, ascending=False)
    return [
        f"{both} differ in their use of the patterns ({p_text(pair.p)}). This shows how, not why.",
        *(
            f"“{row.item}” is {row.first:.1%} of the stretches of "
            f"“{pair.first.name}”, against {row.second:.1%}."
            for row in found.head(MOST_FINDINGS).itertuples()
        ),
    ]
