"""The sentences on which `--format espeak` is learnt and scored."""

import gzip
import re
import zlib
from pathlib import Path

_PLAIN_SENTENCE = re.compile(r"[A-Z][a-z']*(?:[,;:]? (?:[A-Z]?[a-z']+|I)){2,30}[.?!]")


def plain_sentences(folder: Path, held_out: bool) -> list[str]:
    """Sentences of words alone, in an order that has nothing to do with their source. A tenth are never learnt from."""
    text = "\n".join(
        gzip.decompress((folder / f"{name}.txt.gz").read_bytes()).decode() for name in ("dolly", "switchboard")
    )
    found = {
        zlib.crc32(part.encode()): part for part in re.split(r"\n|(?<=[.?!]) ", text) if _PLAIN_SENTENCE.fullmatch(part)
    }
    return [found[draw] for draw in sorted(found) if (draw % 10 == 0) == held_out]
