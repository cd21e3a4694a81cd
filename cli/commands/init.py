from pathlib import Path

import click


@click.command("init")
@click.argument("project", default=".", type=click.Path(path_type=Path))
def command(project: Path) -> None:
    """Write the inferred settings to deadload.toml, for editing. It never overwrites.

    It refuses to hide settings in pyproject.toml. Until you edit the file it changes no verdict,
    since whatever would do so is commented out.

    \b
    deadload init
    deadload init path/to/delivery
    """
    from ...check.inferred import initialise
    from ...report.text import printable

    path = printable(str(initialise(project)))
    click.echo(f"Wrote {path}. Edit it and commit it: a change is judged by its base's settings.")
