"""Plain Ray tasks, a few at a time and in order."""

import collections
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import ray
from ray.exceptions import RayError

from pnm_ray.cluster.session import worker_slots
from pnm_ray.cluster.shipping import StoreAccess, not_shared, original_error


@ray.remote(max_retries=-1)
def _call(access: StoreAccess, function: Callable[[Any], Any], item: Any) -> Any:
    access.apply()
    try:
        return function(item)
    except FileNotFoundError as error:
        raise not_shared(error.filename or str(error)) from None


def ordered_map(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    """`map` over the cluster. A single item is not worth a worker's start."""
    items = list(items)
    if len(items) == 1:
        yield function(items[0])
        return
    access = StoreAccess()
    # Tasks that wait for a CPU would make an autoscaler start GPU nodes for them.
    for reference in ahead((_call.remote(access, function, item) for item in items), max(1, worker_slots(1, 0) - 1)):
        try:
            yield ray.get(reference)
        except RayError as error:
            raise original_error(error) from None


def ahead(references: Iterator[Any], count: int) -> Iterator[Any]:
    """Keep `count` tasks submitted beyond the one that is waited for."""
    waiting = collections.deque(itertools.islice(references, count))
    while waiting:
        waiting.extend(itertools.islice(references, 1))
        yield waiting.popleft()
