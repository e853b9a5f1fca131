"""The `pnm` command."""

import importlib
import os
import sys
from collections.abc import Sequence

import typer

from pnm_ray.errors import PnmError

# Each is `pnm_ray.cli.NAME`, with a `command` function or, for a group, a Typer `app`.
COMMANDS = ("label", "decode", "align", "train", "evaluate", "kit", "lm", "aligner", "draw")


def build_app(names: Sequence[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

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
    # Loading only the command in use keeps start-up short.
    app = build_app([name for name in COMMANDS if [name] == arguments[:1]] or COMMANDS)
    try:
        app(arguments, prog_name="pnm")
    except BrokenPipeError:
        os._exit(141)
    except Exception as error:
        from pnm_ray.corpus import storage

        if not isinstance(error, PnmError | OSError) and not storage.is_store_error(error):
            raise
        print(f"pnm: {storage.redact(str(error))}", file=sys.stderr)
        sys.exit(2)
