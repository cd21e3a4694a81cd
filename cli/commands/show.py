import click

from ..judging import Invocation, judging, show_patch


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
    show_patch(patch(source, source.edited([mutant.edit])), source.encoding)
