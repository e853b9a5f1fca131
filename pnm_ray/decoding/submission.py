"""The Brain-to-text competition's submission file."""

import pyarrow as pa

from pnm_ray import storage
from pnm_ray.columns import match_column, text_values
from pnm_ray.corpus.ownership import OwnedFile, Reads
from pnm_ray.corpus.read import read_corpus
from pnm_ray.corpus.write import write_part
from pnm_ray.errors import PnmError
from pnm_ray.evaluation.words import scored_words
from pnm_ray.text.scripts import closed_up


def claim_submission(destination: str, reads: Reads) -> OwnedFile:
    """`reads` includes the job's OUTPUT, which the submission is made from."""
    url = storage.absolute(destination)
    if not url.lower().endswith(".csv"):
        raise PnmError(f"--submission names a .csv file, not {destination}")
    # OUTPUT may not exist yet, and a new file in an INPUT folder would be read by the next run.
    if any(path not in (None, "-") and storage.lies_in(url, storage.absolute(path)) for path in reads if path):
        raise PnmError(f"--submission must lie outside INPUT, OUTPUT and all else that the job reads: {destination}")
    return OwnedFile(url)


def write_submission(output: str, target: OwnedFile, column: str) -> None:
    """Write `id,text` for each row of a job's `output`. Rows are numbered from 0 unless they have an `id`.

    The text has no capitals or punctuation, and is empty for a row that failed.
    """
    written = 0
    with target.open() as file:
        for number, table in enumerate(read_corpus(output, (column,))):
            own = match_column(table.schema, ["id"])
            ids = table.column(own) if own else pa.array(range(written, written + len(table)), pa.int64())
            texts = [closed_up(" ".join(scored_words(text or ""))) for text in text_values(table, column).to_pylist()]
            write_part(pa.table({"id": ids, "text": pa.array(texts, pa.string())}), "csv", file, first=number == 0)
            written += len(table)
