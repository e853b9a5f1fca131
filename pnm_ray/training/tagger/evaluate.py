"""`pnm kit evaluate`: a model on the held-out words and sentences of a prepared folder."""

from collections.abc import Sequence

from pnm_ray.errors import PnmError
from pnm_ray.folders import refuse_unfinished
from pnm_ray.kit.records import Sentence, Symbols, Token
from pnm_ray.kit.tagger import RuntimeName, Tagged, Tagger
from pnm_ray.kit.vocabulary import LIAISON, key_of, seen_tokens, word_and_target
from pnm_ray.lang.registry import for_training
from pnm_ray.training.tagger import dataset
from pnm_ray.training.tagger.pipeline import has_pipeline, pipeline
from pnm_ray.training.tagger.scores import Judged, Scores, reading_scores, sentence_reading_scores, tag_scores


def evaluate(data: str, model: str, split: str = "test", runtime: RuntimeName = "auto") -> dict[str, Scores]:
    """Scores by what was read and by which system. The model alone has no hints and no corrections."""
    refuse_unfinished(data)
    refuse_unfinished(model)
    manifest = dataset.read_manifest(data)
    alone = Tagger(model, runtime, tables=False)
    results = _lone_words(data, split, alone)
    sentences = dataset.read_sentences(data, split) if alone.heads else []
    if sentences:
        trained_on, direction = _training_words(data, alone), alone.vocabulary.direction
        if has_pipeline(language := for_training(manifest["language"])):
            rows = zip(sentences, pipeline(language, sentences, direction, model), strict=True)
            whole = [pair for sentence, tokens in rows for pair in zip(sentence.tokens, tokens, strict=True)]
        else:
            whole = _tagged(sentences, Tagger(model, runtime))
        for system, judged in (("model alone", _tagged(sentences, alone)), ("pipeline", whole)):
            groups: dict[str, list[Judged]] = {"all": judged, "seen": [], "unseen": []}
            for pair in judged:
                groups["seen" if key_of(pair[0].form) in trained_on else "unseen"].append(pair)
            for name, group in groups.items():
                results[f"sentences, {system}, {name}"] = sentence_reading_scores(group, direction) | tag_scores(group)
    results = {name: scores for name, scores in results.items() if scores}
    if not results:
        raise PnmError(f"{data} has no {split} words or sentences; see `pnm kit prepare --help`")
    return results


def _without_stress(reading: Symbols) -> Symbols:
    return tuple(symbol.rstrip("012") for symbol in reading)


def _lone_words(data: str, split: str, tagger: Tagger) -> dict[str, Scores]:
    direction = tagger.vocabulary.direction
    answers = dataset.readings_by_word(dataset.read_pairs(data, direction, split), direction)
    right, found = list(answers.values()), tagger.words(list(answers))
    results = {"held-out words": reading_scores(right, found, direction)}
    if tagger.decoder.stressed:
        right, found = [[*map(_without_stress, known)] for known in right], [*map(_without_stress, found)]
        results["held-out words, without stress"] = reading_scores(right, found, direction)
    return results


def _training_words(data: str, tagger: Tagger) -> set[str]:
    """The spellings whose phones the model was shown."""
    splits = ["train", *([dataset.TEXT] if tagger.folder.settings["recipe"]["sentences"]["text"] else [])]
    tokens = (
        token for split in splits for sentence in dataset.read_sentences(data, split) for token in sentence.tokens
    )
    words = {key_of("".join(pair.source)) for pair in dataset.read_pairs(data, "g2p", "train")}
    return words | {key_of(token.form) for token in tokens if token.phones}


def _tagged(sentences: Sequence[Sentence], tagger: Tagger) -> list[Judged]:
    direction = tagger.vocabulary.direction
    rows = [seen_tokens(sentence.tokens, direction) for sentence in sentences]

    def answer(gold: Token, word: Tagged) -> Token:
        output = word.output if gold.phones else ()
        form, phones = (gold.form, output) if direction == "g2p" else ("".join(output), gold.phones)
        return Token(form, word.pos, phones, word.morph, word.liaison if LIAISON in tagger.heads else None)

    tagged = tagger.tag([[word_and_target(token, direction)[0] for token in row] for row in rows])
    # A word without phones is not heard, so a P2G model has nothing to tag.
    return [
        (gold, answer(gold, word))
        for row, words in zip(rows, tagged, strict=True)
        for gold, word in zip(row, words, strict=True)
        if gold.phones or direction == "g2p"
    ]
