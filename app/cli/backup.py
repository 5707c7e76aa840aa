"""`weighbridge backup` and `weighbridge restore`, for the instance that `up` runs."""

import os
import shlex
from pathlib import Path

import click

from app.cli.environment import data_dir_option
from app.local import backup as archives
from app.local.errors import system_errors_explained
from app.local.instance import Instance, find_instance


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_dir_option
def backup(file: Path, data_dir: Path | None) -> None:
    """Save the data and the secret key to one file. Weighbridge may keep running."""
    instance = _instance(data_dir)
    if not file.parent.is_dir():
        raise click.BadParameter(f"there is no directory {file.parent}.", param_hint="FILE")
    with system_errors_explained():
        archives.back_up(instance, file)
    click.echo(f"Saved {instance.directory} to {file}. It holds the secret key, so keep it private.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_dir_option
@click.option("--replace", is_flag=True, help="Move any data that is there aside, and use the backup's.")
def restore(file: Path, data_dir: Path | None, replace: bool) -> None:
    """Put a backup into a data directory. Weighbridge must be stopped."""
    instance = _instance(data_dir)
    with system_errors_explained():
        previous = archives.restore(instance, file, replace=replace)
    if previous:
        click.echo(f"The data that was there is now in {previous}. Delete it when you no longer need it.")
    click.echo(f"Restored. Start it with: weighbridge up --data-dir {shlex.quote(str(instance.directory))}")


def _instance(data_dir: Path | None) -> Instance:
    if data_dir:
        return Instance(data_dir)
    if os.environ.get("DATABASE_URL"):
        raise click.ClickException(f"DATABASE_URL is set. {archives.NOT_PRIVATE}")
    return find_instance()
