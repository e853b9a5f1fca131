"""Lists the words that pyopenjtalk-plus may read by context.

    python -m scripts.east_asian.list_japanese_homographs $PNM_DATA

Only a sentence that holds one is given the library's slow rules. A candidate is any word with kanji that the rules
name. One that is common in JSUT's development half, and never changed there, is named only as another's context.
"""

import argparse
import ast
import re
from collections import Counter
from importlib.resources import files
from pathlib import Path

import pyopenjtalk

from benchmarks.east_asian.corpora import jsut

OUTPUT = Path(__file__).parents[2] / "pnm_ray/lang/ja/data/homographs.txt"
COMMON = 8
KANJI_WORD = re.compile("(?=.*[一-鿿々])[一-鿿々ぁ-ゖァ-ー]{1,6}")


def named_words() -> set[str]:
    sources = [
        (files("pyopenjtalk") / name).read_text(encoding="utf-8") for name in ("_context_reading.py", "utils.py")
    ]
    constants = [node.value for source in sources for node in ast.walk(ast.parse(source)) if type(node) is ast.Constant]
    return {value for value in constants if isinstance(value, str) and KANJI_WORD.fullmatch(value)}


def homographs(data: Path) -> set[str]:
    jtalk = pyopenjtalk.OpenJTalk(dn_mecab=pyopenjtalk.OPEN_JTALK_DICT_DIR)
    seen: Counter[str] = Counter()
    changed = set()
    for text, _ in jsut(data, "dev"):
        before = jtalk.run_frontend(text, restore_unknown_katakana=True, modify_numeral_reading=True)
        after = pyopenjtalk.run_frontend(text, use_sudachi_kanji_yomi=False)
        kept = {(feature["string"], feature["read"]) for feature in after}
        seen.update(feature["string"] for feature in before)
        changed |= {feature["string"] for feature in before if (feature["string"], feature["read"]) not in kept}
    return {word for word in named_words() if seen[word] < COMMON} | set(filter(KANJI_WORD.fullmatch, changed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    OUTPUT.write_text("".join(word + "\n" for word in sorted(homographs(parser.parse_args().data))), encoding="utf-8")
