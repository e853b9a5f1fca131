"""`pnm label`."""

from pnm_ray.cli.jobs import job_command
from pnm_ray.labelling.options import LabelJobOptions
from pnm_ray.task import Task
from pnm_ray.tuned.options import TunedOptions, label_task


@job_command
def command(options: LabelJobOptions, tuned: TunedOptions) -> Task:
    """Turn text into phones."""
    return label_task(options, tuned)
