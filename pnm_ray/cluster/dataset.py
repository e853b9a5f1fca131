"""A task as a step of the user's own `ray.data.Dataset`."""

import pyarrow as pa
import ray
import ray.data

from pnm_ray.cluster.shipping import ShippedTask
from pnm_ray.cluster.worker import actor_resources, keep_to_grant
from pnm_ray.run.api import with_source
from pnm_ray.run.layout import Layout
from pnm_ray.run.rows import FedStage, RowProcessor
from pnm_ray.run.user_files import with_absolute_paths
from pnm_ray.task import Task

# A worker process outlives its tasks, and keeps its stage between them.
_loaded: dict[Task, FedStage] = {}


def _apply(batch: pa.Table, shipped: ShippedTask, prefix: str) -> pa.Table:
    keep_to_grant()
    layout = Layout.of(shipped.unpack(), batch.schema, prefix)
    if layout.task not in _loaded:
        _loaded.clear()
        _loaded[layout.task] = FedStage(layout.task)
    results, _ = RowProcessor(layout, _loaded[layout.task])(with_source(batch, ""))
    return layout.join(batch, results)


class _Apply:
    def __call__(self, batch: pa.Table, shipped: ShippedTask, prefix: str) -> pa.Table:
        return _apply(batch, shipped, prefix)


def apply_to_dataset(task: Task, dataset: ray.data.Dataset, prefix: str) -> ray.data.Dataset:
    schema = dataset.schema(fetch_if_missing=False)
    if schema is not None and isinstance(schema.base_schema, pa.Schema):
        # Where the columns are known, a wrong one is an error now rather than at execution.
        Layout.of(task, schema.base_schema, prefix)
    cpus, gpus = actor_resources(task, None)
    # Tasks, unlike a pool of actors, never hold the CPUs that the dataset's earlier steps need.
    result = dataset.map_batches(
        _Apply if gpus else _apply,
        fn_args=(ShippedTask.pack(with_absolute_paths(task)), prefix),
        batch_size=None,
        batch_format="pyarrow",
        zero_copy_batch=True,
        num_cpus=cpus,
        num_gpus=gpus,
    )
    result.context.execution_options.preserve_order = True
    return result
