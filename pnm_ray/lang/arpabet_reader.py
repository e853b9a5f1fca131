"""ARPABET as `pnm label` writes it, and as g2p_en, Kaldi, Tacotron, TIMIT and espeak-ng do."""

import re
from typing import Any

from pnm_ray.errors import RowError
from pnm_ray.inventory import ARPABET_INVENTORY
from pnm_ray.lang.phone_reader import PhoneReader
from pnm_ray.phones import parse_ids

# TIMIT's symbols beyond ARPABET's 39.
_NARROW = {
    "AX": "AH", "AX-H": "AH", "IX": "IH", "AXR": "ER", "UX": "UW", "HV": "HH", "DX": "D", "NX": "N", "EL": "AH L",
    "EM": "AH M", "EN": "AH N", "ENG": "IH NG", "Q": "", "EPI": "",
}  # fmt: skip
_PAUSE = re.compile(r"[{}]|(?<!\S)(?:sil|sp|spn|pau|h#|<sil>|<sp>|<space>|[.,!?;:-]+)(?:_[BIES])?(?!\S)", re.IGNORECASE)
# A closure is its stop, unless the release follows.
_CLOSURE = re.compile(r"\b([bdgptk])cl\b(?! +(?:\1|ch|jh)\b)|\b[bdgptk]cl\b", re.IGNORECASE)
# Kaldi marks where in its word a phone is.
_PLACE = re.compile(r"_([BIES])\b")
_WIDE_GAP = re.compile(r"(?<=\S)(?: {2,}|\t)(?=\S)")
_PLAINLY_PHONES = re.compile(r"[A-Z]{2}|[|\[\u0250-\u02ffæðŋθ]|\d+ \d+ \d")


class ArpabetReader(PhoneReader):
    def __init__(self) -> None:
        super().__init__(ARPABET_INVENTORY)

    def read(self, value: Any) -> bytes:
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            # g2p_en lists a space between words.
            value = " ".join(item.strip() or "|" for item in value)
        if isinstance(value, list):
            return bytes(parse_ids(value))
        text = str(value)
        if ("  " in text or "\t" in text) and "|" not in text and re.search(r"\S \S", text):
            text = _WIDE_GAP.sub(" | ", text)
        try:
            return bytes(parse_ids(text))
        except RowError:
            return self._from_other_tool(text)

    def _from_other_tool(self, text: str) -> bytes:
        if not text.isascii():
            return super().read(re.sub(r"[,!?;]", "", text).replace("ɜː", "ɜ").replace("ɜɹ", "ɜ").replace("ᵻ", "ɪ"))
        text = _PLACE.sub(lambda place: " |" * (place[1] in "ES"), _PAUSE.sub(" | ", text))
        text = _CLOSURE.sub(lambda closure: closure[1] or "", text)
        text = re.sub(r"\|[\s|]*", "| ", text)
        return bytes(parse_ids([_NARROW.get(symbol.upper().rstrip("012"), symbol) for symbol in text.split()]))

    def looks_like_phones(self, value: Any) -> bool:
        try:
            self.read(value)
        except RowError:
            return False
        return isinstance(value, list) or bool(_PLAINLY_PHONES.search(str(value)))
