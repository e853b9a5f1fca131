"""Decoding frames as they come."""

import functools
from typing import Any, NamedTuple

import numpy as np

from pnm_ray.corpus.trials.containers import as_numpy
from pnm_ray.decoding.cells import CellReader
from pnm_ray.decoding.classes import USUAL_ORDER, ClassList
from pnm_ray.decoding.decoder import Searched, TextDecoder
from pnm_ray.decoding.stage import result_columns
from pnm_ray.decoding.task import DecodeTask
from pnm_ray.errors import RowError
from pnm_ray.run.api import file_versions
from pnm_ray.search.arrays import END_SENTENCE, END_WORD, GO_ON
from pnm_ray.search.decoder import Stretch
from pnm_ray.search.frames import FrameReader
from pnm_ray.search.inputs import SearchInput
from pnm_ray.search.window import MAX_SLOTS, Place

_JUDGED_FRAMES = 2000


class TextSoFar(NamedTuple):
    # The likeliest whole words so far.
    text: str
    # The beginning of `text` that no later frame can change.
    settled: str
    # The phones heard of a word that has not ended, with spaces between them.
    unfinished: str

    def __str__(self) -> str:
        return self.text


@functools.lru_cache(maxsize=2)
def _loaded(task: DecodeTask, versions: object) -> TextDecoder:
    return TextDecoder(task, task.default_language())


class LiveSearch:
    """Makes the very steps that the search of a whole trial makes, each as soon as its frames are there."""

    def __init__(self, task: DecodeTask) -> None:
        self._task, self._cells = task, CellReader(task, task.default_language())
        self._decoder = _loaded(task, file_versions(task))
        self._profile, self._search = self._decoder.setup(("logits",))
        self._work = self._search.workspace()
        # Whether the result needs the other readings, and the words' doubts.
        self._details = bool(task.nbest or task.rescore), task.words
        self._begin()
        # So that the first real frame waits for no compiled code to load.
        width = self._cells.widths[0]
        self.feed(20 * np.eye(width)[np.arange(0, 5 * width, 7) % width])
        self._begin()

    def _begin(self) -> None:
        self._classes: ClassList | None = None
        self._frames = FrameReader(len(self._decoder.decoding.phones) + 2)
        self._first_frames: list[np.ndarray] = []
        self._stretches: list[Stretch] = []
        self._open_window(Place(0, self._decoder.lm.start_state))
        self._settled_text, self._last_settled = "", ""
        self._so_far = TextSoFar("", "", "")

    def _open_window(self, place: Place) -> None:
        self._window = self._search.window(place, any(self._details), self._work)
        self._settled_node = 0

    def feed(self, frames: Any) -> TextSoFar:
        array = as_numpy(frames)
        if not array.size:
            return self._so_far
        array = self._cells.frames(array)
        if self._classes is None:
            self._classes = self._cells.classes(array.shape[1], USUAL_ORDER)
            self._frames = FrameReader(self._classes.size, self._classes.marks_words)
        if array.shape[1] != len(self._classes.ids):
            raise RowError(
                f"wrong shape: the earlier frames had {len(self._classes.ids)} classes, not {array.shape[1]}"
            )
        slots = len(self._frames)
        self._frames.feed(self._classes.logits(array))
        if len(self._first_frames) < _JUDGED_FRAMES:
            self._first_frames.append(array.copy())
        if len(self._frames) > slots:
            row = SearchInput(self._frames.heard(), self._profile.channels[0])
            # The last slot can still change.
            self._advance(row, len(row.ids) - 1, GO_ON)
            self._settle(self._window.settled_node(self._settled_node))
            self._so_far = self._guess(row)
        return self._so_far

    def _advance(self, row: SearchInput, end: int, ending: int) -> None:
        correct = self._profile.settings.correct
        while end > self._window.place.slot + MAX_SLOTS:
            self._window.search(row, self._window.place.slot + MAX_SLOTS, END_WORD, correct)
            stretch, place = self._search.conclude(self._window, False, *self._details)
            self._settle(self._window.last)
            self._stretches.append(stretch)
            self._open_window(place)
        self._window.search(row, end, ending, correct)

    def _settle(self, node: int) -> None:
        # A causal language model may change any word at the end.
        if not self._decoder.fused or node == self._window.last:
            words = [word.spelling for word, _ in self._window.path(node, self._settled_node)]
            self._settled_text, self._settled_node = self._continued(words), node
            self._last_settled = words[-1] if words else self._last_settled

    def _continued(self, words: list[str]) -> str:
        write, last = self._decoder.decoding.write, [self._last_settled] * bool(self._last_settled)
        return self._settled_text + write([*last, *words])[len(write(last)) :]

    def _guess(self, row: SearchInput) -> TextSoFar:
        window, boundary = self._window, self._decoder.lexicon.boundary
        heard = b""
        if row.ids[-1] == boundary:
            # The word has ended, though the slot of its boundary has not.
            with window.on_trial():
                end = min(len(row.ids), window.place.slot + MAX_SLOTS)
                window.search(row, end, END_WORD, self._profile.settings.correct)
                path = window.path(window.last if window.last >= 0 else window.leading_node(), self._settled_node)
        else:
            node = window.leading_node()
            path = window.path(node, self._settled_node)
            heard = row.ids[window.place.slot + window.slot_of(node) :].rpartition(bytes([boundary]))[2]
        text = self._continued([word.spelling for word, _ in path])
        unfinished = " ".join([self._decoder.decoding.phones[number - 1] for number in heard])
        return TextSoFar(text, "" if self._decoder.fused else self._settled_text, unfinished)

    def finish(self) -> Any:
        try:
            order = self._cells.judge_order([np.concatenate(self._first_frames)] if self._first_frames else [])
            if order not in (None, USUAL_ORDER) and self._classes and self._classes.marks_words:
                raise RowError(f"wrong class order: a stream cannot judge it in time; give class_order={order!r}")
            row = SearchInput(self._frames.finish(), self._profile.channels[0])
            if row.ids:
                self._advance(row, len(row.ids), END_SENTENCE)
                self._stretches.append(self._search.conclude(self._window, True, *self._details)[0])
            readings: Any = self._decoder.read_out(
                [Searched(row, self._profile, self._stretches)], self._task.nbest or 1
            )
            (result,) = result_columns(readings, self._decoder)
        finally:
            self._search.new_words.clear()
            self._begin()
        return result["decoded"] if self._task.line_column() else result | {"error": None}
