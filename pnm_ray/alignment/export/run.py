"""`--export`: a finished output in other tools' formats. A rerun writes only what is missing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pnm_ray import storage
from pnm_ray.alignment.export.folder import FILES_OF_A_RECORDING, FILES_OF_THE_CORPUS, ExportFolder
from pnm_ray.alignment.results import Results
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.ownership import Reads
from pnm_ray.errors import PnmError

FORMATS = (*FILES_OF_A_RECORDING, *FILES_OF_THE_CORPUS)


class Report(NamedTuple):
    folder: str
    warnings: list[str]


def parse_formats(listed: str, output: str | None) -> list[str]:
    formats = list(dict.fromkeys(listed.lower().replace(",", " ").split()))
    if unknown := [name for name in formats if name not in FORMATS]:
        raise PnmError(f"cannot export {unknown[0]!r}; choose from {', '.join(FORMATS)}")
    if formats and output in (None, "-"):
        raise PnmError("--export writes beside OUTPUT; name one")
    return formats


def refuse_losing_corrections(output: str, reads: Reads, overwrite: bool) -> None:
    """Before the job starts. An output that is made anew takes its exports with it, so none may hold someone's work."""
    place = Output.at(output)
    is_gone = place.is_file and not storage.stat(place.url)
    if overwrite or is_gone or not storage.stat(f"{place.folder}/_summary.json"):
        ExportFolder(output, reads).refuse_changed()


def export(output: str, formats: Sequence[str], progress: Callable[[int, int], None] = lambda *_: None) -> Report:
    """With no `formats`, it only removes the exports of an output that has since been overwritten."""
    results = Results(output)
    if not results.options or not results.summary:
        raise PnmError(f"{results.url} is no finished output of `pnm align`")
    folder = ExportFolder(output)
    warnings = [f"the earlier output's exports were removed from {folder.url}"] * folder.remove_if_stale(results)
    if formats:
        from pnm_ray.alignment.export.writer import ExportWriter

        folder.claim(results)
        warnings += ExportWriter(results, folder, formats).write(progress)
    return Report(folder.url, warnings)
