"""`deadload gate`, and installing it."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from ...core.errors import UsageError
from ...rules.agents import AGENTS
from ..judging import config_option, python_option, test_option

if TYPE_CHECKING:
    from ...check.gate.stop import HookResponse

_BUDGET_SECONDS = 30


class _Hook(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Report a wrong option without exit code 2, which would block the agent at every stop."""
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            from ...check.gate.stop import refuse

            error.show()
            _reply_and_exit(refuse(f"The hook's command is wrong: {error.format_message()}"))


@click.group("gate", cls=_Hook, invoke_without_command=True)
@config_option
@python_option
@test_option
@click.option(
    "--budget",
    type=click.FloatRange(min=1),
    default=_BUDGET_SECONDS,
    metavar="SECONDS",
    help=f"The time to answer in. [default: {_BUDGET_SECONDS}]",
)
@click.pass_context
def command(
    ctx: click.Context, config: Path | None, python: str | None, test: str | None, budget: float
) -> None:
    """Answer a coding agent's stop hook, which gives its JSON on standard input.

    The agent is sent back once, on a proven finding or a source change with no relevant test.
    You are told if it could not finish. The exit code is always 0.

    \b
    Examples:
      deadload gate install claude
      echo '{"session_id": "trial-1"}' | deadload gate
    """
    if ctx.invoked_subcommand:
        return
    if sys.stdin.isatty():
        click.echo(ctx.get_help())
        return

    from ...check.gate.stop import Judgement, respond

    def judge(root: Path, base: str, message: str | None, end: float) -> Iterator[Judgement]:
        from ...check.gate.examine import examine, unfinished
        from ...core.project import open_project
        from ...report.agent import objections

        project = open_project(root, config=config, python=python, base=base, test=test)
        for report in examine(project, message, max(0, end - time.monotonic())):
            yield Judgement(objections(report), unfinished(report))

    _reply_and_exit(respond(judge, budget))


@command.command()
def start() -> None:
    """Answer the hook at a session's start: record the commit that the agent begins at."""
    from ...check.gate.stop import respond

    _reply_and_exit(respond(lambda *_: (), _BUDGET_SECONDS, starts=True))


def _for_an_agent(function: Callable[..., None]) -> click.Command:
    folder = click.Path(exists=True, file_okay=False, path_type=Path)
    for decorate in (
        click.option("--user", is_flag=True, help="In your own settings, for every project."),
        click.argument("project", required=False, type=folder),
        click.argument("agent", type=click.Choice(list(AGENTS), case_sensitive=False)),
    ):
        function = decorate(function)
    return command.command()(function)


@_for_an_agent
def install(agent: str, project: Path | None, user: bool) -> None:
    """Add the gate to an agent's settings, keeping all else there.

    Run it again to mend a hook whose program is no longer found. --user follows CLAUDE_CONFIG_DIR,
    CODEX_HOME, COPILOT_HOME and GEMINI_CLI_HOME.

    \b
    Examples:
      deadload gate install claude
      deadload gate install codex --user
    """
    from ...check.gate import install as hooks

    file = _settings_file(agent, project, user)
    if hooks.install(AGENTS[agent], file):
        click.echo(f"Installed the gate in {file}. {AGENTS[agent].afterwards}".strip())
        if not user and (program := hooks.program()) != "deadload":
            click.echo(
                f"It runs {program}, since no deadload is on PATH outside a virtual environment. "
                "To share the file, install deadload with pipx or `uv tool`, and edit the command."
            )
    else:
        click.echo(f"The gate is already in {file}.")


@_for_an_agent
def uninstall(agent: str, project: Path | None, user: bool) -> None:
    """Take the gate out of an agent's settings."""
    from ...check.gate import install as hooks

    file = _settings_file(agent, project, user)
    removed = hooks.uninstall(AGENTS[agent], file)
    click.echo(f"Removed the gate from {file}." if removed else f"The gate is not in {file}.")


def _settings_file(agent: str, project: Path | None, user: bool) -> Path:
    if user and project:
        raise UsageError("--user is for every project, and PROJECT for one. Give one of them.")
    if user:
        return AGENTS[agent].user_settings()
    return (project or Path()) / AGENTS[agent].project_file


def _reply_and_exit(answer: "HookResponse") -> NoReturn:
    """Reply and exit without waiting for unfinished checks. Supervisors end their processes."""
    if answer.notice:
        print(answer.notice, file=sys.stderr, flush=True)  # Cursor shows no more than this.
    print(answer.reply, flush=True)
    os._exit(0)
