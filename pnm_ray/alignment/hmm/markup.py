"""What a transcript holds besides speech: tags, time stamps, speakers' labels and stage directions."""

import re
from typing import NamedTuple

from pnm_ray.text.tokens import TAG

Span = tuple[int, int]

_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_STYLES = r"s|i|b|u|c|v|br|em|p|font|span|strong|ruby|rt|lang"
_SILENCES = r"sil|sp|silence|pause|break|period|comma|questionmark|exclamationpoint"
# These are neither said nor stand for a sound.
_SILENT = (
    rf"\A\ufeff?WEBVTT.*|(?:^[ \t]*\d+[ \t]*\r?\n)?{_CLOCK} *--> *{_CLOCK}(?: +[a-z]+:[\w%,.-]+)*"
    rf"|[\[(<{{]\|? *{_CLOCK}(?: *[-–] *{_CLOCK})? *\|?[\])>}}]|<\|[\w.]{{1,30}}\|>"
    rf"|(?i:</\w{{1,20}}>|<(?:{_STYLES})(?:[ ./][^<>\n]{{0,100}})?>|[<\[{{](?:{_SILENCES})[>\]}}])"
    r"|\{\\[^{}\n]{1,100}\}|>>+|[♪♫♬♩]+|&(?:gt|lt|nbsp);"
    # Sphinx's number of a pronunciation, as in "the(2)".
    r"|(?<=[^\W\d])\(\d\)"
)
_SOUND = rf"{TAG}|<[^\W\d][\w -]{{0,30}}>|\{{[^\W\d][\w -]{{0,30}}\}}|\+\+\w+\+\+"
# These may be said or not, so the audio decides.
_ASIDE = r"\[[^\[\]\n]{1,200}\]|\([^()\n]{1,200}\)|（[^（）\n]{1,100}）|【[^【】\n]{1,100}】|\*[^\W\d][^*\n]{0,60}\*"
_LABEL = r"[^\W\d][\w.'’-]{0,24}(?: [\w.'’#-]{1,24}){0,2} ?[:：](?![\d/])"
# A bare time stamp may be a time of day.
_DOUBTFUL = (
    rf"^[ \t]*{_CLOCK}(?=\s)|\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    rf"|(?:^|(?<=[.?!…\])>-] )|(?<=[。？！]))[ \t]{{0,40}}{_LABEL}"
)
_MARKUP = re.compile(
    rf"(?P<silent>{_SILENT})|(?P<sound>{_SOUND})|(?P<aside>{_ASIDE})|(?P<doubtful>{_DOUBTFUL})", re.MULTILINE
)
_MAY_HAVE_MARKUP = re.compile(r"[\[(<{>*+&:：（【♪♫♬♩]")


class Marked(NamedTuple):
    # As long as the transcript, with spaces in place of what is never said.
    text: str
    # Tags and asides, which may name a sound in the audio.
    sounds: list[Span]
    # What may be said or not.
    optional: list[Span]


def find_markup(text: str) -> Marked:
    sounds, optional = [], []

    def note(match: re.Match[str]) -> str:
        if match.lastgroup in ("sound", "aside"):
            sounds.append(match.span())
        if match.lastgroup in ("aside", "doubtful"):
            optional.append(match.span())
            # Without its brackets, a labeller does not take an aside for a tag.
            return f" {match[0][1:-1]} " if match.lastgroup == "aside" else match[0]
        return " " * len(match[0])

    return Marked(_MARKUP.sub(note, text) if _MAY_HAVE_MARKUP.search(text) else text, sounds, optional)
