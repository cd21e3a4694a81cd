"""The `deadload` program. It loads only the command that is asked for."""

import gc
import importlib
import os
import pkgutil
import signal
import sys
from types import FrameType
from typing import Any, NoReturn

import click

from ..core.errors import NotEvaluated, UsageError
from ..core.version import __version__
from . import commands

_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, _interrupt)
        try:
            return super().invoke(ctx)
        except (UsageError, NotEvaluated) as error:
            _refuse(str(error), 2 if isinstance(error, UsageError) else 3)
        except BrokenPipeError:
            raise  # The reader closed the pipe, which click handles quietly.
        except OSError as error:
            _refuse(f"{error}. Check the free space and the rights there, or set TMPDIR.", 3)
        except KeyboardInterrupt:
            click.echo("deadload: interrupted. The project is unchanged.", err=True)
            sys.exit(_INTERRUPTED)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception as error:  # Python would exit with 1, which here means findings.
            sys.excepthook(type(error), error, error.__traceback__)
            _refuse("this is a fault of deadload's own, and no verdict. Please report it.", 3)
        finally:
            gc.freeze()  # Skip the garbage collection at exit, which is slow after a large audit.


def _refuse(message: str, code: int) -> NoReturn:
    from ..report.text import printable

    click.echo(f"deadload: {printable(message)}", err=True)
    sys.exit(code)


def _interrupt(number: int, _: FrameType | None) -> None:
    """Clean up on the first signal. On the second, exit and let the supervisors clean up."""
    signal.signal(number, lambda *_: os._exit(_INTERRUPTED))
    raise KeyboardInterrupt


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="deadload")
def main() -> None:
    """Tell whether a coding agent's delivery is real. Start with `deadload check`.

    Exit codes: 0 nothing found, 1 findings, 2 wrong usage or settings, 3 not evaluated.

    NO_COLOR=1 turns colour off. For completion, add to your shell's start-up file:

    \b
    bash 4.4+  eval "$(_DEADLOAD_COMPLETE=bash_source deadload)"
    zsh        eval "$(_DEADLOAD_COMPLETE=zsh_source deadload)"
    fish       _DEADLOAD_COMPLETE=fish_source deadload | source
    """
