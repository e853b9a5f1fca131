"""A report's parts, and the one HTML file that shows them. The template escapes every text that it is given."""

import base64
import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

_ASSETS = Path(__file__).parent / "assets"
_MOST_COUNTED = 20_000


class TextSpan(NamedTuple):
    """A piece of a row's text. `kind` is its class in the style sheet, and times are seconds in the excerpt."""

    text: str
    kind: str = ""
    start: float | None = None
    end: float | None = None
    # Shown when the pointer rests on it.
    hint: str = ""


@dataclass
class ShownRow:
    """A row, or a part of a long one."""

    title: str
    # Such as its score.
    figure: str
    reasons: list[str]
    spans: list[TextSpan]
    # An MP3 file of `seconds`, and its loudness over time from 0 to 1.
    audio: bytes = b""
    seconds: float = 0.0
    levels: Sequence[float] = ()


@dataclass
class Section:
    kind: ClassVar[str]
    title: str
    note: str = field(default="", kw_only=True)


@dataclass
class Bars(Section):
    kind = "bars"
    # Each label, its size and that size as text.
    items: list[tuple[str, float, str]]


@dataclass
class Histogram(Section):
    """Counts in bins of equal width from 0. The last bin also holds all that is beyond it."""

    kind = "histogram"
    width: float
    counts: np.ndarray
    unit: str = ""

    @classmethod
    def empty(cls, title: str, width: float, bins: int, unit: str = "") -> "Histogram":
        return cls(title, width, np.zeros(bins, np.int64), unit)

    def add(self, values: Sequence[float] | np.ndarray) -> None:
        numbers = np.asarray(values, float)
        bins = np.clip(numbers[~np.isnan(numbers)] / self.width + 1e-9, 0, len(self.counts) - 1).astype(int)
        self.counts += np.bincount(bins, minlength=len(self.counts))

    def widen_to(self, largest: float) -> None:
        """Double the bins' width until they hold `largest`."""
        while largest >= self.width * len(self.counts):
            self.counts = np.pad(self.counts.reshape(-1, 2).sum(axis=1), (0, len(self.counts) // 2))
            self.width *= 2


@dataclass
class Table(Section):
    kind = "table"
    headings: Sequence[str]
    rows: list[Sequence[str]]
    # Text to copy, below the table.
    listing: str = ""


@dataclass
class ShownRows(Section):
    kind = "examples"
    items: list[ShownRow]
    # The kinds of span that need explaining, each with its name.
    legend: Sequence[tuple[str, str]] = ()


@dataclass
class Page:
    # The figures at the top: each value with what it counts.
    facts: list[tuple[str, str]]
    sections: list[Section]


def commonest_bars(title: str, counts: Counter, show: Callable[[float], str], most: int = 12, note: str = "") -> Bars:
    return Bars(title, [(str(label), size, show(size)) for label, size in counts.most_common(most)], note=note)


def prune(counts: Counter) -> bool:
    """Keep a tally of any number of distinct things in bounded memory. Returns whether it lost its rarest."""
    if len(counts) <= _MOST_COUNTED:
        return False
    kept = counts.most_common(_MOST_COUNTED // 2)
    counts.clear()
    counts.update(dict(kept))
    return True


def render(title: str, subtitle: str, page: Page) -> bytes:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    script, style = ((_ASSETS / name).read_text("utf-8") for name in ("report.js", "report.css"))
    digest = hashlib.sha256(script.encode()).digest()
    template = environment.get_template("report.html")
    html = template.render(title=title, subtitle=subtitle, page=page, script=script, script_digest=digest, style=style)
    return html.encode(errors="backslashreplace")
