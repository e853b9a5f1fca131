"""A model's error rates on held-out pairs, shared between the training workers."""

from collections.abc import Sequence

import torch

from pnm_ray.evaluation.edits import edit_distances, scored_words
from pnm_ray.llm.converter import Converter
from pnm_ray.llm.sampling import Sampling
from pnm_ray.run.train_context import TrainContext
from pnm_ray.training.llm.dataset import TextPair
from pnm_ray.training.llm.learner import Learner
from pnm_ray.training.steps import summed


def held_out_scores(learner: Learner, pairs: Sequence[TextPair], context: TrainContext) -> dict[str, float]:
    """PER and WER as `pnm evaluate` gives them. The references are never used as drafts."""
    if not pairs:
        return {}
    own, chat = pairs[context.rank :: context.world_size], learner.chat
    with learner.evaluating():
        converter = Converter(learner.model, learner.backbone, chat, Sampling())
        spoken = converter.to_phones([pair.tokens for pair in own], [pair.phones for pair in own], draft=False)
        written = converter.to_text([pair.phones for pair in own])
    phones = [pair.phones.replace(chat.style.silence, b"") for pair in own]
    words = [scored_words(chat.decode(pair.tokens)) for pair in own]
    phone_edits = edit_distances(
        phones, [chat.phone_ids(answer.output).replace(chat.style.silence, b"") for answer in spoken]
    )
    word_edits = edit_distances(words, [scored_words(chat.decode(answer.output)) for answer in written])
    totals = [int(phone_edits.sum()), sum(map(len, phones)), int(word_edits.sum()), sum(map(len, words))]
    totals = summed(torch.tensor(totals, device=learner.device), context).tolist()
    return {"T2P PER": totals[0] / totals[1], "P2T WER": totals[2] / max(1, totals[3])}
