"""`pnm evaluate`."""

import contextlib
import json
import sys
from typing import Annotated, Any

import typer

from pnm_ray.cli.jobs import Encoding, Header, InputFormat
from pnm_ray.cli.options import expand_options
from pnm_ray.evaluation.options import Scoring
from pnm_ray.run.options import RunOptions

_NAMES = {
    "per": "PER",
    "per_with_silences": "PER with silences",
    "wer": "WER",
    "cer": "CER",
    "exact_match": "exact match",
}
_NOTES = {
    "without_reference": "have no reference, and were left out",
    "without_hypothesis": "have no hypothesis, and count as all deleted",
    "unreadable_hypothesis": "have an unreadable hypothesis, and count as all deleted",
}


@expand_options
def command(
    source: Annotated[str, typer.Argument(metavar="HYPOTHESES", help="Any job's OUTPUT, another corpus, or -.")],
    references: Annotated[
        str | None, typer.Argument(metavar="REFERENCES", help="Without it, they are a column of HYPOTHESES.")
    ] = None,
    hypothesis_column: Annotated[str | None, typer.Option(help="The column to score, if it is not obvious.")] = None,
    reference_column: Annotated[str | None, typer.Option(help="The column of right answers.")] = None,
    *,
    scoring: Scoring,
    in_order: Annotated[bool, typer.Option("--in-order", help="Pair rows in order, even if both have an id.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    encoding: Encoding = "utf-8",
    input_format: InputFormat = None,
    header: Header = True,
) -> None:
    """Score text or phones against references: PER, WER, CER and exact match."""
    from pnm_ray.evaluation.api import evaluate_files
    from pnm_ray.run.stream import spooled

    piped = spooled(sys.stdin.buffer, RunOptions(input_format=input_format))
    with piped if source == "-" else contextlib.nullcontext(source) as path:
        result = evaluate_files(
            path,
            references,
            scoring,
            hypothesis_column=hypothesis_column,
            reference_column=reference_column,
            in_order=in_order,
            encoding=encoding,
            input_format=input_format,
            header=header,
        )
    print(json.dumps(result, indent=2, ensure_ascii=False) if as_json else _describe(result))


def _describe(result: dict[str, Any]) -> str:
    columns = f"{result['hypothesis_column']!r} against {result['reference_column']!r}"
    lines = [f"{result['rows']:,} rows of {result['kind']}: {columns}"]
    lines += [f"{result[name]:,} {note}" for name, note in _NOTES.items() if result[name]]
    for name, score in result["scores"].items():
        low, high = score["interval"]
        counts = f"{score['count']:,} of {score['of']:,}"
        lines.append(f"{_NAMES[name]:<18}{score['rate']:>7.2%}  95% interval {low:.2%} to {high:.2%}  ({counts})")
    edits = result["edits"]
    lines.append(", ".join(f"{edits[name]:,} {name}" for name in ("substitutions", "deletions", "insertions")))
    for edit in edits["commonest"]:
        lines.append(f"{edit['count']:>8,}  {edit['reference'] or '(nothing)'} -> {edit['hypothesis'] or '(nothing)'}")
    return "\n".join(lines)
