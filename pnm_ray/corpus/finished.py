"""A job's finished output, opened for reading."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from pnm_ray.corpus.job_record import read_json
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.read import read_corpus


class FinishedOutput:
    """The job's name, options and summary are empty for a table that was moved away from its records."""

    def __init__(self, destination: str) -> None:
        output = Output.at(destination)
        record = read_json(output.job_url) or {}
        self.url = output.url
        self.job: str = record.get("job", "")
        self.options: dict[str, Any] = record.get("options", {})
        self.summary: dict[str, Any] = read_json(f"{output.folder}/_summary.json") or {}

    def tables(self) -> Iterator[pa.Table]:
        """Its rows in order, a few megabytes at a time."""
        return (table for table in read_corpus(self.url) if len(table))
