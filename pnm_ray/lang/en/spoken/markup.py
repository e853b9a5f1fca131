"""What a text holds besides its words: transcribers' tags, which are skipped, and markup, which is dropped."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray.buffers import strings_of
from pnm_ray.text.recent import FEW
from pnm_ray.text.tokens import TAG

# Stands for a space that does not end a chunk.
GLUE = "\x7f"

# These are stage directions even in round brackets.
_DIRECTIONS = (
    "laugh(?:s|ter|ing)?|applause|inaudible|unintelligible|indistinct(?:ly)?|cross-?talk|cough(?:s|ing)|sigh(?:s|ing)?"
    "|chuckl(?:es?|ing)|giggl(?:es|ing)|gasps|groans|grunts|scoffs|sniff(?:s|les)|sneezes|sobs|yawns|(?:in|ex)hales"
    "|clears throat|music play(?:s|ing)|cheering|mumbles|whispers"
)
_SOUNDS = (
    f"{_DIRECTIONS}|noises?|music|silence|pause|static|throat|unk|sil|spn|unclear|foreign|speech|audio|background"
    "|footsteps|thunder|gunshots?|speaking|singing|humming|crying|cries|ringing|rings|slams|chatter|lipsmack|hesitation"
    "|breathing|breathes|sobbing|snoring|sneeze|clapping|(?:breath|cough|sniff|gasp|groan|grunt|yawn|cheer|clap|beep"
    "|bleep|click|smack|scream|shout|bark|knock|whisper|overlap|snort|whistle|mumble|stutter|burp|buzz"
    "|swallow|gulp|horn|siren|honk|creak|rustle|thud|crash|growl|chirp|moan|pant)(?:s|ing)?|tsk|spk|fil|sta|mn"
)
_STAMP = r"[0-9]{1,2}(?::[0-9]{2}){1,2}(?:[.,][0-9]{1,3})?"
_SOUND = rf"(?:[a-z]{{2,15}}[ _-]){{0,2}}(?:{_SOUNDS})(?:[ _-][a-z0-9:]{{1,15}}){{0,3}}"
_DIRECTION = rf"(?:(?:[a-z]{{2,15}} )?(?:{_DIRECTIONS})(?: [a-z0-9:]{{2,15}})?|music|noise|pause|silence|cough|beep)"
_TAGS = (
    rf"[\[<{{] ?(?:{_SOUND}|{_STAMP}|speaker[ _]?[0-9a-z]{{1,2}}|[a-z]{{1,15}}(?:_[a-z0-9]{{1,15}}){{1,3}}) ?[\]>}}]"
    rf"|\(\(? ?{_DIRECTION} ?\)?\)|\*{_DIRECTION}\*|\+\+[a-z_]{{2,20}}\+\+|%hesitation|<[a-z]{{1,15}}-[a-z]{{1,15}}>"
)
_ELEMENTS = (
    "a|b|i|p|s|u|br|hr|em|li|ol|ul|td|th|tr|h[1-6]|div|span|strong|sub|sup|pre|code|font|img|table|tbody|thead|html"
    "|head|body|title|center|small|big|blockquote|del|ins|mark|section|article"
)
_MARKUP = (
    rf"<(?:{_ELEMENTS}) ?/?>|</[a-z][a-z0-9]{{0,15}}>|<[a-z][a-z0-9]{{0,9}} [a-z-]{{1,20}}=[^<>\n]{{1,500}}>"
    r"|<!--[^<>\n]{0,200}-->|\[/?(?:b|i|u|url|img|quote|code|color|size|spoiler)(?:=[^\]\s]{1,300})?\]"
    r"|\]\((?:https?:/)?/[^)\s]{1,500}\)"
)
_APOSTROPHE = "(?:['’]|&apos;|&#39;)"
# Tokenisers and transcribers part these from their word.
_CLITIC = rf"(?: (?:{_APOSTROPHE} ?(?:s|m|d|ll|re|ve|t)|n{_APOSTROPHE}t)|gon na|wan na|got ta|gim me|lem me)\b"

# A quick test, in RE2's syntax, of whether a row may have something to join.
_HINT = rf"(?i)[\[<{{][^\]>}}]* |[(*] ?(?:[a-z]+ )?(?:{_DIRECTIONS})|\( | \)|{_CLITIC}"
_WHOLE = re.compile(
    rf"(?i)(?=[\[<{{(* glw])(?:(?P<kept>{_TAGS}|{_MARKUP})|(?:(?<=[a-z0-9.])(?= )|\b){_CLITIC}(?!['’-]))"
)
# "[the music]" is an editor's insertion.
NOT_WORDS = re.compile(rf"(?P<markup>(?i:{_MARKUP}))|(?!.(?:the|his|her|their|its) )(?:(?i:{_TAGS})|{TAG})")


def _glued(match: re.Match[str]) -> str:
    return match[0] if match["kept"] and not NOT_WORDS.match(match[0]) else match[0].replace(" ", GLUE)


def join_chunks(texts: pa.Array) -> pa.Array:
    """The texts with `GLUE` for each space inside a tag, or before a split clitic. Offsets do not change."""
    wanted = pc.match_substring_regex(texts, _HINT) if len(texts) >= FEW else None
    if wanted is not None and not wanted.true_count:
        return texts
    rows = (texts if wanted is None else texts.filter(wanted)).to_pylist()
    joined = strings_of([_WHOLE.sub(_glued, text or "") for text in rows])
    return joined if wanted is None else pc.replace_with_mask(texts, wanted, joined)
