"""The options with which `label` and `decode` run a fine-tuned model, and the task that they then call for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from pnm_ray.errors import PnmError
from pnm_ray.llm.sampling import GROUP, Sampling
from pnm_ray.options import Option, declared

if TYPE_CHECKING:
    from pnm_ray.decoding.options import DecodeOptions
    from pnm_ray.labelling.options import LabelJobOptions
    from pnm_ray.task import Task


@dataclass(frozen=True, kw_only=True)
class TunedOptions(Sampling):
    model: Annotated[
        str | None, Option("The OUTPUT of `pnm train`, an adapter, a merged model or a hub name.", GROUP)
    ] = None
    draft: Annotated[bool, Option("Speculate from the lexicon's answer: the same result, sooner.", GROUP)] = True

    def __post_init__(self) -> None:
        given = [field.flag for field in declared(TunedOptions) if getattr(self, field.name) != field.default]
        if given and not self.model:
            raise PnmError(f"{given[0]} needs a model; give it with --model")


def label_task(options: "LabelJobOptions", tuned: TunedOptions) -> "Task":
    if tuned.model:
        from pnm_ray.tuned.tasks import ModelLabelTask

        return ModelLabelTask(**vars(options), **vars(tuned))
    from pnm_ray.labelling.task import LabelTask

    return LabelTask(**vars(options))


def decode_task(options: "DecodeOptions", tuned: TunedOptions) -> "Task":
    if tuned.model:
        from pnm_ray.tuned.tasks import ModelDecodeTask

        return ModelDecodeTask(**vars(options), **vars(tuned))
    from pnm_ray.decoding.task import DecodeTask

    return DecodeTask(**vars(options))
