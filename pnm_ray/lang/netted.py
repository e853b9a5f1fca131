"""A language whose unknown words are read by a LetterNet."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pnm_ray.lang.base import Language

if TYPE_CHECKING:
    from pnm_ray.kit.letter_net import LetterNet


class LetterNetLanguage(Language):
    """The network is data/letters.npz. A tagger from the kit takes its place."""

    # Which of the network's varieties this is.
    variety = 0

    @cached_property
    def net(self) -> "LetterNet":
        from pnm_ray.kit.letter_net import LetterNet

        return LetterNet(self.data / "letters.npz", self.variety)

    def guess(self, words: list[str]) -> Sequence[str]:
        return super().guess(words) if self.tagger else self.net.read(words)
