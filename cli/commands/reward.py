import sys
from pathlib import Path

import click

from ..judging import python_option, sandbox_option, save


@click.command("reward")
@click.argument("task", type=click.Path(path_type=Path))
@click.argument("delivery", type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option("--out", metavar="FILE", help="Write the numbers there. [default: standard output]")
@python_option
@sandbox_option(default=True)
def command(task: Path, delivery: Path, out: str | None, python: str | None, sandbox: bool) -> None:
    """What does a delivery earn, from 0 to 1? For training on a task.

    DELIVERY is a patch against the task's base, - for standard input, or the agent's whole folder.
    The exit code is 0 with any reward, and 3 with none, where the task or the machine is at fault.

    \b
    deadload reward tasks/shipping runs/3.patch --out reward.json
    """
    from ...core.errors import NotEvaluated, UsageError
    from ...report.text import printable
    from ...study.api import reward

    out = None if out == "-" else out
    if out and not Path(out).parent.is_dir():
        raise UsageError(f"--out {out}: its folder does not exist. Create it first.")
    try:
        given = sys.stdin.buffer.read() if str(delivery) == "-" else delivery
        earned = reward(task, given, python=python, sandbox=sandbox)
    finally:  # The agent, or its code during the run, may have written a reward of its own.
        if out and (Path(out).is_symlink() or Path(out).is_file()) and not out.startswith("/dev/"):
            Path(out).unlink()
    if earned.reward is None:
        raise NotEvaluated(f"There is no reward. {earned.reason}")
    if out:
        save("--out", out, earned.to_json())
    else:
        click.echo(earned.to_json(), nl=False)
    click.echo(printable(f"Reward {earned.reward:g}. {earned.reason}".strip()), err=True)
