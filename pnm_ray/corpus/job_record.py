"""`_job.json`: what an output is made from, and whether a run may go on with it.

Version 2 added `models`. An output of version 1 is still read, but no shard is added to it.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from pnm_ray import storage
from pnm_ray.errors import PnmError

FORMAT_VERSION = 2

JobRecord = dict[str, Any]


def as_stored(job: JobRecord) -> JobRecord:
    return dict(json.loads(json.dumps({"format_version": FORMAT_VERSION, **job})))


def digest(job: JobRecord | None) -> str:
    return hashlib.sha256(json.dumps(job, sort_keys=True).encode()).hexdigest()[:16]


def other_models(stored: JobRecord, job: JobRecord) -> list[str]:
    """The names of the models that differ. A version that is unknown on either side is taken to be the same."""
    before, now = stored.get("models", {}), job.get("models", {})
    return [name for name in now if name not in before or (before[name] != now[name] and before[name] and now[name])]


def difference(stored: JobRecord, job: JobRecord, defaults: Mapping[str, Any]) -> str | None:
    """What else the output was made from, apart from models. An option that it predates had its default."""
    if stored.get("job") != job["job"]:
        return f"another job ({stored.get('job')})"
    # Version 1 stored None for some defaults that now have a name.
    chosen = {
        name: value for name, value in stored.get("options", {}).items() if value is not None or "models" in stored
    }
    before, now = json.loads(json.dumps(defaults)) | chosen, job["options"]
    changed = [name for name in now if not _agrees(before.get(name), now[name])]
    changed += [name for name, value in stored.get("options", {}).items() if value and name not in now]
    # Another version may word the same options, or cut the same input, in another way.
    doubt = " or by another version of pnm" if other_models(stored, job) else ""
    if changed:
        return f"other options ({', '.join(f'{name} was {before.get(name)!r}' for name in changed)}){doubt}"
    if any(stored.get(name) != job.get(name) for name in ("input", "shards")):
        return f"other input{doubt}"
    if stored.get("named_files") != job.get("named_files") and "models" in stored:
        return "files that the input names and that have since changed, appeared or gone"
    return None


def _agrees(before: Any, now: Any) -> bool:
    if isinstance(before, dict) and isinstance(now, dict):
        return all(_agrees(before.get(name), value) for name, value in now.items())
    return bool(before == now)


def read_json(url: str) -> dict[str, Any] | None:
    """One of an output's records, or None if it is not there."""
    try:
        return dict(json.loads(storage.read_bytes(url)))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, TypeError):
        raise PnmError(f"{url} is damaged; delete the output, or choose another") from None
