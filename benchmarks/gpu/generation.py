"""Text to phonemes. Random weights never end an answer, so each side writes a set number of tokens for each row."""

import itertools
import random
from collections.abc import Iterator

import torch
from torch.nn.utils.rnn import pad_sequence

from benchmarks.gpu.bench import Bench, Check, Speed, sentences
from pnm_ray.llm.backbone import Backbone
from pnm_ray.llm.choosing import PhoneString
from pnm_ray.llm.generate import Answer, DraftGenerator
from pnm_ray.llm.loading import load_causal_lm
from pnm_ray.llm.plain_generate import PlainGenerator
from pnm_ray.llm.sampling import Sampling

# A trained model refuses about this share of the lexicon's draft.
_WRONG_DRAFT = 0.1


@torch.no_grad()
def _regret(bench: Bench, answers: list[Answer]) -> float:
    """How far the CPU, in float32, ranks a chosen token below its own choice, in standard deviations of the logits."""
    model, worst = load_causal_lm(bench.model, "cpu", torch.float32)[0], 0.0
    allowed = PhoneString(bench.chat(), model.device)
    for answer in answers:
        tokens = torch.tensor(answer.prompt + answer.output)
        logits = model(tokens[None, :-1], logits_to_keep=len(answer.output)).logits[0][:, allowed.columns]
        spread = logits.std()
        allowed.bar(logits, tokens[len(answer.prompt) - 1 : -1])
        chosen = logits[allowed.tokens == tokens[len(answer.prompt) :, None]]
        worst = max(worst, float((logits.amax(1) - chosen).max() / spread))
    return worst


def run(bench: Bench) -> Iterator[Check | Speed]:
    chat, (model, _) = bench.chat(), load_causal_lm(bench.model, bench.device)
    rows = sorted(itertools.islice(sentences(2), 512 if bench.device == "cuda" else 8), key=lambda row: len(row[1]))
    prompts = [[*chat.t2p(text, b"").prompt, chat.start] for text in chat.encode([text for text, _ in rows])]
    limits = [len(phones) if bench.full else 12 for _, phones in rows]

    def plain(size: int) -> None:
        for start in range(0, len(rows), size):
            tokens = pad_sequence([*map(torch.tensor, prompts[start : start + size])], True, -1, "left").to(
                bench.device
            )
            most = max(limits[start : start + size])
            model.generate(tokens.clamp(min=0), attention_mask=tokens >= 0, max_new_tokens=most, pad_token_id=0)

    plain(len(rows))
    peer = sum(limits) / min(bench.seconds(lambda size=size: plain(size)) for size in (len(rows), len(rows) // 2))

    allowed = PhoneString(chat, model.device)
    general = [Answer(prompt, 8) for prompt in prompts[:2]]
    PlainGenerator(model, allowed, Sampling())(general)
    allowed.stop = -1
    generator = DraftGenerator(Backbone(model.requires_grad_(False)), allowed, Sampling())

    def timed(drafts: list[list[int]]) -> tuple[list[Answer], float]:
        generator([*map(Answer, prompts, limits, drafts)])
        answers = [*map(Answer, prompts, limits, drafts)]
        return answers, sum(limits) / bench.seconds(lambda: generator(answers))

    undrafted, speed = timed([[]] * len(rows))
    yield Speed("generation, no draft", "tokens", speed, peer)
    draw = random.Random(0)
    spoilt = [
        [draw.choice(chat.phone_tokens) if draw.random() < _WRONG_DRAFT else token for token in answer.output]
        for answer in undrafted
    ]
    drafted, speed = timed(spoilt)
    yield Speed(f"generation, a simulated draft ({generator.acceptance.rate:.0%} accepted)", "tokens", speed, peer)
    regret = _regret(bench, [answer for answer in (*undrafted[:2], *drafted[:2], *general) if answer.output])
    yield Check("generation, fast and general paths", "worst choice, in deviations", regret, 0.25)
