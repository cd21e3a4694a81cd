import sys

import click

from ..judging import Invocation, judging


@judging("show")
@click.argument("mutant_id", metavar="ID")
def command(invocation: Invocation, mutant_id: str) -> None:
    """Print a mutant as a patch. The start of its id is enough.

    \b
    deadload show 9f2c41aa
    deadload show 9f2c41aa | git apply
    """
    from ...core.source import patch
    from ...mutate.catalogue import find_mutant

    project = invocation.open()
    mutant = find_mutant(project, mutant_id)
    source = project.source(mutant.file)
    text = patch(source, source.edited([mutant.edit]))
    if sys.stdout.isatty():
        from ...report.text import diff
        from ..judging import show

        show([diff(text)])
    else:
        sys.stdout.buffer.write(
            text.encode(source.encoding.removesuffix("-sig"), "backslashreplace")
        )
