"""A model's error rates on held-out pairs, shared between the training workers."""

from collections.abc import Sequence

import torch
import torch.distributed

from pnm_ray.evaluation.edits import edit_distances, scored_words
from pnm_ray.llm.converter import Converter
from pnm_ray.llm.prompts import ChatFormat
from pnm_ray.phones import SILENCE_ID
from pnm_ray.run.train_context import TrainContext
from pnm_ray.training.llm.dataset import Pair
from pnm_ray.training.llm.learner import Learner

_SILENCE = bytes([SILENCE_ID])


def held_out_scores(
    learner: Learner, chat: ChatFormat, pairs: Sequence[Pair], context: TrainContext
) -> dict[str, float]:
    """PER and WER as `pnm evaluate` gives them. The references are never used as drafts."""
    if not pairs:
        return {}
    own = pairs[context.rank :: context.world_size]
    learner.model.eval()
    learner.write_token_rows()
    converter = Converter(learner.backbone, chat)
    with learner.autocast():
        spoken = converter.to_phones([pair.tokens for pair in own], [pair.phones for pair in own], draft=False)
        written = converter.to_text([pair.phones for pair in own])
    phones = [pair.phones.replace(_SILENCE, b"") for pair in own]
    words = [scored_words(chat.decode(pair.tokens)) for pair in own]
    phone_edits = edit_distances(phones, [chat.phone_ids(answer.output).replace(_SILENCE, b"") for answer in spoken])
    word_edits = edit_distances(words, [scored_words(chat.decode(answer.output)) for answer in written])
    totals = [int(phone_edits.sum()), sum(map(len, phones)), int(word_edits.sum()), sum(map(len, words))]
    sums = torch.tensor(totals, device=learner.device)
    if context.world_size > 1:
        torch.distributed.all_reduce(sums)
    totals = sums.tolist()
    return {"T2P PER": totals[0] / totals[1], "P2T WER": totals[2] / max(1, totals[3])}
