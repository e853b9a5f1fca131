"""What an OUTPUT's name asks for: one file of some format, or a folder."""

from pnm_ray.corpus.discover import COMPRESSIONS, FORMATS
from pnm_ray.corpus.write import FILE_FORMATS
from pnm_ray.errors import PnmError

_EXPORTS = ("textgrid", "srt", "vtt", "ctm")
_OTHER_FILES = (
    *FORMATS,
    *COMPRESSIONS,
    *("xlsx", "xls", "ods", "feather", "orc", "avro", "npy", "npz", "h5", "hdf5", "pkl", "pickle", "pt", "db"),
    *("sqlite", "zip", "tar", "tgz", "xml", "html", "yaml", "yml", "md", "log", "lab", "dict", "ass", "eaf", "rttm"),
    *("wav", "flac", "mp3", "png", "pdf"),
)


def file_format(url: str) -> str | None:
    """None for a folder."""
    ending = _ending(url)
    return ending if ending in FILE_FORMATS else None


def refuse_unwritten_format(url: str) -> None:
    """Nobody who names `out.srt` wants a folder of Parquet."""
    ending = _ending(url)
    if ending in FILE_FORMATS or ending not in (*_EXPORTS, *_OTHER_FILES):
        return
    way_out = f"end its name in {', '.join(f'.{name}' for name in FILE_FORMATS)}, or name a folder"
    if ending in _EXPORTS:
        way_out += f", and give `pnm align` --export {ending}"
    elif ending in ("txt", "text"):
        way_out = f"for a line for each row, leave out OUTPUT and redirect with >; or {way_out}"
    kind = "compressed" if ending in COMPRESSIONS else f".{ending}"
    raise PnmError(f"OUTPUT cannot be a {kind} file; {way_out}")


def refuse_job_folder(url: str) -> None:
    """Ray runs a submitted job in a temporary copy of its working directory, and deletes that afterwards."""
    if "/runtime_resources/working_dir_files/" in url:
        raise PnmError(
            "OUTPUT is inside the job's temporary working directory, which Ray deletes;"
            " give an s3:// URL or an absolute path on shared storage"
        )


def _ending(url: str) -> str:
    _, dot, ending = url.rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""
