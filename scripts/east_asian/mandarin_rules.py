"""A teacher for the commonest polyphones, whose reading follows from the grammar.

CPP has as few examples of 为 as of any rare character, and g2pM reads most of these one way wherever they stand.
"""

import random
import re
from collections.abc import Iterator

import numpy as np

from pnm_ray.lang.cjk.keys import text_of
from pnm_ray.lang.cjk.polyphones import Proposal
from pnm_ray.lang.zh.pinyin import LONE, UNREAD
from scripts.east_asian.mandarin_words import MandarinWords

_CONTEXT_WORDS = 10
# A rule is a reading, and a pattern for the clause around `_`, whose words are written as `word/tag `.
# The first that matches wins. Tags are jieba's, and the capitals stand for these:
_CLASSES = {
    "V": r"\S+/v[dn]? ",
    "A": r"\S+/a[dn]? ",
    "N": r"\S+/(?:n\w*|s|j|r) ",
    "D": r"\S+/(?:d|zg) ",
    "M": r"(?:\S*[零一二两三四五六七八九十几百千万半]多?|这|那|每|哪|某)/\w* ",
    "P": r"(?:我|你|您|他|她|它|咱|谁|[我你他她它咱]们|自己|大家|别人)/\w* ",
    "X": r"\S+ ",
    "T": r"/\w* ",
}
_DEGREE = "(?:很|太|更|最|真|较|挺|过|多|越|不|好|非常|比较|这么|那么|十分|特别|相当|如此)T"
_ASPECT = "(?:了|着|过)T"
_BECOMING = "命名|更名|改名|任命|晋升|划分|翻译|简称|升格|改制|发展|分别|定义|评选|当选|确定|调整|表现|转变"
_RULES = {
    "为": """wei2 [以把将被]T(?:X)*_; wei4 _(?:P|此T|何T|之T|的T); wei2 _M|图T_|_.*之一T|_(?:X)+所T\\w/;
        wei4 (?:要|可|能|会|愿|想|是|去|来|在|正在|可以|能够|继续)T_; wei2 (?:^| )\\w/v _; wei2 (?:{_BECOMING})T_;
        wei4 ^_(?:X)*V; wei4 _(?:X)+(?:\\S+/v |而T)(?!的/|(?:X)*的/);
        wei4 _(?:X)*(?:提供|服务|做|作出|奠定|创造|带来|解决|\\S+了)T; wei2 _""",
    "地": """di4 (?:(?:^| )M|\\S+/[pq] |的T|此T|该T|各T|两T|之T|等T|^|(?:^| )\\w/v )_; di4 _(?:$|的T|是T|为T|\\S+/f );
        de5 \\S+/(?:a|ad|d|z|i|l|b|o) _; de5 _(?:\\S+/(?:v\\w*|p|d|i|l|coverb) ); di4 _""",
    "得": f"""de2 _(?:{_ASPECT}|M|以T|之T);
        dei3 (?:P|(?:还|就|也|都|总|可|必须|可能|\\S+天|非)T|^)_(?:\\S+/(?:v|vn|p|d|coverb|ad) );
        de2 (?:P|D|^)_; de2 _$; de5 (?:V|A)_; de5 _(?:{_DEGREE}|A|D|\\S+/[ilz] ); de2 _""",
    "应": "ying4 _(?:\\S+/n[rst]\\w* |M(?!V)).*(?:邀|要求|请求); ying4 _(?:$|了T|着T); ying1 _",
    "还": "huan2 _(?:$|了T|P|(?:钱|书|债|款)T); huan2 (?:没|不|要|去|想|能|得)T_; hai2 _",
    "只": "zhi1 M_(?!有T|是T|能T|要T|会T); zhi3 _",
    "长": f"""zhang3 _(?:得T|{_ASPECT}|(?:出|出来|满|成|高|胖|大|在|到|不)T); chang2 (?:{_DEGREE}|M|\\S+/q |的T|^)_;
        chang2 _(?:M|A|\\S+/m |约T|达T|为T|的T); zhang3 \\S+/(?:n|j|nt|ns) _; chang2 _""",
    "了": "liao3 V得T_|X不T_|\\w不T_; le5 _",
    "种": f"""zhong3 (?:M|\\S+/m |此T|该T|本T|各T|的T)_; zhong4 _(?:{_ASPECT}|(?:上|下|在|满)T);
        zhong4 (?:P|D|V|^)_N; zhong3 _""",
    "干": f"""gan1 (?:{_DEGREE.replace("|不", "")}|(?:晒|擦|吹|烘|烤|晾|风|喝|抽|蒸)T)_;
        gan4 (?:P|D|V|^|人T)_|_(?:得|过|完|出|起|好|着|什么)T; gan1 _""",
    "教": f"jiao1 _(?:P|{_ASPECT}|得T); jiao1 (?:P|D|^|\\S+/v )_N; jiao4 _",
    "曾": "zeng1 姓T_|_\\S+/nr\\w* |_(?:先生|女士|老师|某|氏)T; ceng2 _",
    "更": "geng1 M_$; geng4 _",
    "没": "mo4 _(?:$|于T|入T); mei2 _",
    "都": "du1 _$|(?:定|建|迁|之|国|的)T_(?!是|有)|_(?:于|府)T; dou1 _",
    "少": "shao3 _",
    "难": "nan4 (?:之|有|大|受|遭|国)T_$; nan2 _",
    "数": f"shu3 _(?:{_ASPECT}|一下T|不T); shu3 (?:P|来T|D)_(?!M|\\S+/[mq] ); shu4 _",
    "倒": "dao4 _(?:掉|水|茶|酒|进|入|出|是|不|也|车|杯|垃圾|满)T|_(?:A|D); dao3 _",
}
# Clauses for the rules to label, since Wikipedia has few of them. A letter is filled with a common word of that tag.
_FRAMES = """p得v p还得vn p也得v 就得v 明天得vn p得给pv pv得很a pv得a na得v pv得太a了 p得了n pa地v pz地vn a地v着 pi地v
d地v pv地 在n地 p为pvn 为vn 为nvn p要为nv p把n还了 p还pn p还v p还很a p没还 m只n p有m只n 这只n很a p只vn p只有m个 n很长
n太长了 n真长 n长得很a n长出来了 n长了 长m米 pv不了 pv不了n v得了吗 pv了n p种了n p在n种n 这种n p干得很a p要干n n很干
p教pv 谁教p p在n教n n应vn p应v 请a地v pz地v了 pv得z m只nv了 n为nvn na地vn n还得v p更a p没v p都v了 p来数一下 p数了n
把n倒掉 p倒了 p倒很a n很难v""".split()
_COPIES = 120


