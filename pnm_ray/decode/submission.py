"""The Brain-to-text competition's submission file."""

import pyarrow as pa

from pnm_ray.columns import match_column, text_values
from pnm_ray.corpus import storage
from pnm_ray.corpus.read import read_corpus
from pnm_ray.corpus.write import write_part
from pnm_ray.errors import PnmError
from pnm_ray.evaluate.edits import scored_words


def check_destination(destination: str, *others: str | None) -> None:
    """Refuse a file that is the job's INPUT or OUTPUT, or that holds something other than a submission."""
    url = storage.absolute(destination)
    if not url.lower().endswith(".csv"):
        raise PnmError(f"--submission names a .csv file, not {destination}")
    if any(other and f"{url}/".startswith(storage.absolute(other) + "/") for other in others):
        raise PnmError("--submission must lie outside INPUT and OUTPUT")
    if storage.stat(url) and storage.read_bytes(url, 0, 8).rstrip() not in (b"id,text", b""):
        raise PnmError(f"{destination} exists and is not a submission; choose another name")


def write_submission(output: str, destination: str, column: str) -> None:
    """Write `id,text` for each row of a job's `output`. Rows are numbered from 0 unless they have an `id`.

    The text has no capitals or punctuation, and is empty for a row that failed.
    """
    written = 0
    with storage.open_atomic(storage.absolute(destination)) as file:
        for number, table in enumerate(read_corpus(output, (column,))):
            own = match_column(table.schema, ["id"])
            ids = table.column(own) if own else pa.array(range(written, written + len(table)), pa.int64())
            texts = [" ".join(scored_words(text or "")) for text in text_values(table, column).to_pylist()]
            write_part(pa.table({"id": ids, "text": pa.array(texts, pa.string())}), "csv", file, first=number == 0)
            written += len(table)
