"""Giving each input symbol of a word its label: the run of output symbols that it stands for."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from pnm_ray.kit.records import Direction, Symbols

# The label of a symbol that adds nothing of its own, such as the second letter of "ss".
CONTINUATION = "_CONT"
# Between equal alignments, the earlier symbol takes the output.
_EARLY_BONUS = 1e-3


def write_label(label: Symbols, direction: Direction) -> str:
    return (" " if direction == "g2p" else "").join(label) or CONTINUATION


def read_label(text: str, direction: Direction) -> Symbols:
    if text == CONTINUATION:
        return ()
    return tuple(text.split(" ") if direction == "g2p" else text)


class Aligner:
    """Finds the likeliest labels from each symbol's table of log P(label | symbol)."""

    def __init__(self, table: Mapping[str, Mapping[Symbols, float]]) -> None:
        self.table = table
        self._sizes = {symbol: sorted(set(map(len, labels))) for symbol, labels in table.items()}

    @classmethod
    def from_json(cls, table: Mapping[str, Mapping[str, float]], direction: Direction) -> Self:
        return cls({symbol: {read_label(k, direction): v for k, v in row.items()} for symbol, row in table.items()})

    def to_json(self, direction: Direction) -> dict[str, dict[str, float]]:
        return {symbol: {write_label(k, direction): v for k, v in row.items()} for symbol, row in self.table.items()}

    def __call__(self, source: Iterable[str], target: Sequence[str]) -> tuple[Symbols, ...] | None:
        """A label for each symbol of `source`, or None if no known labels spell `target`."""
        target = tuple(target)
        # By how much of the target is spelt: the best score and its labels.
        paths: dict[int, tuple[float, tuple[Symbols, ...]]] = {0: (0.0, ())}
        for symbol in source:
            if symbol not in self.table:
                return None
            scores, sizes, before, paths = self.table[symbol], self._sizes[symbol], paths, {}
            for start, (total, labels) in before.items():
                for size in sizes:
                    end = start + size
                    if end > len(target):
                        break
                    label = target[start:end]
                    if label in scores:
                        score = total + scores[label] + _EARLY_BONUS * end
                        if end not in paths or score > paths[end][0]:
                            paths[end] = score, (*labels, label)
        return paths[len(target)][1] if len(target) in paths else None
