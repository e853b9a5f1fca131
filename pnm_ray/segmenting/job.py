"""`pnm segment`: what must be known of the whole input is found first, then the rows are cut like any job's."""

from typing import Any

from pnm_ray.alignment.results import Results
from pnm_ray.corpus import output_names
from pnm_ray.corpus.discover import discover
from pnm_ray.errors import PnmError
from pnm_ray.lang import registry
from pnm_ray.run.executor import Executor
from pnm_ray.run.job import Progress, run_job
from pnm_ray.run.named_files import find_files
from pnm_ray.run.options import RunOptions
from pnm_ray.segmenting import crosstalk
from pnm_ray.segmenting.options import SegmentOptions
from pnm_ray.segmenting.output import ClipOutput
from pnm_ray.segmenting.task import SegmentTask

_FILES_LOOKED_FOR = 50


def segment(
    aligned: str,
    destination: str,
    options: SegmentOptions,
    run: RunOptions,
    progress: Progress | None = None,
    cluster: Executor | None = None,
) -> dict[str, Any]:
    """Returns the summary."""
    output = ClipOutput.of(destination, options.layout)
    output_names.refuse_job_folder(output.url)
    if output_names.file_format(output.url):
        raise PnmError("OUTPUT is a folder of clips, so it cannot have a table's ending; --layout chooses the format")
    results = Results(aligned, options.audio_root)
    head = next(results.tables(), None)
    if head is None:
        raise PnmError(f"{results.url} has no rows")
    reader, before = results.reader(head), results.options
    holds_audio = any(isinstance(source, bytes | tuple) for source in reader.columns.sources(head.slice(0, 16)))
    may_share_recordings = bool(reader.columns.offset or reader.columns.cues) and not holds_audio
    task = SegmentTask(
        **vars(options),
        destination=output.url,
        reader=reader,
        files={file.url: number for number, file in enumerate(discover(results.url).files)},
        crosstalk=crosstalk.between_rows(results.rows()) if may_share_recordings else {},
        language=before.get("language") or registry.DEFAULT,
        allow_private_urls=before.get("allow_private_urls", False),
        lacks_stress=not any(map(before.get, ("stress", "phonemes_column", "language_folder"))),
        holds_audio=holds_audio,
    )
    _refuse_missing_audio(task.named_files(head) if task.names_files() else [])
    return run_job(task, results.url, output, run, progress, cluster)


def _refuse_missing_audio(files: list[str]) -> None:
    if files and not any(find_files(files[:: len(files) // _FILES_LOOKED_FOR + 1])):
        raise PnmError(f"the recordings are gone, such as {files[0]}; --audio-root says where relative paths start")
