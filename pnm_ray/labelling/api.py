"""`pnm_ray.label`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pnm_ray.task import Task


def label_task(**options: Any) -> "Task":
    """The task for `pnm label`'s options."""
    from pnm_ray.labelling.task import LabelTask

    if model := options.pop("model", None):
        from pnm_ray.tuned.tasks import ModelLabelTask

        return ModelLabelTask(model=model, **options)
    return LabelTask(**options)


def label(data: Any, *, prefix: str = "", **options: Any) -> Any:
    """Turn text into phones. `options` are those of `pnm label`, such as `language`, `format` and `words`.

    A string gives its phones, a list a list of them, and an Arrow table or a `ray.data.Dataset` the same with the
    job's columns added. With `words=True`, a string's answer is a dict of those columns.
    """
    import pyarrow as pa

    from pnm_ray.run.api import apply_to_table, apply_to_values, is_tabular

    task = label_task(**options)
    if is_tabular(data):
        return apply_to_table(task, data, prefix)
    single = isinstance(data, str)
    texts = pa.array([data] if single else data, pa.string())
    return apply_to_values(task, pa.table({options.get("text_column") or "text": texts}), single)
