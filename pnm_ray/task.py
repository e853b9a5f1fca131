"""The contract between a job (label, decode, align) and whatever runs it."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

import pyarrow as pa

ERROR = "error"
# Where each row came from. Runners add these to a stage's input and leave them out of the output.
SOURCE_FILE = "__file"
SOURCE_LINE = "__line"
# In the metadata of a table from `list_input`: a JSON list of the files that gave no row, for the summary.
IGNORED_FILES = b"ignored_files"


class Stage(ABC):
    """Built once per worker, then called on batches. It knows nothing of corpus files, Ray or the terminal."""

    @abstractmethod
    def __call__(self, table: pa.Table) -> pa.Table:
        """Return the task's `added_fields` and `error` (null, or `reason: detail`), one row for each row in.

        A row's result never depends on the rest of its batch. `PnmError`, `OSError` and faults of the machine
        stop the job; after any other exception the runner halves the batch until it finds the row at fault.
        """

    def take_counts(self) -> dict[str, Counter[str]]:
        """Named tallies for the summary since the last call, such as the guessed words."""
        return {}


@dataclass(frozen=True, kw_only=True)
class Task(ABC):
    """A job's options. Fields are JSON values, since they decide whether a rerun may resume an output.

    A task is built on the driver and pickled to workers: its module imports nothing heavy, and
    `__post_init__` raises `PnmError` for options that cannot work.
    """

    name: ClassVar[str]
    # Fields that may name a local file or folder. Its content counts as an option, and it is sent to workers.
    file_fields: ClassVar[tuple[str, ...]] = ()
    # Fields that change no result, and so never keep a rerun from resuming.
    neutral_fields: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def column_names(self) -> tuple[str, ...]:
        """Names that the main input column may have, best first. They also locate a CSV header under a title."""

    @abstractmethod
    def bind(self, schema: pa.Schema) -> Self:
        """Return the task with its input columns chosen from `schema` (see `columns.find_column`)."""

    @abstractmethod
    def required_columns(self) -> tuple[str, ...]:
        """The bound columns that must hold a value. A row with a null there fails before it reaches the stage."""

    @abstractmethod
    def added_fields(self) -> list[pa.Field]:
        """The columns that the stage returns, without `error`."""

    @abstractmethod
    def build(self) -> Stage:
        """Load what the job needs. Called once per worker, on the bound task."""

    @abstractmethod
    def seconds_per_megabyte(self) -> float:
        """Rough worker time for a megabyte of input rows. It sizes shards and decides whether Ray pays."""

    def line_column(self) -> str | None:
        """The column that is a row's whole answer on standard output and for plain Python input.

        None means that the answer is all the added columns.
        """
        return None

    def wants_gpu(self) -> bool:
        """Whether the stage runs a model that gains from a GPU."""
        return False

    def build_feeder(self) -> Stage | None:
        """A CPU stage that returns extra columns for the main stage. On Ray it runs ahead, in its own tasks."""
        return None

    def locate_input(self, source: str) -> str:
        """The tables to read for `source`, such as the one manifest in a published corpus's folder."""
        return source

    def list_input(self, source: str, encoding: str) -> pa.Table | None:
        """The rows of an input that is not a table file, such as a Kaldi folder. None for ordinary input."""
        return None

    def sampled(self, shards: Iterator[pa.Table]) -> Self:
        """The bound task after a look at rows from all over its input. Only the `shards` that it takes are read."""
        return self

    def models(self) -> dict[str, str | None]:
        """The version, by name, of each model that is neither shipped with pnm nor one of `file_fields`.

        `provenance` has `hub_revision` and `package_version` for this. An output is never resumed under other
        versions. None means that the version is unknown.
        """
        return {}

    def names_files(self) -> bool:
        """Whether rows name files that the stage reads, such as audio."""
        return False

    def named_files(self, table: pa.Table) -> list[str]:
        """The paths and s3:// URLs of those files. A rerun does not resume over one that has changed."""
        return []
