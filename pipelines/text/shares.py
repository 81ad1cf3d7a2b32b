"""Shares as people read them."""


def percent(share: float) -> str:
    """Write a share, but never 0% for what happened, nor 100% for what did not always."""
    return "under 1%" if 0 < share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
