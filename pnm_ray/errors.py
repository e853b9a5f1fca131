"""The errors that users are meant to read."""

import importlib.util


class PnmError(Exception):
    """The job cannot go on. The message names the cause and the way out, and is shown without a traceback."""


class RowError(ValueError):
    """One row has no result. Word it `reason: detail`: the summary counts failures by the reason."""


def require_extra(extra: str, *modules: str) -> None:
    """Raise with the install command unless all `modules` are installed. Imports none of them."""
    missing = [module for module in modules if importlib.util.find_spec(module) is None]
    if missing:
        raise PnmError(f"this needs {', '.join(missing)}; in the pnm_ray checkout, run: pip install '.[{extra}]'")
