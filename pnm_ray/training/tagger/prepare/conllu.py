"""CoNLL-U treebanks as sentences of written words."""

from pnm_ray.errors import PnmError
from pnm_ray.files import read_lines
from pnm_ray.kit.records import MORPH_FEATURES, Sentence, Token


def read_conllu(url: str) -> list[Sentence]:
    return parse_conllu(read_lines(url), url)


def parse_conllu(lines: list[str], url: str) -> list[Sentence]:
    """A contraction such as "du" is one token, with its parts' POS joined by "+" and all their features."""
    sentences: list[Sentence] = []
    comments: dict[str, str] = {}
    tokens: list[Token] = []
    contraction_end = 0
    for number, line in enumerate([*lines, ""], 1):
        if not line.strip():
            if tokens:
                text = comments.get("text") or " ".join(token.form for token in tokens)
                sentences.append(Sentence(comments.get("sent_id", str(len(sentences) + 1)), text, tokens))
                comments, tokens, contraction_end = {}, [], 0
            continue
        if line.startswith("#"):
            name, _, value = line[1:].partition("=")
            comments[name.strip()] = value.strip()
            continue
        cells = line.strip().split("\t")
        first, _, last = cells[0].partition("-")
        if len(cells) != 10 or not first.replace(".", "").isdecimal() or not (last or "0").isdecimal():
            raise PnmError(f"{url}, line {number}: a CoNLL-U row has a word number and nine more tab-separated fields")
        if not tokens and float(first) > 1:
            raise PnmError(f"{url}, line {number}: a sentence begins with word {first}; is a blank line inside it?")
        if last:
            tokens.append(Token(cells[1], "", morph={}))
            contraction_end = int(last)
        elif "." not in first:
            token = _token(cells)
            tokens.append(_joined(tokens.pop(), token) if int(first) <= contraction_end else token)
    if not sentences:
        raise PnmError(f"{url} has no sentences")
    return sentences


def _token(cells: list[str]) -> Token:
    features = (feature.partition("=") for feature in cells[5].split("|"))
    morph = {name: value for name, _, value in features if name in MORPH_FEATURES}
    return Token(cells[1], cells[3].strip("_"), morph=morph, lemma=cells[2])


def _joined(contraction: Token, part: Token) -> Token:
    return contraction._replace(
        pos="+".join(filter(None, (contraction.pos, part.pos))),
        morph={**contraction.morph, **part.morph},
        lemma="+".join(filter(None, (contraction.lemma, part.lemma))),
    )
