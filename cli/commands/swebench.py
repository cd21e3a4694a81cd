import shlex
from pathlib import Path

import click


@click.command("swebench")
@click.argument("files", nargs=-1, required=True, type=Path, metavar="RECORDS...")
@click.option("--out", required=True, type=Path, metavar="DIR", help="Gets a folder for each task.")
@click.option(
    "--instance", "chosen", multiple=True, metavar="ID", help="Only this one. Repeatable."
)
@click.option(
    "--checkout",
    default="/testbed",
    show_default=True,
    metavar="DIR",
    help="A git clone that has the base commit.",
)
@click.option(
    "--python",
    default="/opt/miniconda3/envs/testbed/bin/python",
    show_default=True,
    metavar="PATH",
    help="The interpreter that has the project's dependencies.",
)
@click.option("--build", metavar="COMMAND", help="Runs before the tests, to compile extensions.")
def command(
    files: tuple[Path, ...],
    out: Path,
    chosen: tuple[str, ...],
    checkout: str,
    python: str,
    build: str | None,
) -> None:
    """Turn SWE-bench's instance records into tasks.

    The records are JSON or JSON lines. The defaults are the paths in SWE-bench's images. In
    --checkout and --python, {instance_id}, {owner}, {name} and {version} are the record's.

    \b
    deadload swebench verified.jsonl --instance django__django-11099 --out /tasks
    deadload swebench lite.json --out tasks --checkout '{name}' --python 'env-{version}/bin/python'
    """
    from ...core.findings.wording import counted
    from ...study.harnesses.swebench.importing import Environments, import_records
    from ...study.harnesses.swebench.records import read_records

    records = (record for file in files for record in read_records(file))
    first, *_ = folders = import_records(
        records, chosen, Environments(checkout, python, build), out
    )
    trying = shlex.join(["deadload", "grade", str(first), str(first / "reference.patch")])
    click.echo(f"Wrote {counted(len(folders), 'task')} to {out}. Try one: {trying}")
