"""`weighbridge template`, which needs no server."""

from pathlib import Path

import click

from app.cli.terminal import phrase, save, say, user_locale
from app.core.i18n import N_
from app.importers.registry import IMPORTERS
from app.imports.template import template_workbook


@click.command()
@click.argument("import_type", metavar="TYPE", type=click.Choice(list(IMPORTERS)))
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Where to write it.  [default: TYPE-template.xlsx]",
)
def template(import_type: str, output: Path | None) -> None:
    """Write the workbook to fill in for a type of import."""
    path = output or Path(f"{import_type}-template.xlsx")
    # The file of that name may by now be filled in.
    if output is None and path.exists():
        raise click.ClickException(phrase(N_("{path} exists already. Name the file with -o."), path=path))
    save(path, template_workbook(IMPORTERS[import_type], user_locale()))
    say(N_("Wrote {path}"), path=path)
