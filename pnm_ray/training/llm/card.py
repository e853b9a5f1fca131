"""What describes a trained model: its card, recipe, metrics and loss plot.

Cards get published, so this one names no path, bucket or text of the user's.
"""

import json
from pathlib import Path
from typing import Any

import yaml

from pnm_ray.llm.loading import is_folder
from pnm_ray.llm.prompts import P2T_PROMPT, T2P_PROMPT
from pnm_ray.run.train_output import History
from pnm_ray.training.llm.recipe import SftRecipe

_CARD = """---
{header}---

# {name}, fine-tuned for ARPABET phonemes

One model for text to phonemes (T2P) and phonemes to text (P2T), trained with `pnm train`. `merged/` is the whole
model in bfloat16{adapter}. Its licence follows from the base model's and the training text's.

## Scores

{scores}

## Use

    pnm label sentences.txt --model FOLDER
    pnm decode phonemes.txt --model FOLDER

In transformers, give the tokenizer's chat template one of these user messages:

    {t2p}hello world

    {p2t}<|PHONEME_START|><|PNM_HH|><|PNM_AY|><|PNM_SIL|><|PNM_Y|><|PNM_UW|><|PHONEME_END|>

## Training

{summary[steps]:,} steps and {summary[tokens]:,} tokens, to a loss of {summary[loss]:.3f}. The corpus had \
{summary[rows]:,} rows, of which {summary[failed]:,} could not be used.
Its phonemes {labels}. Split by a hash of the text, it gave {pairs[train]:,} training, {pairs[eval]:,} evaluation and \
{pairs[test]:,} test pairs.

![The loss at each step](loss.png)

```yaml
{settings}```
"""


def write_card(folder: Path, base: str, recipe: SftRecipe, summary: dict[str, Any], history: History) -> None:
    name = "A local model" if is_folder(base) else base
    header = {"language": "en", "pipeline_tag": "text-generation", "tags": ["phonemes", "arpabet"]}
    settings = recipe.model_dump(mode="json", exclude={"lora"} if recipe.method == "full" else None)
    card = _CARD.format(
        header=yaml.safe_dump(header | ({} if is_folder(base) else {"base_model": base})),
        name=name,
        adapter=", and `adapter/` the LoRA weights for peft" if recipe.method == "lora" else "",
        scores=_scores(summary["scores"]),
        t2p=T2P_PROMPT.replace("\n", "\n    "),
        p2t=P2T_PROMPT.replace("\n", "\n    "),
        summary=summary,
        pairs=summary["pairs"],
        labels="came with it" if summary["labels"] == "given" else f"were made by the `{summary['labels']}` rules",
        settings=yaml.safe_dump(settings | {"model": name}, sort_keys=False),
    )
    (folder / "README.md").write_text(card, "utf-8")
    (folder / "metrics.jsonl").write_text("".join(json.dumps(row) + "\n" for row in history))
    _plot(history, folder / "loss.png")


def _scores(scores: dict[str, Any]) -> str:
    if not scores["sentences"]:
        return "The test split was empty, so the model was not scored."
    rows = [f"| {name} | {scores['before'][name]:.1%} | {rate:.1%} |" for name, rate in scores["after"].items()]
    lead = f"Greedy decoding of {scores['sentences']:,} test sentences, none of which was trained on.\n"
    return "\n".join([lead, "| | before | after |", "| --- | --- | --- |", *rows])


def _plot(history: History, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="tight")
    axes = figure.subplots()
    for name, label, style in (("loss", "training", ".-"), ("eval_loss", "evaluation", "o")):
        if rows := [row for row in history if name in row]:
            axes.plot([row["step"] for row in rows], [row[name] for row in rows], style, label=label)
    axes.set(xlabel="step", ylabel="loss per response token", yscale="log")
    axes.legend()
    figure.savefig(path, dpi=110)
