"""What describes a trained model: its card, recipe, metrics and loss plot.

Cards get published, so this one names no path, bucket or text of the user's.
"""

import json
from pathlib import Path
from typing import Any

import yaml

from pnm_ray.llm.loading import is_folder
from pnm_ray.run.train_output import History
from pnm_ray.training.llm.dataset import Dataset

_CARD = """---
{header}---

# {name}, fine-tuned for {alphabet} phonemes

One model for text to phonemes (T2P) and phonemes to text (P2T), trained with `pnm train`. `merged/` is the whole
model in bfloat16{adapter}. Its licence follows from the base model's and the training text's.

## Scores

{scores}

## Use

    pnm label sentences.txt --model FOLDER
    pnm decode phonemes.txt --model FOLDER

Without pnm, run this from the folder:

```python
from transformers import AutoModelForCausalLM, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained("merged")
model = AutoModelForCausalLM.from_pretrained("merged")


def ask(message):
    turns = [{{"role": "user", "content": message}}]
    prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_tensors="pt", return_dict=True)
    answer = model.generate(**prompt, max_new_tokens=256)[0, prompt["input_ids"].shape[1] :]
    return tokenizer.decode(answer).removesuffix(tokenizer.eos_token)


phonemes = ask({t2p!r} + "hello world")
print(phonemes)
print(ask({p2t!r} + phonemes))
```
{adapter_code}
## Training

{summary[steps]:,} steps and {summary[tokens]:,} tokens, to a loss of {summary[loss]:.3f}. The weights are those of \
step {summary[best_step]:,}.
The corpus had \
{summary[rows]:,} rows, of which {summary[failed]:,} could not be used.
Its phonemes {labels}. Split by a hash of the text, it gave {pairs[train]:,} training, {pairs[eval]:,} evaluation and \
{pairs[test]:,} test pairs.

![The loss at each step](loss.png)

```yaml
{settings}```
"""
_ADAPTER_CODE = """
The adapter has rows for the new tokens, so the base model needs room for them before peft loads it:

```python
from peft import PeftConfig, PeftModel
from transformers import GenerationConfig

tokenizer = AutoTokenizer.from_pretrained("adapter")
base = AutoModelForCausalLM.from_pretrained(PeftConfig.from_pretrained("adapter").base_model_name_or_path)
if len(tokenizer) > base.get_input_embeddings().num_embeddings:
    base.resize_token_embeddings(len(tokenizer), mean_resizing=False)
model = PeftModel.from_pretrained(base, "adapter")
model.generation_config = GenerationConfig.from_pretrained("merged")
print(ask({t2p!r} + "hello world"))
```
"""


def write_card(folder: Path, base: str, dataset: Dataset, summary: dict[str, Any], history: History) -> None:
    recipe, style = dataset.recipe, dataset.style
    name = "A local model" if is_folder(base) else base
    header = {
        "language": recipe.language.partition("-")[0],
        "pipeline_tag": "text-generation",
        "tags": ["phonemes", style.alphabet.lower()],
    }
    settings = recipe.model_dump(mode="json", exclude={"lora"} if recipe.method == "full" else None)
    card = _CARD.format(
        header=yaml.safe_dump(header | ({} if is_folder(base) else {"base_model": base})),
        name=name,
        adapter=", and `adapter/` the LoRA weights for peft" if recipe.method == "lora" else "",
        scores=_scores(summary["scores"]),
        alphabet=style.alphabet,
        t2p=style.t2p_prompt,
        p2t=style.p2t_prompt,
        adapter_code=_ADAPTER_CODE.format(t2p=style.t2p_prompt) if recipe.method == "lora" else "",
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
