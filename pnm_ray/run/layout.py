"""The columns of a job's output."""

from dataclasses import dataclass

import pyarrow as pa

from pnm_ray.columns import column_at, is_text, match_column, nested_fields
from pnm_ray.corpus.read import SOURCE_FIELDS
from pnm_ray.errors import PnmError
from pnm_ray.task import ERROR, Task

# Beside one of these sets, an `error` column is an earlier pnm job's.
_JOB_COLUMNS = ({"phonemes", "skipped"}, {"decoded"}, {"words", "phones", "score"})


@dataclass(frozen=True)
class Layout:
    """A task bound to its input's columns."""

    task: Task
    input_schema: pa.Schema
    prefix: str
    # The input is an earlier job's output: its failed rows keep their errors, and new ones join them.
    continues_errors: bool
    # Paths into struct columns that the options name, such as `translation.en`.
    nested_columns: tuple[str, ...] = ()

    @classmethod
    def of(cls, task: Task, schema: pa.Schema, prefix: str = "", keeps_input: bool = True) -> "Layout":
        nested = _chosen_nested_fields(task, schema)
        task = task.bind(pa.schema([*schema, *nested]))
        names = set(schema.names)
        continues = (
            ERROR in names
            and any(columns <= names for columns in _JOB_COLUMNS)
            and (is_text(schema.field(ERROR).type) or pa.types.is_null(schema.field(ERROR).type))
        )
        layout = cls(task, schema, prefix, continues, tuple(field.name for field in nested))
        added = [field.name for field in layout.added_fields] if keeps_input else []
        clashes = [name for name in added if name in names and not (continues and name == ERROR)]
        if clashes:
            raise PnmError(
                f"the input already has a column {', '.join(map(repr, clashes))}, and pnm never overwrites one;"
                f" give the new columns other names with --prefix, such as --prefix {prefix}{task.name}_"
            )
        if reserved := [field.name for field in SOURCE_FIELDS if field.name in names]:
            raise PnmError(f"the column name {reserved[0]!r} is reserved; rename it in the input")
        return layout

    @property
    def added_fields(self) -> list[pa.Field]:
        fields = [*self.task.added_fields(), pa.field(ERROR, pa.string())]
        return [field.with_name(self.prefix + field.name) for field in fields]

    @property
    def schema(self) -> pa.Schema:
        added = self.added_fields
        return pa.schema([field for field in self.input_schema if field.name != added[-1].name] + added)

    def stage_input(self, rows: pa.Table) -> pa.Table:
        """The rows with each chosen nested field as a column of its own."""
        for name in self.nested_columns:
            rows = rows.append_column(name, column_at(rows, name))
        return rows

    def join(self, rows: pa.Table, results: pa.Table) -> pa.Table:
        schema = self.schema
        kept = [rows.column(name) for name in schema.names[: len(schema) - results.num_columns]]
        return pa.Table.from_arrays([*kept, *results.columns], schema=schema)


def _chosen_nested_fields(task: Task, schema: pa.Schema) -> list[pa.Field]:
    nested = pa.schema([field for field in nested_fields(schema) if field.name not in schema.names])
    values = [item for value in vars(task).values() for item in (value if isinstance(value, tuple) else [value])]
    names = (match_column(nested, [value]) for value in values if isinstance(value, str))
    return [nested.field(name) for name in dict.fromkeys(names) if name]
