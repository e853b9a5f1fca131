"""`pnm report`: a page about any job's output."""

from pnm_ray import storage
from pnm_ray.corpus.finished import FinishedOutput
from pnm_ray.corpus.ownership import OwnedFile
from pnm_ray.errors import PnmError
from pnm_ray.reporting.options import ReportOptions
from pnm_ray.reporting.page import Page, Table, render
from pnm_ray.task import ERROR

# Columns that tell the job of a table that was moved away from its records. A later job's come first.
_JOB_COLUMNS = {"align": {"words", "phones", "score"}, "decode": {"decoded"}, "label": {"phonemes", "skipped"}}


def write_report(source: str, destination: str | None, options: ReportOptions) -> str:
    """Returns the page's path or URL."""
    output = FinishedOutput(source)
    if destination and not destination.lower().endswith((".html", ".htm")):
        raise PnmError("PAGE must end in .html")
    target = OwnedFile(destination or f"{output.url}.html", [output.url, options.references])
    if output.job and not output.summary:
        raise PnmError(f"{output.url} is an unfinished output; rerun the job that writes it")
    job = output.job or _job_by_columns(output)
    page = _page(job, output, options)
    origin = f"From {storage.redact(output.summary['input'])}" if "input" in output.summary else ""
    target.write(render(f"pnm {job}: {output.url.rpartition('/')[2]}", origin, page))
    return target.url


def _job_by_columns(output: FinishedOutput) -> str:
    names = {name for table in [next(output.tables(), None)] if table for name in table.column_names}
    job = next((job for job, columns in _JOB_COLUMNS.items() if columns | {ERROR} <= names), None)
    if job is None:
        raise PnmError(f"{output.url} is no output of a pnm job")
    return job


def _page(job: str, output: FinishedOutput, options: ReportOptions) -> Page:
    """A job's page loads only what it needs."""
    if job == "align":
        from pnm_ray.alignment.results import Results
        from pnm_ray.reporting.alignments import alignment_page

        return alignment_page(Results(output.url, options.audio_root))
    if job == "segment":
        from pnm_ray.reporting.clips import clip_page

        return clip_page(output, options.audio_root)
    if job == "label":
        from pnm_ray.reporting.labels import label_page

        return label_page(output)
    if job == "decode":
        from pnm_ray.reporting.decodings import decoding_page

        return decoding_page(output, options)
    return _summary_page(output)


def _summary_page(output: FinishedOutput) -> Page:
    """For training and the like: what the job itself recorded."""
    records = {"Summary": output.summary, "Options": output.options}
    tables = [
        Table(title, ("name", "value"), [(name, str(value)[:500]) for name, value in record.items()])
        for title, record in records.items()
    ]
    return Page([], [*tables])
