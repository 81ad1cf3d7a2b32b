"""Remembering recent results."""

import math
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import TTLCache, cached

Result = TypeVar("Result")


class Memo:
    """Threads that ask for the same key at once wait for one computation.

    The results kept `weigh` at most `size` together, and none is used for longer than `seconds`.
    """

    def __init__(
        self, size: int, *, seconds: float = math.inf, weigh: Callable[[Any], int] | None = None
    ) -> None:
        self._kept: TTLCache[Hashable, Any] = TTLCache(size, seconds, getsizeof=weigh)
        self._changed = threading.Condition()

        @cached(self._kept, key=lambda key, compute: key, condition=self._changed)
        def recall(key: Hashable, compute: Callable[[], Any]) -> Any:
            return compute()

        self._recall = recall

    def get(self, key: Hashable, compute: Callable[[], Result], *, renew: bool = False) -> Result:
        """With `renew`, the result's `seconds` count from this use."""
        result = self._recall(key, compute)
        if renew:
            with self._changed:
                self._kept[key] = result
        return result

    def drop_oldest(self) -> bool:
        """Free the result that was used longest ago, unless it is the only one. Say whether one was freed."""
        with self._changed:
            self._kept.expire()
            return len(self._kept) > 1 and bool(self._kept.popitem())

    def values(self) -> list[Any]:
        with self._changed:
            return list(self._kept.values())

    def forget(self, unwanted: Callable[[Any], bool]) -> None:
        """Frees the results with such keys, and those that are too old."""
        with self._changed:
            self._kept.expire()
            for key in list(filter(unwanted, self._kept)):
                del self._kept[key]
