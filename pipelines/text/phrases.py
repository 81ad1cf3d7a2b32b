"""Lists as a sentence has them."""


def listed(items: list[str]) -> str:
    """Join some items with commas, and the last with "and"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
