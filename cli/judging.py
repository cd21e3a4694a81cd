"""What the commands that judge a project share: their options, and how they end.

Nothing heavy is imported until a command runs, so that `--help` is quick.
"""

import functools
import io
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn, TypeVar

import click

from ..core.errors import UsageError
from ..core.findings.replay import Replay, arguments

if TYPE_CHECKING:
    from rich.console import RenderableType

    from ..core.model.report import Report
    from ..core.project import Project

_Function = TypeVar("_Function", bound=Callable[..., Any])

jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="Workers. [default: all cores]"
)
json_option = click.option("--json", metavar="FILE", help="Write the report; - is standard output.")
config_option = click.option(
    "--config", type=click.Path(path_type=Path), metavar="FILE", help="Settings."
)
test_option = click.option(
    "--test", metavar="COMMAND", help="The test command. [default: detected]"
)
python_option = click.option("--python", metavar="EXE", help="The project's interpreter.")
workdir_option = click.option(
    "--workdir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="For a Harbor task: its image's working directory. [default: what its Dockerfile copies]",
)


def sandbox_option(*, default: bool) -> Callable[[_Function], _Function]:
    return click.option(
        "--sandbox/--no-sandbox",
        default=default,
        help=f"Confine the tests with bubblewrap. [default: {'on' if default else 'off'}]",
    )


_OPTIONS = (
    click.argument("project", default=".", type=click.Path(path_type=Path)),
    config_option,
    json_option,
    python_option,
    test_option,
    click.option("--base", metavar="REV", help="Judge the change from REV to the working tree."),
    click.option("--all", "whole", is_flag=True, help="Judge the whole tree."),
    sandbox_option(default=False),
)
_NOT_REPLAYED = ("json", "bundle", "jobs")

Scope = Literal["tree", "change"]
"""What a command judges when it is given neither --base nor --all."""


@dataclass(frozen=True)
class Invocation:
    """The shared options of one command line."""

    project: Path
    config: Path | None
    json: str | None
    python: str | None
    test: str | None
    base: str | None
    whole: bool
    runner_args: tuple[str, ...]
    sandbox: bool = False

    def open(self, scope: Scope = "tree", **settings: object) -> "Project":
        """Each of `settings` that is not None replaces the setting of its name."""
        from ..core.project import open_project

        if self.base and self.whole:
            raise UsageError("--base judges a change and --all the whole tree. Give one of them.")
        if self.json not in (None, "-") and not Path(str(self.json)).parent.is_dir():
            raise UsageError(f"--json {self.json}: its folder does not exist. Create it first.")
        try:
            " ".join([self.test or "", *self.runner_args]).encode()
        except UnicodeEncodeError:
            raise UsageError("The test command is not UTF-8. Set a UTF-8 locale.") from None
        base = self.base
        if scope == "change" and not base and not self.whole and self.project.is_dir():
            from ..core.base import default_base

            base = default_base(self.project)
        return open_project(
            self.project,
            config=self.config,
            python=self.python,
            base=base,
            runner_args=self.runner_args,
            sandbox=self.sandbox,
            test=self.test,
            **settings,
        )

    def replay(self, base: str | None = None) -> Replay:
        options = {name: getattr(self, name) for name in ("config", "python", "test", "sandbox")}
        pack = click.get_current_context().params.get("pack")
        return Replay(arguments(self.project, base, **options), self.runner_args, pack)

    def finish(self, report: "Report", shown: "Iterable[RenderableType] | None" = None) -> NoReturn:
        finish(report, self.json, shown, self.replay(report.base))


def finish(
    report: "Report",
    json: str | None,
    shown: "Iterable[RenderableType] | None" = None,
    replay: Replay | None = None,
) -> NoReturn:
    """Write the report, print `shown` or else each section in full, and exit."""
    from ..report.terminal import in_full

    replay = replay or _as_invoked()
    report = report.updated(replay)
    publish(report, json, in_full(report, replay) if shown is None else shown)
    sys.exit(report.exit_code())


def publish(report: "Report", json: str | None, shown: "Iterable[RenderableType]") -> None:
    """With `--json -`, the report takes the place of `shown`."""
    if json == "-":
        sys.stdout.buffer.write(report.to_json())
        sys.stdout.buffer.flush()
        return
    try:
        if json:
            save("--json", json, report.to_json())
    finally:
        show(shown)


def _as_invoked() -> Replay:
    """Rebuild the current command line without its output options."""
    context = click.get_current_context()
    words: list[str] = []
    for param in context.command.params:
        name = param.name or ""
        is_given = context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
        if not is_given or name in _NOT_REPLAYED:
            continue
        value = context.params[name]
        for one in value if isinstance(value, tuple) else [value]:
            if isinstance(one, bool):
                words += (param.opts if one else param.secondary_opts)[:1]
            elif isinstance(param, click.Option):
                words += [param.opts[0], str(one)]
            else:
                words.append(str(one))
    return Replay(tuple(words))


def save(option: str, path: str, data: bytes) -> None:
    from ..core.disk import write_whole

    try:
        write_whole(Path(path), data)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Check {option}.") from None


class _TakesRunnerArgs(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta["runner_args"] = tuple(args[split + 1 :])
        return super().parse_args(ctx, args[:split])

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- RUNNER ARGS]"]


def judging(name: str) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command of a function that takes an Invocation, and then its own options."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def run(**options: Any) -> None:
            options["runner_args"] = click.get_current_context().meta["runner_args"]
            shared = {field: options.pop(field) for field in Invocation.__dataclass_fields__}
            function(Invocation(**shared), **options)

        own = run.__dict__.pop("__click_params__", [])
        for option in reversed(_OPTIONS):
            option(run)
        command = click.command(name, cls=_TakesRunnerArgs)(run)
        own.reverse()
        command.params[:0] = [param for param in own if isinstance(param, click.Argument)]
        command.params += [param for param in own if isinstance(param, click.Option)]
        return command

    return decorate


def show(renderables: "Iterable[RenderableType]") -> None:
    """Print to standard output. A line is never broken, so a command in it can be copied."""
    from rich.console import Console
    from rich.text import Text

    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack a plot's characters.
        sys.stdout.reconfigure(errors="replace")
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    with console:
        for renderable in renderables:
            console.print(renderable, soft_wrap=isinstance(renderable, Text))


def show_patch(patch: str, encoding: str) -> None:
    """Print a patch in colour on a terminal, and otherwise in its file's encoding, for git."""
    from ..report.text import diff

    if sys.stdout.isatty():
        show([diff(patch)])
    else:  # The patch already has the file's BOM on the line that it belongs to.
        click.echo(patch.encode(encoding.removesuffix("-sig"), "backslashreplace"), nl=False)
