"""The command line. Modules are imported on first use, because imports are most of a command's time."""

import gc
import os
import sys
from collections.abc import Sequence

import click

from ..base.errors import LogcastError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Errors are one sentence on standard error."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    # The matrices are small, and idle BLAS threads would spin on the cores that the fits need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        if not arguments or (arguments[0].startswith("--") and arguments[0] != "--help"):
            from .serve import serve_dashboard

            return serve_dashboard(arguments)
        gc.set_threshold(50_000)  # a command's imports create many objects and little garbage
        from .commands import COMMANDS

        return int(COMMANDS.main(arguments, "logcast", standalone_mode=False) or 0)
    except LogcastError as error:
        message = str(error)
    except click.ClickException as error:
        message = f"{error.format_message()} See logcast --help."
    except click.Abort, KeyboardInterrupt:
        return 130
    print(message, file=sys.stderr)
    return 1
