"""A bounded, thread-safe memoization decorator."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, cast

from cachetools import LRUCache, cached, keys


def memoize[**Arguments, Result](
    capacity: int, size: Callable[[Any], int] = lambda result: 1, key: Callable[..., Hashable] = keys.hashkey
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Cache results up to a total `size` of `capacity`. Concurrent calls with one key share one computation.

    A result larger than `capacity` evicts all others instead of being recomputed on every call.
    """

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        cache: LRUCache[Any, Any] = LRUCache(capacity, lambda result: min(size(result), capacity))
        return cast(
            Callable[Arguments, Result], cached(cache, key, condition=threading.Condition())(function)
        )

    return decorate
