"""What a transcript holds besides speech: tags, time stamps, speakers' labels and stage directions."""

import re
from typing import NamedTuple

Span = tuple[int, int]

_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_STYLES = r"s|i|b|u|c|v|br|em|p|font|span|strong|ruby|rt|lang"
_SILENCES = r"sil|sp|silence|pause|break|period|comma|questionmark|exclamationpoint"
# These are neither said nor stand for a sound.
_SILENT = (
    rf"\A\ufeff?WEBVTT.*|(?:^[ \t]*\d+[ \t]*\r?\n)?[ \t]*{_CLOCK} *--> *{_CLOCK}(?: +[a-z]+:[\w%,.-]+)*"
    rf"|[\[(<{{]\|? *{_CLOCK}(?: *[-–] *{_CLOCK})? *\|?[\])>}}]|<\|[\w.]{{1,30}}\|>"
    rf"|(?i:</\w{{1,20}}>|<(?:{_STYLES})(?:[ ./][^<>\n]{{0,100}})?>|[<\[{{](?:{_SILENCES})[>\]}}])"
    r"|\{\\[^{}\n]{1,100}\}|>>+|[♪♫♬♩]+|&(?:gt|lt|nbsp);"
    # Sphinx's number of a pronunciation, as in "the(2)".
    r"|(?<=[^\W\d])\(\d\)"
)
_SOUND = (
    r"<[^\W\d][\w -]{0,30}>|\{[^\W\d][\w -]{0,30}\}|\+\+\w+\+\+"
    r"|\[(?i:\w*noise|laugh\w*|unk|inaudible|unintelligible)\]"
)
# These may be said or not, so the audio decides.
_ASIDE = r"\[[^\[\]\n]{1,200}\]|\([^()\n]{1,200}\)|（[^（）\n]{1,100}）|【[^【】\n]{1,100}】|\*[^\W\d][^*\n]{0,60}\*"
_LABEL = r"[^\W\d][\w.'’-]{0,24}(?: [\w.'’#-]{1,24}){0,2} ?[:：](?![\d/])"
# A bare time stamp may be a time of day.
_DOUBTFUL = rf"^[ \t]*{_CLOCK}(?=\s)|\d\d?:\d\d:\d\d(?:[.,]\d+)?|(?:^|(?<=[.?!…\])>-] )|(?<=[。？！]))[ \t]*{_LABEL}"
_MARKUP = re.compile(
    rf"(?P<silent>{_SILENT})|(?P<sound>{_SOUND})|(?P<aside>{_ASIDE})|(?P<doubtful>{_DOUBTFUL})", re.MULTILINE
)
_MAY_HAVE_MARKUP = re.compile(r"[\[(<{>*+&:：（【♪♫♬♩]")
# Some corpora set an ending apart, as in "don 't".
_DETACHED = re.compile(r"(?<=[^\W\d]) (n['’]t|['’](?:s|t|d|m|re|ve|ll))(?![\w'’])", re.IGNORECASE)


class Marked(NamedTuple):
    # As long as the transcript, with spaces in place of what is never said.
    text: str
    # Tags and asides, which may name a sound in the audio.
    sounds: list[Span]
    # What may be said or not.
    optional: list[Span]
    # The ends of the words whose ending was moved one place back to join them.
    shortened: frozenset[int]


def find_markup(text: str) -> Marked:
    sounds, optional, shortened = [], [], set()

    def note(match: re.Match[str]) -> str:
        if match.lastgroup in ("sound", "aside"):
            sounds.append(match.span())
        if match.lastgroup == "aside":
            optional.append(match.span())
            return f" {match[0][1:-1]} " if match[0][0] in "[*" else match[0]
        if match.lastgroup == "doubtful":
            optional.append(match.span())
            return match[0]
        return " " * len(match[0])

    def attach(match: re.Match[str]) -> str:
        shortened.add(match.end() - 1)
        return match[1] + " "

    if _MAY_HAVE_MARKUP.search(text):
        text = _MARKUP.sub(note, text)
    return Marked(_DETACHED.sub(attach, text), sounds, optional, frozenset(shortened))
