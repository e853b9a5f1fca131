"""The `pnm` command."""

import atexit
import gc
import importlib
import os
import sys
import traceback
from collections.abc import Sequence

import typer

from pnm_ray.errors import PnmError

# Each is `pnm_ray.cli.NAME`, with a `command` function or, for a group, a Typer `app`.
COMMANDS = (
    "label",
    "decode",
    "tune",
    "align",
    "segment",
    "report",
    "train",
    "evaluate",
    "kit",
    "lm",
    "aligner",
    "languages",
    "draw",
)


def build_app(names: Sequence[str] = COMMANDS) -> typer.Typer:
    settings = {"help_option_names": ["-h", "--help"]}
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, context_settings=settings
    )

    @app.callback()
    def root() -> None:
        """Phonemise, decode and force-align speech corpora, and train the models for it."""

    for name in names:
        module = importlib.import_module(f"pnm_ray.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name)(module.command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Exit with 0, 1 when over 5% of rows failed, 2 when the job could not run, or 130 when interrupted."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    _spare_needless_work(arguments[:1] == ["label"])
    try:
        if sys.platform == "win32":
            raise PnmError("pnm runs on Linux and macOS; on Windows, use WSL")
        # Loading only the command in use keeps start-up short.
        app = build_app([name for name in COMMANDS if [name] == arguments[:1]] or COMMANDS)
        app(arguments, prog_name="pnm")
    except BrokenPipeError:
        os._exit(141)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        print(_describe(error), file=sys.stderr)
        sys.exit(2)


def _spare_needless_work(small_products: bool) -> None:
    """A job loads large dictionaries that hold no cycles, and makes few calls to BLAS."""
    # Idle BLAS threads otherwise spin for a while after NumPy's import and after each call.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    if small_products and "OMP_NUM_THREADS" not in os.environ:
        # Sharing out many small matrix products costs more than they do, and several times more on a busy machine.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _describe(error: Exception) -> str:
    from pnm_ray import storage

    if isinstance(error, PnmError | OSError) or storage.is_store_error(error):
        return storage.redact(f"pnm: {error}")
    if isinstance(error, MemoryError):
        return "pnm: memory ran out; rerun with more of it, or with fewer --workers"
    return storage.redact(f"{traceback.format_exc()}pnm: stopped by an unexpected error, which is a fault in pnm")
