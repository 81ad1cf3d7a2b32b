"""What can be chosen about a search for patterns. Pages and commands import this, so it stays light."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from numbers import Integral
from typing import Literal

from learnmap.pipelines.errors import LearnmapError

Preset = Literal["sized", "flora"]
PACKAGES = ("jax", "optax", "equinox")
INSTALL = "python -m pip install " + " ".join(PACKAGES)
LIMITS = {"window": (2, 50), "dimensions": (4, 512), "clusters": (2, 60), "rounds": (1, 200)}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`None` means "size it to the data"."""

    preset: Preset = "sized"
    window: int | None = None  # actions
    dimensions: int | None = None
    clusters: int | None = None
    merge_repeats: bool | None = None
    idle: float = 300.0  # seconds: a longer pause counts as this long
    rounds: int = 40  # of training, at most
    seed: int = 0

    def __post_init__(self) -> None:
        if self.preset not in ("sized", "flora"):
            raise LearnmapError(f"There is no preset “{self.preset}”. Choose sized or flora.")
        for name, (low, high) in LIMITS.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and low <= int(value) <= high):
                raise LearnmapError(f"Give a whole number from {low} to {high} for “{name}”, not {value}.")
        if not 0 < self.idle < float("inf"):
            raise LearnmapError("The cap on idle time must be above zero. Give it in seconds, such as 300.")
        if not 0 <= self.seed < 2**31:
            raise LearnmapError("Give a seed from 0 to 2,147,483,647.")

    def with_preset(self) -> "Settings":
        if self.preset == "sized":
            return self
        return replace(self, dimensions=self.dimensions or 512, clusters=self.clusters or 36)


def extra_installed() -> bool:
    return all(find_spec(name) for name in PACKAGES)


def require_extra() -> None:
    if not extra_installed():
        raise LearnmapError(
            f"Finding patterns needs the optional extra “patterns”. Install it where learnmap runs: {INSTALL}"
        )
