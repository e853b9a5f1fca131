"""Counting the operations that torch launches, which bound a small model's speed on a large GPU."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from torch.utils._python_dispatch import TorchDispatchMode


class _Counting(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.counts: Counter[str] = Counter()

    def __torch_dispatch__(self, operation: Any, types: Any, arguments: Any = (), keywords: Any = None) -> Any:
        name = operation.__name__.partition(".")[0]
        if not operation.is_view and name != "_unsafe_view":
            self.counts[name] += 1
        return operation(*arguments, **(keywords or {}))


def count_operations(action: Callable[[], Any]) -> Counter[str]:
    """By name, without views, which launch nothing."""
    with _Counting() as counting:
        action()
    return counting.counts