def _compiled(rules: str) -> list[tuple[str, re.Pattern[str]]]:
    written = [rule.strip().split(" ", 1) for rule in rules.split(";")]
    slots = re.compile(rf"(?<!\\)[{''.join(_CLASSES)}]")
    return [(said, re.compile(slots.sub(lambda slot: _CLASSES[slot[0]], pattern))) for said, pattern in written]


RULES = {character: _compiled(rules) for character, rules in _RULES.items()}


def rule_labels(proposal: Proposal, at: np.ndarray, tag_names: np.ndarray) -> np.ndarray:
    """The reading at each position, or "?" where the dictionary or the other teacher must say."""
    text, characters, _, trust = proposal
    folded, bounds = text_of(characters), text.bounds.tolist()
    words = [f"{folded[a:b]}/{tag} " for a, b, tag in zip(bounds, bounds[1:], tag_names[text.tags], strict=False)]
    labels = np.full(len(at), "?", "U8")
    for case, place in enumerate(at.tolist()):
        word = text.word_at[place]
        # jieba counts 两只 and 长得 as words, though no dictionary does.
        if folded[place] in RULES and (trust[place] == LONE or (trust[place] == UNREAD and _is_phrase(words[word]))):
            before, after = folded[bounds[word] : place], folded[place + 1 : bounds[word + 1]]
            tag = words[word].partition("/")[2]
            left = "".join(words[max(word - _CONTEXT_WORDS, 0) : word]) + (before and f"{before}/{tag}")
            right = (after and f"{after}/{tag}") + "".join(words[word + 1 : word + _CONTEXT_WORDS])
            ends = r"(?:\S|\n)/(?:end|pause) "
            clause = f"{re.split(ends, left)[-1]}_{re.split(ends, right)[0]}"
            labels[case] = next(said for said, pattern in RULES[folded[place]] if pattern.search(clause))
    return labels


def _is_phrase(word: str) -> bool:
    return "/n" not in word


def made_up_clauses(words: MandarinWords) -> Iterator[str]:
    draw = random.Random(0)
    common = [word for word, _ in words.counts.most_common(30_000) if not set(word) & set(RULES)]
    fillers = {tag: [word for word in common if words.tags.get(word) == tag][:600] for tag in "vandzi"}
    fillers |= {"p": "我 你 他 她 我们 你们 他们 咱们 大家".split(), "m": list("一两三四五六七八九十几")}
    for frame in _FRAMES * _COPIES:
        yield "".join(draw.choice(fillers[slot]) if slot in fillers else slot for slot in frame) + "。"
