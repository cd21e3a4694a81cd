import click


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of the report.

    \b
    deadload schema > report.schema.json
    """
    import json

    from ...core.model.schema import report_schema

    click.echo(json.dumps(report_schema(), indent=2))
